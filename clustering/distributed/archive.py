"""Many files as one set of cases, which only the workers ever hold."""

import glob
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

from clustering.cases import Cases, read_cases
from clustering.distributed.session import Session
from clustering.settings import Settings


class Archive:
    def __init__(self, session: Session, paths: list[Path], settings: Settings) -> None:
        self.session, self.paths, self.settings = session, paths, settings
        cases = read_cases(paths, settings.reading)
        self.name, self.projection, self.roles = cases.name, cases.projection, cases.roles
        self.audit, self.days, self.notes = cases.audit, cases.date_range, ()
        self.category_names, self.time_precision = cases.category_names, cases.time_precision
        self.rounded, self.partitions = False, len(paths)

    def __len__(self) -> int:
        return self.audit.rows_used

    def map(
        self,
        task: Callable[..., Any],
        label: str,
        uses: Collection[str] | None = None,
        numbered: bool = False,
    ) -> list[Any]:
        import numpy as np

        paths, reading, count = self.paths, self.settings.reading, self.partitions

        def run(number: int) -> Any:
            whole: Cases = read_cases(paths, reading)
            cases = whole.take(np.array_split(np.arange(len(whole)), count)[number], number)
            return task(cases, number) if numbered else task(cases)

        futures = self.session.client.map(run, range(count), pure=False)
        self.session.wait(futures, label)
        return futures

    def fold(
        self,
        task: Callable[..., Any],
        merge: Callable[[list[Any]], Any],
        label: str,
        uses: Collection[str] | None = None,
    ) -> Any:
        merged = self.session.client.submit(merge, self.map(task, label, uses), pure=False)
        return self.session.gather([merged], label)[0]


def open_archive(
    session: Session,
    patterns: Sequence[str | Path],
    settings: Settings,
    partition_bytes: int = 1 << 25,
) -> Archive:
    return Archive(
        session, [Path(p) for each in patterns for p in sorted(glob.glob(str(each)))], settings
    )
