"""Settings as command-line options, which every command that reads a file shares."""

from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from clustering.catalog import ALGORITHMS, DEFAULT_ALGORITHM, find_algorithm
from clustering.errors import CaseheatError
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
    given = {name: value for name, value in vars(arguments).items() if name in names}
    with naming_options(given.get("algorithm", DEFAULT_ALGORITHM)):
        return Settings().changed(**given)


@contextmanager
def naming_options(algorithm: str) -> Iterator[None]:
    """Make a refusal of one of the algorithm's parameters name the option that sets it."""
    reword = find_algorithm(algorithm).reword
    try:
        yield
    except CaseheatError as error:
        raise CaseheatError(reword(str(error), lambda parameter: _flag(parameter.name))) from None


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
