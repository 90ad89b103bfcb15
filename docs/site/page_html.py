"""Last changes to each finished page."""

import re

from sphinx.application import Sphinx

_FIGURE = re.compile(r'(<a [^>]*>\s*)?(<img [^>]*src="([^"]*_images/[^"]+)"[^>]*>)')


def _enlargeable(found: re.Match) -> str:
    link = f'<a class="enlarge" href="{found[3]}" title="Open at full size">{found[2]}</a>'
    return found[0] if found[1] else link


def _finish_pages(app: Sphinx, error: Exception | None) -> None:
    for path in () if error else app.outdir.rglob("*.html"):
        page = _FIGURE.sub(_enlargeable, path.read_text(encoding="utf-8"))
        # Search quotes whatever has this role, and the theme gives it to its menus too.
        page = page.replace(' role="main"', "")
        page = page.replace(
            '<article class="bd-article"', '<article role="main" class="bd-article"'
        )
        path.write_text(page, encoding="utf-8")


def setup(app: Sphinx) -> None:
    app.connect("build-finished", _finish_pages)
