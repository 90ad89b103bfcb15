"""Which files are pages, and in which section of the sidebar each stands."""

from pathlib import Path

from sphinx.application import Sphinx

_MANUAL_ORDER = (
    "glossary",
    "reproducing",
    "departures",
    "auditing",
    "datasets",
    "your-data",
    "evaluating",
    "variants",
    "teaching",
    "benchmarks",
    "extending",
    "bibliography",
)

#: A page stands where a pattern first matches it.
SECTIONS = {
    "Start": ["docs/site/download.md"],
    "Learn": ["notebooks/0*.ipynb"],
    "Reproduce": ["notebooks/[12]*.ipynb"],
    "Parameters and parts": ["notebooks/3*.ipynb"],
    "Your data and methods": ["notebooks/[4-9]*.ipynb"],
    "Each data set": ["notebooks/per_dataset/*.ipynb"],
    "Assignments": ["notebooks/assignments/*.ipynb"],
    "Manual": [
        *(f"docs/{name}.md" for name in _MANUAL_ORDER),
        "docs/*.md",
        "data/*/README.md",
        "CHANGELOG.md",
    ],
    "API": ["docs/site/api/*.rst"],
}
PAGES = ["README.md", *(pattern for patterns in SECTIONS.values() for pattern in patterns)]


def _add_sections(app: Sphinx, docname: str, source: list[str]) -> None:
    if docname != app.config.root_doc:
        return
    root = Path(app.srcdir)
    for caption, patterns in SECTIONS.items():
        pages = dict.fromkeys(page for pattern in patterns for page in sorted(root.glob(pattern)))
        entries = [page.relative_to(root).as_posix() for page in pages if page.name[0] != "."]
        if entries:
            lines = ["```{toctree}", ":hidden:", f":caption: {caption}", "", *entries, "```"]
            source[0] += "\n\n" + "\n".join(lines) + "\n"


def setup(app: Sphinx) -> None:
    app.connect("source-read", _add_sections)
