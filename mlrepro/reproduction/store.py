"""Result files: `STUDY.csv`, `STUDY.json` (how it was made) and `STUDY-counts.npz`."""

import io
import json
import os
import platform
import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_info

from mlrepro.experiments.terms import SEED
from mlrepro.files import write_atomically
from mlrepro.metrics import METRICS, Counts
from mlrepro.resources import DATA
from mlrepro.runner.fingerprints import library_versions
from mlrepro.runner.jobs import KEY, Job, Result, as_table
from mlrepro.text import option

FORMAT_VERSION = 1
STORED = DATA / "results"


class Files(NamedTuple):
    """Where a study's files are, or would be."""

    rows: Path
    notes: Path
    counts: Path


def files_of(study: str, folder: Path | None = None) -> Files:
    """By default, those that are stored with the project."""
    folder = Path(folder or STORED)
    return Files(folder / f"{study}.csv", folder / f"{study}.json", folder / f"{study}-counts.npz")


def jobs_of(table: pd.DataFrame) -> list[Job]:
    """The job of each row."""
    return [Job(*row) for row in table[KEY].itertuples(index=False)]


def load_results(study: str, folder: Path | None = None) -> pd.DataFrame:
    """A study's rows: by default, those stored with the project."""
    files = files_of(study, folder)
    if files.notes.exists():
        with _damage_to(files.notes):
            is_newer = json.loads(files.notes.read_bytes())["format_version"] > FORMAT_VERSION
        if is_newer:
            raise ValueError(f"{files.notes} was written by a newer mlrepro; upgrade to read it.")
    with _damage_to(files.rows):
        table = pd.read_csv(files.rows, dtype={"setting": str, "chosen": str, "split": int})
        table = table.fillna({"setting": "", "chosen": ""})
        _check_rows(table)
    return table


def _check_rows(table: pd.DataFrame) -> None:
    repeated = jobs_of(table[table.duplicated(KEY)])
    if repeated:
        raise ValueError(f"it has {repeated[0]} twice")
    with_text = table.filter(METRICS).select_dtypes(exclude="number")
    if not with_text.empty:
        raise ValueError(f"its column {with_text.columns[0]} holds text")
    if table[["dataset", "method"]].isna().any(axis=None):
        raise ValueError("a row lacks its data set or its method")


@contextmanager
def _damage_to(path: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, KeyError, TypeError, EOFError, BadZipFile, zlib.error) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).strip()
        raise ValueError(f"The result file {path} is damaged: {cause.rstrip('.')}.") from error


@dataclass(frozen=True)
class StoredCounts(Counts):
    """The counts of one fit. `has_twin` marks test rows whose features are a training row's too."""

    has_twin: np.ndarray = field(repr=False)


def load_counts(study: str, folder: Path | None = None) -> dict[Job, StoredCounts]:
    """The tp, fp and fn of each test row and each label, for every fit of a study."""
    arrays: dict[Job, dict[str, np.ndarray]] = {}
    path = files_of(study, folder).counts
    with _damage_to(path), path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
        for key, array in archive.items():
            dataset, method, split, setting, name = key.split("|")
            job = Job(dataset, method, int(split), setting)
            arrays.setdefault(job, {})[name] = array.astype(np.int64)
        return {job: StoredCounts(**named) for job, named in arrays.items()}


def load_whole(study: str, folder: Path | None = None) -> dict[Job, Result]:
    """Everything that `save_results` wrote; nothing, if it wrote nothing."""
    files = files_of(study, folder)
    if not files.rows.exists():
        return {}
    table = load_results(study, folder)
    rows = table.drop(columns=KEY).to_dict("records")
    results = {job: Result(row) for job, row in zip(jobs_of(table), rows, strict=True)}
    if files.counts.exists():
        for job, counts in load_counts(study, folder).items():
            if job not in results:
                raise ValueError(f"The result file {files.rows} is damaged: it lacks {job}.")
            results[job].counts = {name: array.tolist() for name, array in vars(counts).items()}
    return results


def check_replaceable(study: str, folder: Path) -> None:
    """Refuse a folder in which a run would replace a file that no run wrote."""
    files = files_of(study, folder)
    has_our_notes = _starts_with(files.notes, b'{\n  "format_version":')
    is_ours = {
        files.rows: has_our_notes and _starts_with(files.rows, ",".join(KEY).encode()),
        files.notes: has_our_notes,
        files.counts: has_our_notes and _starts_with(files.counts, b"PK"),
    }
    for path in files:
        if path.exists() and not is_ours[path]:
            raise FileExistsError(
                f"{path} is no result file of mlrepro's, and would be replaced. Move it, or give "
                f"{option('out')} another folder."
            )


def _starts_with(path: Path, start: bytes) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(start)) == start


def save_results(
    study: str,
    results: Mapping[Job, Result],
    folder: Path,
    other_runs: Sequence[Mapping[str, Any]] = (),
) -> Path:
    """Write a study's files, and return the path of its table."""
    files = files_of(study, folder)
    table = as_table(results)
    table = table.round({column: 3 if column.endswith("seconds") else 6 for column in table})
    notes = _notes()
    if other_runs:
        notes["other_runs"] = other_runs
    contents: dict[Path, str | bytes] = {
        files.notes: json.dumps(notes, indent=2) + "\n",
        files.rows: table.to_csv(index=False, float_format="%.10g", lineterminator="\n"),
    }
    if any(result.counts for result in results.values()):
        contents[files.counts] = _packed_counts(results)
    write_atomically(contents)
    return files.rows


def _packed_counts(results: Mapping[Job, Result]) -> bytes:
    arrays: dict[str, Any] = {}
    for job, result in results.items():
        for name, values in result.counts.items():
            key = f"{job.dataset}|{job.method}|{job.split}|{job.setting}|{name}"
            arrays[key] = np.array(values, dtype=np.int32)
    archive = io.BytesIO()
    np.savez_compressed(archive, **arrays)
    return archive.getvalue()


def accept_results(study: str, results: Mapping[Job, Result], jobs: Collection[Job]) -> Path:
    """Put `results` in place of the same stored rows, and keep the rest of the study's `jobs`."""
    merged = load_whole(study) | dict(results)
    rows = {job: merged[job] for job in jobs if job in merged}
    other_runs = []
    if rows.keys() - results.keys():  # those may come from other libraries or hardware
        before = json.loads(files_of(study).notes.read_bytes())
        earlier = before.pop("other_runs", [])
        other_runs = [run for run in (*earlier, before) if run != _notes()]
    return save_results(study, rows, STORED, other_runs)


def _notes() -> dict[str, Any]:
    """How the rows of this run are made."""
    blas = [pool for pool in threadpool_info() if pool["user_api"] == "blas"]
    kernels = {pool.get("architecture") or pool["internal_api"] for pool in blas}
    return {
        "format_version": FORMAT_VERSION,
        "libraries": {"python": platform.python_version(), **library_versions()},
        "seeds": {
            "splits": f"{SEED}, or the setting's seed",
            "models": "CRC-32 of 'dataset/split/seed'",
        },
        "hardware": {
            "system": f"{platform.system()} {platform.machine()}",
            "processor": _processor(),
            "cores": os.cpu_count(),
            "blas_kernels": sorted(kernels),
        },
    }


def _processor() -> str:
    """On Linux, Python's own answer is empty."""
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return names[0] if names else platform.processor()
