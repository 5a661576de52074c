"""Speed and quality against peers, as ratios within one run."""
