"""Open the dashboard, on the generated sample when no file is named."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from clustering.errors import CaseheatError
from dashboard.commands.options import add_settings, read_settings


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="The cases to open.")
    parser.add_argument("--port", type=int, metavar="N", help="Default: a free port.")
    parser.add_argument("--no-browser", action="store_true", help="Do not open a browser.")
    add_settings(parser)


def run(arguments: Namespace) -> None:
    settings, path, port = read_settings(arguments), arguments.file, arguments.port
    if port is not None and not 1 <= port <= 65535:
        raise CaseheatError(f"The port must be from 1 to 65535, not {port}.")
    if path is not None and not path.is_file():
        raise CaseheatError(f"There is no file {path}. Check its name and folder.")

    from dashboard.serve import serve

    serve(path and path.resolve(), settings, port, not arguments.no_browser)
