"""Why a task gave no result, in a form that can cross from one process to another."""

import pickle
import traceback
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NoReturn, Self

import cloudpickle


class WorkerTraceback(Exception):
    """Shows where an error arose in another process, as the cause of the same error here."""


@dataclass(frozen=True)
class Failure:
    """The `error` in one line, and the `traceback` as Python prints it, if there is one."""

    error: str
    traceback: str = ""
    pickled: bytes = field(default=b"", repr=False)

    @classmethod
    def of(cls, error: Exception) -> Self:
        pickled = b""
        with suppress(Exception):  # a user's exception may hold anything
            pickled = cloudpickle.dumps(error)
        message = " ".join(str(error).split())
        return cls(
            error=f"{type(error).__name__}: {message}",
            traceback="".join(traceback.format_exception(error)),
            pickled=pickled,
        )

    def raise_again(self) -> NoReturn:
        """Raise the error itself if it can be rebuilt here, and else one with its words."""
        error: Exception = RuntimeError(self.error)
        with suppress(Exception):
            error = pickle.loads(self.pickled)
        if not self.traceback:
            raise error
        raise error from WorkerTraceback(f"\n\n{self.traceback}")


WORKER_DIED = Failure("its process died; it may have run out of memory")
