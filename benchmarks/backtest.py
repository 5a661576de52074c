"""Hits in the top 1% of 100 m cells, over twelve periods, against the simple rules.

`--more` adds other years and cities, which have no target.
"""

import sys
import time
from pathlib import Path
from typing import Any

import numpy as np

import sample_data
from benchmarks.harness import data_folder, real_cases
from clustering import analyse
from clustering.hotspots.forecast.backtest import area_before
from clustering.hotspots.forecast.history import COMING, Cells, History
from clustering.hotspots.forecast.replay import OURS, Replay, ranked


def report(work: str, hits: int, replay: Replay, rule: str, target: float = 0) -> None:
    ratio = hits / replay.total(rule)
    verdict = f"{target:g}x{'' if ratio >= target else ', missed'}" if target else "none"
    peer = f"{rule} {replay.total(rule):,} hits"
    print(f"| {work} | {hits:,} hits | {peer} | {ratio:.3f}x | {verdict} |", flush=True)


def compare(name: str, source: Any, end: str | None = None, targets: tuple = (0, 0)) -> None:
    analysis = analyse(source, end=end) if end else analyse(source)
    analysis.study  # noqa: B018 - reading is not timed.
    start = time.perf_counter()
    replay = analysis.backtest().replay
    work = f"Backtest, {name}, {len(replay.cases)} periods, {time.perf_counter() - start:.1f} s"
    for rule, target in zip((replay.rival, "kde_rule_of_thumb"), targets, strict=True):
        report(work, replay.total(OURS), replay, rule, target)


def with_foresight(name: str, source: Any, end: str) -> None:
    """Cheat, to show how much is left to gain: rank by the periods after each one as well."""
    analysis = analyse(source, end=end)
    replay, history = analysis.backtest().replay, History.of(analysis.study)
    first = COMING - len(replay.cases)
    cells = Cells.of(history, 100, area_before(analysis.study, history, first, 100))
    counts = np.array([cells.count(history.between(at, at + 1)) for at in range(COMING)])

    def hits(period: int, half_life: int) -> int:
        apart = np.abs(np.arange(COMING) - period)
        score = np.where(apart, 0.5 ** (apart / half_life), 0) @ counts
        return counts[period, ranked([score], replay.cells)].sum()

    best = max(sum(hits(at, life) for at in range(first, COMING)) for life in (1, 2, 4, 8, 16))
    report(f"Backtest that also sees later periods, {name}", best, replay, replay.rival)


def more() -> None:
    with_foresight("St. Louis, 2019", real_cases("stlouis"), "2019-12-31")
    for year in range(2024, 2017, -1):
        compare(f"Zürich, {year}", real_cases("zurich"), f"{year}-12-31")
    for year in range(2018, 2010, -1):
        compare(f"St. Louis, {year}", real_cases("stlouis"), f"{year}-12-31")
    incidents = data_folder() / "incidents"
    files: dict[str, Path] = {
        "Boston": incidents / "boston_crime_minus1.csv",
        "Medellín": incidents / "medellin_homicides.csv",
        "Taipei": incidents / "taipei_accidents_2019.csv",
        "Mexico City": incidents / "mexicocity_carjacking.gpkg",
        "the generated sample": sample_data.CASES,
    }
    for name, path in files.items():
        compare(name, path)


def main() -> None:
    compare("Zürich, 2025", real_cases("zurich"), targets=(1.05, 1.25))
    compare("St. Louis, 2019", real_cases("stlouis"), "2019-12-31", targets=(1.05, 2))
    if "--more" in sys.argv:
        more()


if __name__ == "__main__":
    main()
