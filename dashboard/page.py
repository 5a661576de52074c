"""The script that Streamlit runs for each change: the frame around the open view."""

from pathlib import Path

import streamlit as st

from dashboard.sidebar import link
from dashboard.sidebar.data import why_no_data
from dashboard.sidebar.frame import draw_frame
from dashboard.views import clusters, compare
from dashboard.widgets import screen
from dashboard.widgets.text import headline

HERE = Path(__file__).parent
VIEWS = {"Clusters": clusters.show, "Compare": compare.show}

st.set_page_config("caseheat", str(HERE / "icon.svg"), layout="wide", initial_sidebar_state=310)
st.logo(str(HERE / "logo.svg"), size="large")
st.html(HERE / "page.css")


def show_view() -> None:
    if frame:
        VIEWS[view.title](frame)
    else:
        headline("No cases to show yet", why_no_data())


pages = [st.Page(show_view, title=title, url_path=title.lower()) for title in VIEWS]
view = st.navigation(pages, position="top")
link.enter(view.title)
frame = draw_frame()
with st.container(key="view"):
    view.run()
screen.report_drawn()
