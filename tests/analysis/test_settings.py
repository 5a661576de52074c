from dataclasses import fields
from datetime import date, datetime

import pytest

from clustering import CaseheatError, Settings
from clustering.cases.options import Filters, ReadOptions
from clustering.settings import OPTIONS, PARAMETER_NAMES, PlaceOptions

EVERYTHING = Settings(
    ReadOptions(crs="EPSG:2056", x="e", y="n", time="", category="类别", day_first=False),
    Filters(("a,b", "c & d"), date(2024, 1, 1), date(2024, 3, 31)),
    "dbscan",
    {"eps": 12.5, "min_samples": 3},
    heat_radius=350,
)


def test_the_query_spells_only_what_differs():
    assert Settings().to_query() == {}
    assert Settings(parameters={"rho": 1}).to_query() == {"rho": "1"}
    assert Settings.from_query(EVERYTHING.to_query()) == (EVERYTHING, [])


def test_every_field_has_one_spelling():
    names = [option.name for option in OPTIONS]
    parts = (ReadOptions, Filters, PlaceOptions, Settings)
    held = {field.name for part in parts for field in fields(part)}
    assert set(names) == held - {"reading", "filters", "places", "parameters"}
    assert len({*names, *PARAMETER_NAMES}) == len(names) + len(PARAMETER_NAMES)


def test_equal_meanings_are_one_cache_key():
    spelled_out = Settings(filters=Filters(("b", "a")), parameters=dict(Settings().parameters))
    assert len({spelled_out, Settings().changed(categories=["a", "b", "a"])}) == 1


def test_a_bad_link_keeps_its_good_values():
    query = {"alpha": "nan", "rho": ["0.1", "0.5"], "start": "soon", "algorithm": "x", "view": "y"}
    settings, messages = Settings.from_query(query)
    assert settings == Settings(parameters={"rho": 0.5})
    assert len(messages) == 3


def test_another_algorithm_starts_from_its_defaults():
    assert EVERYTHING.changed(algorithm="k-means").parameters["n_clusters"] == 30
    assert EVERYTHING.changed(algorithm="dbscan", eps="20").parameters["min_samples"] == 3
    assert Settings().changed(end=datetime(2024, 3, 31, 12)).filters.end == date(2024, 3, 31)


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"alpha": 5}, "alpha must be a number from"),
        ({"eps": 5}, "no parameter 'eps'"),
        ({"heat_radius": 0}, "heat_radius must be"),
        ({"day_first": "maybe"}, "yes or no"),
        ({"start": "2024-02-01", "end": "2024-01-01"}, "after the end"),
    ],
)
def test_refusals_name_the_cause(values, cause):
    with pytest.raises(CaseheatError, match=cause):
        Settings().changed(**values)
