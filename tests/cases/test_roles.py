import numpy as np
import pyarrow as pa
import pytest

from clustering.cases import NeedsAnswer, ReadOptions
from clustering.cases.columns.roles import assign_roles
from clustering.errors import CaseheatError

ROWS = 200
random = np.random.default_rng(0)
CELLS = {
    "lon": random.normal(8.5, 0.02, ROWS).round(5),
    "lat": random.normal(47.4, 0.02, ROWS).round(5),
    "far lon": random.normal(121.5, 0.02, ROWS).round(5),
    "east": random.normal(2683000, 2000, ROWS).round(),
    "north": random.normal(1245000, 2000, ROWS).round(),
    "cost": random.uniform(1, 50, ROWS).round(2),
    "serial": np.arange(ROWS),
    "code": random.integers(1, 9, ROWS),
    "word": random.choice(["Alpha", "Beta", "Gamma"], ROWS),
    "open": random.choice(["Abierto", "Cerrado"], ROWS),
    "blank": [""] * ROWS,
    "zero": [0] * ROWS,
    "point": ["(47.41234, 8.51234)"] * ROWS,
}
CELLS["sparse"] = [*CELLS["lon"][:20], *[""] * (ROWS - 20)]
USUAL = {"x": "lon", "y": "lat", "id": "serial"}


def roles(columns, crs=None, **options):
    table = pa.table({name: list(map(str, CELLS[kind])) for name, kind in columns.items()})
    return assign_roles(table, ReadOptions(**options), crs)


# Headers in the manner of several portals. "=" gives a column's role, and ":" its kind of values.
@pytest.mark.parametrize(
    "header",
    [
        "ID:serial,Case Number=id,Block=place,IUCR:code,Primary Type=category,Description,"
        "Location Description,Beat:code,District=district:code,Ward:code,X Coordinate:east,"
        "Y Coordinate:north,Latitude=y,Longitude=x,Location:point",
        "DR_NO=id,AREA:code,AREA NAME=district,Rpt Dist No:code,Crm Cd:code,Crm Cd Desc=category,"
        "Vict Sex,Premis Desc,Status Desc=status,LOCATION=place,Cross Street,LAT=y,LON=x",
        "X:east,Y:north,OBJECTID:serial,EVENT_UNIQUE_ID=id,DIVISION,LOCATION_TYPE,OFFENCE,"
        "MCI_CATEGORY=category,NEIGHBOURHOOD_158=district,LONG_WGS84=x,LAT_WGS84=y",
        "SR_NUMBER=id,SR_TYPE=category,STATUS=status,STREET_ADDRESS=place,STATE,STREET_TYPE,"
        "COMMUNITY_AREA=district:code,LATITUDE=y,LONGITUDE=x",
        "ID DECLARATION=id,TYPE DECLARATION=category,SOUS TYPE DECLARATION,ADRESSE=place,"
        "ARRONDISSEMENT=district:code,geo_point_2d=point:point",
        "num_expediente=id,localizacion=place,cod_distrito:code,distrito=district,tipo_vehiculo,"
        "tipo_accidente=category,estado_meteorológico,coordenada_x_utm=x:east,"
        "coordenada_y_utm=y:north",
        "folio=id,delito=category,estado,colonia,alcaldia=district,calle=place,longitud=x,latitud=y",
        "事件编号=id,事件类型=category,处理状态=status,所属区=district,事发地址=place,经度=x,纬度=y",
        "案件編號=id,案類=category,案件狀態=status,行政區=district,發生地點=place,經度=x,緯度=y",
        "Vorgangsnummer=id,Kategorie=category,Status=status,Straße=place,Stadtteil=district,"
        "Längengrad=x,Breitengrad=y",
        "LINREFX:east,LINREFY:north,XGCSWGS84=x,YGCSWGS84=y,max:cost,may:cost",
        "Protocollo=id,Tipologia=category,Stato=status:open,Indirizzo=place,Quartiere=district,"
        "Longitudine=x,Latitudine=y",
        "protocolo=id,natureza=category,situação=status:open,endereço=place,bairro=district,"
        "longitude=x,latitude=y",
        "meldingsnummer=id,hoofdcategorie=category,straatnaam=place,wijk=district,lengtegraad=x,"
        "breedtegraad=y",
        "kategoria=category,ulica=place,dzielnica=district,Długość geograficzna=x,"
        "Szerokość geograficzna=y",
        "end_lat:lat,end_lng:lon,start_lng=x,start_lat=y",
        "gcj_lng:lon,gcj_lat:lat,wgs_lng=x,wgs_lat=y",
        "column 1:serial,id:code,category:serial,status:serial,location:point,street:blank,"
        "email address,victim age category,lon=x,lat=y",
        "Rechtswert=x:east,Hochwert=y:north,Länge:cost,Breite:blank",
    ],
)
def test_roles_are_proposed(header):
    columns, expected = {}, {}
    for entry in header.split(","):
        entry, _, kind = entry.partition(":")
        name, _, role = entry.partition("=")
        columns[name] = kind or USUAL.get(role, "word")
        expected |= {role: name} if role else {}
    assert {role: name for role, name in vars(roles(columns)).items() if name} == expected


def test_the_system_and_the_gaps_decide_between_pairs():
    columns = {"X": "east", "Y": "north", "lon": "lon", "lat": "lat"}
    assert roles(columns).x == "lon"
    assert roles(columns, "EPSG:2056").x == "X"
    assert roles(columns | {"lon": "sparse"}).x == "X"
    assert roles(columns | {"lon": "zero", "lat": "zero", "where": "point"}).point == "where"


def test_choices_stand_in_any_spelling():
    columns = {"X": "east", "Y": "north", "lon": "lon", "lat": "lat", "Crime type": "word"}
    found = roles(columns | {"Total Cost": "cost"}, x="x", weight="total_cost", category="")
    assert (found.x, found.y, found.weight, found.category) == ("X", "Y", "Total Cost", None)
    assert roles(columns, place="CRIMETYPE").category is None
    with pytest.raises(CaseheatError, match="no column 'when'"):
        roles(columns, time="when")


def headerless(*kinds, **options):
    return roles({f"column {i}": kind for i, kind in enumerate(kinds, 1)}, **options)


def test_without_a_header_the_values_show_the_coordinates():
    found = headerless("serial", "word", "cost", "lat", "far lon", "code")
    assert (found.x, found.y, found.id) == ("column 5", "column 4", None)
    assert headerless("serial", "east", "north", crs="2056").x == "column 2"
    assert headerless("word", "point").point == "column 2"
    assert headerless("lat", "lon", lat_first=True).x == "column 1"


@pytest.mark.parametrize(
    ("kinds", "option"),
    [(("lat", "lon"), "lat_first"), (("east", "north"), "crs"), (("code", "serial", "word"), "x")],
)
def test_without_a_header_what_is_open_is_asked(kinds, option):
    with pytest.raises(NeedsAnswer) as asked:
        headerless(*kinds)
    assert asked.value.question.option == option


def test_other_numbers_are_not_taken_for_coordinates():
    with pytest.raises(NeedsAnswer) as asked:
        roles({"length": "lon", "width": "lat", "max": "cost", "may": "cost"})
    assert [name for name, _ in asked.value.question.choices] == ["length", "width", "max", "may"]
