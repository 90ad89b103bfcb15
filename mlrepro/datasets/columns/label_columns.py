"""Which columns are labels is known only from the user or the file, and is never guessed."""

import re
from collections.abc import Collection, Sequence
from itertools import takewhile
from pathlib import Path

import numpy as np
from scipy import sparse

from mlrepro.arrays import dense
from mlrepro.datasets import limits
from mlrepro.datasets.formats.cells import TextTable
from mlrepro.datasets.formats.decoding import decode, read_bytes, uncompressed_name
from mlrepro.datasets.formats.numbers import to_number
from mlrepro.datasets.formats.table import Table
from mlrepro.datasets.words import MISSING, TRUTH, are_ticks, fold, quoted

Labels = int | str | Path | Sequence[str] | None
_TABLE_FILE = re.compile(r"(?i)\.(csv|tsv|txt|xlsx|jsonl?|parquet|arff|mat|np[yz]|gz|zip)$")


def choose_labels(table: Table, labels: Labels, skipped: Collection[int]) -> tuple[list[int], str]:
    """Return the label columns and how they are known. A count passes over ``skipped``."""
    columns = [j for j in range(len(table.names)) if j not in skipped]
    if labels is None:
        if not table.labels:
            raise ValueError(
                "it does not say which columns are labels; give --labels their names, a count "
                "(3 for the first three, -3 for the last three) or an XML file"
                + _hint(table, columns)
            )
        return table.labels, table.label_source
    if np.asarray(labels, dtype=object).ndim == 2 or (
        _TABLE_FILE.search(str(labels)) and table.locate(str(labels)) is None
    ):
        raise ValueError(
            "its labels must be columns of the same table; join the two first, as in "
            "pandas.read_csv(features).merge(pandas.read_csv(labels), on=identifier), and pass "
            "that DataFrame. For two arrays, use Dataset.from_arrays(X, Y)"
        )
    if isinstance(labels, Path) or (isinstance(labels, str) and labels.lower().endswith(".xml")):
        return _named_in_xml(table, Path(labels).expanduser()), f"named in {Path(labels).name}"
    if isinstance(labels, str) and re.fullmatch(r"\s*[-+]?\d+\s*", labels):
        labels = int(labels)
    if not isinstance(labels, int | np.integer):
        if not (named := table.select(labels if isinstance(labels, str) else list(labels))):
            raise ValueError("--labels names no column")
        return named, "chosen by name"
    if not 0 < abs(count := int(labels)) <= min(len(columns), len(table.names) - 1):
        raise ValueError(
            f"--labels {count} leaves no label or no feature of {len(columns)} columns"
        )
    chosen = columns[:count] if count > 0 else columns[count:]
    return chosen, f"the {'first' if count > 0 else 'last'} {abs(count)} of the columns"


def xml_beside(path: Path) -> Path | None:
    """Mulan keeps the labels of birds.arff and of birds-train-sparse.arff in birds.xml."""
    stem = uncompressed_name(path).stem
    endings = re.finditer(r"[-_.](train|test|sparse|dense)", stem, re.IGNORECASE)
    for name in (stem, *reversed([stem[: ending.start()] for ending in endings])):
        for suffix in (".xml", ".XML"):
            if (candidate := path.with_name(name + suffix)).is_file():
                return candidate
    return None


def is_binary(table: Table, column: int) -> bool:
    """Whether a column holds only what a label could: 0/1, ±1, yes/no, x, or missing values."""
    words = {fold(word[:40]) for word in set(table.text(column))} - MISSING
    return are_ticks(words) or (bool(words) and all(_label_value(w) in (-1, 0, 1) for w in words))


def lookalikes(table: Table, labels: list[int], features: list[int], beside: bool) -> list[str]:
    """Two-valued features among (or ``beside``) the labels. A label left as a feature leaks."""
    near = [j for j in features if labels[0] - beside <= j <= labels[-1] + beside]
    return [table.names[j] for j in near[:100] if is_binary(table, j)]


def read_label_columns(table: Table, columns: list[int]) -> np.ndarray:
    limits.check_shape(len(table), labels=len(columns))
    if isinstance(table, TextTable) or any(map(table.has_words, columns)):
        cells = [table.text(j) for j in columns]
        ticked = [are_ticks(map(fold, set(column))) for column in cells]
        values = np.column_stack(
            [
                # Beside ticked columns, one that is all blank is a label that nobody ticked.
                _label_values(column, is_ticked or (not any(column) and any(ticked)))
                for column, is_ticked in zip(cells, ticked, strict=True)
            ]
        )
    else:
        values = table.values[:, columns]
    entries = sparse.coo_array(values)
    entries.eliminate_zeros()
    is_signed = (entries.data == -1).any() and entries.nnz == len(table) * len(columns)
    if (wrong := (entries.data != 1) & ~(is_signed & (entries.data == -1))).any():
        row, k = (int(axis[wrong.argmax()]) for axis in entries.coords)
        raise ValueError(_fault(table, row, columns[k]))
    return np.ascontiguousarray(dense(entries.tocsr() == 1), dtype=np.int64)


def _label_value(word: str) -> float:
    values = (TRUTH.get(fold(word)), to_number(word, "."), to_number(word, ","))
    return next((value for value in values if value is not None), np.nan)


def _label_values(cells: Sequence[str], are_ticked: bool) -> np.ndarray:
    value = {w: bool(w) if are_ticked and w != "?" else _label_value(w) for w in set(cells)}
    return np.array([value[cell] for cell in cells], dtype=np.float64)


def _fault(table: Table, row: int, column: int) -> str:
    word, name = table.text(column)[row], table.names[column]
    if fold(word) in MISSING:
        return f"label {name!r} is missing in {table.place(row)}; every label needs a value"
    if _label_value(word) == -1:
        cause = "the labels mix 0 with -1, and one of them may mean unknown"
    else:
        cause = "a label is 0/1, -1/+1, true/false, yes/no or x/blank, not a count or multi-class"
    return f"label {name!r} is {word[:30]!r} in {table.place(row)}, but {cause}"


def _named_in_xml(table: Table, path: Path) -> list[int]:
    from defusedxml import DefusedXmlException, ElementTree

    try:
        root = ElementTree.fromstring(decode(read_bytes(path))[0].lstrip())
    except DefusedXmlException:
        raise ValueError(f"{path.name} declares XML entities, which are never expanded") from None
    except ElementTree.ParseError as error:
        raise ValueError(f"{path.name} is cut off or not XML ({error})") from None
    nodes = (node for node in root.iter() if node.tag.rpartition("}")[2].lower() == "label")
    if not (names := [node.get("name", "") for node in nodes]):
        raise ValueError(f'{path.name} has no <label name="…">')
    columns = set()
    for name in names:
        # Some of Mulan's files keep the backslash with which ARFF escapes a quote.
        if (column := table.locate(name)) is None and (
            column := table.locate(name.replace("\\", ""))
        ) is None:
            raise ValueError(f"{path.name} names the label {name!r}, but no column has that name")
        columns.add(column)
    return sorted(columns)


def _hint(table: Table, columns: list[int]) -> str:
    """Point out likely labels. The choice stays with the user, since features can be 0/1 too."""
    hints = []
    for end, sign, order in (("first", "", columns), ("last", "-", columns[::-1])):
        count = len(list(takewhile(lambda j: is_binary(table, j), order[:1000])))
        if 1 < count < len(order[:1000]):
            hints.append(
                f"the {end} {count} have two values, which would be --labels {sign}{count}"
            )
    if hints:
        return f"; of its columns, {' and '.join(hints)}"
    return f"; its columns are {quoted(table.names, 8)}"
