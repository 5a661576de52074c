"""The caseheat engine: estimators, the case reader and the analyses built on them.

Names load on first use, so that the command line starts without NumPy or scikit-learn.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "BayesianFuzzy": "estimators.bayesian_fuzzy",
    "CaseheatError": "errors",
    "DBSCAN": "estimators.dbscan",
    "EFMeans": "estimators.ef_means",
    "FuzzyCMeans": "estimators.fuzzy_c_means",
    "HDBSCAN": "estimators.hdbscan",
    "KMeans": "estimators.k_means",
    "RoughCMeans": "estimators.rough_c_means",
    "Settings": "settings",
    "SwarmKMeans": "estimators.swarm_k_means",
    "analyse": "analysis",
    "read_cases": "cases",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
