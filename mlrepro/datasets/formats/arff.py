"""Weka's ARFF, dense or sparse, with MEKA's ``-C`` option."""

import math
import re
from array import array
from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np
from scipy import sparse

from mlrepro.arrays import Matrix
from mlrepro.datasets import limits
from mlrepro.datasets.formats.decoding import numbered_lines
from mlrepro.datasets.formats.table import Table
from mlrepro.datasets.words import TRUTH, are_yes_or_no, fold

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_FIELD = re.compile(rf"\s*+({_QUOTED}|[^,\t]*+)(?:\s*+,| *+\t)")
_WORD = re.compile(rf"{_QUOTED}|[^\s,]+")
_COMMENT = re.compile(rf"(?<![^\s,{{])(?:{_QUOTED})|(%.*)")
_WEIGHT = re.compile(r"(?<=[,\s}])\{\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*\}[,\s]*$")
_MEKA_COUNT = re.compile(r"(?<![\w-])-C\s*(-?\d+)")

Lines = Iterator[tuple[int, str]]
Decoder = Callable[[str], float]


def is_arff(text: str) -> bool:
    first = next((line for _, line in numbered_lines(text) if not line.startswith("%")), "")
    return first.lower().startswith(("@relation", "@attribute"))


def read_arff(text: str) -> Table:
    lines = ((n, kept) for n, line in numbered_lines(text) if (kept := _without_comment(line)))
    relation, names, kinds, has_weights = _read_header(lines)
    table = Table(names, np.empty((0, len(names))))
    if has_weights:
        table.notes.append("The weights of attributes are ignored.")
    codes = {j: kind for j, kind in enumerate(kinds) if kind is not None}
    decoders = [_number if kind is None else kind.__getitem__ for kind in kinds]
    # A sparse row leaves out a nominal attribute's first category, whose code need not be 0.
    omitted = {j: kind.first for j, kind in codes.items() if kind.first != 0}
    limits.check_dense(text.count("\n{"), len(omitted), "the values that sparse rows leave out")
    _read_rows(lines, table, decoders, omitted)
    table.nominal = set(codes)
    table.categories = {j: kind.words for j, kind in codes.items() if kind.words}
    # Weka's filters append their own options to the relation, and their -c is another one.
    own = relation.partition("weka.")[0].upper()
    option = _MEKA_COUNT.search(relation) or _MEKA_COUNT.search(own)
    if option and 0 < abs(count := int(option[1])) < len(names):
        columns = range(len(names))
        table.labels = list(columns[:count] if count > 0 else columns[count:])
        table.label_source = f"-C {count} in @relation"
    return table


class _Codes(dict[str, float]):
    """Maps the tokens of a nominal attribute to codes; with no declared values, learns them.

    Values that are all different numbers are their own codes, and then `words` is empty.
    """

    def __init__(self, declared: list[str] | None) -> None:
        super().__init__({"?": math.nan, "": math.nan})
        self.is_open, self.words = declared is None, list(dict.fromkeys(declared or []))
        if are_yes_or_no(map(fold, self.words)):
            self.words.sort(key=lambda word: TRUTH[fold(word)])
        self.known = {word: float(code) for code, word in enumerate(self.words)}
        with suppress(ValueError):
            numbers = {word: float(word) for word in self.words}
            if len(set(filter(math.isfinite, numbers.values()))) == len(numbers):
                self.known, self.words = numbers, []
        self.first = self.known[declared[0]] if declared else math.nan

    def __missing__(self, token: str) -> float:
        word = _unquote(token)
        if word in self.known:
            code = self.known[word]
        elif self.is_open:
            code = self.known[word] = float(len(self.words))
            self.words.append(word)
        elif word in ("?", ""):
            code = math.nan
        elif self.words:
            code = {fold(known): code for known, code in self.known.items()}[fold(word)]
        elif (code := _number(word)) not in self.known.values():
            raise KeyError(word)
        self[token] = code
        return code


def _read_header(lines: Lines) -> tuple[str, list[str], list[_Codes | None], bool]:
    relation, has_weights = "", False
    names: list[str] = []
    kinds: list[_Codes | None] = []
    for number, line in lines:
        keyword = line.split()[0].lower()
        if keyword == "@data" and names:
            return relation, names, kinds, has_weights
        if keyword == "@relation":
            relation = line
        elif attribute := _ATTRIBUTE.match(line):
            names.append(_unquote(attribute[1]))
            declaration, weight = _without_weight(attribute[2])
            kinds.append(_kind(declaration, number))
            has_weights |= weight != 1
        else:
            raise ValueError(f"line {number} should be an @attribute but starts {line[:30]!r}")
    raise ValueError("it ends before @data, so it seems to be cut off")


