"""How ARFF writes a line: quotes, comments, weights, and dense or sparse rows."""

import re
from array import array

from mlrepro.text import counted

QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_FIELD = re.compile(rf"\s*+({QUOTED}|[^,\t]*+)(?:\s*+,| *+\t)")
_WORD = re.compile(rf"{QUOTED}|[^\s,]+")
_QUOTED_OR_COMMENT = re.compile(rf"(?<![^\s,{{])({QUOTED})|%.*")
_WEIGHT = re.compile(r"(?<=[,\s}])\{\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*\}[,\s]*$")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
# Only the end of a line is searched for a weight, since lines can be very long.
_MOST_AFTER_WEIGHT = 4
_LONGEST_WEIGHT = 40


def without_comment(line: str) -> str:
    if "%" not in line:
        return line
    return _QUOTED_OR_COMMENT.sub(r"\1", line).strip()


def split_weight(line: str) -> tuple[str, float]:
    """The line without a weight such as {2} at its end, and that weight; 1 if it has none."""
    if "}" not in line[-_MOST_AFTER_WEIGHT - 1 :]:
        return line, 1
    weight = _WEIGHT.search(line, max(0, len(line) - _LONGEST_WEIGHT))
    if not weight:
        return line, 1
    rest = line[: weight.start()].rstrip().removesuffix(",")
    return rest, float(weight[1])


def unquote(token: str) -> str:
    is_quoted = len(token) > 1 and token[0] == token[-1] and token[0] in "'\""
    if not is_quoted:
        return token
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), token[1:-1])


def split_fields(line: str) -> list[str]:
    """Split at commas and tabs or, if there is no comma, at any white space. Quotes stay on."""
    has_quotes = _has_quotes(line)
    outside_quotes = re.sub(QUOTED, "", line) if has_quotes else line
    if "," not in outside_quotes:
        return _WORD.findall(line)
    if has_quotes or "\t" in line:
        return [field.strip() for field in _FIELD.findall(line + ",")]
    return [field.strip() for field in line.split(",")]


def dense_row(line: str, number: int, width: int) -> list[str]:
    """The token of each attribute."""
    tokens = split_fields(line)
    while len(tokens) > width and not tokens[-1]:
        tokens.pop()
    if len(tokens) < width or not tokens[-1]:
        words = _WORD.findall(line)
        if len(words) == width:
            return words  # spaces part some of its values, and commas others
    if len(tokens) != width:
        raise ValueError(
            f"line {number} has {counted(len(tokens), 'value')} for "
            f"{counted(width, 'attribute')}, so it is ragged or cut off"
        )
    return tokens


def sparse_row(line: str, number: int, width: int) -> tuple[array, list[str]]:
    """The attributes that a row such as {0 1, 7 a} mentions, and their tokens."""
    line = line.rstrip(", \t")
    if not line.endswith("}"):
        raise ValueError(f"line {number} has no closing brace, so it seems to be cut off")
    body = line[1:-1]
    words = _WORD.findall(body) if _has_quotes(body) else body.replace(",", " ").split()
    try:
        columns = array("i", map(int, words[::2]))
    except (ValueError, OverflowError) as error:
        raise _not_pairs(number) from error
    if 2 * len(set(columns)) != len(words):
        raise _not_pairs(number)
    if columns and (min(columns) < 0 or max(columns) >= width):
        raise ValueError(f"line {number} has an index outside 0 to {width - 1}")
    return columns, words[1::2]


def _not_pairs(number: int) -> ValueError:
    return ValueError(f"line {number} is not a list of 'index value' with each index once")


def _has_quotes(text: str) -> bool:
    return "'" in text or '"' in text
