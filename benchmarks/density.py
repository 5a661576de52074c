"""Density on a 1024² grid, against KDEpy's FFTKDE with the same kernel, radius and cells."""

import numpy as np
from KDEpy import FFTKDE

from benchmarks.harness import best_time, city_points, real_cases, report
from clustering.hotspots.density import Grid, density_grid

SIDE = 1024
RADIUS = 200.0


def compare(name: str, points: np.ndarray) -> None:
    # KDEpy needs every point inside its grid.
    west, south = points.min(axis=0) - RADIUS
    cell = (np.ptp(points, axis=0).max() + 2 * RADIUS) / SIDE
    grid = Grid(west, south, cell, SIDE, SIDE)
    nodes = np.stack(np.meshgrid(*grid.centres(), indexing="ij"), axis=-1).reshape(-1, 2)

    def ours() -> np.ndarray:
        return density_grid(points, None, grid, RADIUS)

    def peer() -> np.ndarray:
        # Its bandwidth is the standard deviation of the kernel in one dimension.
        return FFTKDE(kernel="biweight", bw=RADIUS / np.sqrt(7)).fit(points).evaluate(nodes)

    # KDEpy always bins. On coarse cells ours is exact, and the difference is its binning error.
    expected = peer().reshape(SIDE, SIDE).T * len(points) * 1e6
    difference = np.abs(ours() - expected).max() / expected.max()
    work = f"Density, {name}, {cell:.0f} m cells, within {difference:.2%} of the peer's peak"
    report(work, best_time(ours), "KDEpy FFTKDE", best_time(peer), 3)


def main() -> None:
    compare("a million distinct points", city_points(1_000_000))
    compare("St. Louis", real_cases("stlouis").xy)


if __name__ == "__main__":
    main()
