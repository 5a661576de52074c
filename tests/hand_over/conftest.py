import geopandas
import pytest
import shapely

from tests.hand_over.towns import ORIGIN, town


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder, with town.csv, even.csv, and wards.geojson over the town's south."""
    monkeypatch.chdir(tmp_path)
    town().to_csv("town.csv", index=False)
    town((0, 0, 0)).to_csv("even.csv", index=False)
    shapes = shapely.box([0, 2000], 0, [2000, 4000], 2000)
    wards = geopandas.GeoDataFrame({"name": ["Quay", "Mill"]}, geometry=shapes, crs=ORIGIN.crs)
    wards.to_crs(4326).to_file("wards.geojson")
    return tmp_path
