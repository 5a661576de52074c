"""The most that the slow methods take. They enforce it, and the catalog states it."""

SAMPLER_ROWS = 5_000
HDBSCAN_ROWS = 25_000
