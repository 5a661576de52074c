"""The controls. Every view shares the data, the filters and the map's look."""
