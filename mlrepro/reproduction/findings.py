"""Every published claim with our verdict, computed from the stored results."""

from typing import NamedTuple

import pandas as pd

from mlrepro.report.text import listed
from mlrepro.reproduction import cfdl_results, comparison, controls, leaderboard
from mlrepro.reproduction.audit import audit_row
from mlrepro.reproduction.mlbtc_parameters import ablation_effects
from mlrepro.reproduction.published import VARIANT_OF, published_by
from mlrepro.reproduction.results import by_method, dataset_statistics, with_setting
from mlrepro.reproduction.store import load_results
from mlrepro.reproduction.studies import CFDL_METHODS, CFDL_SETS, STOPPING
from mlrepro.stats import critical_difference, mean_ranks, ranks

HOLDS, PARTLY, FAILS = "reproduced", "reproduced in part", "not reproduced under our assumptions"
#: A difference in a mean score that is too small to matter.
NEGLIGIBLE = 0.01
UNREAD = "We have not read the paper, and took its settings from the blog."
REBUILT = "CFDL is our reconstruction, and we chose five of the six sets."


class Finding(NamedTuple):
    """`evidence` names the control, and `limits` the assumption and the uncertainty."""

    claim: str
    verdict: str
    evidence: str
    limits: str
    notebook: str


def _judge(*parts: bool) -> str:
    return HOLDS if all(parts) else PARTLY if any(parts) else FAILS


class Tally(NamedTuple):
    """Of a source's cells that can be judged, how many its own variant meets, and the other one."""

    met: int
    judged: int
    met_by_the_other: int


def tally(source: str) -> Tally:
    cells = comparison.counted(comparison.cells()).query("source == @source and reason == ''")
    rows = load_results("mlbtc")
    other = rows[(rows["method"] != VARIANT_OF[source]) & rows["dataset"].isin(cells["dataset"])]
    by_other = comparison.passes(other, source, list(cells["column"])).to_numpy().sum()
    return Tally((cells["verdict"] == comparison.REPRODUCED).sum(), len(cells), by_other)


def impossible_blog_rows() -> list[str]:
    return [name for name, row in published_by("blog").iterrows() if audit_row(row, name)]


def published_tables() -> list[Finding]:
    paper, blog = tally("paper"), tally("blog")
    impossible = impossible_blog_rows()
    return [
        Finding(
            "Paper: ML-BTC's Hamming loss, macro F1 and micro F1",
            _judge(paper.met > 0.8 * paper.judged, paper.met > 0.5 * paper.judged),
            f"Our paper variant meets {paper.met} of {paper.judged} figures, and as a control, the "
            f"blog variant meets {paper.met_by_the_other}.",
            f"{UNREAD} The margin is two standard errors, or 5%.",
            "20",
        ),
        Finding(
            "Paper: its SA, FM, Acc and GM",
            "cannot be judged",
            "Bounds that need no model show that SA and Acc cannot both have their usual meanings.",
            "We know the figures as the blog quotes them, and can only guess the definitions.",
            "21",
        ),
        Finding(
            "Blog: its own table",
            _judge(blog.met > 0.8 * blog.judged, not impossible),
            f"Our blog variant meets {blog.met} of {blog.judged} figures, but the wrong variant "
            f"meets {blog.met_by_the_other} too. The {listed(impossible)} rows cannot come from "
            "our copies' labels under the blog's stated metrics.",
            "We inferred the blog's scaling from this very table. On the small sets, the margin "
            "is too wide to tell methods apart.",
            "20",
        ),
    ]


