"""Small generated files, laid out in metres."""

import numpy as np
import pandas as pd
import pytest

from clustering.cases import Projection


@pytest.fixture
def frame_at():
    """Make a table of cases from metres east and north of a place."""

    def make(metres, lon=10, lat=50, **columns):
        lonlat = Projection(lon, lat).to_lonlat(metres)
        return pd.DataFrame({"longitude": lonlat[:, 0], "latitude": lonlat[:, 1], **columns})

    return make


@pytest.fixture
def town(frame_at):
    """Three groups of 300, 200 and 100 cases, 2 km apart, over January to March."""
    random = np.random.default_rng(1)
    centres = np.repeat([[0, 0], [2000, 0], [0, 2000]], [300, 200, 100], axis=0)
    return frame_at(
        centres + random.normal(0, 60, centres.shape),
        case_id=[f"{number:05}" for number in range(600)],
        category=np.tile(["Noise", "Litter"], 300),
        opened=np.tile(["2024-01-15 08:00", "2024-03-31 23:59", "2024-04-01 00:00"], 200),
    )


@pytest.fixture
def town_file(town, tmp_path):
    town.to_csv(tmp_path / "town.csv", index=False)
    return tmp_path / "town.csv"
