"""The dashboard as a visitor uses it in a browser. Every wait is for a condition."""

import math
import re
import time
from base64 import b64decode
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import numpy as np
from PIL import Image
from playwright.sync_api import TimeoutError as PageTimeout

# A fresh install compiles every kernel first, perhaps on a busy machine.
PATIENCE_S = 300
SCREEN = {"width": 1440, "height": 860}


class Visit:
    """One browser tab. It notes console errors, and notes and blocks requests to other hosts."""

    def __init__(self, browser, address):
        self.address, self.errors, self.outside = address, [], []
        self.page = browser.new_page(viewport=SCREEN)
        self.page.set_default_timeout(PATIENCE_S * 1000)
        self.page.on("console", self._logged)
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.route(re.compile(r"^https?://(?!127\.0\.0\.1:)"), self._block)
        self.map = self.page.locator("#deckgl-overlay")

    def _logged(self, message):
        if message.type == "error":
            self.errors.append(f"{message.text} ({message.location['url']})")

    def _block(self, route):
        self.outside.append(route.request.url)
        route.abort()

    def open(self, path=""):
        self.page.goto(f"{self.address}/{path}")
        self.map.wait_for()
        self.rest()

    def until(self, condition, what):
        """Return the first true result of `condition`."""
        deadline = time.monotonic() + PATIENCE_S
        while not (result := condition()):
            assert time.monotonic() < deadline, f"Gave up waiting for {what}"
            self.page.wait_for_timeout(100)
        return result

    def rest(self):
        """Wait until the script has run to its end."""
        self.page.locator('.stApp[data-test-script-state="notRunning"]').wait_for()

    def query(self):
        return parse_qs(urlsplit(self.page.url).query)

    def upload(self, *paths):
        self.rest()
        self.page.locator("input[type=file]").first.set_input_files(paths)

    def switch(self, view):
        self.page.get_by_test_id("stTopNavLink").filter(has_text=view).click()

    def shows(self, text, within="body"):
        self.page.locator(within).get_by_text(text).first.wait_for()
        self.rest()

    def pick(self, label, typed="", option=None):
        """Open a menu, search it, and click the first option that has those words."""
        menu = self.page.get_by_role("combobox", name=label).first
        entry = self.page.get_by_role("option", name=option or typed).first

        def picked():
            # A menu closes when the page is drawn anew, or when a closing pop-up takes the focus.
            if not entry.is_visible():
                menu.click()
                if typed:
                    menu.fill(typed)
            with suppress(PageTimeout):
                entry.click(timeout=30_000)
                return True
            return False

        self.until(picked, f"{option or typed} in the menu {label}")

    def answer(self):
        """Apply the answer to the question over the page."""
        self.page.get_by_role("button", name="Use this").click()

    def download(self, label):
        """Return the file behind an entry of the Download menu."""
        self.page.get_by_test_id("stPopoverButton").filter(has_text="Download").click()
        entry = self.page.get_by_role("button", name=label)
        content = self.save(entry)
        self.page.keyboard.press("Escape")
        entry.wait_for(state="hidden")
        return content

    def save(self, button):
        """Return the file behind a button."""
        with self.page.expect_download() as download:
            button.click()
        return Path(download.value.path()).read_bytes()

    def figure(self, label):
        """The value of a tile in the panel."""
        return self.page.locator(f'.figures dt:text-is("{label}") + dd').inner_text()

    def wait_for_figure(self, label, value):
        self.until(lambda: self.figure(label) == value, f"{label} to be {value}")

    def rows(self):
        return self.page.locator(".st-key-ranking tbody tr")

    def column(self, position):
        """The texts in one column of the ranked table."""
        return self.rows().locator(f"td:nth-child({position + 1})").all_inner_texts()

    def chosen_rank(self):
        ranks = self.page.locator(".st-key-ranking tr.chosen button").all_inner_texts()
        return int(ranks[0]) if ranks else None

    def slider(self, label):
        return self.page.get_by_role("slider", name=label)

    def drag(self, label, *shares):
        """Drag through `shares` of a slider's length and return its value, with the mouse down."""
        slider = self.slider(label)
        box = slider.bounding_box()
        for step, share in enumerate(shares):
            self.page.mouse.move(box["x"] + share * box["width"], box["y"] + box["height"] / 2)
            if step == 0:
                self.page.mouse.down()
        return float(slider.input_value())

    def release(self):
        self.page.mouse.up()

    def marks(self):
        """What is drawn over the heat (outlines, centres and names), as RGBA rows."""
        url = self.map.evaluate("canvas => canvas.toDataURL()")
        return np.asarray(Image.open(BytesIO(b64decode(url.partition(",")[2]))))

    def picture(self):
        """The whole map as the visitor sees it, as RGB rows."""
        shot = self.page.screenshot(clip=self.map.bounding_box())
        return np.asarray(Image.open(BytesIO(shot)).convert("RGB")).astype(int)

    def pixel(self, place, bounds, fill=0.94):
        """Where (longitude, latitude) belongs, as (x, y), when `bounds` takes `fill` of the map."""

        def mercator(longitude, latitude):
            south = -math.log(math.tan(math.radians(45 + latitude / 2)))
            return np.array([math.radians(longitude), south])

        box = self.map.bounding_box()
        size = np.array([box["width"], box["height"]])
        low, high = mercator(*bounds[:2]), mercator(*bounds[2:])
        scale = fill * (size / abs(high - low)).min()
        x, y = size / 2 + scale * (mercator(*place) - (low + high) / 2)
        return round(x), round(y)

    def tooltip(self, x, y):
        """Point at the map, and return what it says so far."""
        self.map.hover(position={"x": x, "y": y}, force=True)
        return "".join(self.page.locator(".deck-tooltip:visible").all_inner_texts())

    def click_map(self, x, y):
        # deck.gl takes a press of over 250 ms for no click, and software WebGL can spend longer
        # than that on the press itself. So the page's clock stands still meanwhile.
        self.map.hover(position={"x": x, "y": y}, force=True)
        self.page.evaluate("() => { window.now = Date.now; const t = now(); Date.now = () => t }")
        self.page.mouse.down()
        self.page.mouse.up()
        self.page.evaluate("() => { Date.now = window.now }")
