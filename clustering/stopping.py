"""Lets a caller end long work whose result it no longer wants."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_check: ContextVar[Callable[[], object] | None] = ContextVar("check", default=None)


@contextmanager
def stoppable(check: Callable[[], object] | None) -> Iterator[None]:
    """Have the block's work call `check` now and then, on this thread. It raises to end it."""
    token = _check.set(check)
    try:
        yield
    finally:
        _check.reset(token)


def checkpoint() -> None:
    """Give the caller its chance to stop. Nothing shared may be half changed at this point."""
    if check := _check.get():
        check()
