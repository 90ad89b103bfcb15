"""Which notebooks to execute, with which parameters, and into which files."""

import ast
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

import nbformat

from mlrepro.batch.editing import tagged
from mlrepro.datasets import catalogue
from mlrepro.reproduction.studies import CFDL_SETS, MLBTC_SETS
from mlrepro.resources import NOTEBOOKS

PER_DATASET = {"10": MLBTC_SETS, "11": CFDL_SETS}
#: The per-set copies that take seconds. The quick run leaves the others to the full one.
QUICK_COPIES = ("emotions", "flags")


@dataclass(frozen=True)
class Execution:
    """A source notebook, its parameters, and its executed copy's path under notebooks/."""

    source: Path
    target: str
    parameters: Mapping[str, Any] = field(default_factory=dict)

    @property
    def number(self) -> str:
        """The two digits that start the source's name."""
        return self.source.name[:2]

    @property
    def is_per_set_copy(self) -> bool:
        return self.target.startswith("per_dataset/")

    @property
    def is_quick(self) -> bool:
        return not self.is_per_set_copy or self.parameters["dataset"] in QUICK_COPIES


def value_of(text: str) -> Any:
    """Numbers, lists, True, False and None as such, and the rest as text. `1,inf` is a list."""
    spelt = {"true": "True", "false": "False"}.get(text, text)
    try:  # 1e999 is the only literal for infinity
        value = ast.literal_eval(re.sub(r"float\(.inf.\)|(?<![\w'\"/.-])inf\b", "1e999", spelt))
    except (ValueError, SyntaxError):
        return text
    return list(value) if isinstance(value, tuple) else value  # papermill makes text of a tuple


def declared_parameters(source: Path) -> dict[str, Any]:
    """The names in a notebook's parameters cell, with their defaults or the injected values."""
    notebook = nbformat.read(source, as_version=4)
    cells = tagged(notebook, "parameters") + tagged(notebook, "injected-parameters")
    return {
        ast.unparse(line.targets[0]): value_of(ast.unparse(line.value))
        for line in ast.parse("\n".join(cell.source for cell in cells)).body
        if isinstance(line, ast.Assign)
    }


def plan(
    names: tuple[str, ...] = (), parameters: Mapping[str, Any] = {}, folder: Path = NOTEBOOKS
) -> list[Execution]:
    """The notebooks whose names start with one of `names` (or all), and their per-set copies.

    Each gets those of `parameters` that it declares. Other sets can take hours, so unless
    notebooks are named, a `dataset` goes only to 10 and 11, and to the one that has results for it.
    """
    declared = _select(names, parameters, folder)
    _check_dataset(parameters)
    stored = [n for n, sets in PER_DATASET.items() if parameters.get("dataset") in sets]
    executions = []
    for source, defaults in declared.items():
        given = {name: value for name, value in parameters.items() if name in defaults}
        if not (names or source.name[:2] in (stored or PER_DATASET)):
            given.pop("dataset", None)
        executions.append(Execution(source, source.name, given))
        # The copies show the published settings.
        is_published = "dataset" not in parameters and set(given) <= {"recompute"}
        for dataset in PER_DATASET.get(source.name[:2], ()) if is_published else ():
            target = f"per_dataset/{source.stem.removesuffix('_one_dataset')}_{dataset}.ipynb"
            executions.append(Execution(source, target, given | {"dataset": dataset}))
    return executions


def plan_batch(
    names: tuple[str, ...],
    each: Mapping[str, Sequence[Any]],
    parameters: Mapping[str, Any] = {},
    folder: Path = NOTEBOOKS,
) -> list[Execution]:
    """Each named notebook, once for every combination of the values in `each`."""
    if not names:
        raise ValueError("Name the notebook that --each should run, such as 10.")
    if both := sorted(set(each) & set(parameters)):
        raise ValueError(f"{both[0]} is given by both -p and --each; choose one.")
    executions: list[Execution] = []
    for source in _select(names, [*parameters, *each], folder):
        _select((source.name,), [*parameters, *each], folder)
        for values in product(*each.values()):
            chosen = dict(zip(each, values, strict=True))
            _check_dataset(given := {**parameters, **chosen})
            label = re.sub(r"[^\w.=-]+", "-", "_".join(f"{k}={v}" for k, v in chosen.items()))
            # Numbered, as two labels may differ only in what a file's name cannot hold.
            target = f"batch/{source.name[:2]}_{len(executions) + 1:03}_{label[:120]}.ipynb"
            executions.append(Execution(source, target, given))
    return executions


def _select(
    names: tuple[str, ...], parameters: Collection[str], folder: Path
) -> dict[Path, dict[str, Any]]:
    """Each chosen notebook's defaults. papermill would only warn of an unknown parameter."""
    sources = sorted(folder.glob("[0-9][0-9]_*.ipynb"))
    for name in names:
        if not any(source.name.startswith(name) for source in sources):
            raise ValueError(f"No notebook's name starts with {name!r}.")
    declared = {s: declared_parameters(s) for s in sources if s.name.startswith(names or "")}
    known = sorted({name for defaults in declared.values() for name in defaults})
    if unknown := sorted(set(parameters) - set(known)):
        raise ValueError(
            f"Unknown notebook parameter {unknown[0]!r}; the known ones are: {', '.join(known)}."
        )
    return declared


def _check_dataset(parameters: Mapping[str, Any]) -> None:
    if "dataset" in parameters and (name := parameters["dataset"]) not in list(catalogue().index):
        raise ValueError(f"dataset must be one of {', '.join(catalogue().index)}; not {name!r}.")
