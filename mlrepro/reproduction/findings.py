"""Every published claim with our verdict and its evidence, computed from the stored results."""

from typing import NamedTuple

import pandas as pd

from mlrepro.report.text import listed
from mlrepro.reproduction import cfdl_results, comparison, controls, mlbtc_parameters
from mlrepro.reproduction.audit import audit_row
from mlrepro.reproduction.published import published_by
from mlrepro.reproduction.studies import CFDL_METHODS, CFDL_SETS, MISREAD
from mlrepro.stats import critical_difference

HOLDS, PARTLY, FAILS = "holds", "holds in part", "does not hold"
#: A difference in a mean score that is too small to matter.
NEGLIGIBLE = 0.01


class Finding(NamedTuple):
    """A claim, what became of it, and the number of the notebook that shows why."""

    claim: str
    verdict: str
    evidence: str
    notebook: str


def _judge(*parts: bool) -> str:
    return HOLDS if all(parts) else PARTLY if any(parts) else FAILS


def published_tables() -> list[Finding]:
    """Whether the paper's and the blog's figures reproduce."""
    cells = comparison.cells()
    paper, blog = (cells.query("source == @s and reason == ''") for s in ("paper", "blog"))
    met = [(rows["verdict"] == comparison.REPRODUCED).sum() for rows in (paper, blog)]
    misread = blog[blog["dataset"].isin(MISREAD.values())]
    impossible = [name for name, row in published_by("blog").iterrows() if audit_row(row, name)]
    return [
        Finding(
            "The ML-BTC paper's HL, macro F1 and micro F1",
            _judge(met[0] > 0.8 * len(paper), met[0] > 0.5 * len(paper)),
            f"{met[0]} of {len(paper)} cells reproduce; ours are better in "
            f"{(paper['verdict'] == comparison.BETTER).sum()} and worse in "
            f"{(paper['verdict'] == comparison.WORSE).sum()}",
            "20",
        ),
        Finding(
            "The ML-BTC paper's SA, FM, Acc and GM",
            comparison.NOT_COMPARABLE,
            "SA is too high to be exact match; the other three definitions can only be guessed",
            "21",
        ),
        Finding(
            "The blog's table",
            _judge(met[1] > 0.8 * len(blog), not impossible),
            f"{met[1]} of {len(blog)} cells reproduce. But its {listed(impossible)} rows are "
            "impossible on the true labels; with the wrong columns as labels, we come within "
            f"{misread['gap'].abs().max():.3f} of them",
            "21",
        ),
    ]


def blog_conclusions() -> list[Finding]:
    """The four conclusions that the blog draws."""
    cells, paper = comparison.cells(), published_by("paper")
    ours = comparison.grid(cells, "blog", "ours").loc[paper.index]
    ahead = (ours - paper)[["HL", "MacF1", "MicF1"]] * [-1, 1, 1] > 0
    lower, total = ours["SA"] < paper["SA"], paper["Acc"] + paper["HL"]
    by_label = (ours["GM"] - paper["GM"]).abs().mean()
    by_row = comparison.grid(cells, "paper", "gap")["GM"].abs().mean()
    return [
        Finding(
            "Blog: its HL and F1 beat the paper's",
            _judge(ahead.mean(axis=None) > 0.75),
            f"its method leads in {ahead.sum(axis=None)} of {ahead.size} cells",
            "20",
        ),
        Finding(
            "Blog: SA is far lower on cal500 and delicious, perhaps for want of features",
            _judge(lower[["cal500", "delicious"]].all(), not lower.all()),
            f"it is lower on {lower.sum()} of 8 sets, because the paper's SA is another metric",
            "20",
        ),
        Finding(
            "Blog: the paper's Acc looks wrong",
            FAILS if (paper["Acc"] <= paper["FM"]).all() else HOLDS,
            f"Acc + HL is {total.min():.2f} to {total.max():.2f} rather than 1, but Acc behaves "
            "like Jaccard accuracy, the usual meaning",
            "21",
        ),
        Finding(
            "Blog: GM differs widely from the paper's",
            _judge(by_label > 0.1),
            f"by {by_label:.2f} on average, but by {by_row:.2f} when taken per row",
            "21",
        ),
    ]


