"""What a user, or the training data, can say about a file that does not say it itself."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple, Self, TypeAlias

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

    def given_among(self, names: Collection[str]) -> frozenset[str]:
        """Those of these options that have a value."""
        return frozenset(name for name in names if getattr(self, name, None) is not None)

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"{option('decimal')} must be '.' or ',', not {self.decimal!r}.")


#: The options that say what a training table's columns are for. New rows follow the schema.
FOR_TRAINING = frozenset({"labels", "ignore", "nominal", "keep", "text", "groups", "tag_separator"})

#: What each of the options needs, if it is to have any effect.
_NEEDS = {
    "tag_separator": "training labels that are one column of tags",
    "separator": "delimited text, such as a CSV file",
    "decimal": "tables whose numbers may be written as text",
    "header": "delimited text and workbooks",
    "encoding": "text files",
    "sheet": "workbooks",
    "variables": "MATLAB files",
}


def refuse_ignored(given: Mapping[str, object], used: Collection[str]) -> None:
    """Refuse an option that was `given`, and that none of the tables has `used`."""
    for name, value in given.items():
        if value is not None and name not in used:
            needs = _NEEDS.get(name, "reading the training table")
            raise ValueError(
                f"{option(name)} is for {needs}, so here it would be ignored. Leave it out."
            )


#: A line between the names and the data, such as a survey's questions: its cell in each column.
Subheader: TypeAlias = dict[str, str]


class Layout(NamedTuple):
    """How the training file was laid out. A few new rows show too little to be guessed afresh."""

    names: Sequence[str] = ()
    separator: str = ""
    legacy_encoding: str = ""
    has_row_names: bool = False
    labels: Sequence[str] = ()  # as the user named them, which shows the header of a first file
    keeps_empty_rows: bool = False  # each row to predict gets an answer, even with no value in it
    subheaders: Sequence[Subheader] = ()


UNKNOWN = Layout()
