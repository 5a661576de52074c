"""Powers of many numbers at once, several times faster than a call to `pow` for each.

The loop holds only arithmetic and bit moves, which the compiler turns into vector instructions.
"""

import math

import numpy as np

from clustering.spatial.kernels import Floats, kernel

_MANTISSA_BITS = 52
_ONE, _ROOT_HALF = (int(np.float64(value).view(np.int64)) for value in (1, 0.5**0.5))
_WHOLE = 1.5 * 2.0**_MANTISSA_BITS  # Adding this rounds to a whole number, in the lowest bits.
_LEAST_EXPONENT = -1000.0
# Highest term first: log2 of (1 + s) / (1 - s) over s, in s², and 2 to the f.
_LOG = tuple(2 / math.log(2) / (2 * n + 1) for n in range(9, -1, -1))
_EXP = tuple(math.log(2) ** n / math.factorial(n) for n in range(12, -1, -1))


@kernel
def raise_to(values: Floats, power: float, count: int) -> None:
    """Replace the first `count` values, each from 0 to 1, by a positive `power` of them.

    Results are right to about 13 digits, and those under 1e-301 become 0.
    """
    for i in range(count):
        bits = np.float64(values[i]).view(np.int64)
        twos = (bits - _ROOT_HALF) >> _MANTISSA_BITS
        near_one = np.int64(bits - (twos << _MANTISSA_BITS)).view(np.float64)
        s = (near_one - 1) / (near_one + 1)
        series = 0.0
        for term in _LOG:
            series = series * (s * s) + term
        exponent = power * (np.int32(twos) + s * series)
        values[i] = exponent if bits else _LEAST_EXPONENT
    for i in range(count):
        rounded = np.float64(values[i] + _WHOLE)
        fraction = values[i] - (rounded - _WHOLE)
        series = 0.0
        for term in _EXP:
            series = series * fraction + term
        scale = np.int64((rounded.view(np.int64) << _MANTISSA_BITS) + _ONE).view(np.float64)
        values[i] = series * scale if values[i] > _LEAST_EXPONENT else 0.0
