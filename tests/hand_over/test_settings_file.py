import json
from datetime import date
from pathlib import Path

import pytest

from clustering.cases.options import Filters, ReadOptions, Upload
from clustering.errors import CaseheatError
from clustering.settings import PlaceOptions, Settings
from clustering.settings_file import Saved
from dashboard.cli import main
from tests.hand_over.towns import town


def test_format_1_keeps_its_meaning():
    """Users have files like this one. Never edit it: add a fixture for each later format."""
    reading = ReadOptions(
        sheets=("2024", "2025"),
        encoding="gbk",
        crs="GCJ-02",
        x="经度",
        y="纬度",
        point="",
        lat_first=False,
        time=("day", "hour"),
        closed="done",
        day_first=True,
        time_zone="Asia/Taipei",
        category="kind",
        id="number",
        status="state",
        place="street",
        district="ward",
        weight="cost",
        keep_strays=True,
        drop_repeated_ids=True,
        drop_piles=True,
    )
    settings = Settings(
        reading=reading,
        filters=Filters(("Litter", "Noise"), date(2024, 1, 1), date(2024, 12, 31), True),
        algorithm="dbscan",
        parameters={"eps": 50, "min_samples": 30},
        heat_radius=300,
        places=PlaceOptions(400, "month", "NAME", "population", 200, 2.5),
    )
    saved = Saved.read(Path(__file__).with_name("format-1.json"))
    assert saved == Saved(settings, "wards.geojson")
    assert Saved.read(Upload("again.json", saved.to_json())) == saved


def test_a_format_1_file_that_names_nothing_keeps_its_defaults():
    settings = Saved.read(Upload("a", b'{"format": 1, "settings": {}}')).settings
    assert settings.places == PlaceOptions(250, "auto", None, None, 100, 1)
    assert (settings.heat_radius, settings.algorithm) == (200, "ef-means")


def test_a_hand_may_write_numbers_and_switches_as_json_does():
    text = '\ufeff{"format": 1, "settings": {"reach": 300, "drop_piles": true, "categories": "A"}}'
    expected = Settings().changed(reach=300, drop_piles=True, categories=["A"])
    assert Saved.read(Upload("a", text.encode())).settings == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"format": 2, "anything": 1}', "from a later caseheat"),
        (b'{"format": 1,\n"settings": {,}}', "not valid JSON at line 2"),
        (b'{"type": "FeatureCollection"}', "not a settings file"),
        (b'{"format": 1, "settings": {}, "reach": 300}', "not a settings file"),
        (b'{"format": 1, "settings": {}, "boundary": 3}', "not a settings file"),
        (b"\x89PNG\r\n", "not a settings file"),
        (b"[]", "not a settings file"),
        (b'{"format": 1, "settings": {"raech": "300"}}', "unknown setting, 'raech'"),
        (b'{"format": 1, "settings": {"reach": "far"}}', "cannot be used"),
        (b'{"format": 1, "settings": {"reach": [1, 2]}}', "reach must be one value"),
        (b'{"format": 1, "settings": {"categories": [null]}}', "must be a list of names"),
        (b'{"format": 1, "settings": {"eps": "50"}}', "no parameter 'eps'"),
    ],
)
def test_a_doubtful_file_is_refused_whole(content, cause):
    with pytest.raises(CaseheatError, match=f"mine.json.*{cause}"):
        Saved.read(Upload("mine.json", content))


@pytest.fixture
def run(folder, capsys):
    def run(words, status=0):
        assert main(words.split()) == status
        return capsys.readouterr()

    return run


def test_settings_rerun_on_a_later_export_and_options_override_them(run):
    cases = town()
    cases[cases["opened"] < "2024-12-01"].to_csv("earlier.csv", index=False)
    options = "--categories Noise --start 2023-06-01 --reach 400"
    run(f"hotspots earlier.csv {options} --save-settings s.json")
    assert run("hotspots town.csv --settings s.json") == run(f"hotspots town.csv {options}")
    overridden = run("hotspots town.csv --settings s.json --categories Litter --start=")
    assert overridden == run("hotspots town.csv --categories Litter --reach 400")


def test_filters_that_no_longer_fit_are_pointed_out(run):
    run("inspect town.csv --end 2024-06-30 --categories Noise --categories Gone --save-settings s")
    told = run("hotspots town.csv --settings s").err
    assert "end on 2024-06-30, and the cases go on to 2024-12-31" in told
    assert "no case has: Gone." in told


def test_a_boundary_cannot_be_forgotten(run):
    first = run("hotspots town.csv --boundary ./wards.geojson --save-settings s.json")
    assert json.loads(Path("s.json").read_bytes())["boundary"] == "wards.geojson"
    assert "Name it with --boundary" in run("hotspots town.csv --settings s.json", 1).err
    assert run("hotspots town.csv --settings s.json --boundary wards.geojson") == first
    run("inspect town.csv --settings s.json")
