"""Two methods at a time, over several data sets: which is ahead, and whether that matters."""

from functools import lru_cache
from itertools import combinations
from typing import TypeAlias

import numpy as np
import pandas as pd
from scipy import stats

from mlrepro.metrics import METRICS
from mlrepro.stats.tables import check_control, complete
from mlrepro.stats.ties import gap, tied_ranks

#: The level of every test.
ALPHA = 0.05
#: On fewer sets, Wilcoxon's test cannot reach 5%, and no pair gets a verdict.
FEWEST_SETS_FOR_A_VERDICT = 6
#: With more gaps than this, Wilcoxon's exact distribution is slow, and as good as normal.
MOST_GAPS_FOR_EXACT = 200
BOOTSTRAP_DRAWS = 10_000
#: A lead too small to matter, in a score that spans 0 to 1 on any data.
MARGIN = 0.01
#: The same for a loss or a time, as a share of it: `MARGIN` is 2% of what an F1 of 0.5 misses.
MARGIN_AS_A_SHARE = 0.02
#: The losses whose size depends on how many labels a set has, and how rare they are.
_SIZED_BY_THE_DATA = ("hamming_loss", "ranking_loss", "coverage", "normalised_coverage")
_TIMES = ("seconds", "fit_seconds", "predict_seconds", "tuning_seconds")

#: One margin, or one for each set, or one for each set and method.
Margin: TypeAlias = float | pd.Series | pd.DataFrame


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's step-down adjustment of a family of p-values."""
    still_in_play = np.arange(len(p_values), 0, -1)
    adjusted = np.empty(len(p_values))
    adjusted[np.argsort(p_values)] = np.maximum.accumulate(np.sort(p_values) * still_in_play)
    return np.minimum(adjusted, 1)


def wilcoxon_holm(scores: pd.DataFrame, control: str | None = None) -> pd.DataFrame:
    """Wilcoxon's signed-rank test for each pair of methods, or of `control` against each other.

    Sets on which a pair ties are left out. The p-value is exact on up to 200 others, also if some
    gaps are equal. `direction` is the sign of the sum of the signed ranks: 1 if the first method
    is the higher by this test, −1 if it is the lower, and else 0.
    """
    scores = complete(scores)
    if control is None:
        pairs = list(combinations(scores, 2))
    else:
        check_control(scores, control)
        pairs = [(control, method) for method in scores if method != control]
    rows = []
    for first, second in pairs:
        gaps = gap(scores[first], scores[second])
        untied = gaps[gaps != 0]
        signed_ranks = np.sign(untied) * tied_ranks(np.abs(untied))
        row = {
            "first": first,
            "second": second,
            "higher": np.sum(gaps > 0),
            "lower": np.sum(gaps < 0),
            "p_value": _p_value_of_signs(signed_ranks),
            "direction": int(np.sign(signed_ranks.sum())),
        }
        rows.append(row)
    table = pd.DataFrame(rows)
    table.insert(table.columns.get_loc("direction"), "p_holm", holm(table["p_value"].to_numpy()))
    return table


def _p_value_of_signs(signed_ranks: np.ndarray) -> float:
    """The chance of a sum as far from 0, if a coin chose the sign of each rank."""
    if len(signed_ranks) > MOST_GAPS_FOR_EXACT:
        z = abs(signed_ranks.sum()) / np.linalg.norm(signed_ranks)
        return float(2 * stats.norm.sf(z))
    doubled = np.rint(2 * signed_ranks).astype(int)  # a shared rank may end in a half
    smaller_side = min(doubled[doubled > 0].sum(), -doubled[doubled < 0].sum())
    chances = np.zeros(smaller_side + 1)  # of each sum of the positive ranks, up to that one
    chances[0] = 1
    for rank in np.abs(doubled):
        chances[rank:] = chances[rank:] + chances[:-rank]
        chances /= 2
    return min(1.0, float(2 * chances.sum()))


