"""The numba engine: Langevin dynamics of 16 independent runs at once.

A step is the one LAMMPS takes under `fix nve` with `fix langevin`, uniform noise included, written
as a leapfrog: the velocity gains force, drag and noise, and the position follows.
"""

from collections.abc import Callable
from dataclasses import astuple
from typing import Any

import numpy as np
from numba import njit

from linkml_utils.conformations import Conformations
from linkml_utils.simulation.lanes import (
    LANES,
    aligned,
    any_below,
    dot,
    get,
    greater,
    lesser,
    noise,
    put,
    sqrt,
)
from linkml_utils.simulation.model import (
    BURST,
    CUTOFF,
    FENE_K,
    FENE_R0,
    HARMONIC_K,
    HARMONIC_R0,
    Physics,
    Schedule,
)
from linkml_utils.simulation.neighbours import narrow, search, strayed
from linkml_utils.topology.segments import KERNEL

# Pairs this far beyond the cutoff are listed too, so that a list lasts. Sixteen unrelated shapes
# make the wide list long, so each step reads only a narrow one that is drawn from it.
_WIDE_SKIN, _NARROW_SKIN = 2.0, 0.45
_STRETCH = 5_000_000  # bead-steps per lane between returns to Python, where progress is shown


class Batch:
    """Up to 16 runs of one polymer, each beginning from its own frame of `starts`."""

    def __init__(self, starts: Conformations, physics: Physics, rng: np.random.Generator) -> None:
        self.physics, self.runs = physics, len(starts)
        self.rings = np.array(starts.rings)
        self.edges = np.cumsum((0, *starts.sizes))
        self.successor = starts.successor
        self.x, self.v = aligned(self.edges[-1], 3), aligned(self.edges[-1], 3)
        centred = starts.xyz - starts.xyz.mean(axis=1, keepdims=True)
        self.x[:] = centred[np.arange(LANES) % self.runs].transpose(1, 2, 0)
        self.v[:] = rng.normal(0, np.sqrt(physics.temperature), self.v.shape)
        self.state = aligned(4).view(np.uint32)
        self.state[:] = rng.integers(1, 2**32, self.state.shape)
        self.longest, self.drift = aligned(1), aligned(3)

    def advance(self, steps: int, *, harmonic: bool = False, max_move: float = np.inf) -> None:
        """Take `steps` steps, in each of which no coordinate changes by more than `max_move`."""
        _advance(
            *(self.x, self.v, self.state, self.longest, self.edges, self.rings, self.successor),
            *map(float, astuple(self.physics)),
            *(int(steps), harmonic, max_move),
        )
        with np.errstate(all="ignore"):  # a burst run may overflow, and is thrown away later
            centre = self.x.mean(axis=0)
            self.x -= centre  # float32 is finest near the origin
            self.drift += centre

    @property
    def xyz(self) -> np.ndarray:
        """The positions, (runs, beads, 3), of runs that began centred on the origin."""
        with np.errstate(all="ignore"):
            return (self.x + self.drift).transpose(2, 0, 1)[: self.runs].copy()

    @property
    def intact(self) -> np.ndarray:
        """For each run, whether no FENE bond has burst at any step so far."""
        return self.longest[0, : self.runs] < FENE_R0**2 * (1 - BURST)


def run_numba(
    starts: Conformations,
    physics: Physics,
    schedule: Schedule,
    rng: np.random.Generator,
    report: Callable[[int], object],
) -> tuple[np.ndarray, np.ndarray]:
    """Positions, (runs, frames, beads, 3), and whether the bonds had held, (runs, frames)."""
    batch = Batch(starts, physics, rng)
    stretch = _STRETCH // sum(starts.sizes)

    def advance(steps: int, harmonic: bool = False) -> None:
        for done in range(0, steps, stretch):
            batch.advance(now := min(stretch, steps - done), harmonic=harmonic)
            report(now * len(starts))

    advance(schedule.harmonic, harmonic=True)
    xyz, intact = [], []
    for frame in range(schedule.frames):
        advance(schedule.every if frame else schedule.warmup)
        xyz.append(batch.xyz)
        intact.append(batch.intact)
    return np.stack(xyz, axis=1), np.stack(intact, axis=1)


@njit(inline="always", **KERNEL)
def _repulsion(inverse_square: Any) -> Any:
    """The Lennard-Jones force over r. It turns attractive at the cutoff, so clipping cuts it."""
    sixth = inverse_square * inverse_square * inverse_square
    return greater(sixth * inverse_square * (48 * sixth - 24), 0)


