"""Remembers the results of stages, within a budget of memory, for all threads."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from threading import Lock
from typing import Any, TypeVar

Result = TypeVar("Result")


def footprint(value: Any, depth: int = 3) -> int:
    """Estimate the bytes in the arrays and tables that `value` holds."""
    if hasattr(value, "nbytes"):
        return int(value.nbytes)
    if isinstance(value, bytes):
        return len(value)
    parts = value if isinstance(value, tuple) else getattr(value, "__dict__", {}).values()
    return sum(footprint(part, depth - 1) for part in list(parts)) if depth else 0


@dataclass
class _Entry:
    lock: Lock = field(default_factory=Lock)
    value: Any = None
    size: int = 0


class StageCache:
    """Forgets the least recently used results once they pass `budget` bytes.

    The last `floor` results stay whatever their size. Otherwise a file larger than the budget
    would be read again at every move of a slider.
    """

    def __init__(self, budget: int, floor: int = 8) -> None:
        self.budget, self.floor = budget, floor
        self._entries: OrderedDict[Hashable, _Entry] = OrderedDict()
        self._lock = Lock()

    def get(
        self,
        key: Hashable,
        compute: Callable[[], Result],
        size: Callable[[Result], int] = footprint,
    ) -> Result:
        """Return the result for `key`. Threads that ask at the same time share one `compute`."""
        with self._lock:
            entry = self._entries.setdefault(key, _Entry())
            self._entries.move_to_end(key)
        with entry.lock:
            if entry.value is None:
                try:
                    entry.value = compute()
                    entry.size = size(entry.value)
                finally:
                    self._settle(key, entry)
            return entry.value

    def _settle(self, key: Hashable, entry: _Entry) -> None:
        with self._lock:
            if entry.value is None:
                self._entries.pop(key, None)
            held = sum(kept.size for kept in self._entries.values())
            while held > self.budget and len(self._entries) > self.floor:
                held -= self._entries.popitem(last=False)[1].size

    def clear(self) -> None:
        """Forget everything."""
        with self._lock:
            self._entries.clear()


STAGES = StageCache(budget=1 << 30)
