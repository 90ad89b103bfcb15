"""The solutions and their checks, run in this process: quick enough to try every mistake."""

import pytest
from course_material import ASSIGNMENTS, MISTAKES, cells_with, mistaken, source_of

pytestmark = pytest.mark.filterwarnings("error", "ignore::pytest.PytestUnraisableExceptionWarning")


def solved(notebook, seed):
    """Run every cell with another class's seed, and return the variables."""
    variables = {}
    for cell in notebook.cells:
        if cell.cell_type == "code":
            exec(f"CLASS_SEED = {seed}" if cell.id == "class-seed" else cell.source, variables)
    return variables


def failing(checks, variables):
    failed = set()
    for name, cell in checks.items():
        try:
            exec(cell.source, variables)
        except AssertionError as error:
            assert "Hint: " in str(error)
            failed.add(name)
    return failed


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_the_solution_passes_and_each_mistake_fails_its_own_check_alone(name):
    notebook = source_of(name)
    variables = solved(notebook, seed=2**32 - 1)
    checks, solutions = cells_with(notebook, "grade"), cells_with(notebook, "solution")
    assert list(solutions) == list(MISTAKES[name])
    for task, solution in solutions.items():
        exec(mistaken(name, task), variables)
        assert failing(checks, variables) == {f"check-{task}"}
        exec(solution.source, variables)
