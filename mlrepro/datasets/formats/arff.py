"""Weka's ARFF, dense or sparse, with MEKA's ``-C`` option."""

import math
import re
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
from scipy import sparse

from mlrepro.arrays import Matrix
from mlrepro.datasets import limits
from mlrepro.datasets.formats import arff_syntax as syntax
from mlrepro.datasets.formats.decoding import numbered_lines
from mlrepro.datasets.formats.table import Table
from mlrepro.datasets.words import BLANK, TRUTH, are_yes_or_no, fold

_ATTRIBUTE = re.compile(rf"@attribute\s+({syntax.QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_MEKA_COUNT = re.compile(r"(?<![\w-])-C\s*(-?\d+)")
_LONGEST_SHOWN = 30

_Lines: TypeAlias = Iterator[tuple[int, str]]


def is_arff(text: str) -> bool:
    for _, line in numbered_lines(text):
        if not line.startswith("%"):
            return line.lower().startswith(("@relation", "@attribute"))
    return False


def read_arff(text: str) -> Table:
    lines = _lines_without_comments(text)
    header = _read_header(lines)
    rows = _Rows(header)
    sparse_rows = text.count("\n{")
    limits.check_dense(sparse_rows, len(rows.omitted), "the values that sparse rows leave out")
    for number, line in lines:
        rows.add(number, line)

    table = Table(
        header.names,
        rows.matrix(),
        nominal=set(header.codes),
        categories={column: codes.words for column, codes in header.codes.items() if codes.words},
        lines=rows.lines,
    )
    if header.has_weights:
        table.notes.append("The weights of attributes are ignored.")
    count = _meka_count(header.relation)
    if 0 < abs(count) < len(header.names):
        columns = list(range(len(header.names)))
        table.labels = columns[:count] if count > 0 else columns[count:]
        table.label_source = f"-C {count} in @relation"
    return table


def _lines_without_comments(text: str) -> _Lines:
    for number, line in numbered_lines(text):
        line = syntax.without_comment(line)
        if line:
            yield number, line


def _meka_count(relation: str) -> int:
    """How many columns are labels, counted from the end if negative; 0 if it does not say."""
    # Weka's filters append their own options to the relation, and their -c is another one.
    own_part = relation.partition("weka.")[0]
    found = _MEKA_COUNT.search(relation) or _MEKA_COUNT.search(own_part.upper())
    return int(found[1]) if found else 0


class _Codes(dict[str, float]):
    """Maps the tokens of a nominal attribute to codes; with no declared values, learns them.

    Values that are all different numbers are their own codes, and then `words` is empty. It is a
    dict so that a token that was met before costs one look-up.
    """

    def __init__(self, declared: list[str] | None) -> None:
        super().__init__(dict.fromkeys(BLANK, math.nan))
        self.is_open = declared is None
        self.words = list(dict.fromkeys(declared or []))
        if are_yes_or_no(map(fold, self.words)):
            self.words.sort(key=lambda word: TRUTH[fold(word)])
        if _are_different_numbers(self.words):
            self.code_of_word = {word: float(word) for word in self.words}
            self.words = []
        else:
            self.code_of_word = {word: float(code) for code, word in enumerate(self.words)}
        self.first = self.code_of_word[declared[0]] if declared else math.nan

    def __missing__(self, token: str) -> float:
        self[token] = self._code(syntax.unquote(token))
        return self[token]

    def _code(self, word: str) -> float:
        """Raises `KeyError` or `ValueError` for a value that the attribute does not allow."""
        if self.is_open and word not in self.code_of_word:
            self.code_of_word[word] = float(len(self.words))
            self.words.append(word)
        if word in self.code_of_word:
            return self.code_of_word[word]
        if word in BLANK:
            return math.nan
        if self.words:
            folded = {fold(known): code for known, code in self.code_of_word.items()}
            return folded[fold(word)]
        number = _number(word)  # 1.0 may stand for the declared 1
        if number not in self.code_of_word.values():
            raise KeyError(word)
        return number


def _are_different_numbers(words: list[str]) -> bool:
    try:
        numbers = set(map(float, words))
    except ValueError:
        return False
    return len(numbers) == len(words) and all(map(math.isfinite, numbers))


def _number(token: str) -> float:
    try:
        return float(token)
    except ValueError:
        word = syntax.unquote(token)
        return math.nan if word in BLANK else float(word)


@dataclass
class _Header:
    relation: str = ""
    names: list[str] = field(default_factory=list)
    codes: dict[int, _Codes] = field(default_factory=dict)  # of each column that is not numeric
    has_weights: bool = False


def _read_header(lines: _Lines) -> _Header:
    """Takes the lines up to @data, and leaves the rest."""
    header = _Header()
    for number, line in lines:
        keyword = line.split()[0].lower()
        if keyword == "@data" and header.names:
            return header
        if keyword == "@relation":
            header.relation = line
            continue
        attribute = _ATTRIBUTE.match(line)
        if not attribute:
            start = line[:_LONGEST_SHOWN]
            raise ValueError(f"line {number} should be an @attribute but starts {start!r}")
        declaration, weight = syntax.split_weight(attribute[2])
        codes = _codes_of(declaration, number)
        if codes is not None:
            header.codes[len(header.names)] = codes
        header.names.append(syntax.unquote(attribute[1]))
        if weight != 1:
            header.has_weights = True
    raise ValueError("it ends before @data, so it seems to be cut off")


def _codes_of(declaration: str, number: int) -> _Codes | None:
    """None for a numeric attribute."""
    if declaration.startswith("{") and declaration.endswith("}"):
        tokens = syntax.split_fields(declaration[1:-1])
        return _Codes([syntax.unquote(token) for token in tokens if token not in BLANK])
    if re.match(r"(numeric|real|integer)\b", declaration, re.IGNORECASE):
        return None
    if re.match(r"(string|date)\b", declaration, re.IGNORECASE):
        return _Codes(None)
    raise ValueError(
        f"line {number} has the type {declaration[:_LONGEST_SHOWN]!r}, "
        "which is not numeric, string, date or a {list} of values"
    )


class _Rows:
    """The rows so far, as the parts of a CSR matrix. Arrays are far smaller than lists."""

    def __init__(self, header: _Header) -> None:
        self.names = header.names
        self.every_column = array("i", range(len(header.names)))
        self.decoders = [
            header.codes[column].__getitem__ if column in header.codes else _number
            for column in self.every_column
        ]
        # A sparse row leaves out a nominal attribute's first category, whose code need not be 0.
        self.omitted = {
            column: codes.first for column, codes in header.codes.items() if codes.first != 0
        }
        self.values = array("d")
        self.columns = array("i")
        self.ends = array("q", [0])
        self.lines = array("q")
        self.weights: set[float] = set()
        self.is_sparse = False

    def add(self, number: int, line: str) -> None:
        line, weight = syntax.split_weight(line)
        self.weights.add(weight)
        if len(self.weights) > 1:
            raise ValueError(
                f"line {number} has another weight than the rows above it, and no method here "
                "weights rows; delete the weights, or repeat each row as often as its weight says"
            )
        if line.startswith("{"):
            self.is_sparse = True
            columns, tokens = syntax.sparse_row(line, number, len(self.names))
            self._add_tokens(number, columns, tokens)
            self._add_omitted(columns)
        else:
            tokens = syntax.dense_row(line, number, len(self.names))
            self._add_tokens(number, self.every_column, tokens)
        self.ends.append(len(self.values))
        self.lines.append(number)

    def matrix(self) -> Matrix:
        limits.check_shape(rows=len(self.lines), features=len(self.names))
        shape = (len(self.lines), len(self.names))
        if self.is_sparse:
            return sparse.csr_array((self.values, self.columns, self.ends), shape=shape)
        return np.asarray(self.values).reshape(shape)

    def _add_tokens(self, number: int, columns: array, tokens: list[str]) -> None:
        for column, token in zip(columns, tokens, strict=True):
            try:
                self.values.append(self.decoders[column](token))
            except (KeyError, ValueError) as error:
                raise ValueError(
                    f"line {number} has {token[:_LONGEST_SHOWN]!r} in column "
                    f"{self.names[column]!r}, which its @attribute line does not allow"
                ) from error
        self.columns.extend(columns)

    def _add_omitted(self, mentioned: array) -> None:
        if self.omitted:
            absent = self.omitted.keys() - set(mentioned)
            self.columns.extend(absent)
            self.values.extend(self.omitted[column] for column in absent)
