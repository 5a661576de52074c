from datetime import UTC, date, datetime, time, timedelta, timezone
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pytest

from clustering.cases.times import read_times
from clustering.errors import CaseheatError

NEW_YORK = (-73.98, 40.75)
EVENING = datetime(2024, 3, 31, 20, 5)


def read(*columns, day_first=None, zone=None, at=NEW_YORK, **named):
    """Read columns of values, each cut into two chunks as a large file's would be."""
    named |= {f"column {i + 1}": values for i, values in enumerate(columns)}
    arrays = {name: v if isinstance(v, pa.Array) else pa.array(v) for name, v in named.items()}
    table = pa.table({name: pa.chunked_array([a[:1], a[1:]]) for name, a in arrays.items()})
    return read_times(table, tuple(named), day_first, zone, at)


def moments(count=400):
    seconds = np.random.default_rng(0).integers(0, 3 * 10**8, count).tolist()
    return [datetime(1996, 1, 1) + timedelta(seconds=s) for s in seconds]


@pytest.mark.parametrize(
    ("form", "precision"),
    [
        ("%Y", "year"),
        *[(form, "month") for form in ("%Y-%m", "%m/%Y", "%Y%m", "%B %Y", "%b-%y", "%Y年%m月")],
        *[
            (form, "day")
            for form in (
                *("%Y-%m-%d", "%Y%m%d", "%d-%m-%y", "%y-%m-%d", "%d-%b-%y", "%B %d, %Y"),
                *("%A, %d %B %Y", "%d%b%Y", "%Y. %m. %d.", "%m/%d/%Y 12:00:00 AM"),
            )
        ],
        *[(form, "hour") for form in ("%Y-%m-%d %H", "%m/%d/%Y %I %p", "%Y%m%d%H")],
        *[
            (form, "minute")
            for form in (
                *("%Y-%m-%dT%H:%M:%S", "%Y/%m/%d-%H:%M", "%m/%d/%Y %I:%M:%S %p", "%d/%m/%Y %H%M"),
                *("%d.%m.%Y, %H:%M", "%d/%m/%Y %Hh%M", "%m/%d/%y %H:%M", "%Y%m%d%H%M%S"),
                *("%Y%m%d%H%M", "%Y%m%dT%H%M%S", "%Y %b %d %I:%M:%S %p", "%a %b %d %H:%M:%S %Y"),
                *("%a, %d %b %Y %H:%M:%S", "%d%b%Y:%H:%M:%S", "%d-%b-%y %I.%M.%S.000000 %p"),
                *("%H:%M %d/%m/%Y", "%Y年%m月%d日%H时%M分%S秒", "%Y-%m-%d %H:%M:%S,000"),
            )
        ],
    ],
)
def test_agrees_with_strptime(form, precision):
    texts = [moment.strftime(form) for moment in moments()]
    times = read(texts)
    expected = [datetime.strptime(text, form) for text in texts]
    if "12:00:00 AM" in form:
        assert times.has_hour is None
    assert times.values.tolist() == expected
    assert (times.precision, times.zone) == (precision, None)
    assert bool(times.notes) == (form == "%y-%m-%d")


def test_every_day_of_two_centuries():
    days = np.arange("1900-01-01", "2150-01-01", dtype="datetime64[D]")
    np.testing.assert_array_equal(read(days.astype(str).tolist()).values, days)
    written = days.tolist()
    parts = ([getattr(day, part) for day in written] for part in ("year", "month", "day"))
    np.testing.assert_array_equal(read(*parts).values, days)


