"""The two pages that benchmarks/slider.py compares with.

Given a .npy file of longitudes and latitudes, it is the usual recipe: scikit-learn's K-means on
each run, and a HeatmapLayer over every row. Given nothing, it is a map of one point.
"""

import sys

import numpy as np
import pandas as pd
import pydeck
import streamlit as st

from clustering.catalog import find_algorithm
from dashboard.widgets import screen
from dashboard.widgets.slider import live_slider

st.set_page_config(layout="wide")
st.session_state["open view"] = "Peer"  # `report_drawn` needs it, or each move waits for a rest.
alpha = find_algorithm("ef-means").parameters[0]
with st.sidebar:
    value, _ = live_slider(alpha, alpha.default, "alpha")


@st.cache_resource
def load(path):
    return pd.DataFrame(np.load(path), columns=["lon", "lat"])


if len(sys.argv) > 1:
    from sklearn.cluster import KMeans

    cases = load(sys.argv[1])
    centres = KMeans(100, random_state=round(1000 * value)).fit(cases).cluster_centers_
    layers = [pydeck.Layer("HeatmapLayer", cases, id="heat", get_position=["lon", "lat"])]
    longitude, latitude = map(float, cases.median())
else:
    centres, layers, longitude, latitude = np.array([[value, 0]]), [], 0, 0
layers.append(
    pydeck.Layer(
        "ScatterplotLayer",
        pd.DataFrame(centres, columns=["lon", "lat"]),
        id="centres",
        get_position=["lon", "lat"],
        radius_min_pixels=6,
    )
)
view = pydeck.ViewState(longitude=longitude, latitude=latitude, zoom=11)
deck = pydeck.Deck(layers, initial_view_state=view, map_provider=None)
st.pydeck_chart(deck, width=760, height=808)
screen.report_drawn()