def margin_for(metric: str, scores: pd.DataFrame) -> Margin:
    """The `margin` of `differences` that suits a metric. `scores` are in the metric's own sign.

    It is 0.01 for a score that spans 0 to 1 on any data, such as F1 or exact match. Hamming loss,
    ranking loss, coverage and times take their size from the data, so there it is 2% of the pair's
    larger loss on each set; 1 − Hamming loss is judged as Hamming loss is. A metric of unknown
    scale has a margin of 0, as no lead in it is known to be small.
    """
    key = metric.removeprefix("own_")
    if key == "hamming_accuracy":
        return MARGIN_AS_A_SHARE * (1 - scores).abs()
    if key in _SIZED_BY_THE_DATA or key in _TIMES:
        return MARGIN_AS_A_SHARE * scores.abs()
    if key in METRICS:
        return MARGIN
    return 0.0


def differences(
    scores: pd.DataFrame, control: str | None = None, margin: Margin = MARGIN
) -> pd.DataFrame:
    """For the pairs of `wilcoxon_holm`: wins, losses, the median difference and a verdict.

    Higher scores are better. `low` and `high` bound the median's 90% bootstrap interval. Ties pull
    a median to 0 however large the other gaps are, so the interval is widened, if need be, to hold
    the median of the untied sets.

    A pair is "equivalent" if that lies within ±`margin`; else the first is "better" or "worse", in
    the direction of Wilcoxon's test, if Holm's p-value is below 0.05; else it is "undecided", as
    every pair is on fewer than six sets.

    `margin` is a number, a Series with one for each set, or a table like `scores`, from which a
    pair takes the larger of its two. Each set's gap is then held against that set's margin.
    `margin_for` gives the margin that suits a metric.
    """
    tests = wilcoxon_holm(scores, control).set_index(["first", "second"])
    margins = _margin_of_each_cell(margin, scores)
    rows = []
    for (first, second), test in tests.iterrows():
        gaps = gap(scores[first], scores[second])
        is_untied = gaps != 0
        low, high = _interval(gaps, is_untied)
        allowed = np.maximum(margins[first], margins[second]).to_numpy()
        if len(gaps) >= FEWEST_SETS_FOR_A_VERDICT and _is_within(gaps, allowed):
            verdict = "equivalent"
        elif test["p_holm"] >= ALPHA:
            verdict = "undecided"
        elif test["direction"] > 0:
            verdict = "better"
        else:
            verdict = "worse"
        rows.append({"median": np.median(gaps), "low": low, "high": high, "verdict": verdict})
    table = tests[["higher", "lower", "p_holm"]]
    table = table.rename(columns={"higher": "wins", "lower": "losses"})
    return pd.concat([table, pd.DataFrame(rows, index=table.index)], axis=1)


def _margin_of_each_cell(margin: Margin, scores: pd.DataFrame) -> pd.DataFrame:
    if isinstance(margin, pd.DataFrame):
        margins = margin.reindex_like(scores)
    else:
        margins = pd.DataFrame(dict.fromkeys(scores, margin), index=scores.index)
    if not (margins >= 0).all(axis=None):
        raise ValueError("Every data set and method needs a margin of 0 or more.")
    return margins


def _is_within(gaps: np.ndarray, margins: np.ndarray) -> bool:
    """Whether the typical gap is surely neither above its set's margin, nor below minus that."""
    is_untied = gaps != 0
    for leads in (gaps, -gaps):
        _, highest_excess = _interval(gap(leads, margins), is_untied)
        if not highest_excess <= 0:
            return False
    return True


def _interval(values: np.ndarray, is_untied: np.ndarray) -> tuple[float, float]:
    """The median's 90% bootstrap interval, widened to hold the median of the untied sets."""
    n = len(values)
    samples = np.sort(values[_draws(n)], axis=1)  # faster than np.median
    medians = (samples[:, (n - 1) // 2] + samples[:, n // 2]) / 2
    ends = np.quantile(medians, [ALPHA, 1 - ALPHA]).tolist()
    if is_untied.any():
        ends.append(float(np.median(values[is_untied])))
    return min(ends), max(ends)


@lru_cache(maxsize=8)
def _draws(n_sets: int) -> np.ndarray:
    """The sets of each bootstrap sample. They are the same for every pair."""
    return np.random.default_rng(0).integers(n_sets, size=(BOOTSTRAP_DRAWS, n_sets))
