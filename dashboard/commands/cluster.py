"""Cluster a file's cases, and write the centres, the outlines or the labelled cases."""

from argparse import ArgumentParser, Namespace

from dashboard.commands.job import GEOJSON, Job, Output, add_outputs
from dashboard.commands.messages import tell
from dashboard.commands.options import add_files, add_settings


def add_arguments(parser: ArgumentParser) -> None:
    add_files(parser)
    text = "A Point or a row for each cluster. With no output named, GeoJSON is printed."
    add_outputs(
        parser,
        Output("output", (*GEOJSON, ".csv"), text),
        Output("outlines", GEOJSON, "A polygon for each cluster."),
        Output("cases", (".csv",), "The cases with their cluster's rank."),
    )
    add_settings(parser, "algorithm")


def run(arguments: Namespace) -> None:
    job = Job(arguments)

    from clustering.outputs.geojson import centres_geojson, outlines_geojson
    from clustering.outputs.tables import cases_csv, clusters_csv

    analysis = job.analyse()
    job.write(
        {
            "output": lambda end: (clusters_csv if end == ".csv" else centres_geojson)(analysis),
            "outlines": lambda _: outlines_geojson(analysis),
            "cases": lambda _: cases_csv(analysis),
        },
        otherwise=".geojson",
    )
    clusters = analysis.clusters
    empty = f" Centres left out, as no case is nearest: {clusters.empty:,}." * bool(clusters.empty)
    tell(f"Clusters: {len(clusters):,}. Cases in none: {clusters.noise:,}.{empty}")
