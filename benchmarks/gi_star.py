"""Gi* on a 300 × 300 grid against esda. Both times include finding each cell's neighbours."""

import numpy as np
from esda import G_Local
from libpysal.weights import lat2W

from benchmarks.harness import best_time, report
from clustering.hotspots.area import Area
from clustering.hotspots.significance import gi_star
from clustering.hotspots.windows import Windows
from clustering.spatial.keys import ROW

SIDE = 300


def ours(counts: np.ndarray) -> np.ndarray:
    starts = ROW * np.arange(SIDE)
    area = Area(100, starts, starts + SIDE)
    return gi_star(counts, Windows.around(area.keys(), area), area)


def theirs(counts: np.ndarray) -> np.ndarray:
    neighbours = lat2W(SIDE, SIDE, rook=False)
    return G_Local(counts, neighbours, transform="B", star=True, permutations=0).Zs


def main() -> None:
    counts = np.random.default_rng(0).poisson(2, SIDE**2).astype(float)
    gap = np.abs(ours(counts) - theirs(counts)).max()
    assert gap < 1e-9
    seconds, peer = best_time(lambda: ours(counts), 5), best_time(lambda: theirs(counts))
    report(f"Gi*, 300 × 300 cells, z within {gap:.0e}", seconds, "esda", peer, 20)


if __name__ == "__main__":
    main()
