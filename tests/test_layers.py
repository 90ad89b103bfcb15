import ast
import re
import subprocess
import sys
from pathlib import Path

import mlrepro

LAYERS = """text wording resources files arrays copies labels metrics stats models datasets report
experiments reproduction audit selfcheck batch commands cli"""


def test_imports_run_one_way():
    package, order = Path(mlrepro.__file__).parent, LAYERS.split()
    for path in package.rglob("*.py"):
        layer = path.relative_to(package).parts[0].removesuffix(".py")
        if layer.startswith("__"):
            continue
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("mlrepro"):
                imported = [*node.module.split("."), node.names[0].name][1]
                assert order.index(imported) <= order.index(layer), (
                    f"{path.name} imports {imported}"
                )


def test_the_help_answers_without_the_numerical_libraries():
    run = [sys.executable, "-X", "importtime", "-m", "mlrepro", "--help"]
    done = subprocess.run(run, capture_output=True, text=True, check=True)
    assert "evaluate" in done.stdout
    assert not re.search(r"\| +(sklearn|numpy|pandas)", done.stderr)
