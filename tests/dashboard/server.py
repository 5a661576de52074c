"""Runs a Streamlit server for as long as a test or a benchmark needs it."""

import socket
import subprocess
import sys
import time
from contextlib import contextmanager


@contextmanager
def running(*arguments, port_option="--server.port", folder=None):
    """Run `python ARGUMENTS` on a free port, and yield its address once it accepts visitors."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [sys.executable, *map(str, arguments), port_option, str(port)]
    with subprocess.Popen(command, cwd=folder) as server:
        try:
            while not _listening(port):
                if server.poll() is not None:
                    raise RuntimeError(f"{command} stopped with status {server.returncode}")
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
