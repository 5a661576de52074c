from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

import dashboard
from clustering.settings import Settings
from dashboard.serve import LAUNCH
from tests.dashboard.pages import PATIENCE_S, Visit
from tests.dashboard.script import switch
from tests.dashboard.server import running


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """The address of `caseheat` on the sample, started outside the repository."""
    command = ["-m", "dashboard.cli", "serve", "--no-browser"]
    with running(*command, port_option="--port", folder=tmp_path_factory.mktemp("cwd")) as address:
        yield address


@pytest.fixture
def visit(browser, server):
    """A new tab, not yet opened. The test fails if the page logs an error."""
    visit = Visit(browser, server)
    yield visit
    visit.page.close()
    assert visit.errors == []


@pytest.fixture
def show(tmp_path, monkeypatch):
    """Run the page as `caseheat serve FILE` would, on a file that holds `text`."""

    def run(text, view="Clusters", **query):
        path = tmp_path / "cases.csv"
        path.write_text(text, encoding="utf-8")
        monkeypatch.setattr(LAUNCH, "paths", (path,))
        monkeypatch.setattr(LAUNCH, "settings", Settings())
        page = AppTest.from_file(
            Path(dashboard.__file__).with_name("page.py"), default_timeout=PATIENCE_S
        )
        page.query_params.update(query)
        switch(page, view).run()
        assert not page.exception
        return page

    return run
