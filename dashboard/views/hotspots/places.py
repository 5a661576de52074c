"""The Places tab: the ranked places on the map and in a list, and the story of the chosen one."""

from dashboard.views.hotspots.shell import Scene


def show(scene: Scene) -> None:
    """Draw the tab."""
    scene.headline(scene.analysis.hotspots.headline)
    scene.draw_map([], scene.heat())
