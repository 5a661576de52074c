"""However it is started, the dashboard serves this computer alone and reports to nobody."""

from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from tests.conftest import unavailable
from tests.dashboard.pages import PATIENCE_S
from tests.dashboard.server import running

ROOT = Path(__file__).parents[2]
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


@pytest.fixture(scope="module", params=["caseheat", "streamlit run"])
def port(request, tmp_path_factory):
    if request.param == "caseheat":
        yield urlsplit(request.getfixturevalue("server")).port
        return
    app, folder = ROOT / "dashboard" / "app.py", tmp_path_factory.mktemp("cwd")
    with running("-m", "streamlit", "run", app, folder=folder) as address:
        yield urlsplit(address).port


def status(port, path, headers):
    connection = HTTPConnection("127.0.0.1", port, timeout=PATIENCE_S)
    try:
        connection.request("GET", path, headers=headers)
        return connection.getresponse().status
    finally:
        connection.close()


def test_it_listens_on_loopback_only(port):
    """Linux's table of sockets gives each one's address in hex, and state 0A to a listener."""
    tables = list(Path("/proc/net").glob("tcp*"))
    if not tables:
        unavailable("needs Linux's table of sockets")
    rows = [line.split() for table in tables for line in table.read_text().splitlines()]
    listening = {row[1] for row in rows if row[3] == "0A" and row[1].endswith(f":{port:04X}")}
    assert listening == {f"0100007F:{port:04X}"}


@pytest.mark.parametrize(
    ("path", "headers", "accepted"),
    [("/", {}, 200), ("/sample-backdrop.json", {}, 200), ("/_stcore/stream", UPGRADE, 101)],
)
def test_it_answers_to_local_host_names_only(port, path, headers, accepted):
    for host in ("localhost", "127.0.0.1"):
        assert status(port, path, {**headers, "Host": f"{host}:{port}"}) == accepted
    assert status(port, path, {**headers, "Host": f"other.example:{port}"}) in (400, 403)


def test_only_its_own_page_may_open_the_websocket(port):
    for origin, answer in ((f"127.0.0.1:{port}", 101), (f"localhost:{port + 1}", 403)):
        assert status(port, "/_stcore/stream", {**UPGRADE, "Origin": f"http://{origin}"}) == answer


def test_it_tells_the_browser_to_send_no_usage_statistics(port):
    request = BackMsg()
    request.rerun_script.query_string = "categories=none"
    with connect(f"ws://127.0.0.1:{port}/_stcore/stream", proxy=None, open_timeout=None) as stream:
        stream.send(request.SerializeToString())
        while not (reply := ForwardMsg.FromString(stream.recv(PATIENCE_S))).HasField("new_session"):
            pass
    assert reply.new_session.HasField("config")
    assert not reply.new_session.config.gather_usage_stats


def test_a_made_up_tile_address_finds_nothing(port):
    assert status(port, "/heat/guess/0/0/0.png", {}) == 404


def test_the_two_copies_of_the_configuration_are_equal():
    name = ".streamlit/config.toml"
    assert (ROOT / name).read_text() == (ROOT / "dashboard" / name).read_text()
