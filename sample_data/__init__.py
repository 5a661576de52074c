"""A generated sample city."""
