"""The assignments as the tests see them, with a plausible mistake for every task."""

import shutil
import subprocess
import sys
from pathlib import Path

import nbformat

from mlrepro.resources import NOTEBOOKS, ROOT

#: For each assignment and task, a piece of the solution and what a student might write instead.
MISTAKES = {
    "1_metrics": {
        "f-beta": ('{"example": 1, "macro": 0,', '{"example": 0, "macro": 1,'),
        "blind-guess": ("order[: f1.argmax() + 1]", "order[:3]"),
        "f1-range": ("return jaccard,", "return jaccard / 2,"),
        "audit": ("low - slack, high + slack", "low, high"),
    },
    "2_tree": {
        "redundancy": ("np.log2", "np.log"),
        "gain": ("np.mean(side == s)", "0.5"),
        "refine": ("> 0.5", ">= 0.5"),
        "grow": ("len(rows) * multilabel_entropy", "multilabel_entropy"),
    },
    "3_solver": {
        "shrink": ("np.abs(V) - t, 0) / (1 + r)", "np.abs(V) / (1 + r) - t, 0)"),
        "shrink-rows": ("axis=1", "axis=0"),
        "descend": ("V, t = path[-1], 1.0", "V = path[-1]"),
        "gradients": ("lambda1 * M *", "lambda1 * M**2 *"),
        "blank-penalty": ("np.abs(G)", "G"),
    },
    "4_comparison": {
        "honest-predictions": ("features(X[~test], Y[~test],", "features(X, Y,"),
        "clone-folds": ("rng.permutation(len(distinct))", "np.arange(len(distinct))"),
        "nested": ("rest & (folds != held)", "folds != held"),
        "shuffle-test": ("spreads >=", "spreads >"),
        "sets-needed": ("n_methods, 1, alpha", "n_methods, 1"),
    },
    "5_soft_routing": {
        "turn": ("margins / temperature", "margins * temperature"),
        "likeliest-set": ("agree @ shares", "shares"),
        "blend": ("np.argsort(np.argsort(-weights, axis=1), axis=1)", "np.argsort(-weights)"),
        "tune": ('-1 if metric == "hamming_loss" else 1', "1"),
        "interval": ("Y_true[rows], Y_old[rows]", "Y_true, Y_old"),
    },
}
ASSIGNMENTS = list(MISTAKES)
STUDENT_COPIES = NOTEBOOKS / "assignments"


def source_of(name):
    return nbformat.read(ROOT / "instructor" / "source" / name / f"{name}.ipynb", as_version=4)


def cells_with(notebook, flag, cell_type="code"):
    """The cells that nbgrader flags as "solution", "grade" or "locked", by their names."""
    flagged = [cell for cell in notebook.cells if cell.metadata.get("nbgrader", {}).get(flag)]
    return {c.metadata.nbgrader.grade_id: c for c in flagged if c.cell_type == cell_type}


def mistaken(name, task):
    solution = cells_with(source_of(name), "solution")[task].source
    right, wrong = MISTAKES[name][task]
    assert solution.count(right) == 1, f"The mistake for {task} no longer fits its solution."
    return solution.replace(right, wrong)


def copy_course(checkout: Path) -> Path:
    """A teacher's folder as it is in a fresh clone."""
    working_files = ("release", "submitted", "autograded", "feedback", "gradebook.db", ".*")
    ignore = shutil.ignore_patterns(*working_files)
    return shutil.copytree(ROOT / "instructor", checkout / "instructor", ignore=ignore)


def python_in(course, *arguments, succeeds=True):
    done = subprocess.run([sys.executable, *arguments], cwd=course, capture_output=True, text=True)
    assert (done.returncode == 0) == succeeds, done.stderr
    return done
