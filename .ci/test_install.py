"""Each way of installing caseheat opens the dashboard with its sample and theme.

These build environments and download packages, so .ci/run runs them apart from the other tests.
"""

import os
import re
import shlex
import signal
import socket
import subprocess
import sys
import time
import tomllib
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

ROOT = Path(__file__).resolve().parent.parent
THEME = tomllib.loads((ROOT / ".streamlit/config.toml").read_text())["theme"]
PATIENCE = 300  # seconds, for an install or the first compile


def run(*command):
    subprocess.run(command, check=True)


@contextmanager
def serving(command, folder):
    """Run a shell command that starts the dashboard, and yield its address."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    # `true` stands in for the user's browser.
    environment = os.environ | {"STREAMLIT_SERVER_PORT": str(port), "BROWSER": "true"}
    environment.pop("PYTHONPATH", None)
    server = subprocess.Popen(
        command, shell=True, cwd=folder, env=environment, start_new_session=True
    )
    try:
        deadline = time.monotonic() + PATIENCE
        while not is_listening(port):
            assert server.poll() is None, f"`{command}` ended before it listened"
            assert time.monotonic() < deadline, f"`{command}` never listened"
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}"
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def assert_opens_on_the_sample(browser, command, folder):
    with serving(command, folder) as address, browser.new_page() as page:
        page.set_default_timeout(PATIENCE * 1000)
        page.route(lambda url: urlsplit(url).hostname != "127.0.0.1", lambda route: route.abort())
        with (
            page.expect_response(re.compile("backdrop")) as backdrop,
            page.expect_response(re.compile("/heat/")) as heat,
        ):
            page.goto(address)
            error = page.get_by_test_id("stException")
            page.get_by_text("50,000").or_(error).first.wait_for()
            assert error.count() == 0, "the page shows an error; see the server's output"
        assert backdrop.value.ok
        assert heat.value.ok
        expect(page.locator("html")).to_have_css("font-size", f"{THEME['baseFontSize']}px")


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """The programs of an environment that has none of the test or lint packages."""
    environment = tmp_path_factory.mktemp("environment")
    run(sys.executable, "-m", "venv", environment)
    return environment / "bin"


def test_the_readme_command(browser):
    readme = (ROOT / "README.md").read_text()
    (command,) = re.findall(r"^python3 -m venv .*/caseheat$", readme, re.MULTILINE)
    assert_opens_on_the_sample(browser, command, ROOT)


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_install_runs_from_another_folder(browser, programs, tmp_path, origin):
    if origin == "wheel":
        run(programs / "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
        (package,) = tmp_path.glob("*.whl")
    else:
        package = f"git+{ROOT.as_uri()}"
    run(programs / "pip", "install", package)
    try:
        assert_opens_on_the_sample(browser, shlex.quote(str(programs / "caseheat")), tmp_path)
    finally:
        run(programs / "pip", "uninstall", "--yes", "caseheat")
