"""A generated table in workbooks, Parquet, JSON and layers, alone and in several parts."""

import gzip
import io
import json
import random
import sqlite3
import zipfile
from contextlib import closing
from datetime import date, datetime, time

import geopandas as gpd
import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import shapely
import xlwt

from clustering.cases import NeedsAnswer, ReadOptions, Upload
from clustering.cases.formats import parts
from clustering.cases.formats.detect import File, find_sheets
from clustering.cases.sources import open_source
from clustering.errors import CaseheatError

FRAME = pd.DataFrame(
    {
        "id": ["007", "008", "010", "011"],
        "opened": ["2024-03-01", "2024-03-02", "2024-03-03", "2024-03-31"],
        "category": ["Müll", "Lärm", "Grünfläche", "=1+1"],
        "lon": [8.51, 8.52, 8.53, 8.54],
        "lat": [47.31, 47.32, 47.33, 47.34],
    }
)
RECORDS = FRAME.to_dict("records")
GRID = [list(FRAME), *FRAME.to_numpy().tolist()]
POINTS = gpd.GeoDataFrame(
    FRAME.iloc[:, :3], geometry=gpd.points_from_xy(FRAME.lon, FRAME.lat), crs=4326
)
SWISS = POINTS.to_crs(2056)
AREAS = SWISS.set_geometry(SWISS.buffer(50))


def opened(*files, **options):
    files = [data if isinstance(data, bytes) else data.encode() for data in files]
    uploads = [Upload(f"{number}.csv", data) for number, data in enumerate(files, 1)]
    return open_source(uploads, ReadOptions(**options))


def saved(write, **settings):
    file = io.BytesIO()
    write(file, **settings)
    return file.getvalue()


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


