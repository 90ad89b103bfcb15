"""Every public name has an entry in the API pages, and appears in an example there."""

import doctest
import inspect
import pkgutil
import re

import pytest

import mlrepro
from mlrepro.resources import ROOT

PAGES = "\n".join(path.read_text("utf-8") for path in (ROOT / "docs/site/api").glob("*.rst"))
ENTRIES = re.findall(r"auto(?!module)\w+:: ([\w.]+)", PAGES)


@pytest.mark.parametrize("module", [mlrepro, mlrepro.models, mlrepro.datasets])
def test_every_public_name_has_an_entry(module):
    documented = [pkgutil.resolve_name(path) for path in ENTRIES]
    for name in (name for name in dir(module) if not name.startswith("_")):
        thing = getattr(module, name)
        assert inspect.ismodule(thing) or any(thing is entry for entry in documented), name


def test_every_entry_appears_in_an_example():
    code = "".join(example.source for example in doctest.DocTestParser().get_examples(PAGES))
    assert {path.rpartition(".")[2] for path in ENTRIES} <= set(re.findall(r"\w+", code))
