"""The menus for an input's column roles and conventions. Each change reads the file again."""

from functools import cache, partial
from typing import Any
from zoneinfo import available_timezones

import streamlit as st

from clustering.cases.coordinates.systems import list_systems
from clustering.cases.sources import Source
from dashboard.inputs import Input
from dashboard.reading.preview import ROLES
from dashboard.widgets.choice import held

_HELP = {
    "point": "A column such as (47.37, 8.54) or POINT (8.54 47.37), in place of the other two.",
    "time": "When the case occurred or was opened. Choose several columns if the time is in parts.",
    "weight": "How much each case counts. Without one, each counts once.",
}
_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western European (Latin-1)",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1257": "Baltic",
    "gb18030": "Simplified Chinese (GBK)",
    "cp950": "Traditional Chinese (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean",
}
_AXES = {False: "Longitude or x first", True: "Latitude or y first"}
_DATE_ORDERS = {True: "03/04 is 3 April", False: "03/04 is March 4"}


def system_menu(placeholder: str, **keywords: Any) -> str | None:
    """Draw the searchable list of coordinate systems, which also takes a typed code."""
    labels = dict(list_systems())
    return st.selectbox(
        "Coordinate system",
        list(labels),
        None,
        lambda code: labels.get(code, code),
        help="The portal or the office that made the file can tell you its EPSG code. "
        "Amap and Tencent use GCJ-02, and Baidu uses BD-09.",
        placeholder=placeholder,
        accept_new_options=True,
        filter_mode="contains",
        **keywords,
    )


def choose_roles(chosen: Input, columns: list[str], roles: dict[str, tuple[str, ...]]) -> None:
    """Draw a menu of columns for each role. Clearing one leaves that role without a column."""

    def assign(role: str, value: str | list[str] | None) -> None:
        if role not in ("x", "y", "point"):
            chosen.change(**{role: value or ([] if role == "time" else "")})
            return
        # The other axis stays as shown. Coordinates are needed, so a cleared one is proposed anew.
        pair = {axis: next(iter(roles[axis]), None) for axis in "xy" if role != "point"}
        chosen.change(**dict.fromkeys(("x", "y", "point", "lat_first")) | pair | {role: value})

    for role, label in ROLES.items():
        names = [name for name in roles[role] if name in columns]
        common: dict[str, Any] = {"help": _HELP.get(role), "placeholder": "None"}
        key, on_change = f"role {role} {chosen.key}", partial(assign, role)
        if role == "time":
            common |= held(key, names, on_change)
            st.multiselect(label, columns, select_all=False, wrap=True, **common)
        else:
            common |= held(key, next(iter(names), None), on_change)
            st.selectbox(label, columns, None, **common)


def choose_conventions(chosen: Input, source: Source | None) -> None:
    """Draw the menus for what the reader otherwise works out. Clearing one hands it back."""
    reading = chosen.reading

    def option(name: str, value: Any) -> dict[str, Any]:
        return held(f"option {name} {chosen.key}", value, lambda new: chosen.change(**{name: new}))

    def menu(label: str, name: str, words: dict, help: str, found: str = "Automatic") -> None:
        value = getattr(reading, name)
        if value is not None:  # The command line may have given one that is not listed.
            words = words | {value: words.get(value, value)}
        keywords = option(name, value)
        st.selectbox(
            label, list(words), None, words.__getitem__, help=help, placeholder=found, **keywords
        )

    last = chosen.dataset.cases if chosen.dataset else None
    known = source or (None if last is None else last.source)
    if known and known.sheets:
        picked = [name for name in reading.sheets if name in known.sheets]
        with st.container(key="sheets"):
            st.multiselect("Sheets or layers", known.sheets, wrap=True, **option("sheets", picked))
    menu("Text encoding", "encoding", _ENCODINGS, "Change this if letters look garbled.")
    if not known:
        return
    menu("Axis order", "lat_first", _AXES, "Change this if the cases are in the wrong place.")
    menu("Date order", "day_first", _DATE_ORDERS, "For dates that could be read either way.")
    zone = None if last is None else last.time_zone
    menu(
        "Time zone",
        "time_zone",
        {"none": "Ignore Z and offsets", **_zones()},
        "Times that end in Z or an offset are moved to this zone; others are taken as local. "
        "Some files mark local times as Z: then ignore the offsets.",
        zone or "Local, as written",
    )
    with st.container(key="system"):
        assumed = "As the file states" if known.crs else "Longitude and latitude (WGS84)"
        system_menu(assumed, **option("crs", reading.crs))


@cache
def _zones() -> dict[str, str]:
    return {zone: zone for zone in sorted(available_timezones())}
