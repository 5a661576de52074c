"""The web application: the page, and the routes from which its map loads."""

import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from threading import Thread

import streamlit as st
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware

from dashboard.maps.tiles import routes
from dashboard.serve import LAUNCH


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    # Only now is the port known: Streamlit takes the next free one when its own is busy.
    if LAUNCH.open_browser:
        address = f"http://127.0.0.1:{st.get_option('server.port')}"
        Thread(target=webbrowser.open, args=[address], daemon=True).start()
    yield


def apologise(_: Exception) -> bool:
    """Stand in for a traceback, which Streamlit still prints on the server."""
    st.error("Something went wrong. The terminal that started caseheat has the details.")
    return True


# Streamlit checks the Host of WebSockets only. This holds every request to the same list.
hosts = Middleware(TrustedHostMiddleware, st.get_option("server.allowedHosts") or ["*"])

app = st.App(
    Path(__file__).with_name("page.py"),
    routes=routes(),
    middleware=[hosts],
    lifespan=lifespan,
    on_script_error=apologise,
)
