"""The unit of work: one fit, which becomes one row of results."""

import ast
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

from mlrepro.datasets import Dataset
from mlrepro.experiments.splits import Split


def format_setting(setting: Mapping[str, Any]) -> str:
    """A setting as text such as `k=3;scaling=none`, with one spelling for each."""
    return ";".join(
        f"{name}={value:.12g}" if isinstance(value, float) else f"{name}={value}"
        for name, value in sorted(setting.items())
    )


def parse_setting(text: str) -> dict[str, Any]:
    """The inverse of `format_setting`."""

    def value_of(word: str) -> Any:
        try:
            return float(word) if word == "inf" else ast.literal_eval(word)
        except (ValueError, SyntaxError):
            return word

    pairs = (part.split("=", 1) for part in text.split(";") if part)
    return {name: value_of(word) for name, word in pairs}


def benchmark_seed(dataset: str, split: int, seed: int) -> int:
    """The seed of a model on a benchmark set. Methods share it, so they are compared in pairs."""
    return zlib.crc32(f"{dataset}/{split}/{seed}".encode())


class Job(NamedTuple):
    """What identifies a row. `setting` lists whatever differs from the method's defaults."""

    dataset: str
    method: str
    split: int
    setting: str = ""

    @property
    def seed(self) -> int:
        """The model's seed in a study."""
        return benchmark_seed(self.dataset, self.split, parse_setting(self.setting).get("seed", 0))

    def __str__(self) -> str:
        setting = f" ({self.setting})" if self.setting else ""
        return f"{self.method}{setting} on {self.dataset}, split {self.split}"


KEY = list(Job._fields)


@dataclass
class Result:
    """A job's columns, and the counts for each row and label from which its metrics came.

    `reasons` has each label's strongest "features" and "labels" with their weights, if any.
    """

    columns: dict[str, Any]
    counts: dict[str, list] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    reasons: dict[str, dict[str, dict[str, float]]] = field(default_factory=dict)


class Task(NamedTuple):
    """What computes a row: `procedure(data, split, seed)`."""

    procedure: Callable[[Dataset, Split, int], Result]
    data: Dataset
    split: Split
    seed: int


def as_table(results: Mapping[Job, Result]) -> pd.DataFrame:
    """One row for each job."""
    rows = [job._asdict() | result.columns for job, result in results.items()]
    return pd.DataFrame(rows) if rows else pd.DataFrame(columns=KEY)
