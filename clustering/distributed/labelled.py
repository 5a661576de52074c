"""Labelled cases as partitioned Parquet, in a folder that appears only when it is complete."""

import uuid
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from clustering.cases import Cases
from clustering.cases.options import Filters
from clustering.clusters.certainty import Certainty, find_certainty
from clustering.distributed.archive import Archive
from clustering.distributed.fitting import Fitted
from clustering.distributed.pieces import Piece
from clustering.distributed.refusals import check_folder
from clustering.errors import CaseheatError
from clustering.outputs.tables import _extend
from clustering.spatial.kernels import Ints


def certainty_of(piece: Piece, fitted: Fitted, labels: Ints, kept: Ints) -> Certainty | None:
    """Return how sure the method is of each of the piece's locations, if it can say."""
    source: Any = SimpleNamespace(index=piece, cases=piece.cases)
    return find_certainty(source, fitted.estimator, labels, kept)


def write_labelled(archive: Archive, fitted: Fitted, kept: Ints, folder: Path) -> None:
    """Have the workers write a file for each partition. `kept` are the fit's clusters, by rank."""
    check_folder(folder, archive.settings)
    try:
        # Dask and Arrow skip a name that starts with a dot, and so does a glob.
        with TemporaryDirectory(
            prefix=".caseheat-draft-", dir=folder.parent.resolve(), ignore_cleanup_errors=True
        ) as draft:
            task = partial(_write, archive.settings.filters, fitted, kept, Path(draft))
            files = archive.session.gather(archive.map(task, "Writing cases"), "Writing cases")
            # Only the files that finished tasks name move on, and none that a killed worker began.
            (whole := Path(draft, "whole")).mkdir()
            for number, file in enumerate(filter(None, files)):
                file.rename(whole / f"part-{number:06}.parquet")
            check_folder(folder, archive.settings)
            whole.rename(folder)
    except OSError as error:
        raise CaseheatError(
            f"{folder} could not be written ({error.strerror}). Name another place for it."
        ) from None


def _write(filters: Filters, fitted: Fitted, kept: Ints, draft: Path, cases: Cases) -> Path | None:
    if not len(cases := cases.filter(filters)):
        return None
    if not draft.is_dir():
        raise CaseheatError(
            f"A worker cannot see {draft.parent}. Write the cases to a folder that all share."
        )
    piece, row_point = Piece.of(cases.xy, cases.weights)
    labels = piece.labels(fitted.rule)
    ranks = np.zeros(len(fitted.rule.centres), np.int32)
    ranks[kept] = np.arange(1, len(kept) + 1)
    added = {"cluster": pa.array(ranks[labels])}
    if certainty := certainty_of(piece, fitted, labels, kept):
        for name, values in certainty.location_columns().items():
            added[name] = pa.array(values, pa.string() if values.dtype == object else None)
    added = {name: column.take(row_point) for name, column in added.items()}
    pq.write_table(_extend(cases.table(), added), file := draft / uuid.uuid4().hex)
    return file
