"""What was released keeps working. The folder 0.1.0 was recorded from that release; never edit it.

Its names.txt has each documented name with its parameters, and "=" marks those with a default.
Its notebooks are the code cells of the released ones, and of the solved assignments.
"""

import inspect
import pkgutil
import re
import shutil
import subprocess
import sys
from pathlib import Path

import matplotlib as mpl
import nbformat
import pandas as pd
import pytest

from mlrepro.cli import main
from mlrepro.compat.moved import MOVED

RELEASE = Path(__file__).parent / "0.1.0"


def lines(name):
    return (RELEASE / name).read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize("line", lines("names.txt"), ids=lambda line: line.split()[0])
def test_each_name_takes_the_arguments_that_it_took(line):
    path, *words = line.split()
    found = pkgutil.resolve_name(path)
    if not words:
        return
    signature = inspect.signature(found)
    names = [word.strip("=") for word in words if not word.startswith("*")]
    positional = names[: words.index("*")] if "*" in words else names
    assert list(signature.parameters)[: len(positional)] == positional
    signature.bind(*positional, **dict.fromkeys(names[len(positional) :]))
    signature.bind(**{word: None for word in words if word.isidentifier()})


@pytest.mark.parametrize("line", lines("flags.txt"), ids=lambda line: line.split()[0])
def test_each_command_has_the_flags_that_it_had(line, capsys):
    command, *flags = line.split()
    with pytest.raises(SystemExit):
        main([command, "--help"])
    assert set(flags) <= set(re.findall(r"--?[\w-]+", capsys.readouterr().out))


@pytest.mark.parametrize("path", sorted(RELEASE.glob("notebooks/*.ipynb")), ids=lambda p: p.stem)
def test_each_notebook_and_assignment_runs_with_its_own_checks(path, tmp_path, monkeypatch):
    if pd.__version__.startswith("2.") and path.name[:2] in ("21", "23"):
        pytest.skip("as released, its own cells use sum(axis=None) in a way that needs pandas 3")
    monkeypatch.chdir(tmp_path)
    variables = {"__name__": "notebook"}
    with mpl.rc_context():
        for cell in nbformat.read(path, as_version=4).cells:
            exec(cell.source, variables)


@pytest.mark.parametrize(
    ("command", "file"),
    [
        (
            "evaluate made-up.csv --labels -2 --splits 3 --seed 4 --method mlbtc --method cfdl "
            "--method forest --method rakel --method mlknn",
            "evaluation/results.csv",
        ),
        ("predict made-up.csv made-up.csv --labels -2", "predictions.csv"),
    ],
)
def test_a_users_file_gives_what_it_gave(command, file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(RELEASE / "made-up.csv", tmp_path)
    assert main(command.split()) == 0
    now, then = (
        pd.read_csv(folder / file).drop(columns="seconds", errors="ignore")
        for folder in (tmp_path, RELEASE / "output")
    )
    pd.testing.assert_frame_equal(now, then, atol=1e-4)


def test_an_output_folder_opens_whole_and_can_be_run_into(tmp_path):
    store = pkgutil.resolve_name("mlrepro.experiments.store")
    folder = shutil.copytree(RELEASE / "output" / "run", tmp_path / "run")
    then, counts = store.load_results("mlbtc", folder), store.load_counts("mlbtc", folder)
    assert [c.labels.pooled().f1() for c in counts.values()] == pytest.approx(
        then["micro_f1"].tolist(), abs=1e-6
    )
    saved = list(folder.glob("fits/mlbtc/*"))
    assert (
        main([*["run", "mlbtc", "--dataset", "yeast", "--method", "mlbtc", "--out"], str(folder)])
        == 0
    )
    now = store.load_results("mlbtc", folder)
    pd.testing.assert_frame_equal(*(t.drop(columns="seconds") for t in (now, then)), atol=2e-3)
    assert all(path.exists() for path in saved)


@pytest.mark.parametrize("old", MOVED)
def test_each_old_path_leads_somewhere(old):
    assert pkgutil.resolve_name(f"mlrepro.{old}") is not None


def test_old_paths_work_in_every_form_of_import():
    program = """
import mlrepro
assert mlrepro.userdata.evaluate is mlrepro.evaluate
from mlrepro.experiments import store
import mlrepro.reproduction.store
assert store is mlrepro.reproduction.store
from mlrepro.userdata.plots import *
plot_labels, plot_methods
"""
    subprocess.run([sys.executable, "-c", program], check=True)
