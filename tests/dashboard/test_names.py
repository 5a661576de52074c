"""Districts' names keep clear of the numbered marks and of each other."""

import numpy as np
import pydeck
import shapely

from dashboard.maps.camera import Camera, fitted
from dashboard.maps.names import name_layer, with_sample_names
from dashboard.maps.places import mark_layers


def camera_on(bounds):
    longitude, latitude, zoom = fitted(bounds, (800, 700), 1)
    return Camera(pydeck.ViewState(longitude=longitude, latitude=latitude, zoom=zoom))


def test_a_name_steps_aside_for_a_mark():
    camera = camera_on([108.26, 22.76, 108.40, 22.87])
    [alone] = with_sample_names([], camera, dark=False)
    assert [row["shift"] for row in alone.data] == [[0, 0]] * 9

    marks = mark_layers("marks", [alone.data[0]["at"]], [1], [""])
    names, *on_top = with_sample_names(marks, camera, dark=False)
    assert on_top == marks
    assert names.data[0]["shift"] == [0, 20]  # Past the disc's 10 pixels and its own 8.


def test_of_two_names_that_collide_the_first_is_written():
    shapes = shapely.buffer(shapely.points([(8.5, 47.4), (8.501, 47.4), (8.6, 47.4)]), 0.0004)
    names = np.array(["First", "Second", "Far"], dtype=object)
    layer = name_layer(shapes, names, camera_on(shapely.total_bounds(shapes)), dark=False)
    assert [row["text"] for row in layer.data] == ["First", "Far"]
