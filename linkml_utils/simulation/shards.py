"""A shard is a few runs, made from their starts to their checks without regard to any others."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from linkml_utils.conformations import Conformations, concatenate
from linkml_utils.cores import each
from linkml_utils.files import ReadError, read
from linkml_utils.simulation.model import PHYSICS, Physics, Schedule
from linkml_utils.simulation.starts import LOOSE_STEPS, Polymer, make_starts, stiffened


class Engine(NamedTuple):
    run: Callable[..., tuple[np.ndarray, np.ndarray]]
    width: int  # runs in one call


@dataclass(frozen=True)
class Shard:
    """Consecutive runs of one call of `simulate`.

    Attributes:
        fixed: The start of every run, or None for varied starts.
        key: What all the call's random numbers derive from.
        first: The number of the first run.
        quotas: The frames wanted from each run.
    """

    polymer: Polymer
    physics: Physics
    schedule: Schedule
    engine: Engine
    fixed: Conformations | None
    key: int
    first: int
    quotas: tuple[int, ...]

    @property
    def steps(self) -> int:
        return ((self.fixed is None) * LOOSE_STEPS + self.schedule.steps) * len(self.quotas)

    def path(self, folder: Path) -> Path:
        """A file name that only a shard with the same result has."""
        numbers = [PHYSICS, self.key, *self.polymer.shape.rings, self.fixed is None]
        numbers += [*self.schedule, *self.quotas]
        text = repr((self.engine.run.__name__, list(map(int, numbers))))
        return folder / f"{hashlib.sha256(text.encode()).hexdigest()[:16]}-{self.first}.npz"

    def stored(self, folder: Path | None) -> Conformations | None:
        """Its frames, if they are in the folder and whole."""
        try:
            return None if folder is None else read(self.path(folder))
        except (FileNotFoundError, ReadError):
            return None

    def shortfall(self, frames: Conformations) -> list[int]:
        """How many frames each of the runs that met a fault still owes."""
        made = np.bincount(np.asarray(frames.run) - self.first, minlength=len(self.quotas))
        return [missing for missing in (self.quotas - made).tolist() if missing]

    def make(self, cores: int, report: Callable[[int], object]) -> Conformations:
        """Each run's frames, up to its quota or its first fault. `report` is told of steps done."""
        starts, width = self._starts(report), self.engine.width

        def run(at: int) -> Conformations:
            some, rng = starts[at : at + width], self._rng(self.first + at, 1)
            xyz, intact = self.engine.run(some, self.physics, self.schedule, rng, report)
            return self._checked(some, xyz, intact, self.quotas[at : at + width])

        return concatenate(list(each(run, range(0, len(starts), width), cores)))

    def _rng(self, run: int, purpose: int) -> np.random.Generator:
        """A stream that depends only on which run it serves, never on who gets there first."""
        return np.random.default_rng(np.random.SeedSequence(self.key, spawn_key=(run, purpose)))

    def _starts(self, report: Callable[[int], object]) -> Conformations:
        """A start for each run, numbered by the first run that uses it."""
        runs = np.arange(len(self.quotas))
        if self.fixed is not None:
            return replace(self.fixed[0 * runs], run=self.first + runs, start=0 * runs)
        rng = self._rng(self.first, 0)
        shapes = stiffened(make_starts(self.polymer, rng), self.physics, rng)
        report(LOOSE_STEPS * len(runs))
        used = runs % len(shapes)
        return replace(shapes[used], run=self.first + runs, start=self.first + used)

    def _checked(
        self, starts: Conformations, xyz: np.ndarray, intact: np.ndarray, quotas: tuple[int, ...]
    ) -> Conformations:
        good = intact & np.isfinite(xyz).all(axis=(2, 3))
        good &= np.arange(good.shape[1]) < np.array(quotas)[:, None]
        good = np.logical_and.accumulate(good, axis=1)
        good[good.copy()] = self.polymer.holds(
            Conformations(xyz[good], starts.sizes, starts.closed)
        )
        good = np.logical_and.accumulate(good, axis=1)
        return replace(starts[good.nonzero()[0]], xyz=xyz[good])
