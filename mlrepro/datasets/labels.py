"""Which columns are labels is known only from the user or the file, and is never guessed."""

import re
from collections.abc import Collection, Sequence
from itertools import takewhile
from pathlib import Path

import numpy as np
from scipy import sparse

from mlrepro.arrays import dense
from mlrepro.datasets import limits
from mlrepro.datasets.formats.cells import TextTable, to_number
from mlrepro.datasets.formats.files import decode, read_bytes, uncompressed_name
from mlrepro.datasets.formats.table import Table
from mlrepro.datasets.words import MISSING, TRUTH, distinct_words, fold, listed

Labels = int | str | Path | Sequence[str] | None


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
    if isinstance(labels, Path) or (isinstance(labels, str) and labels.lower().endswith(".xml")):
        return _named_in_xml(table, Path(labels).expanduser()), f"named in {Path(labels).name}"
    if isinstance(labels, str) and re.fullmatch(r"\s*[-+]?\d+\s*", labels):
        labels = int(labels)
    if not isinstance(labels, int | np.integer):
        if not (named := table.select(labels if isinstance(labels, str) else list(labels))):
            raise ValueError("--labels names no column")
        return named, "chosen by name"
    if not 0 < abs(count := int(labels)) < len(columns):
        raise ValueError(
            f"--labels {count} leaves no label or no feature of {len(columns)} columns"
        )
    chosen = columns[:count] if count > 0 else columns[count:]
    return chosen, f"the {'first' if count > 0 else 'last'} {abs(count)} of the columns"


def xml_beside(path: Path) -> Path | None:
    """Mulan keeps the labels of birds.arff, birds-train.arff and birds-test.arff in birds.xml."""
    stem = uncompressed_name(path).stem
    for name in (stem, re.sub(r"[-_.](train|test)\w*$", "", stem, flags=re.IGNORECASE)):
        for suffix in (".xml", ".XML"):
            if (candidate := path.with_name(name + suffix)).is_file():
                return candidate
    return None


def is_binary(table: Table, column: int) -> bool:
    """Whether a column holds only what a label could: 0/1, ±1, yes/no, or missing values."""
    words = {fold(word) for word in set(table.text(column))} - MISSING
    return bool(words) and all(_label_value(word) in (-1, 0, 1) for word in words)


def lookalikes(table: Table, labels: list[int], features: list[int], beside: bool) -> list[str]:
    """Two-valued features among (or ``beside``) the labels. A label left as a feature leaks."""
    near = [j for j in features if labels[0] - beside <= j <= labels[-1] + beside]
    return [table.names[j] for j in near[:100] if is_binary(table, j)]


def read_label_columns(table: Table, columns: list[int]) -> np.ndarray:
    limits.check_shape(len(table), labels=len(columns))
    if isinstance(table, TextTable) or any(map(table.has_words, columns)):
        values = np.column_stack([_label_values(table.text(j)) for j in columns])
    else:
        values = table.values[:, columns]
    entries = sparse.coo_array(values)
    entries.eliminate_zeros()
    is_signed = (entries.data == -1).any() and entries.nnz == len(table) * len(columns)
    if (wrong := (entries.data != 1) & ~(is_signed & (entries.data == -1))).any():
        row, k = (int(axis[wrong.argmax()]) for axis in entries.coords)
        raise ValueError(_fault(table, row, columns[k]))
    return np.ascontiguousarray(dense(entries.tocsr() == 1), dtype=np.int64)


def find_tag_separator(table: Table, column: int) -> str:
    name, cells = table.names[column], "\n".join(table.text(column))
    found = [mark for mark in ";|,；，、" if mark in cells]
    if len(found) > 1:
        raise ValueError(f"column {name!r} has {listed(found)} in it; choose with --tag-separator")
    if not found:
        example = max(table.text(column), key=len)[:40]
        raise ValueError(
            f"column {name!r} has one value in each row, such as {example!r}, so it is "
            "multi-class; if it does list tags, say what separates them with --tag-separator"
        )
    return found[0]


def read_tags(
    table: Table, column: int, separator: str, names: list[str] | None = None
) -> tuple[np.ndarray, list[str]]:
    """Make one label of each tag or, if ``names`` are given, of each of those."""
    rows = []
    for row, cell in enumerate(table.text(column)):
        if fold(cell) in ("?", "na", "n/a", "nan", "null") or cell.upper() == "#N/A":
            raise ValueError(_fault(table, row, column) + ", and no tag is an empty cell")
        is_list = cell[:1] + cell[-1:] in ("[]", "{}")  # as Python and SQL print them
        tags = (cell[1:-1] if is_list else cell).split(" " if separator == "space" else separator)
        rows.append([t for tag in tags if (t := tag.strip().strip("'\"" if is_list else ""))])
    found = distinct_words([tag for tags in rows for tag in tags])
    names = names or found
    if not names:
        raise ValueError(f"column {table.names[column]!r} holds no tag")
    limits.check_shape(len(rows), labels=len(names))
    position = {fold(name): k for k, name in enumerate(names)}
    if unknown := [tag for tag in found if fold(tag) not in position]:
        table.notes.append(f"Tags that no training row has are left out: {listed(unknown)}.")
    Y = np.zeros((len(rows), len(names)), dtype=np.int64)
    for row, tags in enumerate(rows):
        Y[row, [position[key] for key in map(fold, tags) if key in position]] = 1
    return Y, names


def _label_value(word: str) -> float:
    values = (TRUTH.get(fold(word)), to_number(word, "."), to_number(word, ","))
    return next((value for value in values if value is not None), np.nan)


def _label_values(cells: Sequence[str]) -> np.ndarray:
    value = {word: _label_value(word) for word in set(cells)}
    return np.array([value[cell] for cell in cells], dtype=np.float64)


def _fault(table: Table, row: int, column: int) -> str:
    word, name = table.text(column)[row], table.names[column]
    if fold(word) in MISSING:
        return f"label {name!r} is missing in {table.place(row)}; every label needs a value"
    if _label_value(word) == -1:
        cause = "the labels mix 0 with -1, and one of them may mean unknown"
    else:
        cause = "a label is 0/1, -1/+1, true/false or yes/no, not a count, a score or multi-class"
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
    return f"; its columns are {listed(table.names, 8)}"
