"""The results of finished fits, each in a file that is named after its task's fingerprint.

A fit with code of the user's own is reused only at their word. Without it, the fit is *set aside*
in a folder under `earlier/`. It is thus neither lost, nor mixed with the fits of edited code.
"""

import base64
import io
import json
import uuid
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from mlrepro.files import write_atomically
from mlrepro.runner.fingerprints import digest_of, fingerprints
from mlrepro.runner.jobs import Job, Result, Task


class SavedFits:
    """The place in `folder` of each of `tasks`. With no folder, nothing is saved."""

    def __init__(self, folder: Path | None, tasks: Mapping[Job, Task]) -> None:
        self._paths: dict[Job, Path] = {}
        self._earlier: list[Path] = []
        #: The jobs that run any code from outside mlrepro and its libraries.
        self.with_own_code: list[Job] = []
        if folder is None:
            return
        self._earlier = sorted(folder.glob("earlier/*"))
        for job, fingerprint in fingerprints(tasks).items():
            self._paths[job] = folder / f"{fingerprint.digest[:32]}.json"
            if fingerprint.has_own_code:
                self.with_own_code.append(job)

    def __len__(self) -> int:
        return len(self._paths)

    def load(self) -> dict[Job, Result]:
        """Every sound result that is saved, and not set aside."""
        return _read_all(self._paths)

    def save(self, job: Job, result: Result) -> None:
        """Save a result, in place of any that was saved or set aside for the same task."""
        if job not in self._paths:
            return
        path = self._paths[job]
        fields = vars(result) | {"arrays": _as_text(result.arrays)}
        write_atomically({path: json.dumps(fields | {"checksum": _checksum(path, fields)})})
        for folder in self._earlier:
            (folder / path.name).unlink(missing_ok=True)
            with suppress(OSError):  # only an empty folder goes
                folder.rmdir()

    def set_aside(self, jobs: Iterable[Job]) -> None:
        """Move these jobs' files into a new folder, which thus holds fits of the same code."""
        paths = [self._paths[job] for job in jobs if self._paths[job].exists()]
        if not paths:
            return
        folder = paths[0].parent / "earlier" / uuid.uuid4().hex
        folder.mkdir(parents=True)
        self._earlier.append(folder)
        for path in paths:
            path.replace(folder / path.name)

    def load_set_aside(self) -> list[dict[Job, Result]]:
        """The results that were set aside, in batches of one method from one run."""
        batches: dict[tuple[Path, str], dict[Job, Result]] = {}
        for folder in self._earlier:
            paths = {job: folder / self._paths[job].name for job in self.with_own_code}
            for job, result in _read_all(paths).items():
                batches.setdefault((folder, job.method), {})[job] = result
        return list(batches.values())


def _read_all(paths: Mapping[Job, Path]) -> dict[Job, Result]:
    """A file that is absent, changed or renamed is left out, so that its fit is computed again."""
    results = {}
    for job, path in paths.items():
        try:
            fields = dict(json.loads(path.read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            continue
        checksum = fields.pop("checksum", "")
        if checksum == _checksum(path, fields):
            arrays = _from_text(fields.pop("arrays"))
            results[job] = Result(**fields, arrays=arrays)
    return results


def _as_text(arrays: Mapping[str, Any]) -> str:
    if not arrays:
        return ""
    archive = io.BytesIO()
    np.savez_compressed(archive, **arrays)
    return base64.b64encode(archive.getvalue()).decode()


def _from_text(text: str) -> dict[str, np.ndarray]:
    return dict(np.load(io.BytesIO(base64.b64decode(text)))) if text else {}


def _checksum(path: Path, fields: Mapping[str, object]) -> str:
    return digest_of(path.name, json.dumps(fields))
