import numpy as np
import pytest
from scipy.spatial.distance import cdist

from benchmarks.harness import city_points, labelled_set, real_cases
from clustering import CaseheatError, RoughCMeans
from clustering.estimators.rough_c_means import SEARCHES


def upper_by_brute_force(rows, fitted):
    distances = cdist(rows, fitted.cluster_centers_)
    return distances, distances <= fitted.ratio_ * distances.min(axis=1, keepdims=True)


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize("dimensions", [2, 4])
def test_sets_match_brute_force(search, dimensions):
    rows = np.c_[city_points(3000), city_points(3000, seed=1)][:, :dimensions].round(-2)
    fitted = RoughCMeans(9, search=search).fit(rows)
    distances, upper = upper_by_brute_force(rows, fitted)
    sure = upper.sum(axis=1) == 1
    assert 0 < sure.mean() < 1
    assert (fitted.upper_sets(rows).toarray() == upper).all()
    assert (fitted.is_borderline_ == ~sure).all()
    for cluster, members in enumerate(upper.T):
        assert fitted.upper_sets_[cluster].tolist() == np.flatnonzero(members).tolist()
        assert fitted.lower_sets_[cluster].tolist() == np.flatnonzero(members & sure).tolist()
    assert fitted.labels_.tolist() == distances.argmin(axis=1).tolist()
    assert fitted.objective_ == pytest.approx(distances.min(axis=1).sum())


def test_classic_centres_mix_the_lower_and_boundary_means():
    rows = city_points(600)
    fitted = RoughCMeans(4, search="classic", tol=0).fit(rows)
    _, upper = upper_by_brute_force(rows, fitted)
    sure = upper.sum(axis=1) == 1
    mixes = [0.7 * rows[own & sure].mean(0) + 0.3 * rows[own & ~sure].mean(0) for own in upper.T]
    np.testing.assert_allclose(fitted.cluster_centers_, mixes)


def test_adaptive_centres_are_means_weighted_by_membership():
    rows = city_points(600)
    fitted = RoughCMeans(4, tol=0, ratio=1.3).fit(rows)
    distances, upper = upper_by_brute_force(rows, fitted)
    claims = upper * (upper * distances).sum(axis=0) / distances * distances**-2.0
    memberships = claims / claims.sum(axis=1, keepdims=True)
    means = memberships.T @ rows / memberships.sum(axis=0)[:, None]
    np.testing.assert_allclose(fitted.cluster_centers_, means, atol=1e-3)


def test_a_point_on_a_centre_is_sure():
    fitted = RoughCMeans(3).fit([[0, 0], [0, 1], [5, 5]] * 4)
    assert not fitted.is_borderline_.any()
    assert fitted.objective_ == pytest.approx(0)


def assert_beats_the_classic_method(rows, k):
    starts = (RoughCMeans(k, search="classic", random_state=seed).fit(rows) for seed in range(10))
    assert RoughCMeans(k).fit(rows).objective_ <= min(start.objective_ for start in starts)


def test_beats_the_classic_best_of_ten_on_a_generated_city():
    assert_beats_the_classic_method(city_points(5000), 20)


@pytest.mark.parametrize(("name", "k"), [("iris", 3), ("wine", 3), ("glass", 6), ("a1", 20)])
def test_beats_the_classic_best_of_ten_on_public_sets(shared_data, name, k):
    assert_beats_the_classic_method(labelled_set(name)[0], k)


def test_beats_the_classic_best_of_ten_on_zurich(shared_data):
    assert_beats_the_classic_method(real_cases("zurich").xy, 100)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"ratio": 0.9}, "ratio must be a number of at least 1"), ({"search": "bee"}, "fruit-fly")],
)
def test_impossible_settings_name_the_parameter(options, message):
    with pytest.raises(CaseheatError, match=message):
        RoughCMeans(2, **options).fit(city_points(20))
