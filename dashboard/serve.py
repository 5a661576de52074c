"""Starts the dashboard."""

from dataclasses import dataclass, field
from pathlib import Path

from clustering.settings import Settings


@dataclass
class Launch:
    """What the command line asked for. `path` is the only server file that a visitor can see."""

    path: Path | None = None
    settings: Settings = field(default_factory=Settings)
    open_browser: bool = False


LAUNCH = Launch()


def serve(path: Path | None, settings: Settings, port: int | None, open_browser: bool) -> None:
    """Serve the dashboard on `path`, or on the sample, until the process is interrupted."""
    LAUNCH.path, LAUNCH.settings, LAUNCH.open_browser = path, settings, open_browser

    from streamlit.web.cli import main as streamlit

    # The same start as `streamlit run`, so that both read the configuration beside app.py.
    options = [] if port is None else ["--server.port", str(port)]
    streamlit(["run", str(Path(__file__).with_name("app.py")), *options], standalone_mode=False)
