"""Build the static site from the README, the executed notebooks and the manual."""

import argparse
import shutil
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SITE = ROOT / "build" / "site"
NEEDED = ("hatchling", "math_core", "myst_nb", "sphinx_book_theme", "sphinx_copybutton", "ziamath")


def build() -> int:
    """Build afresh, so that no stale page survives and no warning is skipped."""
    from sphinx.cmd.build import build_main

    SITE.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=SITE.parent) as scratch:
        pages = Path(scratch, "html")
        options = ["--quiet", "--fail-on-warning", "-c", str(ROOT / "docs" / "site")]
        status = build_main([*options, "-d", f"{scratch}/doctrees", str(ROOT), str(pages)])
        if (pages / "README.html").exists():  # kept after a warning too, to show what went wrong
            shutil.copyfile(pages / "README.html", pages / "index.html")
            if SITE.exists():
                shutil.rmtree(SITE)
            pages.rename(SITE)
    return status


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    missing = [name for name in NEEDED if find_spec(name) is None]
    if missing:
        sys.exit(f'The site needs {missing[0]}. In the checkout, run: pip install -e ".[site]"')
    if build():
        sys.exit("The site has faults; see the messages above.")
    print(f"Built the site. Open {SITE / 'index.html'}")


if __name__ == "__main__":
    main()