def xlsx(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cell in (cell for row in sheet for cell in row if cell.data_type == "f"):
            cell.data_type = "s"
    return saved(book.save)


def xls(rows):
    book = xlwt.Workbook()
    sheet = book.add_sheet("cases")
    for number, row in enumerate(rows):
        for at, cell in enumerate(row):
            sheet.write(number, at, cell)
    return saved(book.save)


def shapefile(folder, frame, name="cases", **settings):
    frame.to_file(folder / "layer.shp", **settings)
    return {name + path.suffix: path.read_bytes() for path in folder.glob("layer.*")}


def geopackage(folder, **layers):
    for name, frame in layers.items():
        frame.to_file(folder / "cases.gpkg", layer=name)
    return (folder / "cases.gpkg").read_bytes()


def xy(source):
    return np.column_stack([source.table["geometry_x"], source.table["geometry_y"]])


TITLES = [["Report"], ["Exported", date(2024, 4, 1)], []]
TABLES = {
    "xlsx": lambda: xlsx(cases=GRID),
    "xlsx with titles": lambda: xlsx(
        cases=[*TITLES, *GRID[:3], [], GRID[0], *GRID[3:], ["Total", 4]]
    ),
    "xls": lambda: xls(GRID),
    "parquet": lambda: saved(FRAME.astype({"category": "category"}).to_parquet),
    "array": lambda: json.dumps(RECORDS),
    "utf-16": lambda: json.dumps(RECORDS, ensure_ascii=False).encode("utf-16"),
    "lines": lambda: gzip.compress("\r\n".join(map(json.dumps, RECORDS)).encode()),
    "under a key": lambda: json.dumps({"result": {"fields": [{"id": "id"}], "records": RECORDS}}),
    "arrays": lambda: FRAME.to_json(orient="split"),
    "zipped": lambda: zipped({"a/cases.json": json.dumps(RECORDS), "README.txt": "Generated."}),
}


@pytest.mark.parametrize("way", TABLES)
def test_tables(way):
    source = opened(TABLES[way]())
    assert (source.table.to_pylist(), source.crs, source.sheets) == (RECORDS, None, ())


def arcgis():
    features = [
        {"attributes": dict(list(record.items())[:3]), "geometry": {"x": point.x, "y": point.y}}
        for record, point in zip(RECORDS, SWISS.geometry, strict=True)
    ]
    return json.dumps({"spatialReference": {"wkid": 2056}, "features": features})


LAYERS = {
    "geojson": lambda _: SWISS.to_json(drop_id=True),
    "arcgis": lambda _: arcgis(),
    "geoparquet": lambda _: saved(SWISS.to_parquet),
    "geoarrow": lambda _: saved(SWISS.to_parquet, geometry_encoding="geoarrow"),
    "geopackage": lambda folder: geopackage(folder, cases=SWISS, districts=AREAS),
    "shapefile": lambda folder: zipped(
        shapefile(folder, SWISS, "a/b/cases", encoding="cp1252")
        | shapefile(folder, AREAS, "a/districts")
        | {"__MACOSX/a/b/._cases.shp": b"\0\5\x16\7", "a/b/cases.shp.xml": "<?xml ?>"}
    ),
}


@pytest.mark.parametrize("way", LAYERS)
def test_layers(way, tmp_path):
    source = opened(LAYERS[way](tmp_path))
    assert source.table.to_pydict().items() >= FRAME.iloc[:, :3].to_dict("list").items()
    assert (source.crs, source.table.num_columns) == ("EPSG:2056", 5)
    np.testing.assert_array_equal(xy(source), SWISS.get_coordinates())


@pytest.mark.parametrize("way", [*TABLES, *LAYERS])
def test_a_cut_off_file_is_refused(way, tmp_path):
    data = TABLES[way]() if way in TABLES else LAYERS[way](tmp_path)
    for share in (0.3, 0.6):
        with pytest.raises(CaseheatError, match="cut off"):
            opened(data[: int(len(data) * share)])


@pytest.mark.parametrize("way", ["xlsx", "xls", "parquet", "lines", "zipped", "array", "arrays"])
def test_damage_never_escapes_as_another_error(way):
    data, draw, refused = TABLES[way](), random.Random(0), 0
    for _ in range(60):
        damaged = bytearray(data if isinstance(data, bytes) else data.encode())
        damaged[draw.randrange(len(damaged))] = draw.randrange(256)
        try:
            opened(bytes(damaged)).table.validate(full=True)
        except CaseheatError:
            refused += 1
    assert refused


def test_sheets_keep_types_and_may_lack_a_header():
    rows = [
        [12345678901, datetime(2024, 3, 1), time(8, 5), 7],
        [2, datetime(2024, 3, 1, 9), None, "A"],
    ]
    assert opened(xlsx(cases=rows)).table.to_pydict() == {
        "column 1": [12345678901, 2],
        "column 2": [datetime(2024, 3, 1), datetime(2024, 3, 1, 9)],
        "column 3": [time(8, 5), None],
        "column 4": ["7", "A"],
    }


def test_nested_and_mixed_values():
    records = [
        {"id": 10**20, "location": {"latitude": "47.3"}, "tags": ["a"], "at": None},
        {"id": 1, "location": None, "at": {"type": "Point", "coordinates": [8.5, 47.3]}},
    ]
    source = opened("\n".join(map(json.dumps, records)) + '\n{"id": 3, "loc')
    assert source.malformed == ('{"id": 3, "loc',)
    assert source.table.to_pydict() == {
        "id": [str(10**20), "1"],
        "location.latitude": ["47.3", None],
        "tags": ['["a"]', None],
        "at": [None, "POINT (8.5 47.3)"],
    }
    table = pa.table({"location": [{"latitude": 47.3}], "tags": [["a"]]})
    source = opened(saved(lambda file: pq.write_table(table, file)))
    assert source.table.to_pylist() == [{"location.latitude": 47.3, "tags": '["a"]'}]


def test_only_points_give_coordinates():
    shapes = [shapely.MultiPoint([(8, 47)]), None, shapely.Point(), shapely.box(8, 47, 9, 48)]
    source = opened(POINTS.set_geometry(shapes, crs=4326).to_json())
    assert source.table["geometry_x"].to_pylist() == [8, None, None, None]
    assert source.crs == "EPSG:4326"
    assert source.notes[0].startswith("1 of the geometries")
    with pytest.raises(CaseheatError, match="not points"):
        opened(AREAS.to_json())


def test_polygons_can_be_read_as_layers(tmp_path):
    packed = zipped(shapefile(tmp_path, AREAS))
    for data in (AREAS.to_json().encode(), geopackage(tmp_path, districts=AREAS), packed):
        (sheet,) = find_sheets(File("districts", data))
        assert sheet.read().crs == "EPSG:2056"
        assert shapely.equals(sheet.read().geometry, AREAS.geometry.to_numpy()).all()


@pytest.mark.parametrize(
    ("encoding", "word"), [("utf-8", "Süd"), ("cp1252", "Süd"), ("gbk", "噪音扰民")]
)
def test_shapefiles_without_a_stated_encoding(encoding, word, tmp_path):
    files = shapefile(tmp_path, SWISS.assign(category=word), encoding=encoding)
    del files["cases.cpg"]
    assert opened(zipped(files)).table["category"][0].as_py() == word


def test_a_shapefile_needs_its_sidecars(tmp_path):
    files = shapefile(tmp_path, SWISS)
    uploads = [Upload(name, data) for name, data in files.items()]
    for source in (tmp_path / "layer.shp", uploads):
        np.testing.assert_array_equal(
            xy(open_source(source, ReadOptions())), SWISS.get_coordinates()
        )
    with pytest.raises(CaseheatError, match="lacks its"):
        opened(files["cases.shp"])
    with pytest.raises(CaseheatError, match="cut off"):
        opened(zipped(files | {"cases.dbf": files["cases.dbf"][:-100]}))


def test_shapefiles_of_one_name_keep_their_own_sidecars(tmp_path):
    for month, rows in {"march": SWISS[:2], "april": SWISS[2:]}.items():
        (tmp_path / month).mkdir()
        shapefile(tmp_path / month, rows)
    source = open_source(
        [tmp_path / "march/layer.shp", tmp_path / "april/layer.shp"], ReadOptions()
    )
    assert source.table["id"].to_pylist() == list(FRAME["id"])


def test_an_archive_skips_what_is_no_table_but_not_what_is_damaged():
    text = FRAME.to_csv(index=False)
    source = opened(zipped({"cases.csv": text, "about.json": '{"title": "Cases"}'}))
    assert len(source.table) == len(FRAME)
    assert "'about.json'" in source.notes[0]
    with pytest.raises(CaseheatError, match=r"more\.json: .* cut off"):
        opened(zipped({"cases.csv": text, "more.json": json.dumps(RECORDS)[:-9]}))


def test_several_sheets_ask():
    book = xlsx(March=GRID[:3], April=GRID[:1] + GRID[3:])
    for sheets in ((), ("March", "May")):
        with pytest.raises(NeedsAnswer) as asked:
            opened(book, sheets=sheets)
        assert asked.value.question.choices == (("March", "March"), ("April", "April"))
    april, both = opened(book, sheets="April"), opened(book, sheets=("April", "March"))
    assert (april.table.to_pylist(), april.sheets) == (RECORDS[2:], ("March", "April"))
    assert both.table.to_pylist() == RECORDS
    assert april.digest != both.digest


def test_files_join_by_name_whatever_the_order_case_and_type():
    later = FRAME[2:].iloc[:, ::-1].rename(columns=str.upper).assign(ward=3)
    source = opened(FRAME[:2].to_csv(index=False), saved(later.to_parquet, index=False))
    assert source.table.to_pydict() == FRAME.astype(str).to_dict("list") | {
        "ward": [None, None, 3, 3]
    }
    assert "'ward'" in source.notes[0]
    assert source.name == "1.csv and 1 more"


def test_the_same_rows_twice_count_once():
    text = FRAME.to_csv(index=False).encode()
    source = opened(text, gzip.compress(text))
    assert len(source.table) == len(FRAME)
    assert "counted once" in source.notes[0]


def test_layers_are_brought_to_one_system():
    unplaced = SWISS[:1].set_geometry([shapely.Point(0, 0)], crs=2056)
    files = POINTS[:2].to_json(), pd.concat([SWISS[2:], unplaced]).to_json()
    source = opened(*files)
    assert source.crs == "EPSG:4326"
    np.testing.assert_allclose(xy(source), [*FRAME[["lon", "lat"]].to_numpy(), (0, 0)], atol=1e-6)
    with pytest.raises(CaseheatError, match="different coordinate systems"):
        opened(*files, crs="EPSG:2056")


def test_files_that_do_not_belong_together_are_refused():
    text = FRAME.to_csv(index=False)
    for other, cause in [
        ("a,b\n1,2\n", "no column in common"),
        (POINTS.to_json(), "no geometry"),
        ("%PDF-1.7", "2.csv: The file is a PDF"),
    ]:
        with pytest.raises(CaseheatError, match=cause):
            opened(text, other)


def test_a_file_cannot_name_another(tmp_path):
    other = tmp_path / "other.csv"
    FRAME.to_csv(other)
    virtual = (
        f'<OGRVRTDataSource><OGRVRTLayer name="other"><SrcDataSource>{other}</SrcDataSource>'
        "</OGRVRTLayer></OGRVRTDataSource>"
    )
    files = shapefile(tmp_path, SWISS)
    for data in (virtual, zipped({"a.vrt": virtual}), zipped(files | {"cases.shp": virtual})):
        with pytest.raises(CaseheatError, match=r"XML|no table"):
            opened(data)

    link = {"type": "link", "properties": {"href": str(tmp_path / "layer.prj")}}
    assert opened(json.dumps(SWISS.to_geo_dict() | {"crs": link})).crs is None

    geopackage(tmp_path, cases=SWISS)
    with closing(sqlite3.connect(tmp_path / "cases.gpkg")) as database, database:
        database.execute("PRAGMA writable_schema = ON")
        sql = f"CREATE VIRTUAL TABLE other USING VirtualText('{other}', 'UTF-8')"
        database.execute(
            "INSERT INTO sqlite_master VALUES ('table', 'other', 'other', 0, ?)", [sql]
        )
    with pytest.raises(CaseheatError, match="outside the file"):
        opened((tmp_path / "cases.gpkg").read_bytes())


def test_a_coordinate_system_cannot_name_a_file(tmp_path):
    table = pq.read_table(pa.py_buffer(saved(SWISS.to_parquet)))
    about = {"encoding": "WKB", "crs": f"+init={tmp_path}/systems:1"}
    geo = json.dumps({"primary_column": "geometry", "columns": {"geometry": about}})
    with pytest.raises(CaseheatError, match="another file"):
        opened(
            saved(lambda file: pq.write_table(table.replace_schema_metadata({"geo": geo}), file))
        )


def test_a_system_without_a_code_is_kept(tmp_path):
    local = POINTS.to_crs("+proj=tmerc +lon_0=8.4 +lat_0=47.1 +ellps=GRS80")
    packed = zipped(shapefile(tmp_path, local))
    for data in (saved(local.to_parquet), geopackage(tmp_path, cases=local), packed):
        source = opened(data)
        points = gpd.points_from_xy(*xy(source).T, crs=source.crs).to_crs(4326)
        np.testing.assert_allclose([points.x, points.y], [FRAME.lon, FRAME.lat], atol=1e-7)


def test_packed_formats_keep_to_the_limit(monkeypatch):
    monkeypatch.setattr(parts, "MAX_UNPACKED", 100_000)
    text = "lon,lat\n" + "8.5,47.3\n" * 7000
    repeats = saved(pd.DataFrame({"note": ["x" * 1000] * 200}).to_parquet)
    nested = zipped({"a": gzip.compress(text.encode()), "b": zipped({"b.csv": text})})
    for data in (zipped({"a.csv": text * 2}), xlsx(cases=GRID * 200), repeats, nested):
        with pytest.raises(CaseheatError, match="unpacks"):
            opened(data)


@pytest.mark.parametrize(("cell", "cause"), [("XFD3", "columns"), ("ZZ1000000", "cells")])
def test_a_far_cell_is_refused_before_the_sheet_is_laid_out(cell, cause):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active[cell] = 1
    with pytest.raises(CaseheatError, match=cause):
        opened(saved(book.save))


def test_real_exports_have_every_row(shared_data):
    folder = shared_data / "incidents"
    for key, expected in json.loads((folder / "expected.json").read_text()).items():
        name, _, sheet = key.partition("#")
        try:
            source = open_source(folder / name, ReadOptions(sheets=sheet))
        except NeedsAnswer as asked:
            source = open_source(folder / name, ReadOptions(tuple(dict(asked.question.choices))))
        assert (len(source.table), source.malformed) == (expected["rows"], ())
        assert source.crs in (None, expected["crs"])
