"""Archives beyond one machine's memory, on Dask. Only a session imports Dask itself."""
