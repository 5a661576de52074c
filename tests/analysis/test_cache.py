from concurrent.futures import ThreadPoolExecutor
from time import sleep

import numpy as np
import pytest

from clustering.cache import StageCache


def test_the_least_recently_used_result_goes_first():
    cache, made = StageCache(budget=2000, floor=1), []
    for key in "abacab":
        cache.get(key, lambda key=key: made.append(key) or np.zeros(100))
    assert made == list("abcb")


def test_a_result_larger_than_the_budget_still_serves_the_next_move():
    cache = StageCache(budget=1)
    assert cache.get("a", lambda: np.zeros(9)) is cache.get("a", lambda: np.zeros(9))


def test_threads_share_one_computation():
    cache = StageCache(budget=1000)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: cache.get("a", lambda: sleep(0.02) or [1]), range(4)))
    assert len({id(result) for result in results}) == 1


def test_a_failure_is_not_remembered():
    cache = StageCache(budget=1000)
    with pytest.raises(ZeroDivisionError):
        cache.get("a", lambda: 1 / 0)
    assert cache.get("a", lambda: 2) == 2
