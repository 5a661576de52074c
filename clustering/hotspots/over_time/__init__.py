"""How places change: against their own past, as patterns, and in the last week or month."""
