"""The map: its tiles, style, layers and camera."""
