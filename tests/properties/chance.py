"""The seeds. `CASEHEAT_SEEDS=100:140 pytest tests/properties` searches further afield."""

import os

SEEDS = range(*map(int, os.environ.get("CASEHEAT_SEEDS", "0:2").split(":")))


def pick(random, choices):
    return choices[random.integers(len(choices))]
