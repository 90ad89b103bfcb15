"""Links that work in the checkout, but not as they are on the site."""

import re
from pathlib import Path

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

_LINK_TO_SECTION = re.compile(r"(?P<page>\]\((?:[\w./-]+\.(?:md|ipynb))?#)(?P<anchor>[\w-]+)")


def _mend_links(app: Sphinx, doctree: nodes.document) -> None:
    """Lead a folder's link to its first page, and leave only the words of a link that has none."""
    root = Path(app.srcdir)
    here = app.env.doc2path(app.env.docname).parent
    kinds = (addnodes.pending_xref, addnodes.download_reference)
    for link in [node for node in doctree.findall() if isinstance(node, kinds)]:
        if link.get("reftype") != "myst" or link["reftarget"].startswith("#"):
            continue
        if link["refdomain"] == "doc":  # MyST has found the file, and named it as a page
            if link["reftarget"] not in app.env.found_docs:
                link.replace_self(link.children)
            continue
        target = (here / link["reftarget"].partition("#")[0]).resolve()
        if target.is_dir():
            pages = sorted(page for page in app.env.found_docs if (root / page).parent == target)
            if pages:
                link.attributes.update(refdomain="doc", reftarget=pages[0], reftargetid=None)
            else:
                link.replace_self(link.children)
        elif target.exists() and target.is_relative_to(root / "instructor"):
            link.replace_self(link.children)


def _lower_anchors(app: Sphinx, page: str, source: list[str]) -> None:
    """JupyterLab finds a section only by its heading's own capitals, and MyST only without them."""
    source[0] = _LINK_TO_SECTION.sub(lambda link: link["page"] + link["anchor"].lower(), source[0])


def setup(app: Sphinx) -> None:
    app.connect("source-read", _lower_anchors)
    app.connect("doctree-read", _mend_links, priority=100)  # before downloads are collected
