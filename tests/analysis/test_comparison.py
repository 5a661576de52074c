"""Comparisons of methods, against scikit-learn's metrics and planted groups."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from clustering.analysis import analyse
from clustering.catalog import ALGORITHMS
from clustering.comparison import Method, adjusted_rand, compare, sweep_k, variants
from clustering.errors import CaseheatError
from clustering.limits import SAMPLER_ROWS


def blobs(count, each=60, seed=0):
    """Generated groups about 100 m wide and 1 km apart, with some cases on the same spot."""
    random = np.random.default_rng(seed)
    side = int(np.ceil(np.sqrt(count)))
    centres = np.column_stack(np.divmod(np.arange(count), side)) + random.random((count, 2)) / 5
    places = np.repeat(centres, each, axis=0) + random.normal(0, 0.04, (count * each, 2))
    places = np.repeat(places, random.integers(1, 4, len(places)), axis=0)
    return pd.DataFrame([8.5, 47.3] + places * [0.0133, 0.009], columns=["longitude", "latitude"])


MIXED = [
    Method("k-means", {"n_clusters": 4}),
    Method("k-means", {"n_clusters": 9}),
    Method("dbscan", {"eps": 25, "min_samples": 12}),
]


@pytest.mark.parametrize("seed", range(20))
def test_weighted_agreement_equals_that_of_repeated_rows(seed):
    random = np.random.default_rng(seed)
    first = random.integers(-1, random.integers(1, 30), 200)
    second = np.where(random.random(200) < random.random(), first, random.integers(0, 9, 200))
    weights = random.integers(0, 3000 if seed == 0 else 4, 200)
    expected = metrics.adjusted_rand_score(first.repeat(weights), second.repeat(weights))
    assert adjusted_rand(first, second, weights) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("first", [[0], [0, 0, 0], [0, 1, 2], [0, 0, 1]])
@pytest.mark.parametrize("weight", [1, 0.1])
def test_agreement_of_trivial_groupings(first, weight):
    count = len(first)
    for second in (np.zeros(count, int), np.arange(count)):
        score = adjusted_rand(np.array(first), second, np.full(count, weight))
        assert score == pytest.approx(metrics.adjusted_rand_score(first, second), abs=1e-12)


def test_scores_and_agreement_equal_scikit_learns():
    analysis = analyse(blobs(6))
    comparison = compare(analysis, MIXED)
    table, agreement = comparison.table(), comparison.agreement()
    assert list(table.index) == ["K-means (1)", "K-means (2)", "DBSCAN"]
    assert 0 < table["clustered"]["DBSCAN"] < 1
    for run in comparison.runs:
        ranks, row = run.clusters.row_ranks(), table.loc[run.label]
        inside = analysis.cases.xy[ranks > 0], ranks[ranks > 0]
        assert row["clusters"] == ranks.max()
        assert row["clustered"] == pytest.approx(np.mean(ranks > 0))
        assert row["silhouette"] == pytest.approx(metrics.silhouette_score(*inside), abs=1e-5)
        assert row["davies_bouldin"] == pytest.approx(metrics.davies_bouldin_score(*inside), 1e-5)
        for other in comparison.runs:
            expected = metrics.adjusted_rand_score(ranks, other.clusters.row_ranks())
            assert agreement.loc[run.label, other.label] == pytest.approx(expected)


def test_a_weight_column_agrees_as_repeated_rows_do():
    rows = blobs(6)
    merged = analyse(rows.value_counts().reset_index(name="reports"), weight="reports")
    expected = compare(analyse(rows), MIXED).agreement()
    pd.testing.assert_frame_equal(compare(merged, MIXED).agreement(), expected)


def test_the_filters_hold_for_every_method():
    rows = blobs(4)
    rows["category"] = np.where(rows["latitude"] > 47.305, "Litter", "Noise")
    for run in compare(analyse(rows, categories="Litter"), MIXED).runs:
        assert len(run.clusters.row_ranks()) == (rows["category"] == "Litter").sum()
    with pytest.raises(CaseheatError, match="No case passes"):
        compare(analyse(rows, categories="Potholes"), MIXED)


def test_a_refusal_leaves_the_other_methods_their_results():
    analysis, told = analyse(blobs(3, each=SAMPLER_ROWS // 2)), []
    methods = [Method("bayesian-fuzzy", {"solver": "mcmc"}), Method("k-means")]
    comparison = compare(analysis, methods, lambda *step: told.append(step))
    assert told == [(0, methods[0].label), (1, "K-means")]
    assert f"{SAMPLER_ROWS:,}" in comparison.refusals[methods[0].label]
    assert list(comparison.table().index) == list(comparison.agreement().index) == ["K-means"]

    nothing = compare(analysis, methods[:1])
    assert nothing.table().empty
    assert nothing.agreement().empty
    assert nothing.convergence() == []


def test_too_many_clusters_are_refused_with_the_range():
    refusals = compare(analyse(blobs(2, each=1)), [Method("k-means")]).refusals
    assert "from 1 to 2" in refusals["K-means"]


def test_only_runs_with_one_objective_share_an_axis():
    swarm = Method("swarm-k-means", {"n_clusters": 4})
    methods = [
        swarm,
        swarm.changed(objective="distance"),
        swarm.changed(search="genetic", random_state=1),
        Method("fuzzy-c-means", {"n_clusters": 4}),
        Method("fuzzy-c-means", {"n_clusters": 4, "m": 1.5}),
        Method("dbscan"),
    ]
    comparison = compare(analyse(blobs(6)), methods)
    labels, groups = [run.label for run in comparison.runs], comparison.convergence()
    places = [[labels.index(label) for label in curves.histories] for curves in groups]
    assert places == [[0, 2], [1], [3], [4]]
    assert [curves.objective for curves in groups[:2]] == [
        "Sum of squared distances",
        "Sum of plain distances",
    ]


def test_every_catalog_choice_is_offered_under_its_own_label():
    offered = variants()
    others = sum(len(p.choices) - 1 for a in ALGORITHMS.values() for p in a.parameters if p.choices)
    assert len({method.label for method in offered.values()}) == len(ALGORITHMS) + others
    assert offered["swarm-k-means:genetic"].label == "Cuckoo-search K-means · Genetic"


@pytest.mark.parametrize("algorithm", ["k-means", "swarm-k-means"])
@pytest.mark.parametrize("count", [2, 5, 13, 23, 37])
def test_the_suggested_k_is_the_planted_one(algorithm, count):
    sweep = sweep_k(analyse(blobs(count, each=25, seed=count)), Method(algorithm))
    assert sweep.suggested == count
    assert {max(count - 1, 2), count + 1} <= set(sweep.scores.index)


def test_k_stops_at_the_number_of_places_that_have_weight():
    rows = blobs(5, each=1).drop_duplicates().assign(reports=[3, 2, 2, 4, 0])
    sweep = sweep_k(analyse(rows, weight="reports"), Method("k-means"))
    assert list(sweep.scores.index) == [2, 3, 4]


@pytest.mark.parametrize(
    ("count", "algorithm", "words"), [(1, "k-means", "two places"), (5, "dbscan", "n_clusters")]
)
def test_an_impossible_sweep_gets_a_sentence(count, algorithm, words):
    with pytest.raises(CaseheatError, match=words):
        sweep_k(analyse(blobs(count, each=1)), Method(algorithm))