@njit(**KERNEL)
def _bond(x: np.ndarray, i: int, j: int, harmonic: bool) -> tuple[Any, Any, Any, Any]:
    """The direction, inverse length, tension and squared length of the bond from bead i to j."""
    bond = get(x, j) - get(x, i)
    square = dot(bond, bond)
    inverse = 1 / sqrt(square)
    length = square * inverse
    if harmonic:
        tension = 2 * HARMONIC_K * (length - HARMONIC_R0)
    else:
        slack = greater(1 - square * FENE_R0**-2, BURST)
        tension = (FENE_K / slack - _repulsion(inverse * inverse)) * length
    return bond * inverse, inverse, tension, square


@njit(inline="always", **KERNEL)
def _pull(before: Any, bond: Any, after: Any, stiffness: float) -> Any:
    """The energy's gradient with respect to a bond, given its two neighbours' directions."""
    direction, inverse, tension, _ = bond
    neighbours = before + after
    bending = stiffness * inverse
    return (tension + bending * dot(neighbours, direction)) * direction - bending * neighbours


@njit(**KERNEL)
def _advance(
    x: np.ndarray,
    v: np.ndarray,
    state: np.ndarray,
    longest: np.ndarray,
    edges: np.ndarray,
    rings: np.ndarray,
    successor: np.ndarray,
    temperature: float,
    stiffness: float,
    friction: float,
    dt: float,
    steps: int,
    harmonic: bool,
    max_move: float,
) -> None:
    keep = 1 - friction * dt
    kick = np.sqrt(2 * temperature * friction * dt)
    max_speed = max_move / dt
    wide = np.empty((16 * len(x), 2), np.uint32)
    close, touching, listed = np.empty_like(wide), np.empty_like(wide), np.empty_like(x)
    wide_count, close_count, stale = -1, 0, True
    stretched = get(longest, 0)
    travelled = stretched * 0
    for _ in range(steps):
        if stale:
            if wide_count < 0 or strayed(x, listed, (_WIDE_SKIN - _NARROW_SKIN) / 2):
                for i in range(len(x)):
                    put(listed, i, get(x, i))
                wide, wide_count = search(x, successor, CUTOFF + _WIDE_SKIN, wide)
                if len(close) < wide_count:
                    close, touching = np.empty_like(wide), np.empty_like(wide)
            close_count = narrow(x, wide, wide_count, CUTOFF + _NARROW_SKIN, close)
            travelled = travelled * 0

        # Repulsion goes straight into the velocity, over `keep` since the drag comes after it.
        found = narrow(x, close, close_count, CUTOFF, touching)
        for k in range(found):
            i, j = touching[k, 0], touching[k, 1]
            apart = get(x, i) - get(x, j)
            push = _repulsion(1 / dot(apart, apart)) * (dt / keep) * apart
            put(v, i, get(v, i) + push)
            put(v, j, get(v, j) - push)

        # One pass along each chain: a bead moves as soon as no later bond needs its old place.
        fastest = stretched * 0
        for chain in range(len(rings)):
            first, last = edges[chain], edges[chain + 1] - 1
            bond = _bond(x, first, first + 1, harmonic)
            closing = _bond(x, last, first, harmonic)
            if not rings[chain]:
                closing = bond[0] * 0, fastest * 0, fastest * 0, fastest * 0
            closing_pull = _pull(_bond(x, last - 1, last, harmonic)[0], closing, bond[0], stiffness)
            before, behind = closing[0], closing_pull
            for i in range(first, last + 1):
                after = _bond(x, i + 1, i + 2, harmonic) if i < last - 1 else closing
                ahead = _pull(before, bond, after[0], stiffness) if i < last else closing_pull
                speed = keep * get(v, i) + dt * (ahead - behind) + kick * noise(state)
                speed = lesser(greater(speed, -max_speed), max_speed)
                put(v, i, speed)
                put(x, i, get(x, i) + dt * speed)
                fastest = greater(dot(speed, speed), fastest)
                stretched = greater(bond[3], stretched)
                before, bond, behind = bond[0], after, ahead

        travelled = travelled + dt * sqrt(fastest)
        stale = any_below(_NARROW_SKIN / 2, travelled)
    if not harmonic:
        put(longest, 0, stretched)
