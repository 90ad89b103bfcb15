import tomllib

from packaging.requirements import Requirement
from packaging.version import Version

from mlrepro.resources import ROOT


def test_the_lowest_lock_pins_each_declared_floor():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = project["optional-dependencies"]
    declared = [*project["dependencies"], *extras["dask"], *extras["parquet"]]
    floors = {
        r.name: Version(s.version)
        for r in map(Requirement, declared)
        for s in r.specifier
        if s.operator != "!="
    }
    pins = dict(
        line.split("==") for line in (ROOT / "requirements-lowest.lock").read_text().split()
    )
    assert {name: Version(pins[name]) for name in floors} == floors, "run `make lock`"
