import numpy as np
import pytest
from sklearn.datasets import make_circles, make_moons
from sklearn.metrics import adjusted_rand_score

import sample_data
from benchmarks.harness import city_points, labelled_set, real_cases
from benchmarks.papers.ef_means import TUNED, median_agreement
from clustering import EFMeans, read_cases


@pytest.mark.parametrize("name", TUNED)
def test_recovers_the_public_shape_sets(shared_data, name):
    alpha, rho, floor = TUNED[name]
    assert median_agreement(*labelled_set(name), alpha, rho) >= floor


@pytest.mark.parametrize(
    "shapes",
    [
        make_moons(1500, noise=0.05, random_state=0),
        make_circles(30_000, noise=0.03, factor=0.4, random_state=0),
    ],
)
def test_follows_concave_shapes(shapes):
    rows, truth = shapes
    assert adjusted_rand_score(truth, EFMeans(0.1, 0.3).fit_predict(rows)) > 0.99


def test_a_higher_rho_only_splits():
    rows = city_points(5000)
    counts = [len(EFMeans(0.05, rho).fit(rows).cluster_centers_) for rho in (0, 0.3, 0.6, 0.9, 1)]
    assert counts == sorted(counts) and counts[0] < counts[-1]


def test_centres_are_the_means_of_the_members():
    rows = city_points(20_000)
    fitted = EFMeans().fit(rows)
    means = [rows[fitted.labels_ == label].mean(axis=0) for label in np.unique(fitted.labels_)]
    np.testing.assert_allclose(fitted.cluster_centers_, means, atol=1e-6)


def test_identical_points_are_one_cluster():
    fitted = EFMeans().fit([[3, 4]] * 9)
    assert fitted.cluster_centers_.tolist() == [[3, 4]] and not fitted.labels_.any()


def assert_useful(points):
    weights = EFMeans().fit(points).cluster_weights_
    assert 10 <= len(weights) <= 300
    assert weights.max() <= len(points) / 4


def test_defaults_suit_the_sample():
    assert_useful(read_cases(sample_data.CASES).xy)


@pytest.mark.parametrize("city", ["zurich", "stlouis"])
def test_defaults_suit_real_cities(shared_data, city):
    assert_useful(real_cases(city).xy)
