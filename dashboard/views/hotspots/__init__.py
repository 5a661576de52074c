"""The Hotspots view: where to act, what is new, whose district it is, and whether the map holds."""
