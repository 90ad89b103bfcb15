"""The headline table and the findings, as Markdown for the README and for notebook 00."""

import pandas as pd

from mlrepro.report.text import listed, markdown_table
from mlrepro.reproduction import comparison
from mlrepro.reproduction.findings import all_findings
from mlrepro.reproduction.leaderboard import board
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
    return markdown_table(table.rename(columns=str.capitalize))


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


def with_current_figures(readme: str) -> str:
    """The README's text, with its generated part made from the stored results."""
    before, _, rest = readme.partition(START)
    _, found, after = rest.partition(END)
    if not found:
        raise ValueError(f"The README lacks the markers {START} and {END}.")
    parts = START, headline_table(), findings_table("notebooks/"), leaderboard_sentence(), END
    return before + "\n\n".join(parts) + after
