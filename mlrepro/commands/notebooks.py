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
    """The parameters, with numbers, True, False and None as such and the rest as text."""

    def value_of(word: str) -> Any:
        try:
            return ast.literal_eval({"true": "True", "false": "False"}.get(word, word))
        except (ValueError, SyntaxError):
            return word

    return {name: value_of(word) for name, word in args.parameter}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("names", nargs="*", metavar="NUMBER", help="such as 03 or 21; by default, all")
    add_parameter_argument(parser)
    add("--out", type=Path, default=Path("mlrepro-out"), metavar="DIR", help="default: %(default)s")
    add("--jobs", type=int, metavar="N", help="notebooks at a time")
    add(
        "--accept",
        action="store_true",
        help="replace the checkout's notebooks, figures and findings",
    )


def run(args: argparse.Namespace) -> int:
    from mlrepro import notebooks  # these two are slow to import
    from mlrepro.reproduction.headline import with_current_figures

    if args.accept and (args.parameter or not IS_CHECKOUT):
        raise ValueError("--accept works in a checkout only, and without parameters.")
    executions = notebooks.plan(tuple(args.names), given_parameters(args))
    if failures := notebooks.execute_all(executions, args.out, args.jobs):
        print(*failures, sep="\n", file=sys.stderr)
        return 1
    if args.accept:
        notebooks.accept(executions, args.out)
        if any(execution.number == "00" for execution in executions):
            readme = ROOT / "README.md"
            text = with_current_figures(readme.read_text(encoding="utf-8"))
            readme.write_text(text, encoding="utf-8", newline="\n")
    print(f"Executed {len(executions)} notebooks into {ROOT if args.accept else args.out}.")
    return 0
