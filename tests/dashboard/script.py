"""Reads and steers the page's script under AppTest, without a browser."""

import json
import re
from html import unescape

from streamlit.util import calc_hash


def switch(page, view):
    """Open a view in the next run. AppTest's own `switch_page` knows only views that are files."""
    page._page_hash = calc_hash(view.lower())
    return page


def words(page):
    markup = " ".join(element.proto.body for element in page.get("html"))
    return " ".join(unescape(re.sub(r"<style.*?</style>|<[^>]*>", " ", markup, flags=re.S)).split())


def layer(page, name):
    layers = json.loads(page.get("deck_gl_json_chart")[0].proto.json)["layers"]
    return next(layer["data"] for layer in layers if layer["id"].startswith(name))
