"""Clustering generated Parquet files on two workers with a thread and 2 GB each.

Unless it says otherwise, a time runs from the files' names to the clusters' exact figures.
"""

import logging
import threading
import time
from argparse import ArgumentParser
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
from distributed import LocalCluster, wait

from benchmarks.harness import best_time, city_points, report
from clustering.cases.ground.projection import Projection
from clustering.distributed.archive import open_archive
from clustering.distributed.clusters import ArchiveClusters, cluster_archive
from clustering.distributed.session import Session, connect
from clustering.settings import Settings

PROJECTION = Projection(8.0, 47.0)
METHODS = ("ef-means", "k-means", "bayesian-fuzzy")
FILES, K, STEPS = 100, 100, 30


def generate(folder: Path, rows: int) -> list[Path]:
    """Write one generated city again and again, each case moved some metres so that none repeat."""
    city, random = PROJECTION.to_lonlat(city_points(rows // FILES)).T, np.random.default_rng(0)
    paths = [folder / f"{number:03}.parquet" for number in range(FILES)]
    for path in paths:
        lon, lat = city + random.uniform(-2e-4, 2e-4, city.shape)
        table = pa.table({"longitude": lon, "latitude": lat})
        pq.write_table(table, path, compression="none", use_dictionary=False)
    return paths


def fit(session: Session, paths: list[Path], settings: Settings, **given) -> ArchiveClusters:
    archive = open_archive(session, paths, settings)
    clusters = cluster_archive(archive, **given)
    assert (clusters.cases.sum(), archive.projection) == (archive.audit.rows_read, PROJECTION)
    return clusters


def watch(workers: list[psutil.Process], work: Callable[[], object]) -> tuple[float, float]:
    """Return the seconds that `work` takes, and the most megabytes that a worker held meanwhile."""
    done, held = threading.Event(), [0]

    def sample() -> None:
        while not done.wait(0.02):
            held.extend(worker.memory_info().rss for worker in workers)

    threading.Thread(target=sample, daemon=True).start()
    try:
        return best_time(work, 1), max(held) / 1e6
    finally:
        done.set()


def growth(session: Session, workers: list[psutil.Process], paths: list[Path], rows: int) -> None:
    for method in METHODS:
        run = partial(fit, session, settings=Settings(algorithm=method))
        run(paths[:2])  # Loads the kernels.
        few, few_held = watch(workers, partial(run, paths[: FILES // 10]))
        many, many_held = watch(workers, partial(run, paths))
        print(
            f"| {method}, {rows:,} rows | {many:.1f} s, {many / rows * 1e6:.2f} s a million, "
            f"peak {many_held:,.0f} MB a worker | a tenth of the rows {few:.1f} s, "
            f"{few_held:,.0f} MB | {many / few:.1f}x the time "
            f"| at most 11x{', missed' * (many > 11 * few)} |",
            flush=True,
        )


def against_dask_ml(session: Session, paths: list[Path], rows: int) -> None:
    import dask
    import dask.dataframe as dd
    from dask_ml.cluster import KMeans

    def with_dask_ml(paths: list[Path], steps: int) -> np.ndarray:
        with dask.config.set(scheduler=session.client), session.client.as_current():
            lonlat = dd.read_parquet(list(map(str, paths))).to_dask_array(lengths=True)
            wait(xy := lonlat.map_blocks(PROJECTION.to_metres, dtype=float).persist())
            began["fit"] = time.perf_counter()
            return KMeans(K, init=start, max_iter=steps, tol=0).fit(xy).cluster_centers_

    start, began = city_points(K), dict[str, float]()
    settings = Settings().changed(algorithm="k-means", n_clusters=K)
    timed = Session(session.client, lambda label, *_: began.setdefault(label, time.perf_counter()))
    with_dask_ml(paths[:2], 1)
    first = time.perf_counter()
    ours = fit(timed, paths, settings, init=start, max_iter=STEPS, tol=0).fitted
    middle = time.perf_counter()
    gap = np.abs(with_dask_ml(paths, STEPS) - ours.rule.centres).max()
    last = time.perf_counter()
    work = f"K-means, {ours.steps} steps, {rows:,} rows, centres within {gap:.0e} m, from the files"
    report(work, middle - first, "dask-ml", last - middle, 10)
    work = "The same, once the rows are read, and ours indexed"
    report(work, middle - began["Step 1"], "dask-ml", last - began["fit"], 10)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000_000, help="of the larger run")
    rows = parser.parse_args().rows // FILES * FILES
    with (
        TemporaryDirectory() as folder,
        LocalCluster(
            host="127.0.0.1",
            dashboard_address=None,
            n_workers=2,
            threads_per_worker=1,
            memory_limit="2GB",
            local_directory=folder,
            env={"NUMBA_NUM_THREADS": "1"},
            silence_logs=logging.ERROR,
        ) as cluster,
        connect(cluster.scheduler_address) as session,
    ):
        paths = generate(Path(folder), rows)
        workers = [psutil.Process(nanny.pid) for nanny in cluster.workers.values()]
        growth(session, workers, paths, rows)
        against_dask_ml(session, paths[: FILES // 10], rows // 10)


if __name__ == "__main__":
    main()
