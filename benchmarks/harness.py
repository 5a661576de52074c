"""What the benchmarks share: inputs, timing and the printed table."""

import os
import sys
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

REAL_FILES = {
    "zurich": ("zurich_zueriwieneu_2016_2025.csv", "EPSG:2056"),
    "stlouis": ("stlouis_crime_2009_2020.csv.gz", "ESRI:102696"),
}


def data_folder() -> Path:
    """Return the folder of public data sets that `CASEHEAT_DATA` names."""
    if "CASEHEAT_DATA" not in os.environ:
        sys.exit("Set CASEHEAT_DATA to the folder of public data sets (see docs/performance.md).")
    return Path(os.environ["CASEHEAT_DATA"])


def real_file(name: str) -> tuple[Path, str]:
    """Return a city's file and its CRS."""
    file, crs = REAL_FILES[name]
    return data_folder() / "incidents" / file, crs


@cache
def real_cases(name: str) -> Any:
    """Return a city's cases."""
    from clustering import read_cases

    path, crs = real_file(name)
    return read_cases(path, crs=crs)


def labelled_set(name: str) -> tuple[np.ndarray, np.ndarray]:
    """Return the features and the authors' labels of a public benchmark set."""
    path = next((data_folder() / "benchmarks").glob(f"{name}.csv*"))
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    return table[:, :-1].copy(), table[:, -1].astype(int)


def city_points(count: int, seed: int = 0) -> np.ndarray:
    """Generate distinct points in metres: 200 blobs of many sizes, and a fifth spread thinly."""
    random = np.random.default_rng(seed)
    centres = random.normal(0, 4000, (200, 2))
    widths = np.exp(random.uniform(np.log(60), np.log(900), 200))
    blob = random.choice(200, count, p=random.dirichlet(np.ones(200)))
    points = centres[blob] + random.normal(size=(count, 2)) * widths[blob, None]
    scattered = random.random(count) < 0.2
    points[scattered] = random.uniform(-10_000, 10_000, (scattered.sum(), 2))
    return points


def best_time(function: Callable[[], object], repeats: int = 3) -> float:
    """Return the shortest of some runs, in seconds."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


def report(work: str, ours: float, peer_name: str, peer: float, target: float) -> None:
    """Print a Markdown table row: our time, the peer's, the ratio and its target."""
    ratio = peer / ours
    verdict = "" if ratio >= target else ", missed"
    print(
        f"| {work} | {ours * 1000:,.1f} ms | {peer_name} {peer * 1000:,.0f} ms "
        f"| {ratio:.1f}x | {target:g}x{verdict} |",
        flush=True,
    )
