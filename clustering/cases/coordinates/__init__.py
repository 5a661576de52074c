"""Coordinates as a file writes them, in any form and system, read as longitude and latitude."""
