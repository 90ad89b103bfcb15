"""Reading back what executed notebooks computed and verified."""

from pathlib import Path

import nbformat
import pandas as pd

from mlrepro.batch.editing import shown_as
from mlrepro.batch.planning import declared_parameters
from mlrepro.report.display import SCRAP
from mlrepro.report.text import NOT_COMPUTED, OUTCOMES, outcome_of_run
from mlrepro.text import listed


def gather(*notebooks: str | Path) -> pd.DataFrame:
    """The result rows of executed notebooks, or of folders of them, with their parameters.

    A row's `outcome` is "matched", "drifted" or "mismatched" if it was computed and compared with a
    stored row; "own setting" if none is stored for it; and "not computed" if it was only read.
    `run_outcome` is that of its whole `notebook`. One that recorded nothing gets a single row.
    """
    paths = []
    for given in notebooks:
        path = Path(given).expanduser()
        if path.is_dir():
            paths += sorted(path.glob("*.ipynb"))
        else:
            paths.append(path)
    if not paths:
        return pd.DataFrame(columns=["outcome", "run_outcome", "notebook"])
    return pd.concat([_rows_of(path) for path in paths], ignore_index=True)


def _rows_of(path: Path) -> pd.DataFrame:
    notebook = nbformat.read(path, as_version=4)
    scrap = SCRAP.format("json")
    records = []
    for data in shown_as(scrap, notebook.cells):
        records += data[scrap]["data"]
    rows = pd.DataFrame(records or [{"outcome": NOT_COMPUTED}])
    for name, value in declared_parameters(path).items():
        if name not in rows:
            rows[name] = str(value)
    return rows.assign(run_outcome=outcome_of_run(rows["outcome"]), notebook=str(path))


def outcomes_in_words(table: pd.DataFrame) -> str:
    """A sentence on what became of the rows in a table from `gather`."""
    # The row of a notebook that recorded nothing has no split.
    recorded = table.reindex(columns=["split", "outcome"]).dropna()
    counts = recorded["outcome"].value_counts()
    said = [f"{counts[outcome]} {outcome}" for outcome in OUTCOMES if outcome in counts]
    return f"Their result rows: {listed(said)}."