def _kind(declaration: str, number: int) -> _Codes | None:
    if declaration.startswith("{") and declaration.endswith("}"):
        return _Codes(
            [_unquote(word) for word in _fields(declaration[1:-1]) if word not in ("", "?")]
        )
    if re.match(r"(numeric|real|integer)\b", declaration, re.IGNORECASE):
        return None
    if re.match(r"(string|date)\b", declaration, re.IGNORECASE):
        return _Codes(None)
    raise ValueError(
        f"line {number} has the type {declaration[:30]!r}, "
        "which is not numeric, string, date or a {list} of values"
    )


def _read_rows(
    lines: Lines, table: Table, decoders: list[Decoder], omitted: dict[int, float]
) -> None:
    width = len(decoders)
    values, indices, ends, numbers = array("d"), array("i"), array("q", [0]), array("q")
    every_column, any_sparse = array("i", range(width)), False
    weights: set[float] = set()
    for number, line in lines:
        line, weight = _without_weight(line)
        if len(weights := weights | {weight}) > 1:
            raise ValueError(
                f"line {number} has another weight than the rows above it, and no method here "
                "weights rows; delete the weights, or repeat each row as often as its weight says"
            )
        if is_sparse := line.startswith("{"):
            columns, tokens = _sparse_row(line, number, width)
        else:
            columns, tokens = every_column, _dense_row(line, number, width)
        try:
            values.extend(decoders[j](token) for j, token in zip(columns, tokens, strict=True))
        except (KeyError, ValueError):
            j = columns[place := len(values) - ends[-1]]  # `extend` kept the values before it
            raise ValueError(
                f"line {number} has {tokens[place][:30]!r} in column {table.names[j]!r}, "
                "which its @attribute line does not allow"
            ) from None
        indices.extend(columns)
        if is_sparse and omitted:
            absent = omitted.keys() - set(columns)
            indices.extend(absent)
            values.extend(omitted[j] for j in absent)
        any_sparse |= is_sparse
        ends.append(len(values))
        numbers.append(number)
    limits.check_shape(rows=len(numbers), features=width)
    shape = len(numbers), width
    matrix: Matrix = (
        sparse.csr_array((values, indices, ends), shape=shape)
        if any_sparse
        else np.asarray(values).reshape(shape)
    )
    table.values, table.lines = matrix, numbers


def _without_weight(line: str) -> tuple[str, float]:
    weight = "}" in line[-5:] and _WEIGHT.search(line, max(0, len(line) - 40))
    if not weight:
        return line, 1
    return line[: weight.start()].rstrip().removesuffix(","), float(weight[1])


def _dense_row(line: str, number: int, width: int) -> list[str]:
    tokens = _fields(line)
    while len(tokens) > width and not tokens[-1]:
        tokens.pop()
    if (len(tokens) < width or not tokens[-1]) and len(words := _WORD.findall(line)) == width:
        return words  # spaces part some of its values, and commas others
    if len(tokens) != width:
        raise ValueError(
            f"line {number} has {len(tokens)} values for {width} attributes, "
            "so it is ragged or cut off"
        )
    return tokens


def _sparse_row(line: str, number: int, width: int) -> tuple[array, list[str]]:
    line = line.rstrip(", \t")
    if not line.endswith("}"):
        raise ValueError(f"line {number} has no closing brace, so it seems to be cut off")
    body = line[1:-1]
    words = _WORD.findall(body) if "'" in body or '"' in body else body.replace(",", " ").split()
    try:
        columns = array("i", map(int, words[::2]))
    except (ValueError, OverflowError):
        columns = array("i")
    if 2 * len(set(columns)) != len(words):
        raise ValueError(f"line {number} is not a list of 'index value' with each index once")
    if columns and not 0 <= min(columns) <= max(columns) < width:
        raise ValueError(f"line {number} has an index outside 0 to {width - 1}")
    return columns, words[1::2]


def _fields(line: str) -> list[str]:
    """Split at commas and tabs or, if there is no comma, at any white space. Quotes stay on."""
    quoted = "'" in line or '"' in line
    if "," not in (re.sub(_QUOTED, "", line) if quoted else line):
        return _WORD.findall(line)
    fields = _FIELD.findall(line + ",") if quoted or "\t" in line else line.split(",")
    return [field.strip() for field in fields]


def _without_comment(line: str) -> str:
    if "%" not in line:
        return line
    return _COMMENT.sub(lambda match: "" if match[1] else match[0], line).strip()


def _unquote(token: str) -> str:
    if len(token) < 2 or token[0] != token[-1] or token[0] not in "'\"":
        return token
    escapes = {"n": "\n", "t": "\t", "r": "\r"}
    return re.sub(r"\\(.)", lambda match: escapes.get(match[1], match[1]), token[1:-1])


def _number(token: str) -> float:
    try:
        return float(token)
    except ValueError:
        word = _unquote(token)
        return math.nan if word in ("?", "") else float(word)
