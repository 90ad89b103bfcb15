"""The solutions and their checks, run in this process: quick enough to try every mistake."""

import numpy as np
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


@pytest.mark.parametrize(
    ("task", "line", "hint"),
    [
        ("shrink", "V[:] = np.sign(V) * np.maximum(abs(V) - t, 0) / (1 + r); return V", "V itself"),
        ("shrink", "return np.sign(V) * np.maximum(abs(V) - t, 0) / (1 + r**2)", "derivative"),
        ("shrink-rows", "V[:] = right(V, t); return V", "V itself"),
        ("descend", "W -= step * gradient(W); return [W] * (n_steps + 1)", "W itself"),
    ],
)
def test_the_students_own_checks_name_these_mistakes(task, line, hint):
    notebook, variables = source_of("3_solver"), {"np": np}
    solution = cells_with(notebook, "solution")[task].source
    exec(f"from mlrepro.selfcheck import expect\n{solution}", variables)
    variables["right"] = variables[task.replace("-", "_")]
    exec(f"{solution.splitlines()[0]}\n    {line}", variables)
    visible = cells_with(notebook, "grade")[f"check-{task}"].source.partition("### BEGIN")[0]
    with pytest.raises(AssertionError, match=hint):
        exec(visible, variables)
