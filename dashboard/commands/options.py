"""Settings as command-line options, which every command that reads a file shares."""

from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Set
from pathlib import Path
from typing import Any

from clustering.catalog import ALGORITHMS
from clustering.settings import OPTIONS, PARAMETER_NAMES, Settings

_HEADINGS = {
    "reading": "reading the file",
    "filters": "filters",
    "places": "places",
    "": "analysis",
}


def add_files(parser: ArgumentParser, count: str = "+") -> None:
    """Add the files of cases."""
    text = "The cases. Several files are read as one."
    parser.add_argument("files", nargs=count, type=Path, metavar="FILE", help=text)


def add_settings(parser: ArgumentParser, without: Set[str] = frozenset()) -> None:
    """Add an option for each setting and parameter, but for the named settings and parts."""
    groups = {part: parser.add_argument_group(heading) for part, heading in _HEADINGS.items()}
    for option in OPTIONS:
        if without.isdisjoint({option.name, option.part}):
            form: dict[str, Any] = {"action": "store_true"}
            if not option.is_switch:
                action = "append" if option.repeats else "store"
                form = {"action": action, "metavar": option.placeholder}
            flags = map(flag, (option.name, *option.aliases))
            groups[option.part].add_argument(*flags, default=SUPPRESS, help=option.help, **form)
    for name in PARAMETER_NAMES if without.isdisjoint({"algorithm", ""}) else ():
        groups[""].add_argument(flag(name), default=SUPPRESS, metavar="VALUE", help=_help(name))


def read_settings(arguments: Namespace) -> Settings:
    """Return the settings that the options spell, or refuse."""
    names = {option.name for option in OPTIONS}.union(PARAMETER_NAMES)
    return Settings().changed(**{n: value for n, value in vars(arguments).items() if n in names})


def flag(name: str) -> str:
    """Return a setting's name as the command line spells it."""
    return "--" + name.replace("_", "-")


def _help(name: str) -> str:
    users: dict[str, list[str]] = {}
    for algorithm in ALGORITHMS.values():
        for parameter in algorithm.parameters:
            if parameter.name == name:
                allowed = ", ".join(parameter.choices) or f"{parameter.low} to {parameter.high}"
                text = (
                    f"{parameter.label}. {parameter.help} {allowed}; default {parameter.default}."
                )
                users.setdefault(text, []).append(algorithm.name)
    return " ".join(f"[{', '.join(of)}] {text}" for text, of in users.items()).replace("%", "%%")
