"""Labelled cases as partitioned Parquet, in a folder that appears only when it is complete."""

import uuid
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from clustering.cases import Cases
from clustering.cases.options import Filters
from clustering.clusters.certainty import find_certainty
from clustering.distributed.archive import Archive
from clustering.distributed.fitting import Fitted
from clustering.distributed.pieces import Piece
from clustering.distributed.refusals import check_folder
from clustering.errors import CaseheatError
from clustering.outputs.files import unwritable
from clustering.outputs.tables import extend_table
from clustering.spatial.kernels import Ints

_LABEL = "Writing cases"


def write_labelled(archive: Archive, fitted: Fitted, kept: Ints, folder: Path) -> None:
    """Have the workers write a file for each partition. `kept` are the fit's clusters, by rank."""
    check_folder(folder, archive.settings)
    try:
        # Dask and Arrow skip a name that starts with a dot, and so does a glob.
        with TemporaryDirectory(
            prefix=".caseheat-draft-", dir=folder.parent.resolve(), ignore_cleanup_errors=True
        ) as draft:
            (inbox := Path(draft, "inbox")).mkdir()
            (whole := Path(draft, "whole")).mkdir()
            task = partial(_write, archive.settings.filters, fitted, kept, inbox)
            try:
                names = archive.session.gather(archive.map(task, _LABEL), _LABEL)
            finally:  # A task that still runs can now add nothing.
                inbox = inbox.rename(inbox.with_name("closed"))
            # Only the files that finished tasks name move on, and none that a killed worker began.
            for number, name in enumerate(filter(None, names)):
                (inbox / name).rename(whole / f"part-{number:06}.parquet")
            check_folder(folder, archive.settings)
            whole.rename(folder)
    except OSError as error:
        raise unwritable(folder, error) from None


def _write(filters: Filters, fitted: Fitted, kept: Ints, inbox: Path, cases: Cases) -> str | None:
    if not len(cases := cases.filter(filters)):
        return None
    if not inbox.is_dir():
        raise CaseheatError(
            f"A worker cannot see {inbox.parents[1]}. Write the cases to a folder that all share."
        )
    piece, row_point = Piece.of(cases.xy, cases.weights)
    labels = piece.labels(fitted.rule)
    ranks = np.zeros(len(fitted.rule.centres), np.int32)
    ranks[kept] = np.arange(1, len(kept) + 1)
    added = {"cluster": pa.array(ranks[labels])}
    if certainty := find_certainty(piece.points, piece.cases, fitted.estimator, labels, kept):
        for name, values in certainty.location_columns().items():
            added[name] = pa.array(values, pa.string() if values.dtype == object else None)
    added = {name: column.take(row_point) for name, column in added.items()}
    pq.write_table(extend_table(cases.table(), added), inbox / (name := uuid.uuid4().hex))
    return name
