"""Settings as command-line options, which every command that reads a file shares."""

from argparse import SUPPRESS, ArgumentParser, Namespace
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


def add_boundary(parser: ArgumentParser) -> None:
    """Add the file of districts."""
    text = "A file of district shapes, which become the study area."
    parser.add_argument("--boundary", type=Path, metavar="FILE", help=text)


def add_settings(parser: ArgumentParser, *names: str) -> None:
    """Add the settings file, the reading options, the filters, and the settings in `names`."""
    text = "Start from a file that --save-settings or the page wrote. Other options override it."
    parser.add_argument("--settings", type=Path, metavar="FILE", help=text)
    groups = {part: parser.add_argument_group(heading) for part, heading in _HEADINGS.items()}
    for option in OPTIONS:
        if option.part in ("reading", "filters") or option.name in names:
            form: dict[str, Any] = {"action": "store_true"}
            if not option.is_switch:
                action = "append" if option.repeats else "store"
                form = {"action": action, "metavar": option.placeholder}
            flags = map(flag, (option.name, *option.aliases))
            groups[option.part].add_argument(*flags, default=SUPPRESS, help=option.help, **form)
    for name in PARAMETER_NAMES if "algorithm" in names else ():
        groups[""].add_argument(flag(name), default=SUPPRESS, metavar="VALUE", help=_help(name))


def read_settings(arguments: Namespace, saved: Settings | None) -> Settings:
    """Return the saved or default settings as the options change them. An empty date lifts one."""
    names = {option.name for option in OPTIONS}.union(PARAMETER_NAMES)
    given = {name: value for name, value in vars(arguments).items() if name in names}
    lifted = {name: None for name in ("start", "end") if given.get(name) == ""}
    return (saved or Settings()).changed(**given | lifted)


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
