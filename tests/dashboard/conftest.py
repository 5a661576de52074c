import pytest

from tests.dashboard.pages import Visit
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