def tree_claims() -> list[Finding]:
    """What the tree is said to achieve."""
    labels = controls.label_f1()
    gain = (labels["ML-BTC"] - labels["ML-kNN"]).groupby(labels["frequency"] > 0.05).mean()
    metrics = ("subset_accuracy", "micro_f1", "macro_f1")
    lead = -pd.concat([mlbtc_parameters.ablation_effects(m)[0] for m in metrics], axis=1).mean(
        axis=1
    )
    over_knn, over_mlp = lead["no tree: one ML-kNN"], lead["no tree: one MLP"]
    return [
        Finding(
            "The tree beats a single classifier",
            _judge(over_knn > NEGLIGIBLE, over_mlp > NEGLIGIBLE),
            f"its lead in exact match, micro and macro F1 averages {over_knn:+.3f} over one "
            f"ML-kNN, but {over_mlp:+.3f} over one MLP",
            "30",
        ),
        Finding(
            "Blog: the tree eases class imbalance",
            _judge(gain[False] > NEGLIGIBLE),
            f"against one ML-kNN, it changes F1 by {gain[False]:+.3f} on labels rarer than 5%, "
            f"and by {gain[True]:+.3f} on the rest",
            "20",
        ),
    ]


def cfdl_comparison_claims() -> list[Finding]:
    """The three claims of the CFDL paper's comparison."""
    ranks, cd = cfdl_results.rank_table(), critical_difference(len(CFDL_METHODS), len(CFDL_SETS))
    f1, exact = ranks.drop(columns="subset accuracy"), ranks["subset accuracy"]
    place = f1.rank(method="min").loc["CFDL"].astype(int)
    behind = exact - exact["CFDL"]
    effect = cfdl_results.rule_effects("micro_f1").mean()
    return [
        Finding(
            "CFDL ranks first on example, micro and macro F1",
            _judge(*(place == 1)),
            f"its places among five are {listed(place)}. No two mean ranks differ by more than "
            f"{(f1.max() - f1.min()).max():.2f}, and a real gap needs {cd:.2f}",
            "22",
        ),
        Finding(
            "On subset accuracy, CFDL is level with LLSF-DL and MLSF, and ahead of ML-kNN",
            _judge(behind[["LLSF-DL", "MLSF"]].abs().max() < cd, behind["ML-kNN"] >= cd),
            f"mean ranks: CFDL {exact['CFDL']:.2f}, LLSF-DL {exact['LLSF-DL']:.2f}, MLSF "
            f"{exact['MLSF']:.2f}, ML-kNN {exact['ML-kNN']:.2f}; a real gap needs {cd:.2f}",
            "22",
        ),
        Finding(
            "CFDL's closed form avoids error propagation, and so scores higher",
            _judge(effect["labels fed back"] < -NEGLIGIBLE, effect["Wy = 0"] < -NEGLIGIBLE),
            f"micro F1 changes by {effect['labels fed back']:+.3f} if predicted labels are fed "
            f"back instead, and by {effect['Wy = 0']:+.3f} with no dependent labels at all",
            "22",
        ),
    ]


def cfdl_sensitivity_claim() -> Finding:
    """The paper's description of its Figure 2."""
    micro = {n: cfdl_results.sensitivity(f"lambda{n}")["micro_f1"] for n in range(1, 5)}
    flat = max(micro[n].max() - micro[n].min() for n in (2, 4))
    low, high = micro[1].iloc[0], micro[3].iloc[-1]
    return Finding(
        "CFDL's scores collapse for small λ1 and large λ3; λ2 and λ4 hardly matter",
        _judge(low < 0.1, high < 0.1, flat < 0.03) + ", by our construction",
        f"micro F1 falls to {low:.2f} and {high:.2f}, and moves by {flat:.3f}; but we chose our "
        "reading of λ1 to fit this",
        "31",
    )


def all_findings() -> pd.DataFrame:
    """Every finding, ML-BTC's first."""
    groups = published_tables(), blog_conclusions(), tree_claims(), cfdl_comparison_claims()
    return pd.DataFrame(
        [*(finding for group in groups for finding in group), cfdl_sensitivity_claim()]
    )
