"""`relax`: bring any closed curve to the bead-spring ensemble, by geometry alone.

Nothing here looks at a diagram or an invariant. The curve is untangled into an open polygon, beads
are threaded along it once there is room for them, and a short run of the dynamics warms them up.
"""

from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from linkml_utils.conformations import Conformations, Curves, as_conformations, check_count
from linkml_utils.cores import share
from linkml_utils.shapes import contour_lengths, resample, rotated
from linkml_utils.simulation.dynamics import Batch
from linkml_utils.simulation.lanes import LANES
from linkml_utils.simulation.model import BOND, Physics
from linkml_utils.simulation.starts import gathered
from linkml_utils.simulation.untangling import outlines

BEADS = 100  # in all components together

# In bead diameters. Threading cuts a corner by at most a quarter of a bond, so two strands this
# far apart cannot cross, and their beads begin well outside the barrier that keeps them apart.
_CLEARANCE = 0.8
_SPARE_OUTLINES = 40  # tried in vain before a curve is judged not to fit
# Friction, steps and the longest move: ease the overlaps, warm up, then wander.
_STAGES = ((2.0, 40, 0.01), (2.0, 260, 0.04), (0.1, 2000, np.inf))


class Relaxed(NamedTuple):
    """What `relax` returns.

    Attributes:
        conformations: The frames of the curves that fit, curve after curve, as float32. Their
            `run` is the number of the given curve.
        fits: (given curves,): False where a curve touches itself or is too tangled for the beads.
    """

    conformations: Conformations
    fits: np.ndarray


def relax(
    curves: Curves,
    *,
    frames: int = 4,
    seed: int = 0,
    stiffness: float = 5.0,
    closed: bool | None = None,
    cores: int | None = None,
) -> Relaxed:
    """Thermal rings of 100 beads, or links of 50 + 50, with the topology of each given frame.

    Components keep their order and direction; size, position and shape are forgotten.

    Args:
        curves: Closed curves of one or two components, of any bead count, scale and origin.
        frames: Per curve. Each has a run and, unless the knot barely fits, a polygon of its own.
        seed: Fixes the result, whatever `cores` is.
        stiffness: The bending constant; the temperature is 1.
        closed: Whether a bare array holds rings.
        cores: By default, all.
    """
    curves = as_conformations(curves, closed)
    if not all(curves.rings) or len(curves.sizes) > 2:
        raise ValueError("only one closed curve, or a link of two, can be relaxed")
    check_count("frames", frames)
    physics = Physics(stiffness=stiffness)
    sizes = (BEADS // len(curves.sizes),) * len(curves.sizes)
    xyz = np.zeros((len(curves), frames, BEADS, 3), np.float32)
    fits = np.zeros(len(curves), bool)

    def work(part: int, parts: int) -> None:
        for first in range(part * LANES, len(curves), parts * LANES):
            some = slice(first, first + LANES)
            rng = np.random.default_rng([seed, first])
            _fill(curves[some], sizes, physics, rng, xyz[some], fits[some])

    share(work, cores, -(-len(curves) // LANES))
    run = np.repeat(np.flatnonzero(fits), frames)
    return Relaxed(Conformations(xyz[fits].reshape(-1, BEADS, 3), sizes, run=run), fits)


def _fill(
    curves: Conformations,
    sizes: tuple[int, ...],
    physics: Physics,
    rng: np.random.Generator,
    xyz: np.ndarray,
    fits: np.ndarray,
) -> None:
    """Write the frames, (curves, frames, beads, 3), and set the flags of those that fit."""
    frames = xyz.shape[1]
    for k, curve in enumerate(curves):
        if found := _threaded(curve, sizes, frames, rng):
            xyz[k], fits[k] = np.resize(found, xyz[k].shape), True
    starts = rotated(Conformations(xyz[fits].reshape(-1, BEADS, 3), sizes), rng)
    warm, intact = _warmed(starts, physics, rng)
    for k, rings, sound in zip(
        np.flatnonzero(fits).tolist(),
        warm.reshape(-1, *xyz.shape[1:]),
        intact.reshape(-1, frames),
        strict=True,
    ):
        # Only a burst bond lets a strand through; such a run gives way to another of its curve.
        xyz[k], fits[k] = np.resize(rings[sound], rings.shape), sound.any()


def _threaded(
    curve: Conformations, sizes: tuple[int, ...], count: int, rng: np.random.Generator
) -> list[np.ndarray]:
    """Up to `count` bead chains, (beads, 3), each along another of the curve's outlines."""
    chains = []
    for rings, clearance in islice(outlines(curve, rng), count + _SPARE_OUTLINES):
        scale = BEADS * BOND / contour_lengths(rings).sum()
        if clearance * scale >= _CLEARANCE:
            beads = resample(replace(rings, xyz=rings.xyz * scale), sizes)
            chain = gathered(beads).xyz[0]
            chains.append(chain - chain.mean(axis=0))
        if len(chains) == count:
            break
    return chains


def _warmed(
    starts: Conformations, physics: Physics, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Each start after a short run, (starts, beads, 3), and whether all its bonds held."""
    xyz, intact = np.empty_like(starts.xyz), np.empty(len(starts), bool)
    for first in range(0, len(starts), LANES):
        lanes = slice(first, first + LANES)
        batch = Batch(starts[lanes], physics, rng)
        for friction, steps, max_move in _STAGES:
            batch.physics = replace(physics, friction=friction)
            batch.advance(steps, max_move=max_move)
        xyz[lanes], intact[lanes] = batch.xyz, batch.intact
    return xyz, intact & np.isfinite(xyz).all(axis=(1, 2))
