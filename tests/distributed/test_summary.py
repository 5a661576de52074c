"""Making a summary, and that it gives the figures of the cases themselves."""

import json

import numpy as np
import pandas as pd
import pytest
import shapely

import sample_data
from clustering.analysis import analyse
from clustering.cases import Projection, Upload
from clustering.distributed.archive import open_archive
from clustering.distributed.summary import summarise_archive
from clustering.errors import CaseheatError
from clustering.hotspots.over_time.periods import Timeline
from clustering.outputs.brief import brief_html
from clustering.outputs.period_heat import PeriodHeat
from clustering.settings import Settings
from dashboard.cli import main
from tests.distributed.test_hotspots import divide
from tests.distributed.towns import archive_of


def summarise(session, paths, **resolution):
    archive = open_archive(session, paths, Settings())
    table, summary = summarise_archive(archive, **resolution)
    return Upload("summary.parquet", summary.to_parquet(table))


@pytest.fixture(scope="module")
def whole():
    return analyse(sample_data.CASES)


@pytest.fixture(scope="module", params=["day", "month"])
def summary(session, request):
    return summarise(session, [sample_data.CASES], period=request.param)


def test_totals_are_the_archives(summary, whole):
    analysis = analyse(summary)
    cases = analysis.all_cases
    assert len(cases) < cases.count() == len(whole.cases)
    assert cases.audit.excluded == whole.all_cases.audit.excluded
    assert cases.addresses.sum() == len(whole.study.locations)
    assert analysis.clusters.cases.sum() + analysis.clusters.noise == len(whole.cases)
    assert not {"weight", "locations"} & set(analysis.clusters.columns())
    assert analysis.clusters.share.sum() <= 1 + 1e-9
    assert analysis.heat.top == pytest.approx(whole.heat.top, rel=0.1)
    choice = {"categories": ["Street vending"], "start": "2024-06-01", "end": "2025-03-31"}
    assert analyse(summary, **choice).cases.count() == len(analyse(whole.cases, **choice).cases)
    brief = brief_html(analysis).decode()
    assert f"Shares are of {len(whole.cases):,} cases" in brief
    assert "summary in 25 m cells" in brief


def test_places_and_their_change_are_those_of_the_cases(summary, whole):
    found, wanted = analyse(summary).hotspots, whole.hotspots
    for name in ("keys", "cases", "locations"):
        np.testing.assert_equal(getattr(found.study.tally, name), getattr(wanted.study.tally, name))
    same = ["cases", "addresses", "gi_z", "main_categories", "recent_cases", "change"]
    pd.testing.assert_frame_equal(found.table()[same][:5], wanted.table()[same][:5])
    np.testing.assert_equal(found.trend(1).cases, wanted.trend(1).cases)
    assert found.rhythm(1).hours is None
    if found.study.cases.time_precision == "day":
        np.testing.assert_equal(found.rhythm(1).weekdays, wanted.rhythm(1).weekdays)


def test_planted_hotspots_are_found_also_under_a_filter(summary):
    for planted in json.loads(sample_data.TRUTH.read_text())["hotspots"]:
        shape = shapely.geometry.shape(planted["geometry"])
        for categories in ([], [planted["category"]]):
            found = analyse(summary, categories=categories).hotspots
            cases = found.ranking.cases[shapely.intersects(found.outlines, shape)]
            assert cases.sum() > 0.6 * planted["cases"]


def test_results_over_time_count_cases(summary, whole):
    analysis, wanted = analyse(summary, period="month"), analyse(whole.cases, period="month")
    np.testing.assert_equal(
        *(PeriodHeat.of(a.study, "month", 200).cases for a in (analysis, wanted))
    )
    events = [
        (timeline := Timeline.of(each.study)).events(timeline.periods("month"))
        for each in (analysis, wanted)
    ]
    assert events[0].size.sum() == len(events[1].cases)
    for result, same in (("unusual", ["observed"]), ("patterns", ["cases", "pattern"])):
        tables = (getattr(each, result).table()[same][:5] for each in (analysis, wanted))
        pd.testing.assert_frame_equal(*tables)


def test_districts_differ_only_along_their_borders(summary, whole):
    found, wanted = (
        analyse(source, boundary=sample_data.BACKDROP).districts.table().set_index("name")["cases"]
        for source in (summary, whole.cases)
    )
    assert found.sum() == wanted.sum()
    assert found.sub(wanted, fill_value=0).abs().sum() < 0.01 * wanted.sum()


