"""Telling a fit that only rounds differently on this processor from one that is wrong.

Rounding steers a network's training, and decides ties in clustering. No useful tolerance covers
that. But a processor with AVX-512 can also compute as one with AVX2 does, which stored most rows.
"""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from mlrepro.experiments.jobs import Job, Result
from mlrepro.reproduction.running import run_study
from mlrepro.reproduction.studies import STUDIES
from mlrepro.reproduction.verify import Verification, verify


def avx2_environment() -> dict[str, str]:
    """The variables that turn AVX-512 off in a new process; none if it is not in use here."""
    found = np.show_config(mode="dicts")["SIMD Extensions"].get("found", [])
    wide = [name for name in found if name.startswith(("AVX512", "X86_V4"))]
    variables = {"OPENBLAS_CORETYPE": "Haswell", "NPY_DISABLE_CPU_FEATURES": " ".join(wide)}
    return variables if wide else {}


def verify_on_either_kernels(
    study: str, results: Mapping[Job, Result], out: Path, cores: int | None, resume: bool = True
) -> Verification:
    """`verify`, but a row that differs is computed again with AVX2 kernels, into `out/avx2`."""
    first = verify(study, results)
    if not (first.differing and (environment := avx2_environment())):
        return first
    print(f"Computing the {len(first.differing)} rows that differ again, with AVX2 kernels.")
    part = STUDIES[study].where(first.differing.__contains__)
    again = run_study(part, out / "avx2", cores, resume=resume, environment=environment).results
    mended = {job: again[job] for job in set(again) - verify(study, again).differing}
    return verify(study, {**results, **mended})._replace(needed_avx2=len(mended))


def note_on_kernels(needed_avx2: int) -> str:
    """A sentence to follow a verdict."""
    if not needed_avx2:
        return ""
    return f" {needed_avx2} of the rows match only when this processor's AVX-512 is turned off."
