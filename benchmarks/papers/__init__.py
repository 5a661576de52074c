"""The four papers' experiments, on public sets."""
