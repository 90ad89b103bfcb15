import shlex
import shutil
import subprocess

import matplotlib as mpl
import pandas as pd
import pytest
from own_methods import Cut, made_up

import mlrepro
from mlrepro import evaluate
from mlrepro.cli import main
from mlrepro.experiments.results.advice import answer
from mlrepro.metrics import Metric
from mlrepro.report.latex import Block, latex_table

ODD = r"50% of $a_b$ & #1 {x} ~^\ <y>"


@pytest.fixture(scope="module")
def found():
    sets = [made_up(name, seed) for seed, name in enumerate(["a", "[b]", "c_1", "d"])]
    return evaluate(sets, methods={ODD: Cut(), "worse": Cut(1)}, splits=3)


def test_the_table_holds_the_means(found):
    rows = found.results.query("dataset == 'c_1' and method == 'worse'")
    assert found.table("macro_f1").loc["c_1", "worse"] == pytest.approx(rows["macro_f1"].mean())
    assert list(found.table()) == [ODD, "worse", "prior"]


@pytest.mark.parametrize(("higher", "bold"), [(True, "0.700"), (False, "0.200")])
def test_latex_sets_the_best_in_bold(higher, bold):
    mean = pd.DataFrame({"a": [0.7], "b": [0.2], "c": [float("nan")]})
    text = latex_table(
        [Block(Metric("score", "", None, not higher), mean, mean * 0 + 0.01)], list(mean)
    )
    assert text.count(r"\textbf") == 1
    assert rf"\textbf{{{bold}}} $\pm$ 0.010" in text


def test_latex_escapes_names(found):
    assert r"50\% of \$a\_b\$ \& \#1 \{x\}" in found.to_latex()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
def test_latex_compiles(found, tmp_path):
    start = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    table = found.to_latex(["micro_f1", "hamming_accuracy", "seconds"], control=ODD)
    (tmp_path / "a.tex").write_text(f"{start}\n{table}\\end{{document}}")
    subprocess.run(["pdflatex", "-halt-on-error", "a.tex"], cwd=tmp_path, check=True)
    assert (tmp_path / "a.pdf").exists()


def test_each_panel_has_its_metrics_direction(found):
    for axes in found.plot_ranks(["micro_f1", "hamming_loss"]).axes:
        assert f" {ODD} (1.00) " in [text.get_text() for text in axes.texts]


def test_the_pdf_has_no_type_3_font(found, tmp_path):
    found.plot_ranks(path=tmp_path / "ranks.pdf")
    assert b"/FontFile2" in (content := (tmp_path / "ranks.pdf").read_bytes())
    assert b"/Type3" not in content


def test_drawing_leaves_mathtext_on(found):
    with mpl.rc_context():
        found.plot_ranks()
        assert mpl.rcParams["text.parse_math"]


@pytest.mark.parametrize("options", [{}, {"protocol": "holdout", "splits": 1}])
def test_the_answer_tells_a_near_twin_from_a_poor_method(options):
    methods = {"best": Cut(), "twin": Cut(0.01), "poor": Cut(1.5)}
    said = answer(evaluate(made_up(rows=600), methods=methods, metric="hamming_loss", **options))
    assert {said.recommended, *said.within_chance} == {"best", "twin"}


def test_the_report_opens_with_a_command_that_runs(survey, save, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = save(survey, "my survey.csv").name
    found = evaluate(path, ["large", "leafy"], methods=["br", "mlknn"], tune="sweep", out="out")
    page, said = (tmp_path / "out" / "report.html").read_text(encoding="utf-8"), answer(found)
    assert page.index(said.sentences[0]) < page.index("mlrepro predict") < page.index("<table")
    assert main([path if word == "NEW" else word for word in shlex.split(said.command)[1:]]) == 0


def test_the_command_for_several_files_has_their_labels_and_suits_any_shell(survey, save):
    tags = survey.rename(columns={"large": "tag large", "leafy": "tag leafy"})
    paths = [str(save(tags, name)) for name in ("one.csv", "two.csv")]
    command = answer(evaluate(paths, "tag *", methods="br", verbose=False)).command
    assert command == 'mlrepro predict TRAIN NEW --method br --labels "tag *"'


@pytest.mark.parametrize("name", ["100%", "$5", 'a "b"', "wow!"])
def test_a_name_that_shells_read_differently_gives_a_python_call(name, survey, save):
    path = str(save(survey.rename(columns={"large": name})))
    command = answer(evaluate(path, [name, "leafy"], methods="br", verbose=False)).command
    assert len(eval(command, {"mlrepro": mlrepro, "NEW": path})) == len(survey)


@pytest.mark.parametrize("metric", ["ranking_loss", "macro_auc", "macro_f1"])
def test_the_report_opens_with_its_metric_and_its_leader(metric, survey, tmp_path):
    options = {"methods": ["prior", "br"], "metric": metric, "out": tmp_path, "verbose": False}
    found = evaluate(survey, ["large", "leafy"], **options)
    title = found.about().title.lower()
    assert found.plot_scores().axes[0].get_title().lower().startswith(title)
    page = (tmp_path / "report.html").read_text(encoding="utf-8").lower()
    assert f"<th>method</th><th>{title}</th>" in page
    assert "<tbody>\n<tr><th>binary relevance" in page
