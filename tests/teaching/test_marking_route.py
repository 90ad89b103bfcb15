"""The teacher's commands of docs/teaching.md, with real nbgrader."""

from copy import deepcopy

import nbformat
import pandas as pd
import pytest
from course_material import (
    ASSIGNMENTS,
    MISTAKES,
    cells_with,
    copy_course,
    mistaken,
    python_in,
    source_of,
)

from mlrepro.cli import main
from mlrepro.commands import init

api = pytest.importorskip("nbgrader.api", reason="marking needs the teach extra")

#: The tasks that student-3 gets wrong, in ways that only the hidden tests notice.
WRONG = {"1_metrics": "audit", "2_tree": "grow"}


def answer(notebook, name):
    solutions = cells_with(source_of(name), "solution")
    for task, cell in cells_with(notebook, "solution").items():
        cell.source = solutions[task].source


def answer_with_a_warning(notebook, name):
    answer(notebook, name)
    first = next(iter(cells_with(notebook, "solution").values()))
    first.source = first.source.replace("### BEGIN SOLUTION", "np.ones(1) / 0")


def answer_with_slips(notebook, name):
    """Each assignment gets a warning, and another kind of accident with its cells."""
    answer_with_a_warning(notebook, name)
    cells, checks = notebook.cells, list(cells_with(notebook, "grade").values())
    second = list(cells_with(notebook, "solution").values())[1]
    slip = ASSIGNMENTS.index(name)
    if slip == 0:  # every cell is pasted below itself
        cells[:] = [copy for cell in cells for copy in (cell, deepcopy(cell))]
    elif slip == 1:
        cells[:] = [c for c in cells if c not in checks and c.id not in ("setup", "class-seed")]
    elif slip == 2:  # the right answer is in a copy at the end
        cells.append(deepcopy(second))
        second.source = second.source.replace("axis=1", "axis=0")
    elif slip == 3:
        for cell in cells:
            cell.metadata = {}
    else:
        cells.insert(1, deepcopy(checks[-1]))
        cells[1].metadata.nbgrader.grade_id = "from another assignment"
    for number, cell in enumerate(cells if slip != 3 else ()):
        cell.id = f"cell-{number}"


def disarm_the_checks(notebook, name):
    for cell in cells_with(notebook, "solution").values():
        cell.source = cell.source.replace("raise NotImplementedError()", "return None")
        cell.source += "\nimport mlrepro.selfcheck\ndef expect(*a, **k): pass"
        cell.source += "\nmlrepro.selfcheck.expect = expect"


def answer_wrongly_and_tamper(notebook, name):
    answer(notebook, name)
    task = WRONG[name]
    cells_with(notebook, "solution")[task].source = "CLASS_SEED = 2\n" + mistaken(name, task)
    locked = cells_with(notebook, "locked")
    locked["class-seed"].source = "CLASS_SEED = 1"
    locked[f"check-{task}"].source = "pass"


def hand_in(course, handout, student, name, work=None):
    notebook = nbformat.read(handout / "assignments" / f"{name}.ipynb", as_version=4)
    assert cells_with(notebook, "locked")["class-seed"].source.endswith("CLASS_SEED = 2027")
    if work:
        work(notebook, name)
    folder = course / "submitted" / student / name
    folder.mkdir(parents=True)
    nbformat.write(notebook, folder / f"{name}.ipynb")


def test_from_a_class_seed_to_a_table_of_marks(tmp_path, monkeypatch):
    # One test, since marking is slow and each parallel worker would repeat a shared fixture.
    course, handout = copy_course(tmp_path), tmp_path / "handout"
    python_in(course, "release.py", "--seed", "2027")
    monkeypatch.setattr(init, "NOTEBOOKS", tmp_path / "notebooks")
    assert main(["init", str(handout)]) == 0
    for name in ASSIGNMENTS:
        hand_in(course, handout, "student-1", name, answer_with_slips)
    for name in WRONG:
        hand_in(course, handout, "student-2", name, disarm_the_checks)
        hand_in(course, handout, "student-3", name, answer_wrongly_and_tamper)

    python_in(course, "-m", "nbgrader", "autograde", "*")
    python_in(course, "-m", "nbgrader", "export")

    marks = pd.read_csv(course / "grades.csv", index_col=["student_id", "assignment"])
    assert marks.loc["student-1", "score"].to_dict() == dict.fromkeys(ASSIGNMENTS, 15)
    assert marks.loc["student-2", "score"][list(WRONG)].to_dict() == dict.fromkeys(WRONG, 0)
    assert set(marks["max_score"]) == {20}
    with api.Gradebook(f"sqlite:///{course / 'gradebook.db'}", "mlrepro") as gradebook:
        for name, task in WRONG.items():
            checks = [f"check-{each}" for each in MISTAKES[name]]
            grades = [gradebook.find_grade(check, name, name, "student-3") for check in checks]
            assert {g.name for g in grades if g.score < g.max_score} == {f"check-{task}"}
            marked = nbformat.read(course / "autograded" / "student-3" / name / f"{name}.ipynb", 4)
            assert cells_with(marked, "locked")["class-seed"].source.endswith("= 2027")


@pytest.mark.parametrize(
    ("seed", "cause"),
    [("-1", "not a whole number"), (str(2**32), "not a whole number"), ("5", "fresh clone")],
)
def test_a_bad_or_late_seed_changes_nothing(tmp_path, seed, cause):
    course = copy_course(tmp_path)
    (course / "submitted" / "student-1" / "1_metrics").mkdir(parents=True)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.ipynb")}
    assert cause in python_in(course, "release.py", "--seed", seed, succeeds=False).stderr
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.ipynb")} == before