def test_the_summary_does_not_depend_on_the_partitions(session, tmp_path):
    frame, tables = pd.read_csv(sample_data.CASES), []
    for count in (1, 6):
        (folder := tmp_path / str(count)).mkdir()
        paths = divide(frame.sample(frac=1, random_state=count), folder, count)
        archive = archive_of(session, paths)
        table, about = summarise_archive(archive, most_rows=len(archive) // 2)
        tables.append(table)
        assert len(table) <= len(archive) // 2
        assert about.cell_metres > 25
        assert sum(table["cases"].to_pylist()) == len(archive)
    assert tables[0] == tables[1]
    with pytest.raises(CaseheatError, match="choose wider cells"):
        summarise_archive(archive, 25, "day", most_rows=100)


@pytest.mark.parametrize(("addresses", "cell"), [(2_000, 25), (60_000, 25), (60_000, 200)])
def test_noise_with_repeats_and_a_pile_has_no_hotspot(session, tmp_path, addresses, cell):
    random = np.random.default_rng(addresses + cell)
    repeats = np.append(random.zipf(2.5, addresses - 1).clip(max=300), 3000)
    xy = random.uniform(0, 3000, (addresses, 2)).repeat(repeats, axis=0)
    frame = pd.DataFrame(Projection(8, 47).to_lonlat(xy), columns=["lon", "lat"])
    frame["category"] = random.choice(["Litter", "Noise", "Parking"], len(frame))
    summary = summarise(session, divide(frame, tmp_path, 2), cell=cell)
    for choice in ({}, {"reach": 150}, {"reach": 400}, {"categories": ["Noise"]}):
        assert len(analyse(summary, **choice).hotspots) == 0


def test_repeats_elsewhere_make_no_hotspot_under_a_filter(session, tmp_path):
    """Litter is even. In the west, most addresses are counted in the rows of their noise."""
    xy = np.random.default_rng(0).uniform(0, 3000, (30_000, 2))
    noisy = xy[xy[:, 0] < 1500].repeat(5, axis=0)
    frame = pd.DataFrame(
        Projection(8, 47).to_lonlat(np.vstack([xy, noisy])), columns=["lon", "lat"]
    )
    frame["category"] = np.where(frame.index < len(xy), "Litter", "Noise")
    frame["date"] = np.datetime64("2024-01-01") + np.random.default_rng(1).integers(
        300, size=len(frame)
    )
    for cell in (25, 100):
        summary = summarise(session, divide(frame, tmp_path, 1), cell=cell, period="month")
        assert len(analyse(summary, categories=["Litter"]).hotspots) == 0
        lately = {"start": "2024-05-01", "categories": ["Litter"]}
        assert len(analyse(summary, **lately).hotspots) == len(analyse(frame, **lately).hotspots)
    with pytest.raises(CaseheatError, match="cannot tell how many addresses"):
        analyse(summary, end="2024-05-31").hotspots  # noqa: B018


@pytest.mark.parametrize(
    ("choice", "is_exact"),
    [
        ({"categories": ["Litter"]}, True),
        ({"categories": ["Litter", "Street vending"]}, False),
        ({"start": "2025-02-01"}, True),
        ({"start": "2025-02-01", "categories": ["Litter"]}, True),
        ({"start": "2024-06-01", "end": "2025-02-28"}, False),
    ],
)
def test_the_true_addresses_lie_within_the_bounds(summary, whole, choice, is_exact):
    study, true = analyse(summary, **choice).study, analyse(whole.cases, **choice).study.tally
    assert (study.tally.locations <= true.locations).all()
    assert study.tally.locations.sum() + study.unseen >= true.locations.sum()
    assert (study.unseen == 0) == is_exact


def test_the_command_keeps_weights_filters_and_undated_cases(scheduler, tmp_path, capsys):
    source, out = tmp_path / "cases.csv", tmp_path / "summary.parquet"
    rows = ["2024-03-04,Noise,2", "2024-03-20,Noise,0.5", ",Noise,4", "2024-03-04,Litter,8"]
    source.write_text("lon,lat,date,category,cost\n" + "".join(f"8.51,47.31,{r}\n" for r in rows))
    words = ["summarize", str(source), "-o", str(out), "--scheduler", scheduler]
    assert main([*words, "--weight", "cost", "--categories", "Noise", "--period", "month"]) == 0
    assert "Cases: 3, as 2 rows in 25 m cells, by month." in capsys.readouterr().err
    analysis = analyse(out, algorithm="k-means", n_clusters=1)
    assert (analysis.clusters.cases[0], analysis.clusters.weights[0]) == (3, 6.5)
    assert analyse(out, start="2024-03-01").cases.count() == 2
    assert "The summary holds only the cases in Noise." in analysis.cases.audit.notes

    before = out.read_bytes()
    assert main([*words, "--start", "2030-01-01"]) == 1
    assert main(["hotspots", str(out), "--scheduler", scheduler]) == 1
    assert "is a summary" in capsys.readouterr().err
    assert out.read_bytes() == before
    assert sorted(tmp_path.iterdir()) == [source, out]
