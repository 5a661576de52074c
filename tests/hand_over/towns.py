"""Generated towns whose places are known, laid out in metres."""

import numpy as np
import pandas as pd

from clustering.cases import Projection

ORIGIN = Projection(10, 50)
SPOTS = np.array([[1050, 1050], [3050, 1050], [1050, 3050]])
FIRST_DAY = np.datetime64("2023-01-01")


def frame_at(metres, origin=ORIGIN, **columns):
    lonlat = origin.to_lonlat(metres)
    return pd.DataFrame({"longitude": lonlat[:, 0], "latitude": lonlat[:, 1], **columns})


def town(sizes=(600, 400, 200), origin=ORIGIN):
    """Two years of 3,000 even cases on 4 × 4 km, and three spots. The third is new."""
    random = np.random.default_rng(3)
    spot = np.repeat([0, 1, 2, 3], [*sizes, 3000])
    even = random.uniform(0, 4000, (3000, 2))
    metres = np.r_[random.normal(SPOTS[spot[:-3000]], 35), even]
    return frame_at(
        metres,
        origin,
        opened=FIRST_DAY + random.integers(np.where(spot == 2, 640, 0), 731),
        category=random.choice(["Litter", "Noise"], len(spot)),
        street=np.array(["=Ash Road", "中山路", "Cedar Walk", ""])[spot],
        district=np.where(metres[:, 0] < 2000, "West", "East"),
    )
