"""Each algorithm's name, parameters, ranges and help. The sidebar and the command line use it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import clustering
from clustering.errors import CaseheatError

Value = float | int | str


@dataclass(frozen=True)
class Parameter:
    """One setting of an algorithm: a number within a range, or one of some choices."""

    name: str
    label: str
    help: str
    default: Value
    low: float = 0
    high: float = 0
    step: float = 1
    choices: tuple[str, ...] = ()
    advanced: bool = False

    def parse(self, value: Value) -> Value:
        """Return `value`, which may be text, in this parameter's type, or refuse it."""
        if self.choices:
            if value not in self.choices:
                raise CaseheatError(
                    f"{self.name} must be one of {', '.join(self.choices)}, not {value!r}."
                )
            return value
        whole = isinstance(self.default, int)
        try:
            number = float(value)
        except (TypeError, ValueError):
            number = float("nan")
        if not self.low <= number <= self.high or (whole and not number.is_integer()):
            raise CaseheatError(
                f"{self.name} must be a {'whole ' if whole else ''}number "
                f"from {self.low:,} to {self.high:,}, not {value!r}."
            )
        return int(number) if whole else number


@dataclass(frozen=True)
class Algorithm:
    """A clustering method as users meet it. `estimator` is its public name in `clustering`."""

    name: str
    label: str
    help: str
    estimator: str
    parameters: tuple[Parameter, ...]

    def complete(self, given: Mapping[str, Value]) -> dict[str, Value]:
        """Return every parameter's value: the given ones checked, the rest at their defaults."""
        names = [parameter.name for parameter in self.parameters]
        for name in given:
            if name not in names:
                raise CaseheatError(
                    f"{self.label} has no parameter {name!r}. It takes {', '.join(names)}."
                )
        return {p.name: p.parse(given.get(p.name, p.default)) for p in self.parameters}

    def build(self, given: Mapping[str, Value]) -> Any:
        """Return an unfitted estimator."""
        return getattr(clustering, self.estimator)(**self.complete(given))


SEED = Parameter(
    "random_state",
    "Seed",
    "The same seed always gives the same clusters. Try another to see how firm they are.",
    default=0,
    high=9999,
    advanced=True,
)
CLUSTER_COUNT = Parameter(
    "n_clusters", "Clusters", "How many clusters to make.", default=30, low=1, high=500
)

_ALGORITHMS = (
    Algorithm(
        "ef-means",
        "EF-means",
        "Finds the number of clusters by itself, and follows any shape.",
        "EFMeans",
        (
            Parameter(
                "alpha",
                "α · size of detail",
                "Lower sees single blocks. Higher sees whole quarters.",
                default=0.03,
                low=0.015,
                high=0.3,
                step=0.001,
            ),
            Parameter(
                "rho",
                "ρ · keep apart",
                "Lower joins neighbouring clusters. Higher keeps them apart.",
                default=0.8,
                high=1,
                step=0.01,
            ),
            SEED,
        ),
    ),
    Algorithm(
        "k-means",
        "K-means",
        "Splits the cases into a chosen number of compact areas.",
        "KMeans",
        (CLUSTER_COUNT, SEED),
    ),
    Algorithm(
        "dbscan",
        "DBSCAN",
        "Joins cases that lie close together, and leaves scattered ones out.",
        "DBSCAN",
        (
            Parameter(
                "eps",
                "Reach (m)",
                "Cases within this distance are neighbours.",
                default=100.0,
                low=5,
                high=2000,
                step=5,
            ),
            Parameter(
                "min_samples",
                "Cases within reach",
                "A cluster grows from places with at least this many cases within reach.",
                default=50,
                low=1,
                high=5000,
            ),
        ),
    ),
)
ALGORITHMS = {algorithm.name: algorithm for algorithm in _ALGORITHMS}
DEFAULT_ALGORITHM = "ef-means"


def find_algorithm(name: str) -> Algorithm:
    """Return the catalog entry called `name`, or refuse."""
    if name not in ALGORITHMS:
        raise CaseheatError(f"There is no algorithm {name!r}. Choose from {', '.join(ALGORITHMS)}.")
    return ALGORITHMS[name]
