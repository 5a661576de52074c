"""Which periods count as complete."""

import numpy as np
import pandas as pd
import pytest

from clustering.analysis import analyse
from clustering.errors import CaseheatError
from clustering.hotspots.over_time.periods import Timeline


def rows_on(dates, **columns):
    lonlat = np.random.default_rng(0).uniform((30, 1), (30.03, 1.03), (len(dates), 2))
    return pd.DataFrame(lonlat, columns=["longitude", "latitude"]).assign(date=dates, **columns)


def daily(first, last, cases=40):
    return pd.date_range(first, last).repeat(cases)


def timeline(*dates, **settings):
    return Timeline.of(analyse(rows_on(np.concatenate(dates)), **settings).study)


def spelt(periods):
    return periods.spell(0), periods.spell(-1)


def test_part_weeks_and_part_months_are_left_out():
    line = timeline(daily("2024-01-10", "2024-07-03"))  # Both are Wednesdays.
    assert spelt(line.periods("week")) == ("15 to 21 Jan 2024", "24 to 30 Jun 2024")
    assert spelt(line.periods("month")) == ("Feb 2024", "Jun 2024")
    assert spelt(line.periods("quarter")) == ("Apr to Jun 2024",) * 2
    assert line.notes == ()
    assert np.bincount(line.period_of_case(line.periods("month")) + 1).tolist() == [
        40 * days for days in (22 + 3, 29, 31, 30, 31, 30)
    ]


def test_the_filters_cut_the_periods():
    line = timeline(daily("2024-01-01", "2024-12-31"), start="2024-02-02", end="2024-05-31")
    assert spelt(line.periods("month")) == ("Mar 2024", "May 2024")


@pytest.mark.parametrize(("thin_from", "cases"), [(30, 3), (27, 10), (17, 20)])
def test_a_last_period_that_is_only_partly_exported(thin_from, cases):
    full = daily("2024-01-01", f"2024-06-{thin_from - 1}")
    line = timeline(full, daily(f"2024-06-{thin_from}", "2024-06-30", cases))
    assert line.periods("month").spell(-1) == "May 2024"
    assert line.notes == (
        f"The file looks incomplete from 2024-06-{thin_from}, so later cases are not compared.",
    )


def test_quiet_weekends_are_not_a_thin_end():
    days = pd.date_range("2024-01-06", "2024-06-30")
    line = timeline(days.repeat(np.where(days.day_of_week < 5, 100, 1)))
    assert (line.periods("week").spell(-1), line.notes) == ("24 to 30 Jun 2024", ())


def test_stragglers_on_both_sides():
    line = timeline(daily("2023-03-01", "2024-12-31", 1), daily("2024-01-01", "2024-06-30", 99))
    assert spelt(line.periods("month")) == ("Jan 2024", "Jun 2024")


def test_a_category_that_stops_is_not_a_thin_end():
    dates = daily("2024-01-01", "2024-06-30")
    kinds = np.where((np.arange(len(dates)) % 8 == 0) & (dates.month < 6), "Snow", "Litter")
    study = analyse(rows_on(dates, category=kinds), categories="Snow").study
    assert Timeline.of(study).periods("month").spell(-1) == "Jun 2024"


@pytest.mark.parametrize(("last_cases", "last"), [(300, "Dec 2024"), (100, "Nov 2024")])
def test_dates_that_give_only_the_month(last_cases, last):
    months = np.repeat([f"2024-{month:02}" for month in range(1, 13)], [300] * 11 + [last_cases])
    line = timeline(months)
    assert spelt(line.periods("month")) == ("Jan 2024", last)
    assert line.periods("year").edges.size == (2 if last == "Dec 2024" else 1)
    with pytest.raises(CaseheatError, match="only the month, so weeks cannot"):
        line.first_with(("week", 4))


def test_dates_that_give_only_the_year():
    analysis = analyse(rows_on(np.repeat([f"{year}-01-01" for year in range(2015, 2023)], 200)))
    assert analysis.patterns.caption == "2015 to 2022, a year at a time."
    with pytest.raises(CaseheatError, match="only the year"):
        analysis.unusual  # noqa: B018


def test_undated_cases_and_placeholders_are_in_no_period():
    odd = np.array(["NaT", "NaT", "1900-01-01"], "datetime64[D]")
    line = timeline(odd, daily("2024-01-01", "2024-06-30"))
    assert line.period_of_case(line.periods("month"))[:4].tolist() == [-1, -1, -1, 0]
    assert line.notes == ("Cases with no date, and so not compared: 2.",)


@pytest.mark.parametrize("result", ["patterns", "unusual"])
@pytest.mark.parametrize(
    ("rows", "sentence"),
    [
        (rows_on(daily("2024-01-01", "2024-01-24")), "needs 4 complete weeks.* cover 3"),
        (rows_on(daily("2024-01-03", "2024-01-03")), "needs 4 complete weeks.* cover none"),
        (rows_on(daily("2024-01-03", "2024-01-03")).drop(columns="date"), "have no dates"),
        (rows_on(pd.to_datetime(["2024-01-03", "2024-12-05"])), "too little"),
    ],
)
def test_too_little_time_is_explained(rows, sentence, result):
    with pytest.raises(CaseheatError, match=sentence):
        getattr(analyse(rows), result)


@pytest.mark.parametrize(
    ("file", "options", "caption"),
    [
        (
            "zurich_zueriwieneu_2016_2025.csv",
            {"crs": "EPSG:2056"},
            "Dec 2016 to Nov 2025, a year at a time.",
        ),
        ("taipei_accidents_2019.csv", {}, "2019, two months at a time."),
        ("manchester_burglary_bng.geojson", {}, "2017, two months at a time."),
    ],
)
def test_the_steps_suit_real_files(shared_data, file, options, caption):
    patterns = analyse(shared_data / "incidents" / file, **options).patterns
    assert patterns.caption == caption
    assert patterns.counts["persistent"] > len(patterns) / 2


def test_st_louis_starts_in_2009(shared_data):
    path = shared_data / "incidents/stlouis_crime_2009_2020.csv.gz"
    line = Timeline.of(analyse(path, crs="ESRI:102696").study)
    assert spelt(line.periods("month")) == ("Jan 2009", "Nov 2020")
