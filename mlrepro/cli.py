"""Reproduce ML-BTC and CFDL, or try them and their rivals on your own data."""

import argparse
import io
import shlex
import sys
import sysconfig
import traceback
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from mlrepro.text import SPELLING

COMMANDS = {
    "reproduce": "Recompute results, compare them with the stored ones, and execute the notebooks.",
    "run": "Run one study. It saves each fit as it finishes, and resumes if you run it again.",
    "notebooks": "Execute notebooks with papermill, without recomputing any study.",
    "datasets": "List the benchmark sets, describe one or a file of your own, or download them.",
    "evaluate": "Compare methods on files or benchmark sets, and write tables and a report.",
    "predict": "Learn from one file, and write labels and scores for the rows of another.",
    "audit": "Check a published table of results against the bounds that its metrics must obey.",
    "init": "Copy the notebooks, the assignments and the manual into a folder of your own.",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name that the terminal cannot show is no error
        sys.stdout.reconfigure(errors="backslashreplace")
    spelling = SPELLING.set(as_flag)
    try:
        args = _parse(sys.argv[1:] if argv is None else argv)
        return args.run(args)
    except (ValueError, OSError) as error:
        if _passed_through_own_code(error):
            traceback.print_exception(error)
        print(f"mlrepro: {error}", *getattr(error, "__notes__", ()), file=sys.stderr)
        return 1
    except KeyboardInterrupt as stop:
        print("\nmlrepro: interrupted.", *getattr(stop, "__notes__", ()), file=sys.stderr)
        return 130
    finally:
        SPELLING.reset(spelling)


def _passed_through_own_code(error: BaseException | None) -> bool:
    """Whether it may be a bug of the user's, which only its traceback can show."""
    if error is None:
        return False
    if type(error).__name__ == "WorkerTraceback":  # by name, so that --help loads no library
        return True
    ours = (sysconfig.get_path("stdlib"), str(Path(__file__).parent))
    for frame in traceback.extract_tb(error.__traceback__):
        is_installed = "-packages" in frame.filename or frame.filename.startswith(ours)
        if not is_installed and Path(frame.filename).is_file():
            return True
    return _passed_through_own_code(error.__cause__)


def as_flag(name: str, value: object) -> str:
    """An option as the command line spells it: `labels=-2` is `--labels -2`."""
    flag = "--" + ("jobs" if name == "n_jobs" else name.replace("_", "-"))
    if value is None or value is True:
        return flag
    values = value if isinstance(value, list | tuple) else [value]
    return shlex.join([flag, *map(str, values)])


def _parse(words: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="mlrepro", description=__doc__)
    parser.add_argument("--version", action="version", version=version("mlrepro"))
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, about in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=about, description=about)
        if name in words[:1]:  # a command's libraries take seconds to load
            command = import_module(f"mlrepro.commands.{name}")
            command.add_arguments(subparser)
            subparser.set_defaults(run=command.run)
    return parser.parse_args(words)
