"""The headline table and the findings, as Markdown for the README and for notebook 00."""

import pandas as pd

from mlrepro.report.text import listed, markdown_table
from mlrepro.reproduction import cfdl_results, comparison
from mlrepro.reproduction.findings import all_findings, impossible_blog_rows, tally
from mlrepro.reproduction.leaderboard import board, standard_board
from mlrepro.reproduction.operating_points import at_the_papers_count, curves
from mlrepro.reproduction.published import published_by
from mlrepro.reproduction.results import dataset_statistics
from mlrepro.reproduction.studies import MISREAD, MLBTC_SETS
from mlrepro.resources import NOTEBOOKS
from mlrepro.stats import mean_ranks

START, END = "<!-- generated: `make notebooks` renews this -->", "<!-- end of generated -->"


def headline_table() -> str:
    """Hamming loss and micro F1 on the eight sets: each source, and our variant of it."""
    cells, columns = comparison.cells(), {}
    for column, title in (("HL", "Hamming loss"), ("MicF1", "Micro F1")):
        for source in ("paper", "blog"):
            published, ours = (
                comparison.grid(cells, source, value)[column].map("{:.3f}".format)
                for value in ("published", "ours")
            )
            pairs = published + " / " + ours
            if source == "blog":
                for name, misread in MISREAD.items():
                    pairs[name] += f" ({ours[misread]})"
            columns[f"{title}: {source} / ours"] = pairs[list(MLBTC_SETS)]
        if column == "HL":
            density = dataset_statistics().loc[list(MLBTC_SETS), "density"]
            columns[f"{title} of predicting nothing"] = density.map("{:.3f}".format)
    return (
        f"{markdown_table(pd.DataFrame(columns).rename_axis('ML-BTC on'))}\n\n"
        "Ours are means of five folds, of the variant that follows each source. In brackets: ours "
        "with the columns that the blog very probably took as labels."
    )


def findings_table(notebook_folder: str = "") -> str:
    """Each claim, its verdict and the evidence, with a link to its notebook."""
    table = all_findings().set_index("claim").rename_axis("Claim")
    links = {
        number: f"[{number}]({notebook_folder}{next(NOTEBOOKS.glob(f'{number}_*.ipynb')).name})"
        for number in table["notebook"]
    }
    table = table.assign(
        verdict="**" + table["verdict"] + "**", notebook=table["notebook"].map(links)
    )
    return markdown_table(
        table.rename(columns={"limits": "assumption and uncertainty"}).rename(
            columns=str.capitalize
        )
    )


def leaderboard_sentence() -> str:
    """The leaders of the leaderboard, and what a better threshold adds."""
    own, matched = board("micro_f1"), board("micro_f1", "matched cardinality")
    gain = (matched - own).drop(columns="Prior").mean(axis=None)
    leaders = listed(mean_ranks(matched).index[:3])
    return (
        f"Of {own.shape[1]} untuned methods on {len(own)} sets, the best mean ranks in micro F1 "
        f"belong to {leaders}, once each threshold matches the training cardinality. That alone "
        f"adds {gain:.3f} on average. Most gaps between methods are within chance."
    )


def blend_sentence() -> str:
    """How far the blend is ahead of both papers' methods."""
    scores = standard_board("micro_f1")
    means = scores.mean()
    return (
        f"Over the standard splits of {len(scores)} sets, our untuned blend's mean micro F1 of "
        f"{means['Blend']:.3f} is {means['Blend'] - means['CFDL']:.3f} above CFDL's and "
        f"{means['Blend'] - means['ML-BTC']:.3f} above ML-BTC's, both with default settings and a "
        "matched threshold."
    )


def main_findings() -> dict[str, str]:
    """The six findings of the overview and the README: a heading, and a sentence or two."""
    paper, blog, published = tally("paper"), tally("blog"), published_by("paper")
    impossible = impossible_blog_rows()
    text_sets = ["enron", "bibtex", "delicious"]
    before, after = (
        (ours.loc[text_sets, "HL"] - published.loc[text_sets, "HL"]).abs().mean()
        for ours in (curves().xs(0.5, level="cut"), at_the_papers_count())
    )
    places = (
        cfdl_results.rank_table().drop(columns="subset accuracy").rank(method="min").loc["CFDL"]
    )
    return {
        "We reproduce most of the blog's ML-BTC figures, and few of the paper's": (
            f"Under our assumptions, we meet {blog.met} of the blog's {blog.judged} comparable "
            f"figures and {paper.met} of the paper's {paper.judged}. The test is lenient: our "
            f"other variant also meets {blog.met_by_the_other} of the blog's."
        ),
        "The two tables do not measure the same things": (
            "Paper and blog use one name for different metrics. The blog's "
            f"{listed(impossible)} rows cannot come from our copies' labels under its stated "
            "metrics, and very probably come from other columns of the files."
        ),
        "On three large sets, our lower Hamming loss mostly means fewer predicted labels": (
            f"When our tree predicts as many labels as the paper's did on {listed(text_sets)}, the "
            f"mean gap in that loss shrinks from {before:.3f} to {after:.3f}. The gaps in micro F1 "
            "remain."
        ),
        "Six data sets cannot separate our reconstruction of CFDL from its rivals": (
            f"Among five methods, it takes places {listed(places.astype(int))} in the three F1 "
            "measures, where the paper has it first. Every gap is within chance."
        ),
        "The threshold can matter as much as the method": leaderboard_sentence(),
        "A blend of three ordinary models is ahead of both papers' methods": blend_sentence(),
    }


def with_current_figures(readme: str) -> str:
    """The README's text, with its generated part made from the stored results."""
    before, _, rest = readme.partition(START)
    _, found, after = rest.partition(END)
    if not found:
        raise ValueError(f"The README lacks the markers {START} and {END}.")
    lines = "\n".join(f"- **{title}.** {text}" for title, text in main_findings().items())
    parts = START, lines, END
    return before + "\n\n".join(parts) + after
