"""Places against their own past, and what is unusual in the last period."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

import sample_data
from benchmarks.calibration_unusual import DAYS, analysed, city, false_alarms, surges_found
from clustering.analysis import analyse
from clustering.hotspots.over_time.change import compare, trend
from clustering.hotspots.over_time.pace import chance_of_more, pooled_dispersion


def judged(*groups, rest=300, burst=1):
    """Compare groups given as cases per month from January, beside the `rest` of a city."""
    random, months = np.random.default_rng(0), len(groups[0])
    counts = np.vstack([np.broadcast_to(rest, months), *groups])
    group, month = np.divmod(np.arange(counts.size).repeat(counts.ravel()), months)
    starts = (np.datetime64("2023-01") + np.arange(months + 1).astype("m8[M]")).astype("M8[D]")
    lengths = np.diff(starts).astype(int)
    dates = starts[month] + (np.arange(len(month)) % lengths[month]).astype("m8[D]")
    rows = pd.DataFrame(random.uniform(30, 30.05, (len(month), 2)), columns=["lon", "lat"])
    copies = np.where((group == 1) & (month == months - 1), burst, 1)
    rows = rows.assign(date=dates).iloc[np.arange(len(rows)).repeat(copies)]
    study, group = analyse(rows).study, group.repeat(copies) - 1
    return compare(study, group, len(groups)), study, group


def test_the_tail_is_the_binomials():
    now, other = np.mgrid[:30, :30]
    assert chance_of_more(now, other, 0.1, 1.0) == pytest.approx(
        binom.sf(now - 1, now + other, 0.1)
    )


@pytest.mark.parametrize("lump", [1, 4])
def test_dispersion_is_the_size_of_the_lumps(lump):
    events = lump * np.random.default_rng(0).poisson(np.linspace(3, 9, 12), (500, 12))
    assert pooled_dispersion(events, events.sum(axis=0)) == pytest.approx(lump, rel=0.06)


def test_four_to_nine_is_ordinary():
    assert judged([4] * 5 + [9])[0].verdicts.tolist() == ["usual"]


def test_a_city_that_doubles_is_no_alarm():
    change, *_ = judged([100] * 5 + [200], [50] * 5 + [100], rest=[300] * 5 + [600])
    assert change.table().to_numpy().tolist() == [[200, 200, 0, "usual"], [100, 100, 0, "usual"]]
    assert change.caption.startswith("Jun 2023 against Jan to May 2023")


def test_rises_falls_and_places_with_no_past():
    groups = [40] * 12 + [90] * 3, [80] * 12 + [10] * 3, [0] * 12 + [20] * 3, [0] * 15
    change, *_ = judged(*groups)
    assert change.verdicts.tolist() == ["up", "down", "up", "usual"]
    assert change.expected.tolist() == [120, 240, 0, 0]
    np.testing.assert_equal(change.columns()["change_percent"], [125, -87.5, np.nan, np.nan])


def test_a_place_that_always_swings_needs_a_larger_rise():
    calm, wild = ([*past * 3, 110] for past in ([50, 50], [5, 95]))
    assert judged(calm, wild, *[[30] * 7] * 9)[0].verdicts[:2].tolist() == ["up", "usual"]


def test_a_long_decline_is_not_taken_for_noise():
    falling = [*np.linspace(60, 3, 12).astype(int), 3, 3, 3]
    assert judged(falling, *[[30] * 15] * 30)[0].verdicts[0] == "down"


def test_a_burst_is_reported_in_cases_but_is_no_evidence():
    change, *_ = judged([10] * 6, burst=8)
    assert (change.recent[0], change.verdicts[0]) == (80, "usual")


def test_a_trend_has_the_citys_pace_beside_it():
    _, study, group = judged([10] * 5 + [70], rest=[290] * 5 + [230])
    found = trend(study, group == 0)
    assert (found.unit, str(found.starts[-1])) == ("month", "2023-06-01")
    assert (found.cases.tolist(), found.expected.tolist()) == ([10] * 5 + [70], [20] * 6)


def test_three_days_of_a_week_are_no_fall():
    dates = pd.date_range("2024-01-01", "2024-02-14").repeat(50)
    rows = pd.DataFrame(np.random.default_rng(0).uniform(30, 30.05, (len(dates), 2)))
    study = analyse(rows.set_axis(["lon", "lat"], axis=1).assign(date=dates)).study
    change = compare(study, np.arange(len(dates)) % 50 // 10 - 1, 4)
    assert change.caption.startswith("5 to 11 Feb 2024 against")
    assert change.recent.tolist() == change.expected.tolist() == [70] * 4


@pytest.mark.parametrize(
    ("cases", "noise", "growth"),
    [(250, "single cases", 1), (2500, "repeat addresses", 2), (2500, "same-day bursts", 2)],
)
def test_noise_is_seldom_unusual(cases, noise, growth):
    assert false_alarms(cases, noise, growth, "week", maps=20) <= 0.05


def test_a_surge_is_found():
    assert surges_found(2500, 10, maps=5) == 1


@pytest.mark.parametrize(("period", "since"), [("week", DAYS - 7), ("month", DAYS - 29)])
def test_observed_and_expected_are_plain_counts_in_any_row_order(period, since):
    random = np.random.default_rng(1)
    xy, days = city(random, 5000, "repeat addresses")
    xy = np.vstack([xy, random.normal(2500, 50, (40, 2))])
    days = np.r_[days, random.integers(DAYS - 7, DAYS, 40)]
    analysis, order = analysed(xy, days, period=period), random.permutation(len(days))
    unusual = analysis.unusual
    pd.testing.assert_frame_equal(
        unusual.table(), analysed(xy[order], days[order], period=period).unusual.table()
    )
    inside, days = unusual.places.at(analysis.cases.xy) == 0, np.r_[days, 0, DAYS]
    before, now = days < since, (days >= since) & (days < DAYS + (period == "month"))
    assert len(unusual) == len(unusual.outlines) == 1
    assert unusual.figures["observed"][0] == (inside & now).sum() >= 38
    expected = (inside & before).sum() * now.sum() / before.sum()
    assert unusual.figures["expected"][0] == round(expected, 1)


def test_a_last_week_with_no_case_has_nothing_unusual():
    xy, days = city(np.random.default_rng(0), 60)
    unusual = analysed(xy, days.clip(max=DAYS - 8), period="week").unusual
    assert unusual.headline == "Nothing unusual from 23 to 29 Sep 2024"
    assert len(unusual.table()) == len(unusual.outlines) == 0


def test_one_districts_surge_does_not_make_the_others_fall():
    table = analyse(sample_data.CASES, boundary=sample_data.BACKDROP).districts.table()
    changes = table.set_index("name")["change"]
    assert changes["Kilnside"] == "up"
    assert set(changes[["Southbank", "Lantern Quarter", "Eastwharf"]]) == {"usual"}
