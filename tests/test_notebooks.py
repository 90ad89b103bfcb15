import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from mlrepro import notebooks
from mlrepro.notebooks import editing
from mlrepro.reproduction import headline
from mlrepro.resources import NOTEBOOKS, ROOT

PLANNED = notebooks.plan()


def read(target):
    return nbformat.read(NOTEBOOKS / target, as_version=4)


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def write_source(folder, *code):
    cells = [
        new_code_cell("size = 1", metadata={"tags": ["parameters"]}),
        *map(new_code_cell, code),
    ]
    notebook = new_notebook(cells=[new_markdown_cell("# Title"), *cells])
    notebook.metadata.kernelspec = {"name": "python3", "language": "python", "display_name": ""}
    nbformat.write(notebook, folder / "50_trial.ipynb")


@pytest.mark.parametrize("execution", PLANNED, ids=lambda execution: execution.target)
def test_each_committed_notebook_is_executed_clean_and_current(execution):
    notebook = read(execution.target)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert not [
        o for o in outputs(notebook) if o.output_type == "error" or o.get("name") == "stderr"
    ]
    assert not re.search(r"[\s\"'(]/(home|root|tmp|Users|work)/", nbformat.writes(notebook))
    source = read(execution.source.name)
    if execution.is_per_set_copy:
        dataset = execution.parameters["dataset"]
        editing.set_dataset(source, dataset)
        assert f'dataset = "{dataset}"' in code[0].source
        assert re.match(rf"# .* on {dataset}\n\n\| .*{dataset} \|", notebook.cells[0].source)
    assert [c.source for c in code] == [c.source for c in source.cells if c.cell_type == "code"]
    assert "**Note.**" not in nbformat.writes(notebook)


def test_the_figures_folder_holds_the_notebooks_figures():
    shown = {
        f"{execution.source.name[:2]}_{output.metadata.figure}.png"
        for execution in PLANNED
        for output in outputs(read(execution.target))
        if "figure" in output.get("metadata", {})
    }
    assert shown == {path.name for path in (ROOT / "figures").iterdir()}


def test_the_readme_and_the_overview_state_the_stored_results():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert headline.with_current_figures(readme) == readme, "run `make notebooks`"
    said = [output.data.get("text/markdown") for output in outputs(read("00_overview.ipynb"))]
    for part in (
        headline.findings_table(),
        headline.headline_table(),
        *headline.main_findings().values(),
    ):
        assert part in said, "run `make notebooks`"


def test_two_executions_give_the_same_file(tmp_path):
    write_source(tmp_path, "print(size + 1, flush=True)\nprint('more')")
    (execution,) = notebooks.plan(parameters={"size": 4}, folder=tmp_path)
    first, second = (notebooks.execute(execution, tmp_path / name) for name in ("a", "run{1}"))
    assert first.read_bytes() == second.read_bytes()
    assert [output.text for output in outputs(nbformat.read(first, 4))] == ["5\nmore\n"]


def test_a_failing_claim_is_named(tmp_path):
    write_source(
        tmp_path, "from mlrepro.report.display import claim", "claim(size > 1, 'It is big.')"
    )
    (failure,) = notebooks.execute_all(notebooks.plan(folder=tmp_path), tmp_path / "out")
    assert re.match(r"50_trial.ipynb failed in cell \[3\].*no longer holds: It is big", failure)


def test_a_users_notebook_is_never_overwritten(tmp_path):
    (mine := tmp_path / "notebooks").mkdir()
    (mine / PLANNED[0].target).write_text("my work")
    with pytest.raises(ValueError, match="would overwrite"):
        notebooks.execute_all(PLANNED[:1], tmp_path)
    assert (mine / PLANNED[0].target).read_text() == "my work"


def test_a_data_set_goes_to_the_notebooks_that_have_it():
    given = {e.number: e.parameters for e in notebooks.plan(("1",), {"dataset": "flags"})}
    assert given == {"10": {"dataset": "flags"}, "11": {}}


def test_a_data_set_reaches_the_sweeps_only_if_they_are_named():
    everything = {e.number: e.parameters for e in notebooks.plan((), {"dataset": "delicious"})}
    assert everything["30"] == {}
    assert notebooks.plan(("30",), {"dataset": "scene"})[0].parameters == {"dataset": "scene"}


def test_a_soft_claim_fails_only_a_batch_run_of_the_published_settings(tmp_path):
    write_source(
        tmp_path,
        "from mlrepro.report.settings import Settings",
        "Settings(globals(), size=1).claim(size > 5, 'It is big.')",
    )
    (execution,) = notebooks.plan(folder=tmp_path)
    with pytest.raises(notebooks.NotebookFailed, match="no longer holds"):
        notebooks.execute(execution, tmp_path)
    (execution,) = notebooks.plan(parameters={"size": 2}, folder=tmp_path)
    (note,) = outputs(nbformat.read(notebooks.execute(execution, tmp_path), 4))
    assert "`size = 2`" in note.data["text/markdown"]
