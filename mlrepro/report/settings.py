"""A notebook's settings: which are allowed, and for which its claims were made."""

from collections.abc import Collection, Mapping
from math import inf
from numbers import Integral, Real
from typing import Any

from IPython import get_ipython

from mlrepro.report import display
from mlrepro.text import without_traceback


def require(holds: Any, sentence: str) -> None:
    """Stop the notebook with one sentence, unless `holds`."""
    if not holds:
        raise without_traceback(ValueError(sentence))


class Settings:
    """The settings under which a notebook's claims were made.

    Parameters
    ----------
    variables : dict
        The notebook's `globals()`.
    **published
        The published value of each variable that a reader may change.
    """

    def __init__(self, variables: Mapping[str, Any], /, **published: Any) -> None:
        self._variables, self._published = variables, published

    @property
    def changed(self) -> dict[str, Any]:
        """The variables whose values are not the published ones, as they are now."""
        now = {name: self._variables[name] for name in self._published}
        return {name: value for name, value in now.items() if value != self._published[name]}

    def claim(self, holds: Any, text: str, measured: str = "") -> None:
        """Show a sentence if it `holds`. If not, a batch run of the published settings fails.

        A reader who has changed a setting, or is running cells by hand, gets a note instead.
        What was `measured` is true either way, so it comes first and stays outside the note.
        """
        if holds or not (self.changed or _is_run_by_hand()):
            return display.claim(holds, f"{measured} {text}".lstrip())
        yours = ", ".join(f"`{name} = {value!r}`" for name, value in self.changed.items())
        when = f"With your settings ({yours})" if yours else "In this run"
        quoted = text.replace("\n", "\n> ")
        note = f"> **Note.** {when}, this conclusion does **not** hold:\n>\n> {quoted}"
        display.say(f"{measured}\n\n{note}".lstrip())

    def check_choice(self, name: str, choices: Collection[Any]) -> None:
        """Stop with a sentence unless the variable is one of `choices`."""
        value, known = self._variables[name], ", ".join(map(str, choices))
        require(value in list(choices), f"{name} must be one of {known}; not {value!r}.")

    def check_numbers(
        self,
        *names: str,
        least: float = 0,
        most: float = inf,
        whole: bool = False,
        or_none: bool = False,
        or_inf: bool = False,
    ) -> None:
        """Stop with a sentence unless each variable is a number in this range, and finite."""
        wanted = f"a {'whole ' * whole}number of at least {least:g}"
        wanted += f" and at most {most:,}" * (most < inf) + ", or inf" * or_inf
        wanted += ", or None" * or_none
        for name in names:
            value: Any = self._variables[name]
            is_number = isinstance(value, Integral if whole else Real) and type(value) is not bool
            fits = is_number and least <= value <= most and (or_inf or value < inf)
            require(fits or (or_none and value is None), f"{name} must be {wanted}; not {value!r}.")

    def check_list(self, name: str, **limits: Any) -> None:
        """Stop with a sentence unless the variable is a list of numbers, within `limits`."""
        values = self._variables[name]
        is_list = isinstance(values, list | tuple) and len(values) > 0
        require(is_list, f"{name} must be a list of numbers, such as [1, 2]; not {values!r}.")
        for value in values:
            Settings({f"Each of {name}": value}).check_numbers(f"Each of {name}", **limits)


def _is_run_by_hand() -> bool:
    """JupyterLab offers its kernel a keyboard, and papermill does not."""
    kernel = getattr(get_ipython(), "kernel", None)
    return bool(kernel and kernel.get_parent().get("content", {}).get("allow_stdin"))
