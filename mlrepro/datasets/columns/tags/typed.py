"""Tags as people type them, with a separator between them: finding it, and splitting at it."""

import csv
import re
from collections import Counter
from collections.abc import Sequence

from mlrepro.datasets.columns.tags.column import TagColumn
from mlrepro.datasets.columns.tags.flags import ONE_HOT, is_flag
from mlrepro.datasets.words import quoted
from mlrepro.text import option

#: These are found without being named, and so is a line break.
SEPARATORS = ";|,；，、"

# A shell passes \n as a backslash and an n.
_SPELT_OUT = {"space": " ", "tab": "\t", "newline": "\n", "\r\n": "\n", "\r": "\n"}
_ESCAPED = {"\\t": "\t", "\\n": "\n", "\\r\\n": "\n", "\\r": "\n"}
_LINE_BREAK = re.compile(r"[\r\n]+")
_WRAPPED_LINE = re.compile(rf"[{SEPARATORS}] *[\r\n]+|[\r\n]+ *[{SEPARATORS}]")

_PAIRS = ("()", "[]", "{}")
_BRACKET_OR_QUOTE = re.compile(r"""[][(){}（）<>'"]""")
_BRACKETED = re.compile(r"[\[{(][^\[\]{}()]*+[\]})]")
# Brackets within a tag, as in "pets (cat, dog)", but not those of ":(, :)".
_ASIDE = re.compile(r"(?<!:)[\[{(（](?!\s*[,;|])[^\[\]{}()（）]*+[\]})）]")
_HIDDEN = "\x00"  # takes the place of a separator that is within brackets
_IN_DOUBLE_QUOTES = re.compile(r'"[^"\n]*"')
_IN_QUOTES = re.compile(r"'.*'|\".*\"")
_OPENS_A_LIST = re.compile(r"""[\[{(]\s*['"{\[]|[\[{][^\]})]*$""")
_CODE = re.compile(r"""[\[{(]\s*['"]|\w+\(['"]|.*['"]\s*:""")
_LONGEST_SHOWN = 40


def named_separator(name: str, cells: Sequence[str]) -> str:
    """The separator that a user means by `name`."""
    if name in _ESCAPED and not any(name in cell for cell in cells):
        return _ESCAPED[name]
    return _SPELT_OUT.get(name, name)


def find_separator(column: TagColumn, cells: Sequence[str], beside_lists: bool) -> str:
    """The one separator that these cells have, outside their quotes and the brackets of a tag."""
    bare = [_without_asides(cell) for cell in cells]
    everything = "".join(bare)
    found = [separator for separator in SEPARATORS if separator in everything]
    if _LINE_BREAK.search(_WRAPPED_LINE.sub("", everything)):
        if _are_lines_whole(bare):
            return "\n"
        raise ValueError(
            f"column {column.name!r} has both line breaks and {quoted(found)} in it; say which "
            f"separates its tags, with {option('tag_separator', 'newline')} or "
            f"{option('tag_separator', found[0])}"
        )
    if len(found) > 1:
        raise ValueError(
            f"column {column.name!r} has {quoted(found)} in it; say which separates its tags, "
            f"as with {option('tag_separator', found[0])}"
        )
    if found:
        return found[0]
    if beside_lists or not any(cells):
        return ","
    for cell in cells:  # a broken list is the likelier cause, and is refused here
        split_cell(column, cell, ",", may_be_list=True, is_named=False)
    raise multi_class(column, max(cells, key=len))


def multi_class(column: TagColumn, example: str) -> ValueError:
    return ValueError(
        f"column {column.name!r} has one value in each row, such as "
        f"{example[:_LONGEST_SHOWN]!r}, so it is multi-class; if it does list tags, say what "
        f"separates them, as with {option('tag_separator', 'space')}"
    )


def _without_asides(cell: str) -> str:
    if not _BRACKET_OR_QUOTE.search(cell):
        return cell
    text = _IN_DOUBLE_QUOTES.sub("_", without_brackets(cell))
    removed = 1
    while removed:
        text, removed = _ASIDE.subn("_", text)
    return text


def _are_lines_whole(cells: Sequence[str]) -> bool:
    """Whether no line lists tags itself, which shows in pieces that other lines have too."""
    lines: set[str] = set()
    for cell in cells:
        lines.update(line.strip() for line in _LINE_BREAK.split(cell))
    pieces: Counter[str] = Counter()
    for line in lines:
        pieces.update({piece.strip() for piece in re.split(f"[{SEPARATORS}]", line)})
    del pieces[""]
    return all(count == 1 for count in pieces.values())


