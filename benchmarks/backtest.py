"""Hits in the top 1% of 100 m cells, over twelve periods, against the simple rules.

`--more` adds other years and cities, which have no target.
"""

import sys
import time
from pathlib import Path
from typing import Any

import sample_data
from benchmarks.harness import data_folder, real_cases
from clustering import analyse
from clustering.hotspots.replay import OURS


def compare(
    name: str, source: Any, end: str | None = None, targets: tuple[float, ...] = ()
) -> None:
    analysis = analyse(source, end=end) if end else analyse(source)
    analysis.study  # noqa: B018 - reading is not timed.
    start = time.perf_counter()
    replay = analysis.backtest().replay
    work = f"Backtest, {name}, {len(replay.cases)} periods, {time.perf_counter() - start:.1f} s"
    ours = replay.total(OURS)
    for number, rule in enumerate((replay.rival, "kde_rule_of_thumb")):
        ratio, target = ours / replay.total(rule), "none"
        if targets:
            target = f"{targets[number]:g}x{'' if ratio >= targets[number] else ', missed'}"
        print(
            f"| {work} | {ours:,} hits | {rule} {replay.total(rule):,} hits "
            f"| {ratio:.3f}x | {target} |",
            flush=True,
        )


def more() -> None:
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
