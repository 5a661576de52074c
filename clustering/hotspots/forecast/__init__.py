"""Where cases are likely next, and how well such a map held in past periods."""
