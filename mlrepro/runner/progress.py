"""A progress bar for items that take very different times."""

import sys
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item", bound=Hashable)

_BAR = "{desc:<17}{percentage:3.0f}%|{bar:20}| {elapsed}, {remaining} left{postfix}"
#: A log keeps every update, while a screen shows only the last.
_SECONDS_BETWEEN_UPDATES = {"screen": 0.2, "log": 20}


@contextmanager
def progress(
    title: str | None, cost: Mapping[Item, float], done_before: int = 0
) -> Iterator[Callable[[Item], None]]:
    """A function to call with each finished item. The time left follows the items' `cost`.

    Without a `title`, nothing is shown.
    """
    finished = count(done_before + 1)
    is_watched = sys.stderr.isatty() or "ipykernel" in sys.modules
    with tqdm(
        total=sum(cost.values()) * (1 + 1e-9),  # rounding must not carry the bar past its end
        desc=title,
        bar_format=_BAR,
        mininterval=_SECONDS_BETWEEN_UPDATES["screen" if is_watched else "log"],
        miniters=0,
        smoothing=0,
        disable=not (cost and title),
    ) as bar:

        def advance(item: Item) -> None:
            bar.set_postfix_str(f"{next(finished)}/{done_before + len(cost)}", refresh=False)
            bar.update(cost[item])

        yield advance
