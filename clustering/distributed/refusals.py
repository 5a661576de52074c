"""What cannot be clustered on a scheduler, which is known before any worker starts."""

import os
from pathlib import Path

from clustering.catalog import find_algorithm
from clustering.errors import CaseheatError
from clustering.settings import Settings

_NEED_NEIGHBOURS = ("dbscan", "hdbscan")


def check_settings(settings: Settings) -> None:
    """Refuse a method that needs all the cases in one place."""
    if settings.algorithm in _NEED_NEIGHBOURS:
        raise CaseheatError(
            f"{find_algorithm(settings.algorithm).label} does not run on a scheduler, as it chains "
            "each case to its neighbours, which may lie in any partition; use ef-means, which "
            "also follows any shape."
        )


def check_folder(folder: Path, settings: Settings) -> None:
    """Refuse a place for labelled cases that is taken, and cases that cannot be labelled."""
    if settings.filters.once_per_place:
        raise CaseheatError(
            "Labelled cases cannot be written once per place on a scheduler, as a location's "
            "earliest case may lie in any partition; drop one of the two."
        )
    if os.path.lexists(folder):
        raise CaseheatError(f"{folder} already exists. Name a new folder for the labelled cases.")
    if folder.suffix.lower() == ".csv":
        raise CaseheatError(
            f"On a scheduler, labelled cases are a folder of Parquet files. Name one, such as "
            f"{folder.with_suffix('')}."
        )
    if not folder.parent.is_dir():
        raise CaseheatError(f"There is no folder {folder.parent}. Create it, or name another.")
