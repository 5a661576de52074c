"""Where cases are dense, how that changes, and where they are likely next.

A `study` holds the cases in the cells of an `area`, and its `tally` counts them. `significance`
tests the cells, `places` gathers them, `ranking` orders the places and `described` tells their
stories. `districts`, `over_time` and `forecast` answer further questions of the same study.
"""
