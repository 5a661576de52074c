"""Hands memory back while the server runs."""

import ctypes
import gc
import sys
from threading import Event
from time import process_time

import pyarrow as pa

from clustering.cache import STAGES

_EVERY_SECONDS = 15
_IDLE_CPU_SECONDS = 1


def keep_tidy(closed: Event) -> None:
    """Tidy up now and then until `closed`, but not while the server is idle."""
    tidied = process_time()
    while not closed.wait(_EVERY_SECONDS):
        if process_time() - tidied > _IDLE_CPU_SECONDS:
            tidy()
            tidied = process_time()


def tidy() -> None:
    """Drop what is over the cache's budget or out of reach, and return the freed pages."""
    STAGES.reweigh()
    # An ended visit is a cycle. Python collects by the count of objects, not by their size.
    gc.collect()
    pa.default_memory_pool().release_unused()
    # glibc keeps freed memory in a heap for each thread, and every run has a new thread.
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
