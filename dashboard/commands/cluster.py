"""Cluster a file's cases, and write the centres, the outlines or the labelled cases."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from clustering.errors import CaseheatError
from clustering.outputs.files import check_outputs, write_files
from dashboard.commands.messages import tell, tell_about
from dashboard.commands.options import add_files, add_settings, read_settings

_OUTPUTS = {
    "output": "A GeoJSON Point for each cluster, or a table if the name ends in .csv. "
    "With no output named, the points go to standard output.",
    "outlines": "A GeoJSON polygon for each cluster.",
    "cases": "The cases with their cluster's rank, as CSV.",
}
_ENDINGS = {
    "output": (".geojson", ".json", ".csv"),
    "outlines": (".geojson", ".json"),
    "cases": (".csv",),
}


def add_arguments(parser: ArgumentParser) -> None:
    add_files(parser)
    group = parser.add_argument_group("outputs")
    for name, text in _OUTPUTS.items():
        flags = ["-o", "--output"] if name == "output" else [f"--{name}"]
        group.add_argument(*flags, type=Path, metavar="OUT", help=text)
    add_settings(parser, without={"heat_radius", "places"})


def run(arguments: Namespace) -> None:
    settings = read_settings(arguments)
    paths = {name: path for name in _OUTPUTS if (path := getattr(arguments, name))}
    check_outputs(paths.values(), arguments.files)
    for name, path in paths.items():
        if path.suffix and path.suffix.lower() not in _ENDINGS[name]:
            raise CaseheatError(
                f"--{name} does not write {path.suffix} files. "
                f"End the name in {' or '.join(_ENDINGS[name])}."
            )

    from clustering.analysis import analyse
    from clustering.outputs.geojson import centres_geojson, outlines_geojson
    from clustering.outputs.tables import cases_csv, clusters_csv

    analysis = analyse(arguments.files, settings)
    tell_about(analysis)
    writers = {"output": centres_geojson, "outlines": outlines_geojson, "cases": cases_csv}
    if arguments.output and arguments.output.suffix.lower() == ".csv":
        writers["output"] = clusters_csv
    if paths:
        write_files({path: writers[name](analysis) for name, path in paths.items()})
    else:
        sys.stdout.buffer.write(centres_geojson(analysis))
        sys.stdout.flush()
    clusters = analysis.clusters
    empty = f" Centres left out, as no case is nearest: {clusters.empty:,}." * bool(clusters.empty)
    tell(f"Clusters: {len(clusters):,}. Cases in none: {clusters.noise:,}.{empty}")
