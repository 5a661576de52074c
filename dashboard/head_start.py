"""Prepares the first map while the browser is still starting and loading the page's scripts."""

from contextlib import suppress
from importlib import import_module
from threading import Lock, Thread

import sample_data
from clustering.errors import CaseheatError
from dashboard.serve import LAUNCH

_importing = Lock()


def begin() -> None:
    """Start on what the first visitor will ask for. Their page shares each stage's result."""
    _importing.acquire()
    Thread(target=_prepare, name="caseheat head start", daemon=True).start()


def await_imports() -> None:
    """Return once the page may import: two threads in one package can meet it half made."""
    with _importing:
        pass


def _prepare() -> None:
    try:
        from clustering.analysis import analyse

        import_module("dashboard.views.clusters")
    finally:
        _importing.release()
    with suppress(CaseheatError):  # The page meets the same refusal, and shows it.
        analysis = analyse(LAUNCH.paths or (sample_data.CASES,), LAUNCH.settings)
        _ = analysis.clusters.map_outlines, analysis.heat.top, analysis.quality
