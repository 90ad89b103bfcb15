"""Every name in an `__all__` has an entry in the API pages, and an example that runs."""

import doctest
import importlib
import inspect
import pkgutil
import re
import sys

import matplotlib as mpl
import pytest

import mlrepro
from mlrepro.resources import ROOT

MODULES = [mlrepro] + [
    importlib.import_module(found.name)
    for found in pkgutil.walk_packages(mlrepro.__path__, "mlrepro.")
    if not found.name.endswith("__main__")
]
PUBLIC = [
    (module, name)
    for module in MODULES
    for name in vars(module).get("__all__", ())
    if not inspect.ismodule(getattr(module, name))
]
EXAMPLES = [
    test for module in MODULES for test in doctest.DocTestFinder().find(module) if test.examples
]
PAGES = "".join(path.read_text() for path in (ROOT / "docs/site/api").glob("*.rst"))


def documented():
    for kind, path in re.findall(r"auto(\w+):: ([\w.]+)", PAGES):
        found = pkgutil.resolve_name(path)
        yield from [getattr(found, name) for name in found.__all__] if kind == "module" else [found]


@pytest.mark.parametrize(("module", "name"), PUBLIC, ids=[f"{m.__name__}.{n}" for m, n in PUBLIC])
def test_a_public_name_has_an_entry_and_an_example(module, name):
    thing = getattr(module, name)
    assert any(thing is entry for entry in documented())
    home = sys.modules[thing.__module__] if callable(thing) else module
    texts = (thing.__doc__ or "") + home.__doc__
    code = "".join(example.source for example in doctest.DocTestParser().get_examples(texts))
    assert re.search(rf"\b{name}\b", code)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_an_example_runs_with_only_its_own_imports(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example.globs = {"__name__": "__main__"}
    with mpl.rc_context():
        runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
        assert runner.run(example).failed == 0
