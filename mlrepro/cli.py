"""Reproduce ML-BTC and CFDL, or try them and their rivals on your own data."""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib.metadata import version

from mlrepro.commands import audit, datasets, evaluate, init, notebooks, predict, reproduce, run
from mlrepro.datasets import DatasetUnavailable

COMMANDS = (reproduce, run, notebooks, datasets, evaluate, predict, audit, init)


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    parser = argparse.ArgumentParser(prog="mlrepro", description=__doc__)
    parser.add_argument("--version", action="version", version=version("mlrepro"))
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in COMMANDS:
        name = command.__name__.rpartition(".")[2]
        subparser = subparsers.add_parser(name, help=command.__doc__, description=command.__doc__)
        command.add_arguments(subparser)
        subparser.set_defaults(command=command)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name that the terminal cannot show is no error
        sys.stdout.reconfigure(errors="backslashreplace")
    args = parser.parse_args(argv)
    try:
        return args.command.run(args)
    except (ValueError, OSError, DatasetUnavailable) as error:
        print(f"mlrepro: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        resumes = getattr(args.command, "RESUMES", False) or getattr(args, "full", False)
        advice = " The finished fits are saved, and the same command resumes." if resumes else ""
        print(f"\nmlrepro: interrupted.{advice}", file=sys.stderr)
        return 130
