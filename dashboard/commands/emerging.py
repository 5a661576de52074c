"""Label places by their history, and find those that are unusual now."""

from argparse import ArgumentParser, Namespace
from collections import Counter

from dashboard.commands.job import FEATURES, Job, Output, add_outputs, features
from dashboard.commands.messages import tell, tell_outside
from dashboard.commands.options import add_boundary, add_files, add_settings


def add_arguments(parser: ArgumentParser) -> None:
    add_files(parser)
    add_boundary(parser)
    text = "The places with their pattern. With no output named, GeoJSON is printed."
    add_outputs(
        parser,
        Output("output", FEATURES, text),
        Output("unusual", FEATURES, "The places that are unusual in the last week or month."),
    )
    add_settings(parser, "reach", "period")


def run(arguments: Namespace) -> None:
    job = Job(arguments)
    analysis = job.analyse()
    tell_outside(analysis)
    makers = {
        "output": features(lambda: analysis.patterns, "patterns"),
        "unusual": features(lambda: analysis.unusual, "unusual"),
    }
    job.write(makers, otherwise=".geojson")
    if job.names("output") or not job.names("unusual"):
        labels = Counter(analysis.patterns.columns()["pattern"])
        counts = ", ".join(f"{count:,} {label}" for label, count in labels.most_common())
        tell(analysis.patterns.caption, f"Places: {counts or 'none'}.")
    if job.names("unusual"):
        tell(analysis.unusual.caption, f"Unusual places: {len(analysis.unusual.places):,}.")
