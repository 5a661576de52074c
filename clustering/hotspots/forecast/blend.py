"""Expected cases in each cell: a blend of signals, whose weights are learned period by period.

A signal is a cell's share of past cases, counted in one way and faded at one half-life. The weights
are those that would best have foretold the periods so far, by non-negative least squares.
"""

from collections.abc import Iterator

import numpy as np
from scipy.optimize import nnls

from clustering.hotspots.area import cell_centres
from clustering.hotspots.density import density_at
from clustering.hotspots.forecast.history import COMING, DAYS, YEAR, Cells, History
from clustering.spatial.kernels import Floats, Ints, run_each
from clustering.spatial.keys import distinct_keys

RADII = (2.5, 6.0)  # Cells.
HALF_LIVES = np.array([1, 4, YEAR, 4 * YEAR])  # Periods.
FRESH_DAYS = 7  # One more half-life, for the cell's own cases.
MEMORY = 2 * YEAR  # The half-life of a period's say in the weights.
# A ranking is won or lost among the busiest cells, so the weights are fitted to those.
CONTENDERS = 0.02
FEWEST_CONTENDERS = 100

# A row for the cell's cases, its days with a case, and each radius. Then the freshest cases, the
# season, and the two plain counts.
_SHAPE = (2 + len(RADII), len(HALF_LIVES))
_UNTUNED = np.zeros(_SHAPE)
_UNTUNED[[0, 2], 2] = 0.7, 0.3
_UNTUNED = np.r_[_UNTUNED.ravel(), 0, 0, 0, 0]


def forecasts(history: History, cells: Cells, known: Ints) -> Iterator[tuple[int, Floats]]:
    """Yield each period after the first case's, up to the coming one, with its expected cases.

    A period is learned from only after it has been yielded, and only in the `known` cells.
    """
    signals, blend = Signals(history, cells), Blend()
    first = int(history.days[0]) // DAYS
    signals.add(first)
    for period in range(first + 1, COMING + 1):
        shares = signals.shares(period)
        yield period, _weighted(blend.weights(), shares) * signals.pace
        if period < COMING:
            cases = history.between(period, period + 1)
            total = history.count(period, period + 1)
            blend.learn(shares.take(known, axis=1), cells.count(cases)[known], total, signals.seen)
            signals.add(period)


class Signals:
    """Running sums of the periods added so far."""

    def __init__(self, history: History, cells: Cells) -> None:
        self._history, self._cells = history, cells
        self._centres = cell_centres(cells.keys, cells.side)
        self._sums = np.zeros((*_SHAPE, len(cells.keys)))
        self._totals = np.zeros(len(HALF_LIVES))
        self._seasons = np.zeros((YEAR, len(cells.keys)))
        self._season_totals = np.zeros(YEAR)
        self._fades = 0.5 ** (1 / HALF_LIVES)

    @property
    def pace(self) -> float:
        """The city's cases in a period, lately."""
        return float(self._totals[0] * (1 - self._fades[0]))

    @property
    def seen(self) -> float:
        """The cases behind the longest-lived signals."""
        return float(self._totals[-1])

    def add(self, period: int) -> None:
        """Fade the sums, and add the next period's cases."""
        history, cells = self._history, self._cells
        cases = history.between(period, period + 1)
        points = history.points.take(history.locations[cases], axis=0)
        busy_days = distinct_keys(cells.of_case[cases] * DAYS + history.days[cases] % DAYS) // DAYS
        counts = [cells.count(cases), np.bincount(busy_days + 1, None, len(cells.keys) + 1)[1:]]
        densities = run_each(
            lambda r: density_at(self._centres, points, None, r * cells.side), RADII
        )
        counts += [density * cells.side**2 / 1e6 for density in densities]
        self._sums *= self._fades[:, None]
        self._sums += np.array(counts)[:, None]
        self._totals = self._totals * self._fades + len(points)
        # Half a year late, so that the season speaks of earlier years alone.
        earlier = period - YEAR // 2
        season, fade = earlier % YEAR, self._fades[-1] ** YEAR
        cases = history.between(earlier, earlier + 1)
        self._seasons[season] = fade * self._seasons[season] + cells.count(cases)
        self._season_totals[season] = fade * self._season_totals[season] + len(history.days[cases])

    def shares(self, period: int) -> Floats:
        """Return (signals, cells) for `period`, which follows the last one added."""
        history, cells = self._history, self._cells
        lately = history.between(period - 2, period)
        freshness = 0.5 ** ((period * DAYS - history.days[lately]) / FRESH_DAYS)
        # The simple rules are signals too, so the blend can become one where nothing does better.
        plain = [
            cells.count(history.between(start, period)) / max(history.count(start, period), 1)
            for start in (period - 1, period - YEAR)
        ]
        fresh = cells.count(lately, freshness) / (freshness.sum() or 1)
        return np.vstack([*self._sums / self._totals[:, None], fresh, self._season(period), *plain])

    def _season(self, period: int) -> Floats:
        """Return the cells' shares at about this time of earlier years."""
        likeness = np.exp(2 * np.cos(2 * np.pi * (np.arange(YEAR) - period) / YEAR))
        return _weighted(likeness, self._seasons) / (likeness @ self._season_totals or 1)


class Blend:
    """The normal equations of the periods learned from, so that no period has to be kept."""

    def __init__(self) -> None:
        self._products = np.zeros((len(_UNTUNED), len(_UNTUNED)))
        self._targets = np.zeros(len(_UNTUNED))

    def learn(self, shares: Floats, happened: Ints, total: int, seen: float) -> None:
        """Add a period of `total` cases, whose signals rested on `seen` earlier ones."""
        guess = _weighted(_UNTUNED, shares)
        count = max(int(CONTENDERS * len(guess)), FEWEST_CONTENDERS)
        top = np.argsort(-guess, kind="stable")[: min(count, np.count_nonzero(guess))]
        if not len(top) or not total:
            return
        guess, shares, typical = guess[top], shares[:, top], guess[top[len(top) // 4]]
        # A count's variance follows its mean. The very busiest cells are flagged whatever the
        # weights, so they have less say still.
        say = np.minimum(typical / guess, 1) / (guess + 0.3 * typical)
        # With little behind them, signals are noisier than those that the weights will be used on.
        say *= min(seen / (YEAR * total), 1)
        fade = 0.5 ** (1 / MEMORY)
        self._products = fade * self._products + total * (shares * say) @ shares.T
        self._targets = fade * self._targets + (shares * say) @ happened[top]

    def weights(self) -> Floats:
        """Return a weight for each signal: the untuned ones, while there is nothing to go by."""
        # A slight pull towards those settles the choice between signals that are alike.
        pull = 1e-6 * np.trace(self._products) or 1.0
        root = np.linalg.cholesky(self._products + pull * np.eye(len(_UNTUNED)))
        return nnls(root.T, np.linalg.solve(root, self._targets + pull * _UNTUNED))[0]


def _weighted(weights: Floats, shares: Floats) -> Floats:
    # A matrix product may round a cell by its position, and so part cells that should tie.
    terms = (weight * row for weight, row in zip(weights, shares, strict=True) if weight)
    return sum(terms, np.zeros(shares.shape[1]))