@pytest.mark.parametrize(
    "text",
    [
        "3/31/2024 8:05 pm",
        "31/3/2024 8:05 p. m.",
        '"2024/3/31-20:05"',
        " 2024-03-31 20:05:00.250 ",
        "March 31st, 2024 at 8:05PM",
        "Sonntag, 31. März 2024 um 20:05 Uhr",
        "31. Mrz. 2024 20.05",
        "dimanche 31 mars 2024 à 20h05",
        "domingo, 31 de marzo de 2024, 20:05",
        "31 de março de 2024 às 20:05",
        "zo 31 mrt 2024 20:05",
        "31 marca 2024 20:05",
        "31 марта 2024 г. 20:05",
        "2024年3月31日 下午8时05分",
        "2024年3月31日星期日 晚上8點5分",
        "2024/3/31 下午 08:05:00",
        "２０２４年３月３１日　２０：０５",
        "民國113年3月31日 20時05分",
        "113/03/31 20:05",
        "1130331 2005",
        "2024-03-31 20:05 EDT",
        "2024-03-31 20:05 CEST",
        "45382.836806",
        "45382,836806",
    ],
)
def test_one_evening_in_many_hands(text):
    assert read([text]).values.tolist() == [EVENING]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("mar. 2 avr. 2024", "2024-04-02"),
        ("mar, 5 mar 2024", "2024-03-05"),
        ("mar 16/04/2024", "2024-04-16"),
        ("Mar 5 2024", "2024-03-05"),
        ("1er juil. 2024", "2024-07-01"),
        ("3 août 2024", "2024-08-03"),
        ("2024/3/31 上午 12:05", "2024-03-31T00:05"),
        ("2024/3/31 中午12:05", "2024-03-31T12:05"),
        ("2024/3/31 中午1:05", "2024-03-31T13:05"),
        ("2024-03-31 24:00", "2024-04-01"),
        ("民國99年12月31日", "2010-12-31"),
        ("2024-03-31+01:00", "2024-03-31"),
    ],
)
def test_known_answers(text, expected):
    assert read([text]).values[0] == np.datetime64(expected)


def test_short_years_beside_taiwans_are_taiwans():
    assert read(["99/12/31", "100/01/02"]).values.tolist() == [
        datetime(2010, 12, 31),
        datetime(2011, 1, 2),
    ]


@pytest.mark.parametrize(
    "text",
    [
        *(None, "", "NA", "2024", "10:30:15", "2023-02-29", "2024-13-01", "2024-01-01 25:00"),
        *("0001-01-01", "9999-12-31", "1899-12-30", "0", "-1", "Mar 31 08:05", "2024-03 08:00"),
        *("5 Foo 2024", "12 Main St", "2024-03-31 to 2024-04-02", "1e999", "9" * 400, "1\x85"),
    ],
)
def test_a_bad_date_costs_only_its_own_row(text):
    assert read(["2024-01-05", text]).values.tolist() == [datetime(2024, 1, 5), None]


@pytest.mark.parametrize(
    "values", [["soon", ""], [None, None], [True, False], [np.nan, np.inf], pa.array([], "string")]
)
def test_a_column_without_dates_gets_a_note(values):
    times = read(values)
    assert times.values is None
    assert "No date in 'column 1'" in times.notes[0]


def test_the_order_is_settled_by_the_whole_column_or_asked():
    unsure = ["1/2/2024", "3/2/2024"]
    assert read(unsure).values is None
    assert read(unsure).question.option == "day_first"
    assert read(unsure, day_first=True).values[1] == np.datetime64("2024-02-03")
    assert read(unsure, day_first=False).values[1] == np.datetime64("2024-03-02")
    settled = read([*unsure * 100_000, "13/2/2024"])
    assert (settled.day_first, settled.values[0]) == (True, np.datetime64("2024-02-01"))
    assert "mix" in read(["13/1/2024", "1/13/2024", "1/2/2024"]).question.message
    assert read(["2024-02-01"], day_first=True).day_first is None
    assert read(["1/1/2024", "2/2/2024"]).question is None


def test_short_years_are_not_taken_for_days():
    days = [f"{day:02}/{month:02}/19" for day in range(1, 29) for month in range(1, 13)]
    assert read([*days, "31/02/19"]).values[1] == np.datetime64("2019-02-01")
    monthly = [f"01/{month:02}/{year}" for year in range(15, 25) for month in range(1, 13)]
    assert read(monthly).question.option == "day_first"


@pytest.mark.parametrize("per_second", [1, 10**3, 10**6, 10**9])
@pytest.mark.parametrize("kind", [int, float, str])
def test_epochs_go_to_the_citys_zone(per_second, kind):
    instant = int(datetime(2024, 3, 4, 3, 30, 30, tzinfo=UTC).timestamp())
    times = read([kind(instant * per_second)])
    assert (times.values[0], times.zone) == (
        np.datetime64("2024-03-03T22:30:30"),
        "America/New_York",
    )


