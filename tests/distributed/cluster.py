"""Starts and stops Dask's own commands, as someone with several machines would."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes, self.address = folder, [], None

    def start(self, command, *words):
        # Workers unpickle the tests' own tasks by name.
        paths = {"PYTHONPATH": str(Path(__file__).parents[2]), "NUMBA_NUM_THREADS": "1"}
        with (self.folder / f"{command}-{len(self.processes)}.log").open("w") as log:
            line = [sys.executable, "-m", "dask", command, *LOOPBACK, *words]
            process = subprocess.Popen(
                line, stdout=log, stderr=log, cwd=self.folder, env=os.environ | paths
            )
        self.processes.append(process)
        return process

    def add_worker(self, *words):
        options = ["--nthreads", "1", "--no-nanny", "--local-directory", str(self.folder)]
        return self.start("worker", self.address, *options, *words)

    def await_workers(self, count):
        from distributed import Client

        if count:
            with Client(self.address, set_as_default=False) as client:
                client.wait_for_workers(count, timeout=120)


@contextmanager
def running_cluster(folder, workers):
    """Yield a `Cluster`, whose first process is the scheduler."""
    cluster, contact = Cluster(folder), folder / "scheduler.json"
    try:
        scheduler = cluster.start("scheduler", "--port", "0", "--scheduler-file", str(contact))
        while not cluster.address:
            assert scheduler.poll() is None, f"the scheduler stopped: see {folder}"
            time.sleep(0.05)
            with suppress(FileNotFoundError, json.JSONDecodeError):
                cluster.address = json.loads(contact.read_text())["address"]
        for _ in range(workers):
            cluster.add_worker()
        cluster.await_workers(workers)
        yield cluster
    finally:
        for process in cluster.processes:
            process.kill()
            process.wait()
