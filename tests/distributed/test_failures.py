"""What goes wrong with schedulers, workers and files gets one sentence, and leaves nothing."""

import gzip
import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from operator import attrgetter

import numpy as np
import pytest

from clustering.cases import read_cases
from clustering.cases.formats import capacity, parts
from clustering.distributed import session as sessions
from clustering.distributed.archive import open_archive
from clustering.distributed.session import connect
from clustering.errors import CaseheatError
from clustering.settings import Settings
from tests.distributed.cluster import running_cluster
from tests.distributed.test_archive import CASES, TEXT, saved

psutil = pytest.importorskip("psutil")


@pytest.fixture
def path(tmp_path):
    return saved(tmp_path / "cases.csv", CASES)


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(sessions, "ANSWER_SECONDS", 1)


def test_an_unreachable_scheduler_is_named():
    pytest.importorskip("distributed")
    with socket.create_server(("127.0.0.1", 0)) as closed:
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
    with pytest.raises(CaseheatError, match=f"answers at {address};"), connect(address):
        pass


def test_without_dask(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(CaseheatError, match=r'pip install "\.\[distributed\]"'), connect("local"):
        pass


def test_a_cluster_from_no_workers_to_no_scheduler(tmp_path, path):
    pytest.importorskip("distributed")
    with running_cluster(tmp_path, workers=0) as cluster:
        with pytest.raises(CaseheatError, match="has no workers"), connect(cluster.address):
            pass
        workers = [cluster.add_worker(), cluster.add_worker()]
        cluster.await_workers(2)
        with connect(cluster.address) as session:
            archive = open_archive(session, [path], Settings(), 4000)
            whole, fuse = read_cases(path), tmp_path / "fuse"
            fuse.touch()

            def die_once(cases):
                if whole.xy[600, 0] in cases.xy:
                    with suppress(FileNotFoundError):
                        fuse.unlink()
                        os.kill(os.getpid(), signal.SIGKILL)
                return cases.xy

            np.testing.assert_array_equal(archive.fold(die_once, np.concatenate, "xy"), whole.xy)
            assert sorted(worker.poll() or 0 for worker in workers) == [-signal.SIGKILL, 0]

            cluster.processes[0].kill()
            with pytest.raises(CaseheatError, match=f"{cluster.address} stopped answering"):
                archive.fold(len, sum, "Counting")


def test_a_worker_without_caseheat_is_named(session):
    def hide(hidden):
        import importlib.metadata as metadata

        metadata.kept = getattr(metadata, "kept", metadata.distribution)
        metadata.distribution = (lambda name: metadata.kept("absent")) if hidden else metadata.kept

    worker = min(session.client.nthreads())
    session.client.run(hide, True, workers=[worker])
    try:
        with pytest.raises(CaseheatError, match=f"worker at {worker} does not have caseheat"):
            session.check()
    finally:
        session.client.run(hide, False, workers=[worker])


UNREADABLE = {
    "cut off or damaged": gzip.compress(TEXT.encode())[:-500],
    "Parquet file is cut off": CASES.to_parquet()[:-500],
    "quotation mark": TEXT.replace("\n2023-03-05", '\n"2023-03-05', 1).encode(),
    "only CSV, gzipped CSV and Parquet": CASES.to_json(orient="records").encode(),
    "PDF": b"%PDF-1.7",
    "empty": b"",
}


@pytest.mark.parametrize("cause", UNREADABLE)
def test_an_unreadable_file_is_named(session, tmp_path, path, cause):
    (tmp_path / "bad").write_bytes(UNREADABLE[cause])
    with pytest.raises(CaseheatError, match=f"^bad: .*{cause}"):
        open_archive(session, [tmp_path], Settings(), 4000)


def test_a_file_that_workers_see_otherwise_is_named(session, path):
    archive = open_archive(session, [path], Settings(), 4000)
    path.write_text(TEXT[:5000])
    with pytest.raises(CaseheatError, match=r"^cases\.csv: The file has changed"):
        archive.fold(len, sum, "Counting")
    path.unlink()
    with pytest.raises(CaseheatError, match=f"A worker cannot open {path}"):
        archive.map(len, "Counting")


def test_a_fault_in_a_task_names_the_step(session, path):
    with pytest.raises(CaseheatError, match=r"'Counting' \(AttributeError"):
        open_archive(session, [path], Settings()).map(attrgetter("absent"), "Counting")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"drop_piles": True}, "--drop-piles compares each row"),
        ({"drop_repeated_ids": True}, "--drop-repeated-ids compares each row"),
        ({"crs": "EPSG:2056"}, "are degrees"),
        ({"x": "east"}, "no column 'east'"),
        ({"time": "", "start": "2023-01-01"}, "no dates"),
    ],
)
def test_unusable_options_are_refused(session, path, options, cause):
    with pytest.raises(CaseheatError, match=cause):
        open_archive(session, [path], Settings().changed(**options))


def test_a_glob_must_match(session, tmp_path):
    with pytest.raises(CaseheatError, match="No file matches"):
        open_archive(session, [tmp_path / "*.csv"], Settings())


WAITS = """
import signal, time
from clustering.distributed.session import connect
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts without it.
try:
    with connect("local", lambda *step: print("working", flush=True)) as session:
        session.wait([session.client.submit(time.sleep, 600)], "Sleeping")
except KeyboardInterrupt:
    print("stopped")
"""


@pytest.mark.skipif(os.name != "posix", reason="sends Ctrl-C to a process group")
def test_a_local_cluster_stays_on_loopback_and_ends_on_ctrl_c():
    pytest.importorskip("distributed")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", WAITS], start_new_session=True, **pipes) as run:
        try:
            assert run.stdout.readline() == "working\n"
            family = [psutil.Process(run.pid), *psutil.Process(run.pid).children(recursive=True)]
            ports = [c.laddr for p in family for c in p.net_connections() if c.status == "LISTEN"]
            os.killpg(run.pid, signal.SIGINT)
            assert run.communicate(timeout=60) == ("stopped\n", "")
        finally:
            run.kill()
    assert {port.ip for port in ports} == {"127.0.0.1"}
    assert 8787 not in {port.port for port in ports}
    for process in psutil.wait_procs(family, timeout=1)[1]:
        assert process.status() == psutil.STATUS_ZOMBIE


def test_too_large_a_file_is_refused_with_the_command(tmp_path, path, monkeypatch):
    CASES.to_parquet(parquet := tmp_path / "cases.parquet")
    monkeypatch.setattr(capacity, "machine_memory", lambda: 100 * len(CASES))
    for given in (path, parquet):
        with pytest.raises(CaseheatError, match=f"memory.*cluster {given} --scheduler local"):
            read_cases(given)
    monkeypatch.setattr(parts, "MAX_BYTES", 1000)
    with pytest.raises(CaseheatError, match=r"limit.*--scheduler local"):
        read_cases(path)


def test_gzip_is_judged_by_what_it_unpacks_to(tmp_path, monkeypatch):
    (path := tmp_path / "cases.csv.gz").write_bytes(gzip.compress(TEXT.encode() * 4))
    monkeypatch.setattr(capacity, "_HEAD", 10_000)
    monkeypatch.setattr(capacity, "machine_memory", lambda: 15 * len(TEXT))
    assert len(read_cases(path)) == 4 * len(CASES)
    monkeypatch.setattr(capacity, "machine_memory", lambda: 9 * len(TEXT))
    with pytest.raises(CaseheatError, match="memory"):
        read_cases(path)