def test_excel_serials_round_trip():
    serials = [(moment - datetime(1899, 12, 30)) / timedelta(days=1) for moment in moments()]
    assert read(serials).values.tolist() == moments()
    assert (read([45382, 45383]).precision, read([45382, 45383]).has_hour) == ("day", None)


@pytest.mark.parametrize(
    "value",
    [
        "2024-03-04T03:30Z",
        "2024-03-04 03:30:00 UTC",
        "2024/03/04 03:30:00+00",
        "2024-03-04T09:00:00.000+05:30",
        "2024-03-03T19:30-08:00",
        "2024-03-04T04:30+01:00[Europe/Paris]",
        "20240304T033000Z",
        "Mon, 04 Mar 2024 04:30:00 +0100",
        "Mon, 04 Mar 2024 03:30:00 GMT",
        "Mon Mar 04 03:30:00 +0000 2024",
        "Mon Mar 04 2024 11:30:00 GMT+0800 (China Standard Time)",
        datetime(2024, 3, 4, 3, 30, tzinfo=UTC),
        datetime(2024, 3, 4, 11, 30, tzinfo=ZoneInfo("Asia/Shanghai")),
        datetime(2024, 3, 4, 5, 30, tzinfo=timezone(timedelta(hours=2))),
    ],
)
def test_monday_in_utc_is_sunday_in_new_york(value):
    times = read([value, None])
    assert times.values.tolist() == [datetime(2024, 3, 3, 22, 30), None]
    assert "America/New_York" in times.notes[0]


@pytest.mark.parametrize(
    ("at", "zone"),
    [
        (NEW_YORK, "America/New_York"),
        ((-0.1, 51.5), "Europe/London"),
        ((151.2, -33.87), "Australia/Sydney"),
        ((85.32, 27.71), "Asia/Kathmandu"),
        ((178.44 - 360, -18.13), "Pacific/Fiji"),
    ],
)
def test_daylight_saving_agrees_with_zoneinfo(at, zone):
    start = datetime(2024, 1, 1, tzinfo=UTC)
    instants = [start + timedelta(minutes=59 * step) for step in range(9000)]
    instants += [moment.replace(year=2048, tzinfo=UTC) for moment in moments(50)]
    times = read([instant.isoformat() for instant in instants], at=at)
    assert times.zone == zone
    local = [instant.astimezone(ZoneInfo(zone)).replace(tzinfo=None) for instant in instants]
    assert times.values.tolist() == local


def test_the_zone_can_be_overridden_and_leaves_plain_times_alone():
    texts = ["2024-03-04T03:30Z", "2024-03-04T03:30"]
    assert read(texts, zone="asia/shanghai").values.astype(str).tolist() == [
        "2024-03-04T11:30:00",
        "2024-03-04T03:30:00",
    ]
    as_written = read(texts, zone="none")
    assert as_written.values.tolist() == [datetime(2024, 3, 4, 3, 30)] * 2
    assert (as_written.zone, as_written.notes) == (None, ())
    for unknown in ("Mars/Olympus", "America", "../x"):
        with pytest.raises(CaseheatError, match="no time zone"):
            read(texts, zone=unknown)


@pytest.mark.parametrize(
    "write",
    [
        lambda day: day,
        lambda day: datetime.combine(day, time()),
        lambda day: datetime.combine(day, time(), UTC),
        lambda day: datetime.combine(day, time(), ZoneInfo("Europe/Berlin")),
        lambda day: datetime.combine(day, time(), UTC).astimezone(ZoneInfo("America/Denver")),
        lambda day: 1000 * int(datetime.combine(day, time(), UTC).timestamp()),
        lambda day: datetime.combine(day, time(), ZoneInfo("America/New_York")).timestamp(),
        lambda day: f"{day} 00:00:00",
        lambda day: f"{day}T00:00:00.000Z",
    ],
)
def test_dates_keep_their_day_and_have_no_hour(write):
    days = [date(2024, 3, 1) + timedelta(days=step) for step in range(40)]
    times = read([write(day) for day in days])
    assert times.values.tolist() == [datetime.combine(day, time()) for day in days]
    assert (times.precision, times.has_hour) == ("day", None)


