"""Errors that are meant for a notebook's reader."""

from functools import partial


def without_traceback(error: Exception) -> Exception:
    """The same error, of which Jupyter will show the message alone."""
    vars(error)["_render_traceback_"] = partial(list, [f"{type(error).__name__}: {error}"])
    return error
