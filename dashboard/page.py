"""The script that Streamlit runs for each change: the frame around the open view."""

from pathlib import Path

import streamlit as st

from dashboard.views import clusters
from dashboard.widgets import screen

HERE = Path(__file__).parent

st.set_page_config("caseheat", str(HERE / "icon.svg"), layout="wide", initial_sidebar_state=310)
st.logo(str(HERE / "logo.svg"), size="large")
st.html(HERE / "page.css")

view = st.navigation([st.Page(clusters.show, title="Clusters", default=True)], position="top")
with st.container(key="view"):
    view.run()
screen.report_drawn()
