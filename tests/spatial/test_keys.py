import numpy as np
import pytest

from clustering.spatial.keys import ROW, cell_keys, distinct_keys, floor_positions, positions


@pytest.mark.parametrize("size", [0, 1, 4, 5, 6, 300])
@pytest.mark.parametrize("order", [np.sort, np.asarray])
def test_positions_are_those_of_a_dictionary(size, order):
    random = np.random.default_rng(size)
    keys = np.sort(random.choice(np.arange(-400, 400), size, replace=False))
    wanted = order(random.integers(-450, 450, (3, 2000)))
    known = {key: at for at, key in enumerate(keys)}
    assert positions(keys, wanted).tolist() == [[known.get(k, -1) for k in row] for row in wanted]
    assert np.array_equal(floor_positions(keys, wanted), keys.searchsorted(wanted, "right") - 1)


def test_distinct_keys_are_numpys():
    first, second = np.random.default_rng(0).integers(-50, 50, (2, 40)).repeat(3, axis=1)
    assert np.array_equal(distinct_keys(first, first[:0], second), np.union1d(first, second))
    assert not len(distinct_keys(first[:0]))


def test_cells_are_counted_from_the_origin():
    points = np.array([[0, 0], [99.9, 100], [-0.1, -250]])
    assert cell_keys(points, 100).tolist() == [0, ROW, -3 * ROW - 1]
