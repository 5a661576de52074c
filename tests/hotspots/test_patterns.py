"""The rule table, the trend test, and the labels of planted places."""

import json
import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
import shapely
from scipy.stats import kendalltau, norm

import sample_data
from clustering.analysis import analyse
from clustering.hotspots.over_time.labels import PATTERNS, label, mann_kendall

SPOT = (30.02, 1.02)


def labels(histories, trend):
    hot = np.array([[mark == "H" for mark in history] for history in histories])
    return label(hot, np.full(len(hot), trend)).tolist()


def town(spot, rest=(600,) * 10, seed=0):
    """Cases per year from 2015: around one spot, and spread evenly."""
    random, parts = np.random.default_rng(seed), []
    for year, (near, far) in enumerate(zip(spot, rest, strict=True), 2015):
        lonlat = [
            random.normal(SPOT, 0.0005, (near, 2)),
            random.uniform((30, 1), (30.04, 1.04), (far, 2)),
        ]
        dates = pd.date_range(f"{year}-01-01", f"{year}-12-31")
        dates = random.permutation(dates[np.linspace(0, len(dates) - 1, near + far).astype(int)])
        parts.append(pd.DataFrame(np.vstack(lonlat), columns=["lon", "lat"]).assign(date=dates))
    return pd.concat([part for part in parts if len(part)])


@pytest.mark.parametrize(
    ("history", "trend", "pattern"),
    [
        (".........H", 0, "new"),
        (".......HHH", 1, "new"),
        ("HHHHHHHHHH", 1, "growing"),
        ("HHHHHHHHHH", 0, "persistent"),
        ("HHHHHHHHHH", -1, "fading"),
        ("HHHHHHHH..", 0, "fading"),
        (".....HHHHH", 1, "growing"),
        (".H..H....H", 0, "on and off"),
        ("HHHHH.....", -1, "resolved"),
        ("HHHH", 0, "persistent"),
        ("..HH", 0, "new"),
    ],
)
def test_known_histories(history, trend, pattern):
    assert labels([history], trend) == [pattern]


@pytest.mark.parametrize("trend", [-1, 0, 1])
def test_every_history_of_ten_steps_has_a_fitting_label(trend):
    histories = ["".join(marks) for marks in product(".H", repeat=10)]
    for history, pattern in zip(histories, labels(histories, trend), strict=True):
        assert (pattern in PATTERNS) == ("H" in history)
        assert (pattern == "new") == bool(re.fullmatch(r"\.+H{1,3}", history))
        assert (pattern == "resolved") == (history.count("H") >= 3 and history.endswith("..."))
        assert pattern != "growing" or (trend == 1 and history.endswith("H"))
        assert pattern != "fading" or trend == -1 or history.endswith("..")
        assert pattern != "persistent" or history.count("H") >= 8 or history.endswith("HHHH")


def test_mann_kendall_agrees_with_scipy_but_for_continuity():
    series = np.random.default_rng(0).integers(0, 6, (40, 10))
    for values, z in zip(series, mann_kendall(series), strict=True):
        score = sum(np.sign(values[j] - values[i]) for j in range(10) for i in range(j))
        plain = norm.isf(kendalltau(range(10), values, method="asymptotic").pvalue / 2)
        assert z == pytest.approx(plain * (score - np.sign(score)) / max(abs(score), 1))
    assert mann_kendall(np.ones((1, 10))) == [0]


@pytest.mark.parametrize(
    ("spot", "pattern", "history"),
    [
        ([0] * 9 + [22], "new", ".........H"),
        ([40] * 10, "persistent", "HHHHHHHHHH"),
        (range(30, 130, 10), "growing", "HHHHHHHHHH"),
        (range(130, 30, -10), "fading", "HHHHHHHHHH"),
        ([0, 40, 0, 0, 40, 0, 0, 0, 0, 40], "on and off", ".H..H....H"),
        ([40] * 5 + [0] * 5, "resolved", "HHHHH....."),
    ],
)
def test_a_planted_history(spot, pattern, history):
    table = analyse(town(spot)).patterns.table()
    assert table[["pattern", "history"]].to_numpy().tolist() == [[pattern, history]]


def test_a_new_place_that_dwarfs_a_quiet_town():
    assert analyse(town([0] * 9 + [100], [30] * 10)).patterns.headline == "Places: 1 new"


def test_a_place_that_the_whole_period_misses():
    analysis = analyse(town([0] * 9 + [35], rest=[3000] * 10))
    assert (len(analysis.hotspots), analysis.patterns.headline) == (0, "Places: 1 new")


@pytest.mark.parametrize("order", [1, -1])
def test_a_change_in_the_whole_citys_volume_makes_nothing_new_or_resolved(order):
    rest = np.geomspace(150, 1500, 10).astype(int)[::order]
    assert analyse(town(rest // 60, rest)).patterns.headline == "Places: 1 persistent"


def test_a_gap_in_the_file_is_no_cold_step():
    years = np.array([1, 1, 1, 1, 0, 1, 1, 1, 1, 1])
    table = analyse(town(40 * years, 600 * years)).patterns.table()
    assert table[["pattern", "history"]].to_numpy().tolist() == [["persistent", "HHHH?HHHHH"]]


def test_noise_seldom_gets_a_label():
    shown = [len(analyse(town([0] * 10, [250] * 10, seed)).patterns) for seed in range(20)]
    assert np.count_nonzero(shown) <= 1


def test_row_order_changes_nothing():
    rows = town([0, 40, 0, 0, 40, 0, 0, 0, 0, 40])
    tables = [analyse(r).patterns.table() for r in (rows, rows.sample(frac=1, random_state=0))]
    pd.testing.assert_frame_equal(*tables)


def test_the_samples_planted_hotspots():
    patterns = analyse(sample_data.CASES).patterns
    allowed = {"new": {"new"}, "fading": {"fading", "resolved"}, "round": {"persistent"}}
    for planted in json.loads(sample_data.TRUTH.read_text())["hotspots"]:
        if planted["kind"] in allowed:
            (pattern,) = patterns.figures["pattern"][
                shapely.contains_xy(patterns.outlines, *planted["centre"])
            ]
            assert pattern in allowed[planted["kind"]]
    assert patterns.counts["persistent"] == len(patterns) - 2
