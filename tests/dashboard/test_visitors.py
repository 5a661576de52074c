"""Several visitors on one server."""

import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from streamlit.runtime.scriptrunner import StopException
from streamlit.runtime.scriptrunner_utils import script_run_context

import clustering
from benchmarks.visitor import Tab
from benchmarks.visitors import File, crowd
from clustering.cache import StageCache, cached_property
from clustering.spatial.kernels import THREADS, run_each
from clustering.stopping import checkpoint, stoppable
from tests.dashboard.pages import PATIENCE_S


class Superseded(BaseException):
    pass


def stop():
    raise Superseded


def test_visitors_get_their_own_data_tiles_and_downloads(server):
    seconds = crowd(server, [2000, 1000], minutes=0, pause=0)
    assert len(seconds["download"]) == 6


def test_a_download_outlasts_the_runs_of_others(server):
    with Tab(server) as mine, Tab(server) as other:
        mine.run()
        address = mine.prepare("Centres (GeoJSON)")
        for _ in range(3):
            other.run()
        assert mine.get(address).json()["features"]
        assert mine.get("/download/guess").status_code == 404


def test_large_downloads_that_differ_in_one_cell_are_not_mixed_up(server):
    lines = File(0, 0, 30_000).content().splitlines(keepends=True)
    with Tab(server) as first, Tab(server) as second:
        addresses = {}
        for tab, word in ((first, b"first"), (second, b"other")):
            lines[7000] = lines[7000].rpartition(b",")[0] + b"," + word + b"\n"
            tab.run()
            tab.upload("cases.csv", b"".join(lines))
        for tab, word in ((first, b"first"), (second, b"other")):
            addresses[word] = tab.prepare("Cases with their cluster")
        for word, address in addresses.items():
            assert word in first.get(address).content


def test_a_view_opened_directly_logs_no_error(visit):
    visit.open("hotspots")
    visit.switch("Data")
    visit.until(lambda: visit.page.url.startswith(f"{visit.address}/data"), "the Data view")


def test_the_page_lets_streamlit_stop_a_fit_but_not_the_reading(show, monkeypatch):
    def superseded():
        raise StopException

    text = File(0, 99, 500).content().decode()
    with monkeypatch.context() as patch:
        patch.setattr(script_run_context, "get_run_yield_check", lambda: superseded)
        page = show(text)
    assert len(page.session_state["inputs"].shown.dataset.cases) == 500
    assert not page.get("deck_gl_json_chart")
    assert page.run().get("deck_gl_json_chart")


def test_a_stopped_caller_hands_out_no_more_pieces():
    caller, stopped, started = threading.get_ident(), threading.Event(), []

    def task(piece):
        started.append(piece)
        if threading.get_ident() != caller:
            stopped.wait(0.05)

    with pytest.raises(Superseded), stoppable(lambda: started and stop()):
        run_each(task, range(1000 * THREADS))
    assert len(started) < 1000
    assert run_each(abs, [-1, -2]) == [1, 2]


def test_whoever_waits_for_a_stopped_stage_computes_it_and_it_is_kept():
    cache, begun, waiting = StageCache(1000), threading.Event(), threading.Event()

    def abandon():
        with stoppable(stop):
            cache.get("a", lambda: (begun.set(), waiting.wait(PATIENCE_S), checkpoint()))

    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(abandon)
        begun.wait(PATIENCE_S)
        with stoppable(waiting.set):
            assert cache.get("a", lambda: "second") == "second"
    assert isinstance(first.exception(), Superseded)
    assert cache.get("a", lambda: "third") == "second"


def test_a_wait_for_another_visitors_stage_can_be_stopped_and_leaves_it_alone():
    cache = StageCache(1000)

    def wait():
        with stoppable(stop):
            cache.get("a", lambda: "second")

    with ThreadPoolExecutor(1) as pool:
        outcome = cache.get("a", lambda: pool.submit(wait).exception(PATIENCE_S))
    assert isinstance(outcome, Superseded)


def test_lazy_parts_count_against_the_budget():
    cache = StageCache(budget=1000, floor=1)
    cache.get("a", SimpleNamespace).parts = [np.zeros(200)]
    cache.get("b", list)
    cache.reweigh()
    assert cache.get("a", lambda: "again") == "again"


def test_one_objects_lazy_attribute_does_not_hold_up_anothers():
    both = threading.Barrier(2, timeout=PATIENCE_S)

    class Result:
        @cached_property
        def part(self):
            return both.wait()

    results = [Result(), Result()] * 2
    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(lambda result: result.part, results)) == [0, 0, 1, 1]


def test_the_engine_never_uses_pythons_own_lazy_attribute():
    sources = Path(clustering.__file__).parent.rglob("*.py")
    assert [
        path.name
        for path in sources
        for line in path.read_text("utf-8").splitlines()
        if line.startswith("from functools import") and "cached_property" in line
    ] == []
