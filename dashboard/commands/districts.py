"""Count the cases of each district, with rates and change."""

from argparse import ArgumentParser, Namespace

from clustering.errors import CaseheatError
from dashboard.commands.job import FEATURES, Job, Output, add_outputs, features
from dashboard.commands.messages import tell
from dashboard.commands.options import add_boundary, add_files, add_settings


def add_arguments(parser: ArgumentParser) -> None:
    add_files(parser)
    add_boundary(parser)
    text = "The districts. Shapes need --boundary. With no output named, CSV is printed."
    add_outputs(parser, Output("output", FEATURES, text))
    add_settings(parser, "district_name", "per")


def run(arguments: Namespace) -> None:
    job = Job(arguments)
    output = arguments.output
    if output and output.suffix.lower() != ".csv" and not job.boundary:
        raise CaseheatError("Districts' shapes need --boundary. Give it, or end the name in .csv.")
    districts = job.analyse().districts
    job.write({"output": features(lambda: districts, "districts")}, otherwise=".csv")
    tell(*districts.notes)
