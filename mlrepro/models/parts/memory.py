"""How much memory a fit may take for speed's sake."""

import threading
from multiprocessing import parent_process
from pathlib import Path

import psutil
from joblib import cpu_count

#: For Linux's control groups of version 2 and 1: their name, their files of limit and usage,
#: and the line of memory.stat that counts what the kernel would readily give up.
CGROUP_KINDS = (
    ("", "memory.max", "memory.current", "inactive_file"),
    ("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
)


def spare_megabytes() -> float:
    """Half of the free memory. A worker shares that with one other worker on each other core."""
    free = min([psutil.virtual_memory().available, *room_in_cgroups()])
    is_worker = parent_process() or threading.current_thread() is not threading.main_thread()
    return max(free, 0) / 2**20 / 2 / (cpu_count() if is_worker else 1)


def room_in_cgroups(root: Path = Path("/")) -> list[int]:
    """The bytes left under each limit that a container or a cluster job puts on this process.

    psutil reports the whole machine, and a process that passes such a limit is killed.
    """
    if not (membership := root / "proc/self/cgroup").exists():
        return []
    groups = dict(line.split(":", 2)[1:] for line in membership.read_text().splitlines())
    room = []
    for kind, limit_file, usage_file, reclaimable in CGROUP_KINDS:
        own = Path(groups.get(kind, "").lstrip("/"))
        for folder in (root / "sys/fs/cgroup" / kind / group for group in (own, *own.parents)):
            try:
                limit, usage = (int((folder / f).read_text()) for f in (limit_file, usage_file))
            except (OSError, ValueError):  # no such group, or the limit is "max"
                continue
            stat = folder / "memory.stat"
            counts = dict(map(str.split, stat.read_text().splitlines())) if stat.exists() else {}
            room.append(limit - usage + int(counts.get(reclaimable, 0)))
    return room
