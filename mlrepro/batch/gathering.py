"""Reading back what executed notebooks computed and verified."""

from pathlib import Path

import nbformat
import pandas as pd

from mlrepro.batch.planning import declared_parameters
from mlrepro.report.display import SCRAP
from mlrepro.report.text import NOT_COMPUTED, OUTCOMES
from mlrepro.text import listed


def gather(*notebooks: str | Path) -> pd.DataFrame:
    """The result rows of executed notebooks, or of folders of them, with their parameters.

    A row's `outcome` is "matched", "drifted" or "mismatched" if it was computed and compared with a
    stored row; "own setting" if none is stored for it; and "not computed" if it was only read.
    `run_outcome` is that of its whole `notebook`. One that recorded nothing gets a single row.
    """
    tables = []
    for given in (Path(path).expanduser() for path in notebooks):
        for path in sorted(given.glob("*.ipynb")) if given.is_dir() else [given]:
            cells = nbformat.read(path, as_version=4).cells
            shown = [output.get("data", {}) for cell in cells for output in cell.get("outputs", [])]
            scraps = [data[key]["data"] for data in shown if (key := SCRAP.format("json")) in data]
            records = [row for rows in scraps for row in rows]
            rows = pd.DataFrame(records or [{"outcome": NOT_COMPUTED}])
            parameters = {k: str(v) for k, v in declared_parameters(path).items() if k not in rows}
            whole = min(rows["outcome"], key=OUTCOMES.index)
            tables.append(rows.assign(**parameters, run_outcome=whole, notebook=str(path)))
    nothing = pd.DataFrame(columns=["outcome", "run_outcome", "notebook"])
    return pd.concat(tables or [nothing], ignore_index=True)


def outcomes_in_words(table: pd.DataFrame) -> str:
    """A sentence on what became of the rows in a table from `gather`."""
    counts = table.reindex(columns=["split", "outcome"]).dropna()["outcome"].value_counts()
    said = [f"{counts[outcome]} {outcome}" for outcome in OUTCOMES if outcome in counts]
    return f"Their result rows: {listed(said)}."
