"""What the colours of the map's tiles mean, as markup."""

from collections.abc import Mapping, Sequence

from clustering.outputs.dots import Dots, certainty_colours
from clustering.outputs.heat import Heat, legend_stops
from dashboard.maps.tiles import Tiles


def legend(tiles: Tiles, locked: bool) -> str:
    """Return the legend of heat, or of certainty."""
    if isinstance(tiles.layer, Heat):
        _, values, ramp = zip(*legend_stops(tiles.top, dark=tiles.dark), strict=True)
        notes = [f"spread {tiles.layer.radius:,.0f} m from centres"] if tiles.of_centres else []
        notes += ["scale locked"] if locked else []
        title = " · ".join(["<b>Cases per km²</b>", *notes])
        return scale(title, ramp, [_short(value) for value in values])
    assert isinstance(tiles.layer, Dots), "A difference brings its own legend."
    ramp = certainty_colours(tiles.dark)
    if not tiles.layer.is_rough:
        ticks = [f"{stop / (len(ramp) - 1):.0%}" for stop in range(len(ramp))]
        return scale("<b>Certainty</b> · membership of own cluster", ramp, ticks)
    return keys({"Sure core": ramp[-1], "Borderline case": ramp[0]})


def keys(colours: Mapping[str, str]) -> str:
    """Return a swatch beside each name. The names are markup."""
    each = (
        f'<span><i style="background: {colour}"></i>{name}</span>'
        for name, colour in colours.items()
    )
    return f'<div class="legend keys">{"".join(each)}</div>'


def scale(title: str, ramp: Sequence[str], values: Sequence[str]) -> str:
    """Return a ramp of colours with evenly spaced `values`. `title` is markup."""
    ticks = "".join(
        f'<span style="left: {stop / (len(values) - 1):.1%}">{value}</span>'
        for stop, value in enumerate(values)
    )
    return (
        f'<div class="legend">{title}'
        f'<div class="ramp" style="background: linear-gradient(90deg, {", ".join(ramp)})"></div>'
        f'<div class="ticks">{ticks}</div></div>'
    )


def _short(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