def without_brackets(cell: str) -> str:
    """`cell` less a pair of brackets that holds all of it: [a, b], but not (a); (b)."""
    opening = cell[:1]
    closing = cell[-1:]
    if opening + closing not in _PAIRS:
        return cell
    inner = cell[1:-1]
    closes_early = 0 <= inner.find(closing) < inner.find(opening)
    return cell if closes_early else inner


def split_cell(
    column: TagColumn, cell: str, separator: str, *, may_be_list: bool, is_named: bool
) -> list[str]:
    """Split a cell, and refuse it if that cuts through brackets or quotes.

    With `may_be_list`, brackets around the whole cell are not part of a tag. If the separator
    `is_named`, a tag may have a lone bracket or quote of its own, as :) has.
    """
    if separator == ONE_HOT:
        return re.split(r"[\s,;|]+", without_brackets(cell))
    if separator == "\n":
        return _LINE_BREAK.split(cell)
    if not _BRACKET_OR_QUOTE.search(cell):
        return cell.split(separator)

    inner = without_brackets(cell) if may_be_list else cell
    is_list = inner != cell or bool(_OPENS_A_LIST.match(cell))
    pieces = _split_outside_brackets_and_quotes(inner, separator)
    if is_list and {"None", "NULL"}.intersection(pieces) and not any(map(is_flag, pieces)):
        raise column.fault(cell, "but an item of a list must be a tag, and not a missing value")

    if is_named and not is_list:
        cuts_brackets = _count_bracketed(pieces) < _count_bracketed([cell])
    else:
        cuts_brackets = not all(map(_is_balanced, pieces))
    if cuts_brackets or _cuts_quotes_or_angles(cell, pieces, is_list):
        cause = f"whose brackets or quotes are unbalanced once it is split at {separator!r}"
        remedy = "correct it"
        if not (is_list or is_named):
            remedy += f" or, if a tag has a lone one, give {option('tag_separator', separator)}"
        raise column.fault(cell, f"{cause}; {remedy}")
    if is_list and any(map(_CODE.match, pieces)):
        raise column.fault(cell, "which looks like a list, but is neither JSON nor Python")
    if any(separator in piece and without_brackets(piece) != piece for piece in pieces):
        raise column.fault(cell, "which has a list where a tag should be; make it one list")
    return pieces


def _split_outside_brackets_and_quotes(text: str, separator: str) -> list[str]:
    text = _hide_within_brackets(text, separator)
    has_quoted = '"' in text and text.count('"') % 2 == 0
    if has_quoted and len(separator) == 1 and separator != '"':
        line = _LINE_BREAK.sub(" ", text)
        pieces = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    else:
        pieces = text.split(separator)
    return [_unquoted(piece.replace(_HIDDEN, separator).strip()) for piece in pieces]


def _hide_within_brackets(text: str, separator: str) -> str:
    """Works from the innermost brackets outwards, blanking them in a copy of the same length."""
    blanked = text
    count = 1
    while count:
        blanked, count = _ASIDE.subn(lambda aside: "_" * len(aside[0]), blanked)
    if blanked == text:
        return text

    def hidden_if_blanked(match: re.Match[str]) -> str:
        return separator if blanked.startswith(separator, match.start()) else _HIDDEN

    return re.sub(re.escape(separator), hidden_if_blanked, text)


def _unquoted(piece: str) -> str:
    return piece[1:-1] if _IN_QUOTES.fullmatch(piece) else piece


def _count_bracketed(pieces: list[str]) -> int:
    return sum(len(_BRACKETED.findall(piece)) for piece in pieces)


def _is_balanced(piece: str) -> bool:
    is_paired = all(piece.count(pair[0]) == piece.count(pair[1]) for pair in _PAIRS)
    return is_paired and piece.count('"') % 2 == 0


def _cuts_quotes_or_angles(cell: str, pieces: list[str], is_list: bool) -> bool:
    """One apostrophe at the edge of a tag, as in '90s, is no quote."""
    if any("><" in piece for piece in pieces):
        return True
    is_opened = any(piece.startswith("'") for piece in pieces)
    is_closed = any(piece.endswith("'") for piece in pieces)
    if is_list and cell.count("'") > 1:
        return is_opened or is_closed
    return is_opened and is_closed