def blog_observations() -> list[Finding]:
    cells, paper = comparison.cells(), published_by("paper")
    ours = comparison.grid(cells, "blog", "ours").loc[paper.index]
    ahead = (ours - paper)[["HL", "MacF1", "MicF1"]] * [-1, 1, 1] > 0
    lower, total = ours["SA"] < paper["SA"], paper["Acc"] + paper["HL"]
    by_label = (ours["GM"] - paper["GM"]).abs().mean()
    by_row = comparison.grid(cells, "paper", "gap")["GM"].abs().mean()
    return [
        Finding(
            "Blog: its Hamming loss and F1 are generally better than the paper's",
            _judge(ahead.mean(axis=None) > 0.75),
            f"Our blog variant leads the paper's figures in {ahead.to_numpy().sum()} of "
            f"{ahead.size}.",
            "The paper's spread is unknown, and a lower loss may only mean fewer predicted labels.",
            "20",
        ),
        Finding(
            "Blog: its SA is much lower on some sets; it wonders if the paper had more features",
            _judge(lower[["cal500", "delicious"]].all()),
            f"Exact match is below the paper's SA on {lower.sum()} of {len(lower)} sets.",
            "Another meaning of SA would explain that. We cannot rule out other features.",
            "21",
        ),
        Finding(
            "Blog: something may be wrong with Acc, as the paper's Acc and HL do not add up to 1",
            "explained by a definition" if (paper["Acc"] <= paper["FM"]).all() else "open",
            f"The sum is {total.min():.2f} to {total.max():.2f}. It need not be 1 if Acc is "
            "Jaccard accuracy, the usual meaning.",
            "That meaning fits best on the small sets, and is not proved.",
            "21",
        ),
        Finding(
            "Blog: its GM differs widely from the paper's",
            _judge(by_label > 0.1),
            f"Ours is {by_label:.2f} from the paper's by the blog's definition, and {by_row:.2f} "
            "when taken for each row.",
            "We picked the second definition because it fits.",
            "21",
        ),
    ]


def tree_claims() -> list[Finding]:
    """What the tree is said to achieve."""
    lead = -ablation_effects("micro_f1")[0]
    knn, mlp = lead.loc["no tree: one ML-kNN"], lead.loc["no tree: one MLP"]
    rare = controls.tree_gains().query("frequency < 0.05").groupby(["variant", "dataset"])["gain"]
    paper, blog = rare.mean()["paper"], rare.mean()["blog"]
    study = load_results("mlbtc-claims")
    early, late = (
        with_setting(study, setting).groupby("dataset")[["micro_f1", "train_micro_f1"]].mean()
        for setting in STOPPING.values()
    )
    narrower = (early - late).eval("train_micro_f1 < micro_f1")
    gain = (early - late)["micro_f1"]
    seconds = leaderboard.board("seconds")
    slower = (seconds["ML-BTC"] > seconds["ML-kNN"]).sum()
    faster = (ablation_effects("seconds")[0].loc["no tree: one MLP"] > 0).sum()
    places = ranks(leaderboard.board("micro_f1"))[["ML-BTC", "ML-BTC (blog)"]]
    wide = places[dataset_statistics().loc[places.index, "features"] > 1000].to_numpy()
    return [
        Finding(
            "Our own question: does the tree improve on a single classifier?",
            "shown" if all(lead.mean() > 2 * lead.sem() for lead in (knn, mlp)) else "not shown",
            f"Its mean lead in micro F1 is {knn.mean():+.3f} over one ML-kNN, and "
            f"{mlp.mean():+.3f} over one neural network.",
            f"{UNREAD} Over five sets, the standard errors are {knn.sem():.3f} and "
            f"{mlp.sem():.3f}. That omits the "
            "three largest sets, on which the tree adds clearly to ML-kNN for common labels.",
            "30",
        ),
        Finding(
            "Blog: the method eases class imbalance",
            _judge(paper.mean() > NEGLIGIBLE, blog.mean() > NEGLIGIBLE),
            "Against its own leaf with no tree, the F1 of labels rarer than 5% changes by "
            f"{paper.min():+.2f} to {paper.max():+.2f} for the paper variant, and by "
            f"{blog.min():+.2f} to {blog.max():+.2f} for the blog's, depending on the set.",
            "We take the claim to be about rare labels. The blog variant's control leaves out the "
            "three largest sets.",
            "20",
        ),
        Finding(
            "Blog: stopping early lessens the risk of overfitting",
            _judge(narrower.mean() > 0.5, gain.mean() > NEGLIGIBLE),
            f"Against a fully grown tree, the gap between training and test narrows on "
            f"{narrower.sum()} of {len(narrower)} sets, but test micro F1 changes by only "
            f"{gain.mean():+z.3f}.",
            f"This is the paper variant, and the standard error over the sets is {gain.sem():.3f}.",
            "20",
        ),
        Finding(
            "Blog: the method aims at a lower cost",
            _judge(slower < len(seconds) / 2, faster > len(mlp) / 2),
            f"It is faster than one neural network on {faster} of {len(mlp)} sets, and slower than "
            f"one ML-kNN on {slower} of {len(seconds)}.",
            "These are single timings of our own code for the paper variant.",
            "20",
        ),
        Finding(
            "Blog: it has a clear advantage on data of many dimensions",
            _judge(wide.max() <= 3, wide.min() <= 3),
            f"On the {len(wide)} sets with over 1,000 features, both variants take places "
            f"{wide.min():.0f} to {wide.max():.0f} of {seconds.shape[1]} methods in micro F1.",
            "So few sets are weak evidence, and no method was tuned. Two are not the blog's sets, "
            "and its bibtex was not ranked.",
            "20",
        ),
    ]


