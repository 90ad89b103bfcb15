"""Choices that hold commas, such as "Bus, tram, or metro", in a column that commas separate.

One cell cannot show where such a choice ends. The column can, as its pieces never occur apart.
They are joined if their wording or spacing also shows that they belong together. Without that
they may be two tags that always go together, and only the user can know.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from itertools import chain, pairwise
from typing import TypeAlias

from mlrepro.datasets.columns.tags.column import Items, TagColumn
from mlrepro.datasets.words import fold, quoted
from mlrepro.text import option

#: Pieces that follow each other in a cell.
_Run: TypeAlias = tuple[str, ...]

_CONJUNCTIONS = "and|or|nor|but|&|und|oder|et|ou"
_GOES_ON = re.compile(rf"({_CONJUNCTIONS}|e\.g\.|i\.e\.|such as|including|please) |etc\b")
_ENDS_A_SERIES = re.compile(rf" ({_CONJUNCTIONS}) ")
_THOUSANDS = re.compile(r"\d,\d{3}\b")
_FEWEST_ROWS_TO_JOIN = 2  # in a single row, any two rare tags are never apart
_FEWEST_ROWS_TO_ASK = 5


def join_known(items: Items, known: Collection[str]) -> Items:
    """Join the pieces of each known tag that has commas, unless they are all known tags too."""
    keys = set(map(fold, known))
    spelling = {}
    for tag in known:
        run = tuple(fold(piece) for piece in tag.split(","))
        if len(run) > 1 and not keys.issuperset(run):
            spelling[run] = tag
    if not spelling:
        return items
    return {cell: _joined(row, spelling) for cell, row in items.items()}


def join_choices(column: TagColumn, items: Items, *, is_named: bool) -> Items:
    """Join the pieces of each choice. If the user named the comma, only point them out."""
    pieces = _Pieces(column, items)
    choices = pieces.choices_by_capitals()
    settled = set(chain.from_iterable(choices))
    doubtful = []
    for run in pieces.inseparable_runs():
        if not settled.isdisjoint(run):
            continue
        if pieces.reads_as_one(run):
            choices.append(run)
        elif pieces.is_prose(run) and pieces.rows[run[0]] >= _FEWEST_ROWS_TO_JOIN:
            doubtful.append(run)

    if is_named:
        _note_inseparable(column, choices + doubtful)
        return items
    for run in doubtful:
        if pieces.rows[run[0]] >= _FEWEST_ROWS_TO_ASK:
            raise ValueError(
                f"in column {column.name!r}, {quoted(run)} never occur apart, so they may be one "
                f"choice that holds a comma; if so, put it in double quotes or take out its "
                f"commas, and if they are separate tags, give {option('tag_separator', ',')}"
            )
    _note_inseparable(column, doubtful)
    if not choices:
        return items
    spelling = {tuple(map(fold, run)): pieces.spelt(run) for run in choices}
    column.table.notes.append(
        f"Read as one tag each, though they hold commas: {quoted(list(spelling.values()))}; "
        f"{option('tag_separator', ',')} splits them."
    )
    return {cell: _joined(row, spelling) for cell, row in items.items()}


def _note_inseparable(column: TagColumn, runs: list[_Run]) -> None:
    if runs:
        shown = quoted([", ".join(run) for run in runs])
        column.table.notes.append(
            f"These were split at their commas, though their pieces go together: {shown}. "
            "To keep a tag whole, put it in double quotes."
        )


def _joined(row: list[str], spelling: dict[_Run, str]) -> list[str]:
    """Replace each run of folded pieces that has a `spelling` by that, the longest first."""
    keys = tuple(map(fold, row))
    longest = max(map(len, spelling))
    tags = []
    start = 0
    while start < len(row):
        end = min(start + longest, len(row))
        while end > start + 1 and keys[start:end] not in spelling:
            end -= 1
        tags.append(spelling.get(keys[start:end], row[start]))
        start = end
    return tags


class _Pieces:
    """How the pieces of a column follow each other."""

    def __init__(self, column: TagColumn, items: Items) -> None:
        self.items = items
        self.rows: Counter[str] = Counter()  # how many rows have each piece
        self.neighbours: Counter[tuple[str, str]] = Counter()
        self.commas: dict[tuple[str, str], str] = {}  # "," or ", ", as written between neighbours
        self.rows_of_cell = Counter(column.cells)
        for cell, row in items.items():
            self.rows.update(row * self.rows_of_cell[cell])
            for pair in pairwise(row):
                self.neighbours[pair] += self.rows_of_cell[cell]
                if pair not in self.commas:
                    self.commas[pair] = _comma_between(pair, cell)
        # The commas that surely separate tags, since their neighbours also occur apart.
        self.separating = {
            comma for pair, comma in self.commas.items() if not self.are_inseparable(pair)
        }
        self.separating.discard("")

    def spelt(self, run: _Run) -> str:
        return run[0] + "".join(self.commas[pair] + pair[1] for pair in pairwise(run))

    def are_inseparable(self, pair: tuple[str, str]) -> bool:
        first, second = pair
        is_always = self.neighbours[pair] == self.rows[first] == self.rows[second]
        return is_always and bool(self.commas[pair])

    def inseparable_runs(self) -> Iterator[_Run]:
        following = dict(filter(self.are_inseparable, self.neighbours))
        followers = set(following.values())
        for piece in following:
            if piece in followers:
                continue
            run = [piece]
            while run[-1] in following:
                run.append(following[run[-1]])
            yield tuple(run)

    def is_prose(self, run: _Run) -> bool:
        """Whether it is written as a phrase is, with a space after a comma or as in 1,000."""
        text = self.spelt(run)
        if ", " in text:
            return not all(piece.replace(".", "").isdigit() for piece in run)
        return bool(_THOUSANDS.search(text)) and not text.replace(",", "").isdigit()

    def reads_as_one(self, run: _Run) -> bool:
        """Whether the wording or the spacing of an inseparable run shows it to be one choice."""
        if not self.is_prose(run):
            return False
        if _GOES_ON.match(run[-1]):
            return True
        count = self.rows[run[0]]
        inner_commas = {self.commas[pair] for pair in pairwise(run)}
        if self.separating and self.separating.isdisjoint(inner_commas):
            return count >= _FEWEST_ROWS_TO_JOIN
        return count >= _FEWEST_ROWS_TO_ASK and bool(_ENDS_A_SERIES.search(run[-1]))

    def choices_by_capitals(self) -> list[_Run]:
        """If no cell starts in lower case, a piece that does may go on from the one before it.

        This also finds choices that share a piece, as "Yes, often" and "Yes, at times" do.
        """
        if not any(map(_is_lower_case, self.rows)):
            return []
        if any(_is_lower_case(row[0]) for row in self.items.values() if row):
            return []
        runs_of_head: defaultdict[str, Counter[_Run]] = defaultdict(Counter)
        for cell, row in self.items.items():
            for run in self._runs_from_capitals(row):
                runs_of_head[run[0]][run] += self.rows_of_cell[cell]

        choices = []
        for head, runs in runs_of_head.items():
            tails = Counter(chain.from_iterable(run[1:] for run in runs))
            for run, count in runs.items():
                if len(run) == 1 or any(tails[piece] > 1 for piece in run[1:]):
                    continue  # tags that combine freely
                is_never_alone = (head,) not in runs and count >= _FEWEST_ROWS_TO_JOIN
                is_one_phrase = _GOES_ON.match(run[-1]) and self.rows[run[-1]] == count
                if self.is_prose(run) and (is_never_alone or is_one_phrase):
                    choices.append(run)
        return choices

    def _runs_from_capitals(self, row: list[str]) -> list[_Run]:
        runs: list[_Run] = []
        for piece in row:
            if runs and _is_lower_case(piece) and self.commas[runs[-1][-1], piece]:
                runs[-1] += (piece,)
            else:
                runs.append((piece,))
        return runs


def _comma_between(pair: tuple[str, str], cell: str) -> str:
    """Empty if there is more than a comma between them, such as a quote."""
    for comma in (", ", ","):
        if comma.join(pair) in cell:
            return comma
    return ""


def _is_lower_case(piece: str) -> bool:
    """Whether its first word is. A name such as iOS is not."""
    return piece[0].islower() and piece.split()[0].islower()
