"""The backtest's figures against brute force, and the forecast on towns whose habits are known."""

import json
from collections import Counter
from datetime import date

import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely
from pyproj import Transformer

from clustering import CaseheatError, analyse
from clustering.hotspots.forecast.backtest import run_backtest
from clustering.hotspots.forecast.replay import OURS, RULES, Measures, Replay, ranked
from clustering.hotspots.forecast.rules import rule_of_thumb

START = np.datetime64("2021-01-01")
PERIODS = 30
TO_LONLAT = Transformer.from_crs(2056, 4326, always_xy=True)


def frame(xy, days):
    longitude, latitude = TO_LONLAT.transform(*(np.add(xy, (2_680_000, 1_245_000))).T)
    opened = START + np.asarray(days).astype("timedelta64[D]")
    return pd.DataFrame({"longitude": longitude, "latitude": latitude, "opened": opened})


def town(seed=0, periods=PERIODS, lasting=PERIODS):
    """Noise on 3 × 3 km, and twenty busy spots that each move every `lasting` periods."""
    random = np.random.default_rng(seed)
    days = np.tile(np.arange(28 * periods), 8)
    spot = random.integers(0, 20, len(days))
    spots = random.uniform(0, 3000, (periods + 2, 20, 2))
    xy = random.normal(spots[(days // 28 + spot % lasting) // lasting, spot], 15)
    noise = random.random(len(days)) < 0.6
    xy[noise] = random.uniform(0, 3000, (noise.sum(), 2))
    return frame(xy, days)


@pytest.fixture(scope="module")
def steady():
    return town()


def sheet(ours, theirs):
    """A replay of two cells, where we flag the first and every simple rule the second."""
    result = Replay(date(2024, 1, 1), 2, 50)
    for counts in zip(ours, theirs, strict=True):
        scores = {rule: [np.array([rule == OURS, 0.5])] for rule in RULES}
        result.add(scores, np.array(counts), sum(counts))
    return result


def test_the_measures_of_a_known_example():
    assert Measures.of(30, 200, 50, 0.02) == pytest.approx((0.15, 7.5, 0.6))


def test_the_rule_of_thumb_takes_the_smaller_spread():
    ring = 1000 * np.c_[np.cos(np.arange(32) * np.pi / 16), np.sin(np.arange(32) * np.pi / 16)]
    assert rule_of_thumb(ring) == pytest.approx(0.9 * 1000 / 2)
    ring[[0, 16]] *= 100
    assert rule_of_thumb(ring) == pytest.approx(0.9 * 1201.1 / 2, rel=1e-4)


def test_later_scores_and_then_the_order_break_ties():
    scores = np.random.default_rng(0).integers(0, 3, (2, 50))
    expected = sorted(range(50), key=lambda cell: (-scores[0, cell], -scores[1, cell], cell))
    for count in (1, 7, 50):
        assert ranked(list(scores), count).tolist() == expected[:count]


def test_the_simple_rules_match_brute_force(steady):
    rows = pd.concat([steady, frame([(5000, 5000)] * 9, [800] * 9)])
    analysis = analyse(rows, flagged=2)
    summary, xy = analysis.backtest().summary(), analysis.cases.xy
    period = (analysis.cases.times - START).astype("timedelta64[D]").astype(int) // 28
    cell = (xy // 100).astype(int)

    def counts(start, stop):
        return Counter(map(tuple, cell[(period >= start) & (period < stop)].tolist()))

    near = (-1, 0, 1)
    area = list({(x + i, y + j) for x, y in counts(0, 18) for i in near for j in near})
    flagged, hits = round(0.02 * len(area)), Counter()
    for now in range(18, 30):
        points = xy[(period >= now - 13) & (period < now)]
        squares = ((100 * np.array(area)[:, None] + 50 - points) ** 2).sum(axis=2)
        heat = (np.maximum(1 - squares / rule_of_thumb(points) ** 2, 0) ** 2).sum(axis=1)
        heat, happened = dict(zip(area, heat, strict=True)), counts(now, now + 1)
        month, year, ever = counts(now - 1, now), counts(now - 13, now), counts(0, now)
        for rule, scores in {
            "last_year_cells": [year, ever, heat],
            "last_period_cells": [month, year, ever, heat],
            "kde_rule_of_thumb": [heat],
            "hindsight": [happened],
        }.items():
            order = sorted(area, key=lambda key, scores=scores: [-score[key] for score in scores])
            hits[rule] += sum(happened[key] for key in order[:flagged])

    cases = 12 * 28 * 8 + 9  # The nine outside the footprint are misses.
    assert [summary[name] for name in ("periods", "cases", "cells", "area_cells")] == [
        12, cases, flagged, len(area)
    ]  # fmt: skip
    assert {rule: summary["hits"][rule] for rule in hits} == hits
    for rule in RULES:
        caught = summary["hits"][rule]
        assert summary["hit_rate"][rule] == pytest.approx(caught / cases, abs=1e-6)
        assert summary["pai"][rule] == pytest.approx(caught / cases * len(area) / flagged)
        assert summary["pei"][rule] == pytest.approx(caught / hits["hindsight"], abs=1e-6)
        curve = summary["curve"]
        at = curve["area_share"].index(round(flagged / len(area), 6))
        assert curve[rule][at] == summary["hit_rate"][rule]
        assert np.all(np.diff(curve[rule]) >= 0)
        assert np.all(np.less_equal(curve[rule], curve["hindsight"]))
    assert summary["notes"][0].endswith("every rule missed: 9.")
    assert json.loads(json.dumps(summary, allow_nan=False)) == summary


@pytest.mark.parametrize("cut", [18, 24, 29])
def test_later_cases_cannot_change_a_ranking(steady, monkeypatch, cut):
    def rankings(rows):
        seen = []

        def note(self, scores, happened, cases, add=Replay.add):
            seen.append({rule: ranked(score, len(happened)) for rule, score in scores.items()})
            add(self, scores, happened, cases)

        with monkeypatch.context() as patch:
            patch.setattr(Replay, "add", note)
            run_backtest(analyse(rows).study)
        return seen

    # From `cut` on: other spots, three times the cases, and new ground.
    day, other = START + np.timedelta64(28 * cut, "D"), town(1, lasting=2)
    later = other[other["opened"] >= day].assign(latitude=lambda rows: rows["latitude"] + 0.004)
    before = rankings(steady)
    after = rankings(pd.concat([steady[steady["opened"] < day], later, later, later]))
    for period, (one, two) in enumerate(zip(before, after, strict=True), 18):
        assert [np.array_equal(one[rule], two[rule]) for rule in RULES] == [period <= cut] * 4


def test_the_blend_follows_the_habits_of_the_town(steady):
    lasting, moving = (
        analyse(rows, flagged=2).backtest().replay for rows in (steady, town(0, 30, 4))
    )
    assert lasting.total(OURS) >= 0.98 * lasting.total("last_year_cells")
    assert moving.total("last_period_cells") > 1.5 * moving.total("last_year_cells")
    assert moving.total(OURS) >= 0.97 * moving.total("last_period_cells")


def test_the_coming_period_flags_a_new_spot_on_new_ground(steady):
    days = np.repeat(np.arange(28 * 24, 28 * PERIODS), 2)
    spot = frame([(4000, 4000)] * len(days), days)
    result = analyse(pd.concat([steady, spot])).backtest()
    first = result.table().iloc[0]
    assert result.outlines[0].contains(shapely.Point(spot.iloc[0, :2]))
    assert result.outlines[0].contains(shapely.Point(first.longitude, first.latitude))
    assert first.cases_last_year == len(days)
    assert 20 < first.expected_cases < 62  # It has had 56 a period, for under half a year.
    assert np.all(np.diff(result.expected) <= 0)
    assert result.coming == (date(2023, 4, 21), date(2023, 5, 18))


def test_row_order_and_weights_change_nothing(steady):
    one = analyse(steady).backtest()
    shuffled = steady.sample(frac=1, random_state=0).assign(cost=np.arange(len(steady)) + 1.0)
    two = analyse(shuffled, weight="cost").backtest()
    assert one.summary() == two.summary()
    assert one.table().equals(two.table())


def test_the_area_ignores_filters_and_follows_a_boundary(steady):
    rows = steady.assign(category=np.where(steady["latitude"] > 47.37, "Noise", "Litter"))
    whole = analyse(rows).backtest().replay.area_cells
    assert analyse(rows, categories="Noise").backtest().replay.area_cells == whole
    box = shapely.box(2_680_000, 1_245_000, 2_682_000, 1_246_000)
    boundary = geopandas.GeoDataFrame({"name": ["West"]}, geometry=[box], crs=2056)
    assert 200 <= analyse(rows, boundary=boundary).backtest().replay.area_cells <= 240


def test_short_data_replays_fewer_periods_and_reports_what_it_left_out():
    rows = town(periods=8)
    rows.loc[[40, 41], "opened"] = [pd.NaT, pd.Timestamp("1900-01-01")]
    steps = []
    result = analyse(rows).backtest(lambda *step: steps.append(step))
    assert result.summary()["periods"] == 5
    assert "only 5 of 12 periods" in result.notes[0]
    assert result.notes[1].endswith(": 2.")
    assert steps == [(done, 8) for done in range(1, 9)]


def test_a_long_gap_and_a_single_address_are_survived():
    days = np.r_[0:100, 700:800]
    result = analyse(frame([(0, 0)] * len(days), days)).backtest()
    assert result.summary()["hit_rate"][OURS] == 1
    assert "A simple rule did as well" in result.verdict


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda rows: rows.drop(columns="opened"), "have none"),
        (lambda rows: rows.assign(opened=rows["opened"].dt.strftime("%Y-%m")), "only the month"),
        (lambda rows: rows[rows["opened"] < "2021-04-22"], "at least 112 days"),
        (lambda rows: rows.iloc[::151], "at least 30 earlier cases"),
    ],
)
def test_too_little_gets_an_explanation(steady, change, words):
    with pytest.raises(CaseheatError, match=words):
        analyse(change(steady)).backtest()


def test_a_vast_area_is_refused():
    random = np.random.default_rng(0)
    rows = frame(random.uniform(0, 90_000, (900, 2)), np.arange(900))
    with pytest.raises(CaseheatError, match="Choose larger cells"):
        analyse(rows).backtest()
    assert len(analyse(rows, cell=1000).backtest()) > 50


@pytest.mark.parametrize(
    ("ours", "theirs", "ending"),
    [
        ([5] * 12, [6] * 12, "did better: last year's busiest cells held 72 cases to its 60."),
        ([5] * 12, [5] * 12, "did as well: last year's busiest cells."),
        ([6] * 5, [5] * 5, "to 25 for the best simple rule, last year's busiest cells."),
        ([6] * 4, [5] * 4, "could be chance."),  # One in 16.
        ([9, 2] * 6, [5] * 12, "could be chance."),
    ],
)
def test_the_verdict_says_who_won(ours, theirs, ending):
    assert sheet(ours, theirs).verdict.endswith(ending)


def test_the_forecast_beats_the_simple_rules_in_zurich(shared_data):
    path = shared_data / "incidents/zurich_zueriwieneu_2016_2025.csv"
    result = analyse(path, crs="EPSG:2056").backtest().replay
    assert result.measures("last_year_cells").hit_rate == pytest.approx(0.144, abs=0.004)
    assert result.measures("kde_rule_of_thumb").hit_rate == pytest.approx(0.119, abs=0.004)
    assert result.total(OURS) > 1.04 * result.total(result.rival)
