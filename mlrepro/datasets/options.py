"""What a user, or the training data, can say about a file that does not say it itself."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple, Self

from numpy.typing import ArrayLike

from mlrepro.text import check_keywords, option


def _option(metavar: str, text: str, **argument: Any) -> Any:
    """The command line builds its flags from this metadata, so each option is defined once."""
    return field(default=None, metadata={"metavar": metavar, "help": text, **argument})


@dataclass(frozen=True)
class ReadOptions:
    """Each option is worked out from the file when it is ``None``."""

    ignore: str | Sequence[str] | None = _option("NAME", "columns to leave out", nargs="+")
    nominal: str | Sequence[str] | None = _option("NAME", "columns of categories", nargs="+")
    tag_separator: str | None = _option("TEXT", "what separates the tags in a column of tags")
    separator: str | None = _option("CHAR", "what separates columns: a character, tab or space")
    decimal: str | None = _option("CHAR", "the decimal mark, a point or a comma")
    header: int | None = _option("LINE", "the line of the column names; 0 for none", type=int)
    encoding: str | None = _option("NAME", "the character encoding, such as gbk or cp1252")
    sheet: str | None = _option("NAME", "the sheet of a workbook")
    variables: str | Sequence[str] | None = _option(
        "NAME", "MATLAB variables: features, labels, and any further such pairs", nargs="+"
    )
    keep: str | Sequence[str] | None = _option(
        "NAME", "columns that are features after all", nargs="+"
    )
    text: str | Sequence[str] | None = _option("NAME", "columns of text to learn from", nargs="+")
    groups: str | ArrayLike | None = _option("NAME", "the column that related rows share, or none")  # noqa: RUF009

    @classmethod
    def from_keywords(cls, function: str, keywords: Mapping[str, Any]) -> Self:
        """The options that `function` was called with. An unknown one is named."""
        check_keywords(function, keywords, [known.name for known in fields(cls)])
        return cls(**keywords)

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"{option('decimal')} must be '.' or ',', not {self.decimal!r}.")


class Layout(NamedTuple):
    """How the training file was laid out. A few new rows show too little to be guessed afresh."""

    names: Sequence[str] = ()
    separator: str = ""
    legacy_encoding: str = ""
    has_row_names: bool = False
    labels: Sequence[str] = ()  # as the user named them, which shows the header of a first file
    keeps_empty_rows: bool = False  # each row to predict gets an answer, even with no value in it


UNKNOWN = Layout()
