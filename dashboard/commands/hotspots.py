"""Rank the places that have more cases than chance explains."""

from argparse import ArgumentParser, Namespace

from dashboard.commands.job import FEATURES, Job, Output, add_outputs, features
from dashboard.commands.messages import tell
from dashboard.commands.options import add_boundary, add_files, add_settings


def add_arguments(parser: ArgumentParser) -> None:
    add_files(parser)
    add_boundary(parser)
    add_outputs(
        parser,
        Output("output", FEATURES, "Every place. With no output named, GeoJSON is printed."),
        Output("density", (".tif", ".tiff"), "The density in cases per km², as GeoTIFF."),
    )
    add_settings(parser, "reach", "heat_radius")


def run(arguments: Namespace) -> None:
    job = Job(arguments)
    analysis = job.analyse()
    hotspots = analysis.hotspots

    def density(_: str) -> bytes:
        from clustering.outputs.geotiff import Raster

        raster = Raster.of(analysis.study, job.settings.heat_radius)
        tell(*raster.notes)
        return raster.geotiff()

    job.write({"output": features(lambda: hotspots, "places"), "density": density}, ".geojson")
    tell(*hotspots.notes, f"{hotspots.headline}. Places in all: {len(hotspots):,}.")
