"""Fixtures for what a user's machine may lack: the real data files and a browser."""

import os
import shutil
import sys
from pathlib import Path

import pytest

# Software WebGL, so that maps draw without a graphics card, and no traffic of Chromium's own.
CHROMIUM_FLAGS = [
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
MAIN = sys.modules["__main__"]


@pytest.fixture(autouse=True)
def _own_main():
    """Streamlit's AppTest leaves the page as `__main__`, which a spawned worker would then run."""
    sys.modules["__main__"] = MAIN


def unavailable(reason):
    """Skip on a user's machine, but fail in CI, where a skip would hide a fault."""
    if os.environ.get("CI"):
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real case files and benchmark sets, which are not in the repository."""
    folder = os.environ.get("CASEHEAT_DATA")
    if not folder or not Path(folder).is_dir():
        unavailable("needs the real data files: set CASEHEAT_DATA to their folder")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def browser():
    """A headless Playwright Chromium. Each test opens and closes its own pages."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        program = (
            shutil.which("chromium")
            or shutil.which("chromium-browser")
            or shutil.which(playwright.chromium.executable_path)
        )
        if program is None:
            unavailable("needs Chromium: put it on PATH, or run `playwright install chromium`")
        chromium = playwright.chromium.launch(executable_path=program, args=CHROMIUM_FLAGS)
        yield chromium
        chromium.close()
