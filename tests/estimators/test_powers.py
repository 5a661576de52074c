import numpy as np
import pytest

from clustering.estimators.powers import raise_to


@pytest.mark.parametrize("power", [0.01, 1 / 3, 1.7, 20.0, 1e6])
def test_powers_are_numpys(power):
    random = np.random.default_rng(0)
    values = np.r_[1, 0.5, 0.5**0.5, random.random(5000), 10 ** random.uniform(-300, 0, 5000)]
    raised = values.copy()
    raise_to(raised, power, len(values))
    np.testing.assert_allclose(raised, values**power, rtol=5e-13, atol=1e-300)
    assert raised[0] == 1


def test_nothing_stays_nothing_and_the_rest_is_left_alone():
    values = np.array([0.0, 1e-320, 0.25])
    raise_to(values, 1 / 3, 2)
    assert values[0] == 0 and values[1] < 1e-100 and values[2] == 0.25
