"""The ground under the cases: metres around one place, shapes on it, and a boundary file."""
