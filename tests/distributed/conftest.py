"""A real `dask scheduler` with two worker processes, all on loopback."""

import pytest

from clustering.distributed.session import connect
from tests.conftest import unavailable
from tests.distributed.cluster import running_cluster


@pytest.fixture(scope="session")
def scheduler(tmp_path_factory):
    """The scheduler's address."""
    try:
        import distributed  # noqa: F401
    except ImportError:
        unavailable('needs Dask: run `pip install ".[distributed]"`')
    with running_cluster(tmp_path_factory.mktemp("dask"), workers=2) as cluster:
        yield cluster.address


@pytest.fixture(scope="session")
def session(scheduler):
    with connect(scheduler) as session:
        yield session
