"""The `caseheat` command."""

import atexit
import gc
import os
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from importlib.metadata import version
from typing import NoReturn

from clustering.errors import CaseheatError
from dashboard.commands import (
    backtest,
    cluster,
    districts,
    emerging,
    hotspots,
    inspect,
    report,
    serve,
    summarise,
)
from dashboard.commands.messages import explain, tell

COMMANDS = {
    "serve": serve,
    "inspect": inspect,
    "cluster": cluster,
    "hotspots": hotspots,
    "emerging": emerging,
    "districts": districts,
    "backtest": backtest,
    "report": report,
    "summarise": summarise,
}
_SPELLINGS = {"summarize": "summarise"}


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See `{self.prog} --help`.\n")


def main(words: Sequence[str] | None = None) -> int:
    """Run the command that `words` spell, and return its exit status."""
    if words is None:
        _spare_the_collector()
    words = list(sys.argv[1:] if words is None else words)
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help", "--version")):
        words.insert(0, "serve")
    words[0] = _SPELLINGS.get(words[0], words[0])
    arguments = _parser().parse_args(words)
    try:
        COMMANDS[arguments.command].run(arguments)
    except CaseheatError as error:
        tell(f"caseheat: {explain(error)}")
        return 1
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    return 0


def _spare_the_collector() -> None:
    """The libraries make a million lasting objects, and searching those for garbage is slow."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def _parser() -> ArgumentParser:
    parser = _Parser(
        prog="caseheat",
        description="Clusters, heat maps and ranked places from a city's geocoded case records. "
        "With no command, it opens the dashboard on a generated sample.",
    )
    parser.add_argument("--version", action="version", version=f"caseheat {version('caseheat')}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, module in COMMANDS.items():
        summary = module.__doc__
        module.add_arguments(
            commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        )
    return parser


if __name__ == "__main__":
    sys.exit(main())
