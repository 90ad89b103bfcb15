"""The site's machinery, on a small checkout that has one of everything."""

import base64
import doctest
import html
import re
import shutil
import subprocess
import sys
import zipfile

import matplotlib as mpl
import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from mlrepro.report.style import as_png, panels
from mlrepro.resources import ROOT

for module in ("hatchling", "math_core", "myst_nb", "sphinx_book_theme", "sphinx_copybutton"):
    pytest.importorskip(module, reason="the site needs the site extra")

README = """# Home
[lesson](notebooks/01_lesson.ipynb#a-part) [copies](notebooks/per_dataset/) [terms](LICENSE)
[answers](instructor/answers.ipynb) [script](instructor/release.py) [teachers](instructor/)

![A plot](figures/plot.png)
"""


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())


def notebook(*cells):
    language = {"name": "python", "pygments_lexer": "ipython3"}
    return nbformat.writes(new_notebook(cells=list(cells), metadata={"language_info": language}))


def build(checkout, leave_out=("*.md", "api")):
    ignore = shutil.ignore_patterns(*leave_out)
    shutil.copytree(ROOT / "docs", checkout / "docs", ignore=ignore, dirs_exist_ok=True)
    command = [sys.executable, str(checkout / "docs" / "build_site.py")]
    return subprocess.run(command, capture_output=True, text=True)


def test_a_checkout_becomes_a_linked_site_that_fetches_nothing(tmp_path):
    png = as_png(panels(size=(1, 1))[0])
    picture = {"image/png": base64.b64encode(png).decode()}
    outputs = [
        new_output("display_data", {"text/markdown": "**Bold**: [manual](../docs/new.md)"}),
        new_output("display_data", picture, metadata={"image/png": {"alt": "Empty axes"}}),
    ]
    lesson = notebook(
        new_markdown_cell("# Lesson\n## A part\n$x^2$\n\n$$\\frac{1}{2}$$\n\n[home](../README.md)"),
        new_code_cell("raise SystemExit('never executed')", outputs=outputs),
    )
    files = {
        "README.md": README,
        "LICENSE": "Terms",
        "figures/plot.png": png,
        "docs/new.md": "# A new page",
        "notebooks/01_lesson.ipynb": lesson,
        "notebooks/per_dataset/11_cfdl_flags.ipynb": notebook(new_markdown_cell("# One set")),
        "instructor/answers.ipynb": notebook(new_markdown_cell("# TOPSECRET")),
        "instructor/release.py": "# TOPSECRET",
        "build/site/stale.html": "",
    }
    for name, content in files.items():
        write(tmp_path / name, content)
    built = build(tmp_path)
    assert built.returncode == 0, built.stderr

    site = tmp_path / "build" / "site"
    home = (site / "index.html").read_text(encoding="utf-8")
    page = (site / "notebooks" / "01_lesson.html").read_text(encoding="utf-8")
    assert re.findall(r'caption-text">([^<]*)', home) == ["Learn", "Each data set", "Manual"]
    assert "CFDL on flags" in home
    assert 'href="notebooks/01_lesson.html#a-part"' in home
    assert re.search(r'11_cfdl_flags.html"><span[^>]*>copies', home)
    assert re.search(r'new.html"><span[^>]*>manual', page)
    for markup in ("<msup>", "<mfrac>", "<strong>Bold</strong>", 'alt="Empty axes"'):
        assert markup in page
    assert re.search(r'<a class="enlarge" href="([^"]+)"[^>]*><img [^>]*src="\1"', page)
    assert re.findall(r'<(\w+)[^>]* role="main"', page) == ["article"]
    assert "Lesson" in (site / "searchindex.js").read_text(encoding="utf-8")
    assert not (site / "stale.html").exists()
    for path in filter(lambda path: path.is_file(), site.rglob("*")):
        assert b"TOPSECRET" not in path.read_bytes()
    for folder, text in ((site, home), (site / "notebooks", page)):
        for address in re.findall(r'(?:href|src)="([^"#?]+)', text):
            assert (folder / address).is_file(), address  # so none is on the network either


def test_a_broken_link_and_a_bad_formula_fail_the_build(tmp_path):
    write(tmp_path / "README.md", "# Home\n[gone](docs/gone.md) $\\nonsense$")
    built = build(tmp_path)
    assert built.returncode == 1
    assert "docs/gone" in built.stderr
    assert "Bad formula" in built.stderr


def test_the_built_pages_offer_the_package_and_examples_that_run(tmp_path, monkeypatch):
    write(tmp_path / "README.md", "# Home")
    for name in ("datasets", "your-data", "evaluating"):  # the API pages link to these
        write(tmp_path / "docs" / f"{name}.md", f"# {name}")
    built = build(tmp_path, [page.name for page in (ROOT / "docs").glob("*.md")])
    assert built.returncode == 0, built.stderr

    pages = tmp_path / "build" / "site" / "docs" / "site"
    offered = re.findall(r'href="([^"]+)" download', (pages / "download.html").read_text("utf-8"))
    wheel, notebooks = (zipfile.ZipFile(pages / name).namelist() for name in offered)
    assert "mlrepro/bundled/data/results/wide.csv" in wheel
    assert "mlrepro-notebooks/00_overview.ipynb" in notebooks
    assert not [name for name in wheel + notebooks if "instructor" in name]

    markup = "".join(page.read_text("utf-8") for page in pages.glob("api/*.html"))
    blocks = re.findall(r'(?s)class="doctest highlight.*?<pre>(.*?)</pre>', markup)
    texts = [html.unescape(re.sub(r"<[^>]+>", "", block)) for block in blocks]
    sources = "".join(page.read_text("utf-8") for page in (ROOT / "docs/site/api").glob("*.rst"))
    assert "".join(texts).count(">>> ") == sources.count(">>> ")
    (folder := tmp_path / "of the reader").mkdir()
    monkeypatch.chdir(folder)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    for text in texts:
        example = doctest.DocTestParser().get_doctest(text, {"__name__": "__main__"}, "API", "", 0)
        with mpl.rc_context():
            runner.run(example)
    assert runner.failures == 0
    assert not list(folder.iterdir())
