"""A module per algorithm, on plain arrays."""
