"""The progress bar of studies and notebooks."""

import sys
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from typing import Any

from tqdm import tqdm


@contextmanager
def progress(
    title: str | None, cost: Mapping[Any, float], done_before: int = 0
) -> Iterator[Callable[[Hashable], None]]:
    """A function to call with each finished item. The time left follows the items' `cost`.

    Without a `title`, nothing is shown.
    """
    finished = count(done_before + 1)
    with tqdm(
        total=sum(cost.values()) * (1 + 1e-9),  # rounding must not carry the bar past its end
        desc=title,
        bar_format="{desc:<17}{percentage:3.0f}%|{bar:20}| {elapsed}, {remaining} left{postfix}",
        mininterval=0.2 if sys.stderr.isatty() or "ipykernel" in sys.modules else 20,
        miniters=0,
        smoothing=0,
        disable=not (cost and title),
    ) as bar:

        def advance(item: Hashable) -> None:
            bar.set_postfix_str(f"{next(finished)}/{done_before + len(cost)}", refresh=False)
            bar.update(cost[item])

        yield advance