@pytest.mark.parametrize("padding", ["", " 00:00:00", "T00:00Z"])
def test_rows_without_a_clock_make_no_midnight_peak(padding):
    clocked = [moment.isoformat() for moment in moments()]
    times = read(clocked + [f"2024-03-31{padding}"] * 100)
    assert times.has_hour.tolist() == [True] * 400 + [False] * 100
    assert times.values[-1] == np.datetime64("2024-03-31")
    assert "100 of the dates" in times.notes[0]


def test_real_midnights_are_hours():
    times = read([f"2024-03-{day} {hour}:00" for day in range(10, 31) for hour in range(24)])
    assert times.precision == "hour"
    assert times.has_hour.all()


def test_firsts_of_months_are_months():
    assert read(["2024-01-01", "2024-02-01", "2024-03-01"]).precision == "month"
    assert read(["2022-01-01", "2023-01-01", "2024-01-01"]).precision == "year"
    assert read(["2024-01-01", "2024-01-01"]).precision == "day"


@pytest.mark.parametrize(
    "write",
    [
        lambda at: f"{at:%H:%M}",
        lambda at: f"{at:%I:%M:%S %p}",
        lambda at: f"{at:%H%M}",
        lambda at: f"{at:%H.%M}",
        lambda at: f"{at:%H:%M}-23:59",
        lambda at: f"{'下午' if at.hour > 11 else '上午'}{at:%I:%M}",
        lambda at: 100 * at.hour + at.minute,
        lambda at: 10_000.0 * at.hour + 100 * at.minute,
        lambda at: (60 * at.hour + at.minute) / 1440,
        lambda at: f"{(60 * at.hour + at.minute) / 1440:.8f}".replace(".", ","),
        lambda at: at.time(),
        lambda at: timedelta(hours=at.hour, minutes=at.minute),
        lambda at: at.replace(1899, 12, 30),
    ],
)
@pytest.mark.parametrize("form", ["%d/%m/%Y", "%m/%d/%Y 12:00:00 AM", "%Y-%m-%dT00:00Z", "%Y%m%d"])
def test_a_date_and_a_clock(form, write):
    expected = [moment.replace(second=0) for moment in moments()]
    dates, clocks = [at.strftime(form) for at in expected], [write(at) for at in expected]
    assert read(dates, clocks).values.tolist() == expected
    assert read(clocks, dates).values.tolist() == expected


def test_a_bad_clock_leaves_the_date():
    times = read(date=["2024-03-31"] * 5, time_of_day=["930", "5", "", "1275", "9999"])
    assert times.has_hour.tolist() == [True, True, False, False, False]
    assert [str(value)[8:16] for value in times.values] == ["31T09:30", "31T00:05"] + [
        "31T00:00"
    ] * 3


def test_parts_are_told_by_name_or_else_by_order():
    assert read([2024], [3], [31], [20], [5]).values.tolist() == [EVENING]
    assert read(jour=["31"], mois=["mars"], an=["24"], hrmn=["20:05"]).values.tolist() == [EVENING]
    chinese = {"發生年": [113], "發生月": [3], "發生日": [31], "發生時": [20], "發生分": [5]}
    assert read(**chinese).values.tolist() == [EVENING]
    assert read(date=["2024-03-31"], hour=[20], minute=[5]).values.tolist() == [EVENING]
    invalid = read([2024, 2023, 2024, None], [2, 2, 13, 1], [29, 29, 1, 1])
    assert invalid.values.tolist() == [datetime(2024, 2, 29), None, None, None]
    with pytest.raises(CaseheatError, match="too many columns"):
        read(*[[1]] * 7)


def test_hours_can_be_real_without_a_day():
    times = read(UJAHR=["2019", "2019"], UMONAT=["1", "2"], USTUNDE=["13", "0"])
    assert times.values.tolist() == [datetime(2019, 1, 1, 13), datetime(2019, 2, 1)]
    assert (times.precision, times.has_hour.tolist()) == ("month", [True, True])
