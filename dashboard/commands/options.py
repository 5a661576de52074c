"""Settings as command-line options, which every command that reads a file shares."""

from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Collection

from clustering.catalog import ALGORITHMS
from clustering.settings import OPTIONS, PARAMETER_NAMES, Settings

_HEADINGS = {"reading": "reading the file", "filters": "filters", "": "analysis"}


def add_settings(parser: ArgumentParser, without: Collection[str] = ()) -> None:
    """Add an option for each setting and for each parameter in the catalog."""
    groups = {part: parser.add_argument_group(heading) for part, heading in _HEADINGS.items()}
    for option in OPTIONS:
        if option.name not in without:
            groups[option.part].add_argument(
                _flag(option.name),
                action="append" if option.repeats else "store",
                default=SUPPRESS,
                metavar=option.placeholder,
                help=option.help,
            )
    for name in PARAMETER_NAMES:
        groups[""].add_argument(_flag(name), default=SUPPRESS, metavar="VALUE", help=_help(name))


def read_settings(arguments: Namespace) -> Settings:
    """Return the settings that the options spell, or refuse."""
    names = {option.name for option in OPTIONS}.union(PARAMETER_NAMES)
    return Settings().changed(**{n: value for n, value in vars(arguments).items() if n in names})


def name_the_option(refusal: str) -> str:
    """Return a refusal that opens with a parameter's name, with its option in that place."""
    name, must, rest = refusal.partition(" must ")
    return _flag(name) + must + rest if name in PARAMETER_NAMES else refusal


def _flag(name: str) -> str:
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
