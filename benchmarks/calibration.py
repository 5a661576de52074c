"""How often a map of pure noise shows a hotspot."""

import numpy as np

from clustering.cases import Projection
from clustering.hotspots.area import Area
from clustering.hotspots.ranking import Ranking
from clustering.hotspots.tally import Tally

MAPS, SIDE = 200, 5000
# For each kind of noise: its mean cases at a location, and a draw of them.
NOISES = {
    "single cases": (1, lambda random, count: np.ones(count, int)),
    "repeat addresses": (1.5, lambda random, count: random.geometric(1 / 1.5, count)),
    "same-day bursts": (2, lambda random, count: np.where(random.random(count) < 0.1, 11, 1)),
}


def false_alarms(noise: str, cases: int, maps: int = MAPS) -> float:
    """Return the share of seeded maps that show a place. The square lies askew to the cells."""
    (mean, draw), alarms = NOISES[noise], 0
    for seed in range(maps):
        random, count = np.random.default_rng([seed, cases]), round(cases / mean)
        locations = random.uniform(0, SIDE, (count, 2)) + random.uniform(0, 100, 2)
        tally = Tally.of(locations, draw(random, count), 100)
        alarms += (
            len(Ranking.of(tally, Area.footprint(tally.keys, 100), Projection(0, 0), False)) > 0
        )
    return alarms / maps


def main() -> None:
    for noise in NOISES:
        shares = " / ".join(f"{false_alarms(noise, cases):.1%}" for cases in (250, 2500, 25_000))
        print(f"| Noise with a hotspot, {noise}: 250 / 2,500 / 25,000 | {shares} | | | 5% |")


if __name__ == "__main__":
    main()
