"""Keeping a method's warnings, to be told once in a note and not again for every split."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def recorded_warnings() -> Iterator[list[warnings.WarningMessage]]:
    """Run a method's code. The list fills with its warnings, but for those meant for its author."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        warnings.simplefilter("ignore", DeprecationWarning)
        warnings.simplefilter("ignore", FutureWarning)
        try:
            yield caught
        except SystemExit as stop:  # which would end the command, perhaps with a status of 0
            raise ValueError(f"The method called sys.exit({stop.code!r}).") from stop
    # scikit-learn's MLP swallows Ctrl-C, and a half-trained one must not pass for a result.
    if any("Training interrupted by user" in str(warning.message) for warning in caught):
        raise KeyboardInterrupt


def first_lines(caught: list[warnings.WarningMessage]) -> list[str]:
    """The first line of each different warning."""
    lines = [str(warning.message).strip().partition("\n")[0] for warning in caught]
    return list(dict.fromkeys(lines))
