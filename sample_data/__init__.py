"""Two years of generated cases in Heronmere, a fictional city. See README.md in this folder."""

from pathlib import Path

NAME = "Heronmere (generated sample)"
CASES = Path(__file__).with_name("cases.csv.gz")
BACKDROP = Path(__file__).with_name("backdrop.geojson")
TRUTH = Path(__file__).with_name("truth.json")
