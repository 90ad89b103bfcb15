import ast
from pathlib import Path

import mlrepro

LAYERS = """resources files brief arrays labels metrics stats datasets models report experiments
reproduction selfcheck notebooks commands cli compat"""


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
