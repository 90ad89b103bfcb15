"""Execute notebooks with papermill, without recomputing any study."""

import argparse
import ast
import sys
from pathlib import Path
from typing import Any

from mlrepro.resources import IS_CHECKOUT, ROOT


def add_parameter_argument(parser: argparse.ArgumentParser) -> None:
    """The option that sets a notebook's parameter."""
    parser.add_argument(
        "-p",
        "--parameter",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help="set a notebook's parameter, such as -p dataset flags; repeatable",
    )


def given_parameters(args: argparse.Namespace) -> dict[str, Any]:
    return {name: _value_of(word) for name, word in args.parameter}


def _value_of(word: str) -> Any:
    """Numbers, lists, True, False and None as such, and the rest as text."""
    try:
        return ast.literal_eval({"true": "True", "false": "False"}.get(word, word))
    except (ValueError, SyntaxError):
        return word


def _values_by_name(each: list[list[str]]) -> dict[str, list[Any]]:
    values: dict[str, list[Any]] = {}
    for name, *words in each:
        if not words or name in values:
            raise ValueError(f"Give --each {name} once, and follow it with all its values.")
        values[name] = [_value_of(word) for word in dict.fromkeys(words)]
    return values


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("names", nargs="*", metavar="NUMBER", help="such as 03 or 21; by default, all")
    add_parameter_argument(parser)
    add(
        "--each",
        nargs="+",
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help="execute once for each value, and gather the rows in batch.csv; repeat it for every "
        "combination of several parameters",
    )
    add("--out", type=Path, default=Path("mlrepro-out"), metavar="DIR", help="default: %(default)s")
    add("--jobs", type=int, metavar="N", help="notebooks at a time")
    add(
        "--accept",
        action="store_true",
        help="replace the checkout's notebooks, figures and findings",
    )


def run(args: argparse.Namespace) -> int:
    import nbformat  # these are slow to import

    from mlrepro import notebooks
    from mlrepro.notebooks.editing import answer_of
    from mlrepro.reproduction.headline import with_current_figures

    if args.accept and (args.parameter or args.each or not IS_CHECKOUT):
        raise ValueError("--accept works in a checkout only, and without parameters.")
    names, parameters = tuple(args.names), given_parameters(args)
    if args.each:
        executions = notebooks.plan_batch(names, _values_by_name(args.each), parameters)
        if not (args.out / "notebooks" / "batch").is_dir() and (args.out / "batch.csv").exists():
            raise ValueError(
                f"That would overwrite {args.out / 'batch.csv'}; choose another --out."
            )
    else:
        executions = notebooks.plan(names, parameters)
    failures = notebooks.execute_all(executions, args.out, args.jobs)
    if args.each:
        done = [e for e in executions if not any(f.startswith(e.target) for f in failures)]
        count = notebooks.write_batch_table(done, args.out)
        print(f"Wrote the {count} rows of {len(done)} notebooks to {args.out / 'batch.csv'}.")
    if failures:
        print(*failures, sep="\n", file=sys.stderr)
        return 1
    if args.accept:
        notebooks.accept(executions, args.out)
        if any(execution.number == "00" for execution in executions):
            readme = ROOT / "README.md"
            text = with_current_figures(readme.read_text(encoding="utf-8"))
            readme.write_text(text, encoding="utf-8", newline="\n")
    if len(executions) == 1 and not args.accept:
        path = args.out / "notebooks" / executions[0].target
        print(*answer_of(nbformat.read(path, as_version=4)), f"The notebook is {path}.", sep="\n\n")
    print(f"Executed {len(executions)} notebooks into {ROOT if args.accept else args.out}.")
    return 0
