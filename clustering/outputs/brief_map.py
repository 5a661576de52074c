"""The brief's map, laid out in the units of an SVG whose origin is its top left corner."""

import math
import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from clustering.cases.values import NO_CATEGORY
from clustering.hotspots.density import Grid
from clustering.hotspots.study import Study
from clustering.outputs.brief_heat import SafeHeat
from clustering.spatial.kernels import Floats

WIDTH, HEIGHT = 1000, 660
BADGE = 13  # Its radius.
_LEAST_METRES = 1500
_LABELS, _LABEL_CASES, _LABEL_LETTERS, _LETTER = 24, 20, 24, 7.5
# Where a badge may stand from its place, the nearest first.
_TURNS = np.exp(1j * np.pi * (np.arange(12) / 6 - 1 / 3))
_STEPS = np.multiply.outer(np.arange(0, 12 * BADGE, BADGE / 2), _TURNS).ravel()


class Mark(NamedTuple):
    """A place's outline and its badge, with a line between them."""

    label: str
    outline: str
    x: float
    y: float
    pointer: str


class Label(NamedTuple):
    text: str
    x: float
    y: float


class BriefMap:
    """The main body of a study's cases, and the `places`: shapes in metres, by their labels."""

    width, height, badge = WIDTH, HEIGHT, BADGE

    def __init__(self, study: Study, places: dict[str, Any], radius: float) -> None:
        shapes = np.array(list(places.values()), object)
        self._study, self._sheet = study, _sheet(study, shapes)
        self.heat = SafeHeat.of(study, self._sheet, radius)
        # What is drawn so far, which nothing later may cover: the scale bar and the arrow.
        self._taken = [shapely.box(0, HEIGHT - 50, 230, HEIGHT), shapely.box(940, 0, WIDTH, 80)]
        self.marks = self._marks(list(places), shapely.transform(shapes, self._on_sheet))
        self.labels = self._labels()

    @property
    def heat_box(self) -> dict[str, float]:
        """Where the heat's image goes."""
        grid, scale = self.heat.grid, self.heat.grid.cell / self._sheet.cell
        x, y = self._on_sheet(np.array([grid.west, grid.south + grid.rows * grid.cell]))
        return {"x": x, "y": y, "width": grid.columns * scale, "height": grid.rows * scale}

    @property
    def districts(self) -> list[str]:
        """A path for each polygon of the boundary."""
        if not (boundary := self._study.boundary):
            return []
        shapes = shapely.transform(boundary.in_metres(self._study.cases.projection), self._on_sheet)
        shown = shapes[shapely.intersects(shapes, shapely.box(0, 0, WIDTH, HEIGHT))]
        return [_path(shape) for shape in shapely.simplify(shown, 0.4)]

    @property
    def scale(self) -> tuple[float, str]:
        """The scale bar's length, and the round distance that it stands for."""
        longest = 200 * self._sheet.cell
        power = 10 ** math.floor(math.log10(longest))
        metres = max(digit * power for digit in (1, 2, 5) if digit * power <= longest)
        text = f"{metres // 1000:,} km" if metres >= 1000 else f"{metres} m"
        return metres / self._sheet.cell, text

    @property
    def north(self) -> float:
        """Degrees clockwise from the sheet's top to true north, at its middle."""
        sheet, projection = self._sheet, self._study.cases.projection
        middle = np.array([sheet.west, sheet.south]) + sheet.cell * np.array([WIDTH, HEIGHT]) / 2
        lonlat = projection.to_lonlat(middle) - np.array([0, 0.001])
        return round(math.degrees(math.atan2(*(middle - projection.to_metres(lonlat)[0]))), 1)

    def _on_sheet(self, xy: Floats) -> Floats:
        sheet = self._sheet
        return (xy - (sheet.west, sheet.south)) / sheet.cell * (1, -1) + (0, HEIGHT)

    def _marks(self, labels: Sequence[str], shapes: NDArray[Any]) -> list[Mark]:
        """Put each badge as near its place as it can stand without hiding any."""
        self._taken += list(shapes)
        marks = []
        for label, shape in zip(labels, shapes, strict=True):
            middle = shape.centroid
            x, y = middle.x + _STEPS.real, middle.y + _STEPS.imag
            spots = shapely.points(x.clip(BADGE, WIDTH - BADGE), y.clip(BADGE, HEIGHT - BADGE))
            room = shapely.distance(spots, shapely.GeometryCollection(self._taken))
            spot = spots[np.argmax(np.minimum(room, BADGE + 3))]
            pointer = shapely.shortest_line(spot, shape)
            self._taken += [spot.buffer(BADGE), pointer]
            line = _steps(shapely.get_coordinates(pointer))
            marks.append(Mark(label, _path(shape), round(spot.x, 1), round(spot.y, 1), line))
        return marks

    def _labels(self) -> list[Label]:
        """Name the busiest districts, where there is room."""
        labels: list[Label] = []
        for name, middle in _district_middles(self._study):
            text = name if len(name) <= _LABEL_LETTERS else f"{name[: _LABEL_LETTERS - 1]}…"
            wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)
            (x, y), half = self._on_sheet(middle).round(), _LETTER * (len(text) + wide) / 2 + 6
            box = shapely.box(x - half, y - 11, x + half, y + 11)
            if box.within(shapely.box(0, 0, WIDTH, HEIGHT)) and box.disjoint(self._taken).all():
                self._taken.append(box)
                labels.append(Label(text, x, y))
        return labels


def _sheet(study: Study, shapes: NDArray[Any]) -> Grid:
    """Return the ground that the map covers, with a cell for each of its units."""
    xy = study.locations
    low, high = (
        np.quantile(xy, 0.005, 0, method="higher"),
        np.quantile(xy, 0.995, 0, method="lower"),
    )
    held = shapely.MultiPoint([low, high]).envelope
    if study.boundary:  # All of it, unless the cases would shrink to a corner.
        districts = shapely.GeometryCollection(
            list(study.boundary.in_metres(study.cases.projection))
        ).envelope
        held = districts if districts.length < 2 * held.length else held
    west, south, east, north = shapely.total_bounds([held, *shapes])
    cell = 1.1 * max((east - west) / WIDTH, max(north - south, _LEAST_METRES) / HEIGHT)
    west, south = (west + east - WIDTH * cell) / 2, (south + north - HEIGHT * cell) / 2
    return Grid(west, south, cell, WIDTH, HEIGHT)


def _district_middles(study: Study) -> list[tuple[str, Floats]]:
    """Return the busiest districts, each with the middle of its cases."""
    if boundary := study.boundary:
        names, of_shape = np.unique(boundary.names(), return_inverse=True)
        codes = of_shape[boundary.locate(study.cases.lonlat)]
    elif written := study.cases.labels("district"):
        names, codes = np.array(written[0], object), written[1]
    else:
        return []
    counts = np.bincount(codes, minlength=len(names))
    return [
        (names[code], np.median(study.cases.xy[codes == code], axis=0))
        for code in np.lexsort([names, -counts])[:_LABELS]
        # A bare number would be taken for a rank.
        if counts[code] >= _LABEL_CASES and names[code] != NO_CATEGORY and not names[code].isdigit()
    ]


def _path(shape: Any) -> str:
    rings = shapely.get_rings(shapely.get_parts(shape))
    return "".join(f"{_steps(shapely.get_coordinates(ring)[:-1])}Z" for ring in rings)


def _steps(points: Floats) -> str:
    return "M" + " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
