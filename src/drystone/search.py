"""What every search is given: a rule for when to stop, and somewhere to report progress."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from drystone.clock import CLOCK
from drystone.errors import require_positive


@dataclass(frozen=True)
class Seconds:
    """Stop after this much wall-clock time."""

    limit: float

    def __post_init__(self) -> None:
        require_positive("time", self.limit, or_zero=True)


@dataclass(frozen=True)
class Iterations:
    """Stop after this many iterations, so that the same seed gives the same result."""

    limit: int

    def __post_init__(self) -> None:
        require_positive("iterations", self.limit)


Stop: TypeAlias = Seconds | Iterations


class Budget:
    """A stop rule that has been started."""

    def __init__(self, stop: Stop) -> None:
        self._stop, self._start = stop, CLOCK.now()
        self.iterations = 0

    @property
    def spent(self) -> float:
        """The share used so far; at 1 the search stops."""
        used = self.iterations if isinstance(self._stop, Iterations) else CLOCK.now() - self._start
        return min(1.0, used / self._stop.limit) if self._stop.limit else 1.0


class Progress(NamedTuple):
    """How far a stage of the work has come."""

    stage: str
    done: float  # from 0 to 1
    detail: str = ""


OnProgress: TypeAlias = Callable[[Progress], None]


def ignore(progress: Progress) -> None:
    """The listener for callers who do not follow progress."""


def cores(workers: int | None) -> int:
    """As many as are asked for, or else as this process may use."""
    if workers is not None:
        return workers
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Search:
    """How a search is run."""

    stop: Stop
    seed: int = 0
    workers: int = 1
    on_progress: OnProgress = ignore

    def __post_init__(self) -> None:
        require_positive("seed", self.seed, or_zero=True)
        require_positive("workers", self.workers)
