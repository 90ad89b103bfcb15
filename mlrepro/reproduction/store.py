"""Result files: `STUDY.csv`, `STUDY.json` (how it was made) and `STUDY-counts.npz`."""

import io
import json
import os
import platform
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_info

from mlrepro.experiments.jobs import KEY, Job, Result, as_table
from mlrepro.experiments.saved_fits import library_versions
from mlrepro.experiments.splits import SEED
from mlrepro.files import write_atomically
from mlrepro.metrics import METRICS, Counts
from mlrepro.resources import DATA

FORMAT_VERSION = 1
STORED = DATA / "results"


def jobs_of(table: pd.DataFrame) -> list[Job]:
    """The job of each row."""
    return [Job(*row) for row in table[KEY].itertuples(index=False)]


def load_results(study: str, folder: Path | None = None) -> pd.DataFrame:
    """A study's rows: by default, those stored with the project."""
    folder = folder or STORED
    notes, path = folder / f"{study}.json", folder / f"{study}.csv"
    with _damage_to(notes):
        is_newer = (
            notes.exists() and json.loads(notes.read_bytes())["format_version"] > FORMAT_VERSION
        )
    if is_newer:
        raise ValueError(f"{notes} was written by a newer mlrepro; upgrade to read it.")
    with _damage_to(path):
        table = pd.read_csv(path, dtype={"setting": str, "chosen": str, "split": int})
        table = table.fillna({"setting": "", "chosen": ""})
        for job in jobs_of(table[table.duplicated(KEY)]):
            raise ValueError(f"it has {job} twice")
        for column in table.filter(METRICS).select_dtypes(exclude="number") if len(table) else ():
            raise ValueError(f"its column {column} holds text")
        if table[["dataset", "method"]].isna().any(axis=None):
            raise ValueError("a row lacks its data set or its method")
    return table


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
    path = (folder or STORED) / f"{study}-counts.npz"
    with _damage_to(path), path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
        for key, array in archive.items():
            dataset, method, split, setting, name = key.split("|")
            job = Job(dataset, method, int(split), setting)
            arrays.setdefault(job, {})[name] = array.astype(np.int64)
        return {job: StoredCounts(**named) for job, named in arrays.items()}


def load_whole(study: str, folder: Path | None = None) -> dict[Job, Result]:
    """Everything that `save_results` wrote; nothing, if it wrote nothing."""
    folder = folder or STORED
    if not (folder / f"{study}.csv").exists():
        return {}
    table = load_results(study, folder)
    rows = table.drop(columns=KEY).to_dict("records")
    results = {job: Result(row) for job, row in zip(jobs_of(table), rows, strict=True)}
    if (folder / f"{study}-counts.npz").exists():
        for job, counts in load_counts(study, folder).items():
            if job not in results:
                raise ValueError(
                    f"The result file {folder / study}.csv is damaged: it lacks {job}."
                )
            results[job].counts = {name: array.tolist() for name, array in vars(counts).items()}
    return results


def save_results(
    study: str, results: Mapping[Job, Result], folder: Path, other_runs: Sequence[Any] = ()
) -> Path:
    """Write a study's files, and return the path of its table."""
    table = as_table(results)
    table = table.round({column: 3 if column.endswith("seconds") else 6 for column in table})
    path = folder / f"{study}.csv"
    text = table.to_csv(index=False, float_format="%.10g", lineterminator="\n")
    notes = _notes() | ({"other_runs": other_runs} if other_runs else {})
    files: dict[Path, str | bytes] = {path: text}
    files[path.with_suffix(".json")] = json.dumps(notes, indent=2) + "\n"
    arrays: dict[str, Any] = {
        "|".join(map(str, (*job, name))): np.array(values, dtype=np.int32)
        for job, result in results.items()
        for name, values in result.counts.items()
    }
    if arrays:
        np.savez_compressed(archive := io.BytesIO(), **arrays)
        files[folder / f"{study}-counts.npz"] = archive.getvalue()
    write_atomically(files)
    return path


def accept_results(study: str, results: Mapping[Job, Result], jobs: Sequence[Job]) -> Path:
    """Put `results` in place of the same stored rows, and keep the rest of the study's `jobs`."""
    merged, notes = load_whole(study) | dict(results), STORED / f"{study}.json"
    kept = any(job in merged and job not in results for job in jobs)
    before = json.loads(notes.read_bytes()) if kept else {}
    # The rows that were kept may come from other libraries or hardware.
    others = [run for run in (*before.pop("other_runs", []), before) if run and run != _notes()]
    return save_results(study, {job: merged[job] for job in jobs if job in merged}, STORED, others)


def _notes() -> dict[str, Any]:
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
            "processor": platform.processor(),
            "cores": os.cpu_count(),
            "blas_kernels": sorted(kernels),
        },
    }