def cfdl_claims() -> list[Finding]:
    table, cd = cfdl_results.rank_table(), critical_difference(len(CFDL_METHODS), len(CFDL_SETS))
    f1, exact = table.drop(columns="subset accuracy"), table["subset accuracy"]
    place, behind = f1.rank(method="min").loc["CFDL"].astype(int), exact - exact["CFDL"]
    apart = mean_ranks(by_method(cfdl_results.without_leaking_duplicates(), "micro_f1"))
    level = (apart.round(9) == round(apart["CFDL"], 9)).sum() - 1
    fed = with_setting(load_results("cfdl-controls"), {"weights": "tuned", "inspect": "feedback"})
    lead = fed.eval("equal_count_micro_f1 - feedback_micro_f1").groupby(fed["dataset"]).mean()
    no_wy = cfdl_results.rule_effects("micro_f1")["Wy = 0"].mean()
    micro = {n: cfdl_results.sensitivity(f"lambda{n}")["micro_f1"] for n in range(1, 5)}
    flat = max(micro[n].max() - micro[n].min() for n in (2, 4))
    low, high = micro[1].iloc[0], micro[3].iloc[-1]
    return [
        Finding(
            "CFDL has the best mean rank in example, micro and macro F1",
            _judge(*(place == 1)),
            f"Among five methods, its places are {listed(place)}. With genbase's duplicates kept "
            f"together, its rank in micro F1 ties with {level} others.",
            f"{REBUILT} Nemenyi's test detects only gaps of {cd:.2f} ranks, and the largest is "
            f"{(f1.max() - f1.min()).max():.2f}.",
            "22",
        ),
        Finding(
            "In subset accuracy, CFDL is level with LLSF-DL and MLSF, and better than ML-kNN",
            _judge(behind[["LLSF-DL", "MLSF"]].abs().max() < cd, behind["ML-kNN"] >= cd),
            f"The mean ranks are {exact['CFDL']:.2f} for CFDL, {exact['LLSF-DL']:.2f} for LLSF-DL, "
            f"{exact['MLSF']:.2f} for MLSF and {exact['ML-kNN']:.2f} for ML-kNN.",
            f"{REBUILT} The order agrees, but Nemenyi's test detects only gaps of {cd:.2f} ranks.",
            "22",
        ),
        Finding(
            "Solving for the labels avoids error propagation, which helps to some extent",
            _judge(lead.mean() > NEGLIGIBLE, no_wy < -NEGLIGIBLE),
            "At the usual cut, it trails feeding them back. At equal numbers of labels, it leads "
            f"by {lead.mean():+.3f} in micro F1. But a model with no dependent labels is within "
            f"{abs(no_wy):.3f} of it.",
            f"{REBUILT} Over the sets, that lead has a standard error of {lead.sem():.3f}, so it "
            "may be chance.",
            "22",
        ),
        Finding(
            "CFDL's scores collapse for a small λ1 or a large λ3, while λ2 and λ4 hardly matter",
            _judge(low < 0.1, high < 0.1, flat < 0.03) + ", by our construction",
            f"Micro F1 falls to {low:.2f} and {high:.2f}, and otherwise moves by {flat:.3f}. The "
            "other reading of λ1 does not behave so.",
            "We chose our reading of λ1 to fit this, and it is one split of one set.",
            "31",
        ),
    ]


def all_findings() -> pd.DataFrame:
    """Every finding, ML-BTC's first."""
    return pd.DataFrame([*published_tables(), *blog_observations(), *tree_claims(), *cfdl_claims()])
