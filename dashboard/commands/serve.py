"""Open the dashboard, on the generated sample when no file is named."""

from argparse import ArgumentParser, Namespace

from clustering.errors import CaseheatError
from dashboard.commands.options import add_files, add_settings, read_settings


def add_arguments(parser: ArgumentParser) -> None:
    add_files(parser, "*")
    parser.add_argument("--port", type=int, metavar="N", help="Default: a free port.")
    parser.add_argument("--no-browser", action="store_true", help="Do not open a browser.")
    add_settings(parser)


def run(arguments: Namespace) -> None:
    settings, port = read_settings(arguments), arguments.port
    if port is not None and not 1 <= port <= 65535:
        raise CaseheatError(f"The port must be from 1 to 65535, not {port}.")
    for path in arguments.files:
        if not path.is_file():
            raise CaseheatError(f"There is no file {path}. Check its name and folder.")

    from dashboard.serve import Launch, serve

    paths = tuple(path.resolve() for path in arguments.files)
    serve(Launch(paths, settings, not arguments.no_browser), port)
