"""Where a run computes and saves. None of this changes a result."""

from dataclasses import dataclass
from numbers import Integral
from pathlib import Path

from joblib import cpu_count

from mlrepro.text import option

ON_ERROR = ("continue", "raise")


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """Each field is the argument of `evaluate` that has its name."""

    n_jobs: int | None = None
    scheduler: str | None = None
    out: str | Path | None = None
    overwrite: bool = False
    resume: bool = False
    on_error: str = "continue"
    verbose: bool = True

    def __post_init__(self) -> None:
        self._check_n_jobs()
        if self.on_error not in ON_ERROR:
            raise ValueError(
                f"Choose {option('on_error', 'continue')} or {option('on_error', 'raise')}, "
                f"and not {self.on_error!r}."
            )
        if self.resume and not self.out:
            raise ValueError(
                f"There is nothing to resume unless {option('out')} names a folder of saved fits."
            )

    def _check_n_jobs(self) -> None:
        if self.n_jobs is None:
            return
        is_valid = isinstance(self.n_jobs, Integral) and (self.n_jobs >= 1 or self.n_jobs == -1)
        if not is_valid:
            raise ValueError(
                f"The number of jobs must be at least 1, or -1 for all; not {self.n_jobs!r}."
            )
        if self.scheduler:
            raise ValueError(
                f"A cluster uses all its workers, so leave out {option('n_jobs', self.n_jobs)}."
            )

    @property
    def cores(self) -> int:
        """The number of processes to compute in."""
        if self.n_jobs == -1:
            return cpu_count()
        return self.n_jobs or 1

    @property
    def folder(self) -> Path | None:
        """`out` as a path."""
        return Path(self.out).expanduser() if self.out else None
