"""Fitting a message to its numbers, and to whoever reads it: in a shell, or in Python."""

import re
from collections.abc import Callable
from contextvars import ContextVar
from functools import partial, wraps
from traceback import walk_tb
from typing import Any, TypeVar, cast

IN_SHELL = ContextVar("in_shell", default=False)
_KEYWORDS = {"overwrite": "overwrite=True", "resume": "resume=True", "jobs": "n_jobs"}
# Quoted text is the user's own, and what is in backticks is a command.
_FLAG = re.compile(r"""(?<!\w)(['"`]).*?\1|(?<![\w/\\-])--([a-z][a-z-]*)(?: (-?\d+)\b)?""")
_COUNTED = "row|feature|label|fold|split|set|fit|level|step|neighbour|distance|method|point"
Function = TypeVar("Function", bound=Callable[..., Any])


def tidy_numbers(text: str) -> str:
    """With no plural after a 1, and no minus before a zero."""
    text = re.sub(rf"(?<![\w.,])(1 (?:{_COUNTED}))s\b", r"\1", text)
    return re.sub(r"(?<![\w.])-(?=0(\.0+)?(?!\.?\d))", "", text)


def for_this_caller(text: str) -> str:
    """In Python, flags such as --labels become keywords."""

    def keyword(found: re.Match) -> str:
        name = _KEYWORDS.get(found[2], (found[2] or "").replace("-", "_"))
        return found[0] if found[1] else f"{name}{'=' * ('=' not in name)}{found[3] or ''}"

    return text if IN_SHELL.get() else _FLAG.sub(keyword, text)


def without_traceback(error: Exception) -> Exception:
    """The same error, of which Jupyter will show the message alone."""
    lines = [f"{type(error).__name__}: {error}", *getattr(error, "__notes__", ())]
    vars(error)["_render_traceback_"] = partial(list, lines)
    return error


def with_plain_errors(function: Function) -> Function:
    """For a public function. An error from other people's code keeps its traceback."""

    @wraps(function)
    def called(*arguments: Any, **options: Any) -> Any:
        try:
            return function(*arguments, **options)
        except (ValueError, OSError) as error:
            *_, (frame, _) = walk_tb(error.__traceback__)
            if not frame.f_globals.get("__name__", "").startswith("mlrepro."):
                raise
            error.args = tuple(for_this_caller(a) if type(a) is str else a for a in error.args)
            raise without_traceback(error).with_traceback(None) from None

    return cast(Function, called)
