"""Which columns are labels is known only from the user or the file, and is never guessed."""

import re
from collections.abc import Collection, Sequence
from itertools import takewhile
from pathlib import Path

import numpy as np

from mlrepro.datasets.columns.label_values import is_binary
from mlrepro.datasets.formats.decoding import decode, read_bytes, uncompressed_name
from mlrepro.datasets.formats.table import Table
from mlrepro.datasets.words import quoted
from mlrepro.text import counted, option

Labels = int | str | Path | Sequence[str] | None
_TABLE_FILE = re.compile(r"(?i)\.(csv|tsv|txt|xlsx|jsonl?|parquet|arff|mat|np[yz]|gz|zip)$")
_MOST_HINTED = 1000  # columns at each end that are looked at for a hint
_MOST_LOOKALIKES = 100


def as_count(labels: Labels) -> int | None:
    """How many of the first columns, or if negative of the last, are the labels."""
    if isinstance(labels, int | np.integer):
        return int(labels)
    if isinstance(labels, str) and re.fullmatch(r"\s*[-+]?\d+\s*", labels):
        return int(labels)
    return None


def at_the_end(columns: list[int], count: int) -> list[int]:
    """The first columns, or the last ones if the count is negative."""
    return columns[:count] if count > 0 else columns[count:]


def choose_labels(table: Table, labels: Labels, skipped: Collection[int]) -> tuple[list[int], str]:
    """The label columns, and how they are known. A count passes over `skipped`."""
    columns = [j for j in range(len(table.names)) if j not in skipped]
    if labels is None:
        if not table.labels:
            raise ValueError(
                f"it does not say which columns are labels; give {option('labels')} their names, "
                "a count (3 for the first three, -3 for the last three) or an XML file; "
                + _hint(table, columns)
            )
        return table.labels, table.label_source

    count = as_count(labels)
    if count is not None:
        if not 0 < abs(count) <= min(len(columns), len(table.names) - 1):
            raise ValueError(
                f"{option('labels', count)} leaves no label or no feature of "
                f"{counted(len(columns), 'column')}"
            )
        end = "first" if count > 0 else "last"
        return at_the_end(columns, count), f"the {end} {abs(count)} of the columns"

    assert not isinstance(labels, int)
    _refuse_a_second_table(table, labels)
    if isinstance(labels, Path) or (isinstance(labels, str) and labels.lower().endswith(".xml")):
        path = Path(labels).expanduser()
        return _named_in_xml(table, path), f"named in {path.name}"
    named = table.select(labels)
    if not named:
        raise ValueError(f"{option('labels')} names no column")
    return named, "chosen by name"


def _refuse_a_second_table(table: Table, labels: Labels) -> None:
    is_matrix = np.asarray(labels, dtype=object).ndim == 2
    is_file = _TABLE_FILE.search(str(labels)) and table.locate(str(labels)) is None
    if is_matrix or is_file:
        raise ValueError(
            "its labels must be columns of the same table; join the two first, as in "
            "pandas.read_csv(features).merge(pandas.read_csv(labels), on=identifier), and pass "
            "that DataFrame. For two arrays, use Dataset.from_arrays(X, Y)"
        )


def xml_beside(path: Path) -> Path | None:
    """Mulan keeps the labels of birds.arff and of birds-train-sparse.arff in birds.xml."""
    stem = uncompressed_name(path).stem
    endings = re.finditer(r"[-_.](train|test|sparse|dense)", stem, re.IGNORECASE)
    shorter = [stem[: ending.start()] for ending in endings]
    for name in (stem, *reversed(shorter)):
        for suffix in (".xml", ".XML"):
            candidate = path.with_name(name + suffix)
            if candidate.is_file():
                return candidate
    return None


def lookalikes(table: Table, labels: list[int], features: list[int], beside: bool) -> list[str]:
    """Two-valued features among (or `beside`) the labels. A label left as a feature leaks."""
    reach = 1 if beside else 0
    near = [j for j in features if labels[0] - reach <= j <= labels[-1] + reach]
    return [table.names[j] for j in near[:_MOST_LOOKALIKES] if is_binary(table, j)]


def _named_in_xml(table: Table, path: Path) -> list[int]:
    from defusedxml import DefusedXmlException, ElementTree

    text, _ = decode(read_bytes(path))
    try:
        root = ElementTree.fromstring(text.lstrip())
    except DefusedXmlException as error:
        raise ValueError(f"{path.name} declares XML entities, which are never expanded") from error
    except ElementTree.ParseError as error:
        raise ValueError(f"{path.name} is cut off or not XML ({error})") from error
    nodes = [node for node in root.iter() if node.tag.rpartition("}")[2].lower() == "label"]
    if not nodes:
        raise ValueError(f'{path.name} has no <label name="…">')
    columns = set()
    for node in nodes:
        name = node.get("name", "")
        column = table.locate(name)
        if column is None:
            # Some of Mulan's files keep the backslash with which ARFF escapes a quote.
            column = table.locate(name.replace("\\", ""))
        if column is None:
            raise ValueError(f"{path.name} names the label {name!r}, but no column has that name")
        columns.add(column)
    return sorted(columns)


def _hint(table: Table, columns: list[int]) -> str:
    """Point out likely labels. The choice stays with the user, since features can be 0/1 too."""
    hints = []
    for end, direction in (("first", 1), ("last", -1)):
        order = columns[::direction][:_MOST_HINTED]
        count = len(list(takewhile(lambda j: is_binary(table, j), order)))
        if 1 < count < len(order):
            choice = option("labels", direction * count)
            hints.append(f"the {end} {count} have two values, which would be {choice}")
    if hints:
        return f"of its columns, {' and '.join(hints)}"
    return f"its columns are {quoted(table.names, 8)}"
