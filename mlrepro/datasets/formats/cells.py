"""A table whose cells are text, as people type them and spreadsheets export them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
import pandas as pd

from mlrepro.datasets.formats.numbers import is_value, split_unit, without_sure_unit
from mlrepro.datasets.formats.table import Table
from mlrepro.datasets.words import MISSING

#: A column is one of numbers, with slips, if at least this share of its cells are numbers.
SHARE_OF_NUMBERS = 0.25
_SAMPLE = 40  # cells, which show whether a column holds words


@dataclass
class TextTable(Table):
    """Cells stay text until the schema converts them, so unused columns cannot be at fault."""

    cells: list[Sequence[str]] = field(default_factory=list)
    decimal: str | None = None  # the mark, if the user gave it

    def text(self, column: int) -> Sequence[str]:
        return self.cells[column]

    def numbers(self, column: int) -> np.ndarray | None:
        return None

    def codes(self, column: int) -> np.ndarray:
        cells = np.array(self.text(column), dtype=object)
        missing = {word for word in set(cells) if word.lower() in MISSING}
        cells[pd.Series(cells, dtype=object).isin(missing)] = None
        return pd.factorize(cells)[0]

    def has_words(self, column: int) -> bool:
        """Numbers with a unit, or with a few slips among them, do not count as words."""
        sample = list(islice(filter(None, self.text(column)), _SAMPLE))
        enough = SHARE_OF_NUMBERS * len(sample)
        if sum(map(is_value, sample[:10])) >= enough:  # most columns, and far faster
            return False
        usual = usual_unit(sample)
        numbers = 0
        for cell in sample:
            bare, unit = split_unit(cell)
            numbers += is_value(bare if unit == usual else without_sure_unit(cell))
        return numbers < enough


def usual_unit(cells: Sequence[str]) -> str:
    """The unit that more than half of these cells have; empty if there is none."""
    units = Counter(split_unit(cell)[1] for cell in cells)
    unit, count = units.most_common(1)[0]
    return unit if 2 * count > len(cells) else ""
