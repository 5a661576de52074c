"""How often a generated city with no local change shows something unusual, and finds a surge."""

import numpy as np
import pandas as pd

from clustering.analysis import Analysis, analyse

MAPS, SIZES, SIDE = 200, (250, 2500, 25_000), 5000
FIRST, DAYS = np.datetime64("2024-04-01"), 182  # Six months and 26 weeks, from a Monday.
LAST_DAYS = {"week": 7, "month": 29}
# Each kind of noise: the mean cases of an address, and how far they lie from it, in metres.
NOISES = {
    "single cases": (1, 0),
    "repeat addresses": (1.5, 0),
    "same-day bursts": (2, 0),
    "same-day bursts over 30 m": (2, 30),
}


def city(random, cases, noise="single cases", growth=1.0, period="week"):
    """Return metres and days. A third is in ten steady hotspots; the last period has `growth`."""
    mean, scatter = NOISES[noise]
    count = round(cases / mean)
    xy = random.uniform(0, SIDE, (count, 2))
    xy[: count // 3] = random.normal(random.choice(xy[-10:], count // 3), 100)
    pace = np.where(np.arange(DAYS + 1) < DAYS - LAST_DAYS[period], 1, growth)
    if "bursts" in noise:
        repeats = np.where(random.random(count) < 0.1, 11, 1)
        days = random.choice(DAYS + 1, count, p=pace / pace.sum()).repeat(repeats)
    else:
        repeats = random.geometric(1 / mean, count)
        days = random.choice(DAYS + 1, repeats.sum(), p=pace / pace.sum())
    return random.normal(xy.repeat(repeats, axis=0), scatter), days


def analysed(xy, days, **settings) -> Analysis:
    """Read them as a file would be. Two far cases pin its first and last day."""
    xy, days = np.vstack([xy, [[0, 0], [SIDE, SIDE]]]), np.r_[days, 0, DAYS]
    rows = pd.DataFrame(xy / 111_000 + (30, 1), columns=["longitude", "latitude"])
    return analyse(rows.assign(date=FIRST + days.astype("timedelta64[D]")), **settings)


def false_alarms(cases, noise, growth, period, maps=MAPS) -> float:
    """Return the share of seeded maps that show anything."""
    cities = (
        city(np.random.default_rng([seed, cases]), cases, noise, growth, period)
        for seed in range(maps)
    )
    return np.mean([len(analysed(*drawn, period=period).unusual) > 0 for drawn in cities])


def surges_found(cases, extra, maps=MAPS) -> float:
    """Return the share of maps that show `extra` cases planted at one spot in the last week."""
    found = 0
    for seed in range(maps):
        random = np.random.default_rng([seed, cases])
        xy, days = city(random, cases)
        xy = np.vstack([random.normal(random.uniform(0, SIDE, 2), 60, (extra, 2)), xy])
        days = np.r_[random.integers(DAYS - 7, DAYS, extra), days]
        analysis = analysed(xy, days, period="week")
        found += (analysis.unusual.places.at(analysis.cases.xy[:extra]) >= 0).mean() >= 0.5
    return found / maps


def main() -> None:
    sizes = " / ".join(f"{cases:,}" for cases in SIZES)
    trials = [(noise, growth, "week") for noise in NOISES for growth in (1, 2)]
    for noise, growth, period in [*trials, ("repeat addresses", 2, "month")]:
        shares = " / ".join(f"{false_alarms(cases, noise, growth, period):.1%}" for cases in SIZES)
        work = f"Unusual {period}, {'doubling' if growth > 1 else 'steady'} city, {noise}: {sizes}"
        print(f"| {work} | {shares} | | | 5% |", flush=True)
    shares = " / ".join(f"{surges_found(cases, 10):.1%}" for cases in SIZES)
    print(f"| A surge of 10 cases found: {sizes} | {shares} | | | |")


if __name__ == "__main__":
    main()
