import json
from datetime import datetime, timedelta

import numpy as np
import pyarrow as pa
import pytest

from clustering.cases.options import NeedsAnswer, ReadOptions
from clustering.cases.sources import open_source
from clustering.cases.times import propose_closed, propose_time, read_times

MOMENTS = [datetime(2023, 1, 1) + timedelta(minutes=5347 * step) for step in range(120)]
DATE, CLOCK, FULL = "%m/%d/%Y", "%H:%M", "%Y-%m-%d %H:%M"
SERIALS = [str(45000 + step) for step in range(120)]
EPOCHS = [1_700_000_000_000 + 7_654_321 * step for step in range(120)]


def table(columns):
    """Build a table from lists, and from formats for strftime. A leading * is no part of a name."""
    return pa.table(
        {
            name.lstrip("*"): [at.strftime(v) for at in MOMENTS] if isinstance(v, str) else v
            for name, v in columns.items()
        }
    )


@pytest.mark.parametrize(
    "columns",  # The starred ones are the right answer.
    [
        {"updated_at": FULL, "closed_date": FULL, "due_date": FULL, "*created_date": FULL},
        {"Date Rptd": DATE, "*DATE OCC": f"{DATE} 12:00:00 AM", "*TIME OCC": "%H%M"},
        {"RPT_DT": DATE, "CMPLNT_TO_TM": CLOCK, "*CMPLNT_FR_DT": DATE, "*CMPLNT_FR_TM": CLOCK},
        {"REPORT_DATE": DATE, "REPORT_HOUR": "%H", "*OCC_DATE": DATE, "*OCC_HOUR": "%H"},
        {"Report Datetime": FULL, "Incident Date": DATE, "*Incident Datetime": FULL},
        {"*CRASH DATE": DATE, "*CRASH TIME": CLOCK, "Arrival time": CLOCK},
        {"*Date": DATE, "Day_of_Week": "%w", "*Time of day": CLOCK},
        {"*date": DATE, "response_time": "%M", "time_zone": "%H"},
        {"*date": DATE, "time": "00:00"},
        {"occurred": [""] * 110 + ["2024-03-31"] * 10, "*reported": FULL},
        {"date_of_birth": DATE, "*Month": "%Y-%m", "year": "%Y"},
        {"*year": "%Y", "year_built": "%Y"},
        {"*YEAR": "%Y", "*MONTH": "%B", "DAY_OF_WEEK": "%w", "*DAY": "%d", "*HOUR": "%H"},
        {"*UJAHR": "%Y", "*UMONAT": "%m", "*USTUNDE": "%H", "UWOCHENTAG": "%w"},
        {"*an": "%y", "*mois": "%m", "*jour": "%d", "*hrmn": CLOCK},
        {"Meldedatum": DATE, "*Tatzeit_Anfang_Datum": DATE, "*Tatzeit_Anfang_Stunde": "%H"},
        {"fecha_inicio": DATE, "hora_inicio": CLOCK, "*fecha_hecho": DATE, "*hora_hecho": CLOCK},
        {"DATA_REGISTRO": DATE, "*DATA_OCORRENCIA": DATE, "*HORA_OCORRENCIA": CLOCK},
        {"Date de clôture": FULL, "*Date de création": FULL},
        {"结案时间": FULL, "报案时间": FULL, "*案发时间": FULL},
        {"發生年度": "%Y", "發生月份": "%m", "*發生日期": "%Y%m%d", "*發生時間": "%H%M%S"},
        {"*發生年": "112", "*發生月": "%m", "*發生日": "%d", "*發生時": "%H", "*發生分": "%M"},
        {"zip": SERIALS, "Amount billed": SERIALS, "*Datum": SERIALS},
        {"phone": EPOCHS, "*created": EPOCHS},
        {"zip": SERIALS, "phone": EPOCHS, "case number": "%Y%m%d", "beat": "%Y", "time": "%H%M"},
        {"päivä": "%A", "*tapahtumapäivä": "%d.%m.%Y"},
        {"column 1": SERIALS, "*column 2": DATE, "column 3": "%H%M", "*column 4": CLOCK},
        {"column 1": EPOCHS, "*column 2": "%Y%m%d"},
        {"column 1": SERIALS, "*column 2": "%Y", "*column 3": "%m", "*column 4": "%d"},
        {"date": "unknown", "*when": MOMENTS, "flag": [True] * 120, "empty": [None] * 120},
    ],
    ids=lambda columns: " ".join(columns),
)
def test_the_time_of_the_case_is_proposed(columns):
    assert propose_time(table(columns)) == tuple(name[1:] for name in columns if name[0] == "*")


@pytest.mark.parametrize(
    "name",
    [
        "ClosedDate",
        "resolved_at",
        "Erledigt am",
        "date_clôture",
        "FECHA_CIERRE",
        "结案时间",
        "結案日期",
    ],
)
def test_the_closing_time_is_proposed(name):
    others = {"opened": FULL, "resolution": "none", "resolution_updated": FULL, "closed": "%w"}
    assert propose_closed(table(others), ("opened",)) is None
    assert propose_closed(table({**others, name: FULL}), ("opened",)) == name


def test_real_files_span_the_expected_dates(shared_data):
    folder = shared_data / "incidents"
    for key, expected in json.loads((folder / "expected.json").read_text()).items():
        name, _, sheet = key.partition("#")
        try:
            source = open_source(folder / name, ReadOptions(sheets=sheet))
        except NeedsAnswer as asked:
            layers = [layer for layer, _ in asked.question.choices]
            source = open_source(folder / name, ReadOptions(sheets=layers))
        rows = np.unique(np.linspace(0, len(source.table) - 1, 1000).astype(int))
        names = propose_time(source.table.take(rows))
        days = read_times(source.table, names, None, "none", (0, 0)).values.astype("datetime64[D]")
        assert f"{np.nanmin(days)} to {np.nanmax(days)}" == expected["time_span"], key
