"""From a file to projected cases with times: against pandas and GeoPandas, and as the rows grow."""

import gzip
import subprocess
import sys
import tempfile
from pathlib import Path

import geopandas as gpd
import pandas as pd

from benchmarks.harness import best_time, real_file, report
from clustering import read_cases

# Prints the seconds and the added peak memory of a reading, once a small one has loaded the code.
# The peak is Linux's own, since getrusage would start from that of the parent process.
COST = """
import re, sys, time
from clustering import read_cases
peak = lambda: int(re.search("VmHWM:(.*)kB", open("/proc/self/status").read())[1])
read_cases(sys.argv[1], crs=sys.argv[3])
before, start = peak(), time.perf_counter()
read_cases(sys.argv[2], crs=sys.argv[3])
print(time.perf_counter() - start, peak() - before)
"""


def with_pandas(path: Path, crs: str, date_format: str) -> None:
    table = pd.read_csv(path)
    table["DateOccur"] = pd.to_datetime(table["DateOccur"], format=date_format, errors="coerce")
    points = gpd.points_from_xy(table["XCoord"], table["YCoord"], crs=crs)
    gpd.GeoDataFrame(table, geometry=points).to_crs("EPSG:32615")


def growth(path: Path, crs: str) -> None:
    header, _, rows = gzip.decompress(path.read_bytes()).partition(b"\n")
    with tempfile.TemporaryDirectory() as folder:
        small, large, costs = Path(folder, "small.csv"), Path(folder, "large.csv"), []
        small.write_bytes(b"\n".join([header, *rows.split(b"\n", 1000)[:1000]]))
        for copies in (1, 10):
            large.write_bytes(header + b"\n" + rows * copies)
            command = [sys.executable, "-c", COST, small, large, crs]
            runs = [subprocess.check_output(command).split() for _ in range(3)]
            costs.append([min(map(float, values)) for values in zip(*runs, strict=True)])
    time, memory = (many / few for few, many in zip(*costs, strict=True))
    print(
        f"| Reading ten times the rows | {time:.1f}x the time, {memory:.1f}x the memory | | | 12x |"
    )


def main() -> None:
    path, crs = real_file("stlouis")
    ours = best_time(lambda: read_cases(path, crs=crs), 5)
    for date_format, name, repeats, target in (
        ("mixed", "mixed dates", 1, 10),
        ("%m/%d/%Y %H:%M", "the exact format", 3, 1),
    ):
        peer = best_time(lambda form=date_format: with_pandas(path, crs, form), repeats)
        report("Reading St. Louis", ours, f"pandas, {name},", peer, target)
    growth(path, crs)


if __name__ == "__main__":
    main()
