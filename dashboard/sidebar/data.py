"""Chooses the cases: the sample, the file named at the start, or an upload."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from uuid import uuid4

import streamlit as st

import sample_data
from clustering.analysis import analyse
from clustering.cases import Cases
from clustering.cases.options import NeedsCRS, ReadOptions, Upload
from clustering.errors import CaseheatError
from clustering.settings import Settings
from dashboard.serve import LAUNCH
from dashboard.sidebar import link
from dashboard.widgets.text import say

# A full PROJ definition can name files on the server, so a visitor may give only a code.
_CRS_CODE = re.compile(r"([A-Za-z]{3,8}:)?[0-9]{1,8}")


@dataclass(frozen=True)
class Dataset:
    """Cases that have been read. `kind` is sample, file or upload."""

    kind: str
    name: str
    cases: Cases
    reading: ReadOptions


@dataclass
class Arrival:
    """The newest file, which may still need an answer before it can be read."""

    kind: str
    source: Path | Upload
    reading: ReadOptions
    key: str = field(default_factory=lambda: uuid4().hex)
    tried: bool = False
    problem: str = ""
    asks_crs: bool = False
    asks_date_order: bool = False

    def answer(self, reading: ReadOptions) -> None:
        self.reading, self.tried = reading, False

    def read(self) -> Dataset | None:
        """Return the cases, or keep the reason why there are none."""
        self.tried, self.problem = True, ""
        crs = self.reading.crs
        if crs and crs != LAUNCH.settings.reading.crs and not _CRS_CODE.fullmatch(crs):
            self.asks_crs = True
            self.problem = "Give the coordinate system as a code, such as EPSG:2056."
            return None
        try:
            dataset = _read(self.kind, self.source.name, self.source, self.reading)
        except NeedsCRS:
            self.asks_crs = True
            self.problem = (
                f"The coordinates in {self.source.name} are not longitude and latitude. "
                "Enter their coordinate system in the sidebar."
            )
        except CaseheatError as error:
            self.problem = str(error)
        else:
            self.asks_date_order |= any("day-first" in note for note in dataset.cases.audit.notes)
            return dataset
        return None


def choose_data() -> Dataset | None:
    """Draw the data controls. Return None only while the file named at the start is unread."""
    state = st.session_state
    if "datasets" not in state:
        _begin()
    datasets: dict[str, Dataset] = state["datasets"]
    arrival: Arrival | None = state["arrival"]

    chooser = st.container()
    st.file_uploader(
        "Upload your own cases", key="upload", on_change=_uploaded, label_visibility="collapsed"
    )
    with st.container(key="arrival"):
        if arrival:
            if not arrival.tried:
                with st.spinner("Reading the file…", show_time=True):
                    dataset = arrival.read()
                if dataset:
                    datasets[arrival.kind] = dataset
                    # A link to the sample holds, even though a file was named at the start.
                    if arrival.kind == "upload" or not state["chosen data"]:
                        state["chosen data"] = arrival.kind
            _ask(arrival)

    names = {"sample": sample_data.NAME} | {kind: data.name for kind, data in datasets.items()}
    chosen = state["chosen data"]
    # The key follows the list, since a new upload changes a name and the choice at once.
    key = f"data {names} {chosen}"
    chooser.selectbox(
        "Cases",
        list(names),
        index=list(names).index(chosen) if chosen else None,
        format_func=names.__getitem__,
        key=key,
        on_change=lambda: state.update({"chosen data": state[key]}),
    )
    if chosen == "sample" and chosen not in datasets:
        with st.spinner("Reading the sample…", show_time=True):
            datasets[chosen] = _read(chosen, sample_data.NAME, sample_data.CASES, ReadOptions())
    if arrival and arrival.problem and chosen:
        say(f"{arrival.problem} The map still shows {names[chosen]}.", "notice")
    return datasets.get(chosen)


def why_no_data() -> str:
    """The reason why `choose_data` returned None."""
    arrival = st.session_state["arrival"]
    return arrival.problem if arrival else "Choose the sample, or upload a file."


def _begin() -> None:
    opened = link.opened()
    arrival = None
    if LAUNCH.path:
        reading = opened.settings.reading
        if reading == ReadOptions():
            reading = LAUNCH.settings.reading
        arrival = Arrival("file", LAUNCH.path, reading)
    chosen = None if arrival and opened.data != "sample" else "sample"
    st.session_state.update({"datasets": {}, "arrival": arrival, "chosen data": chosen})


def _read(kind: str, name: str, source: Path | Upload, reading: ReadOptions) -> Dataset:
    return Dataset(kind, name, analyse(source, Settings(reading=reading)).all_cases, reading)


def _uploaded() -> None:
    file = st.session_state["upload"]
    st.session_state["arrival"] = (
        Arrival("upload", Upload(file.name, file.getvalue()), ReadOptions()) if file else None
    )


def _ask(arrival: Arrival) -> None:
    """Ask what the file leaves open. The questions stay, so that an answer can be corrected."""
    state = st.session_state
    crs_key, order_key = f"crs {arrival.key}", f"date order {arrival.key}"
    if arrival.asks_crs:
        st.text_input(
            "Coordinate system",
            placeholder="A code, such as EPSG:2056",
            help="The portal or the office that made the file can tell you its EPSG code.",
            key=crs_key,
            on_change=lambda: arrival.answer(
                replace(arrival.reading, crs=state[crs_key].strip() or None)
            ),
        )
    if arrival.asks_date_order:
        st.radio(
            "What does 03/04 mean?",
            [True, False],
            index=None,
            format_func=lambda day_first: "3 April" if day_first else "March 4",
            horizontal=True,
            key=order_key,
            on_change=lambda: arrival.answer(replace(arrival.reading, day_first=state[order_key])),
        )
