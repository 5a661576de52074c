"""Where cases are dense."""
