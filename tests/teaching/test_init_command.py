import re
import subprocess
import sys

from course_material import ASSIGNMENTS

from mlrepro.cli import main
from mlrepro.commands import init
from mlrepro.resources import MANUAL, NOTEBOOKS, ROOT


def test_the_notebooks_and_assignments_are_handed_out_without_nbgrader(tmp_path):
    folder = tmp_path / "new" / "course"
    program = (
        "import sys; sys.modules['nbgrader'] = None; from mlrepro.cli import main; sys.exit(main())"
    )
    subprocess.run([sys.executable, "-c", program, "init", str(folder)], check=True)
    copies = {p.relative_to(folder).as_posix(): p for p in folder.rglob("*") if p.is_file()}
    numbered = {path.name for path in NOTEBOOKS.glob("[0-9]*.ipynb")}
    assignments = {f"assignments/{name}.ipynb" for name in ASSIGNMENTS}
    assert set(copies) == numbered | assignments | {f"docs/{p.name}" for p in MANUAL.glob("*.md")}
    for name in assignments:
        assert copies[name].read_bytes() == (NOTEBOOKS / name).read_bytes()


def dead_links(pages, root):
    """Links that lead nowhere, or outside the folder that JupyterLab may show."""
    links = [
        (page, address)
        for page in pages
        for address in re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text(encoding="utf-8"))
    ]
    assert len(links) > 50
    targets = {(page.name, address): (page.parent / address).resolve() for page, address in links}
    return [link for link, to in targets.items() if not (to.exists() and to.is_relative_to(root))]


def test_every_link_works_in_a_handed_out_folder(tmp_path):
    main(["init", str(tmp_path)])
    assert dead_links([*tmp_path.rglob("*.ipynb"), *tmp_path.rglob("*.md")], tmp_path) == []


def test_every_link_works_under_make_lab():
    (folder,) = re.findall(r"jupyter lab .*root_dir=(\S+)", (ROOT / "Makefile").read_text())
    pages = [page for page in NOTEBOOKS.rglob("*.ipynb") if ".ipynb_checkpoints" not in page.parts]
    assert dead_links([*pages, *MANUAL.glob("*.md")], (ROOT / folder).resolve()) == []


def test_a_second_run_restores_what_is_missing_and_keeps_the_work(tmp_path, capsys):
    main(["init", str(tmp_path)])
    worked, lost = (tmp_path / "assignments" / f"{name}.ipynb" for name in ASSIGNMENTS[:2])
    worked.write_text("two hours of work")
    lost.unlink()
    assert main(["init", str(tmp_path)]) == 0
    assert worked.read_text() == "two hours of work"
    assert lost.exists()
    assert "Copied 1 of" in capsys.readouterr().out


def test_a_file_in_the_way_is_named_and_nothing_is_copied(tmp_path, capsys):
    (tmp_path / "assignments").write_text("notes")
    assert main(["init", str(tmp_path)]) == 1
    assert "assignments is a file" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["notes"]


def test_an_installation_without_notebooks_is_reported(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(init, "NOTEBOOKS", tmp_path / "gone")
    assert main(["init", str(tmp_path / "course")]) == 1
    assert "no notebooks" in capsys.readouterr().err
