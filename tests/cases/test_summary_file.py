"""A summary that an earlier release wrote must still open. Never make the fixture again.

It holds 1,300 generated cases of 2024, two at each address: 900 of litter and 100 of noise spread
over 4 km², and 300 of noise at one spot. One more row had no coordinates.
"""

import json
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from clustering.analysis import analyse
from clustering.cases import Projection, Upload, read_cases
from clustering.cases.summary_file import KEY
from clustering.errors import CaseheatError
from dashboard.cli import main

FORMAT_1 = Path(__file__).with_name("summary-format-1.parquet")


def test_format_1_opens_as_the_cases_that_it_counts():
    analysis = analyse(FORMAT_1)
    cases = analysis.cases
    assert (len(cases), cases.count(), cases.addresses.sum()) == (1170, 1300, 650)
    assert (cases.audit.rows_read, cases.audit.excluded) == (1301, {"no coordinates": 1})
    assert cases.summary.resolution == "25 m cells, by month"
    assert cases.time_span == ("2024-01-01T00:00:00", "2024-12-01T00:00:00")
    assert analyse(FORMAT_1, categories=["Noise"]).cases.count() == 400
    (place,) = analysis.hotspots.table().itertuples()
    assert 300 <= place.cases == 2 * place.addresses < 360
    peak = Projection(8, 47).to_metres([place.longitude, place.latitude])[0]
    assert peak == pytest.approx([1050, 1050], abs=1)


def test_a_date_filter_keeps_whole_months():
    june, part = (
        analyse(FORMAT_1, start=f"2024-06-{first}", end=f"2024-06-{last}").cases.count()
        for first, last in (("01", "30"), ("10", "12"))
    )
    assert june == part > 0


def test_a_reach_fits_whole_cells_and_the_heat_hides_them():
    analysis = analyse(FORMAT_1, reach=150, heat_radius=25)
    assert (analysis.study.area.cell, analysis.heat.radius) == (50, 50)
    assert "a place reaches 125 m" in analysis.hotspots.notes[-1]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["backtest"], "Looking ahead needs single cases"),
        (["districts"], "Add a boundary file"),
        (["cluster", "--once-per-place"], "once needs single cases"),
        (["cluster", "--drop-piles"], "leave out the reading options"),
        (["cluster", "--algorithm", "dbscan", "--eps", "20"], "only find single cells"),
        (["inspect", "--left-out", "out.csv"], "rows left out needs single cases"),
        (["cluster", str(FORMAT_1)], "open it by itself"),
    ],
)
def test_what_needs_single_cases_is_refused(words, message, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main([words[0], str(FORMAT_1), *words[1:]]) == 1
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("change", "rows", "message"),
    [
        ({"format": 2}, None, "upgrade caseheat"),
        ({"cell_metres": 0}, None, "damaged"),
        ({"audit": None}, None, "damaged"),
        ({"period": "hour"}, None, "damaged"),
        ({}, 100, "do not add up"),
        ({}, 0, "do not add up"),
    ],
)
def test_a_later_or_changed_summary_is_refused(tmp_path, change, rows, message):
    table = pq.read_table(FORMAT_1)[:rows]
    about = json.loads(table.schema.metadata[KEY]) | change
    pq.write_table(table.replace_schema_metadata({KEY: json.dumps(about)}), tmp_path / "s.parquet")
    with pytest.raises(CaseheatError, match=message):
        read_cases(tmp_path / "s.parquet")


def test_a_cut_off_summary_is_refused():
    with pytest.raises(CaseheatError, match="cut off"):
        read_cases(Upload("summary.parquet", FORMAT_1.read_bytes()[:5000]))
