"""Curves to time on. No call returns coordinates that another has returned."""

from dataclasses import replace
from functools import cache

import numpy as np

import linkml_utils as lu
from linkml_utils.ensembles import equilateral_polygons
from linkml_utils.papers import LINKS
from linkml_utils.shapes import renumbered, rotated

REPEATS = 3
_RNG = np.random.default_rng(0)


@cache
def pool(name: str, beads: int) -> lu.Conformations:
    """Thermal frames, 1,000 steps apart in each run: 4,000 of 100 beads, fewer of longer chains."""
    short = beads <= 100
    return lu.simulate(
        LINKS.get(name, name),
        beads,
        4000 if short else max(400_000 // beads, 32),
        runs=32 if short else 16,
        warmup=min(30_000, 50_000_000 // beads),
        every=1000,
        cores=1,
        progress=False,
    )


def fresh(name: str, beads: int, frames: int) -> lu.Conformations:
    """Frames of the pool, each turned at random and counted from a random bead."""
    curves = pool(name, beads)
    drawn = np.resize(_RNG.permutation(len(curves)), frames)
    return rotated(renumbered(curves[drawn], _RNG), _RNG)


def thermal(name: str, beads: int, frames: int) -> list[lu.Conformations]:
    return [fresh(name, beads, frames) for _ in range(REPEATS + 1)]


def opened(name: str, beads: int, frames: int) -> list[lu.Conformations]:
    """Knotted open chains, whose own knot would not outlast a run: rings less their last tenth."""
    rings = thermal(name, beads, frames)
    return [lu.Conformations(each.xyz[:, : beads * 9 // 10], closed=False) for each in rings]


def polygons(beads: int, frames: int) -> list[lu.Conformations]:
    seeds = _RNG.integers(2**32, size=REPEATS + 1).tolist()
    return [equilateral_polygons(beads, frames, seed=seed) for seed in seeds]


def doubled(batches: list[lu.Conformations]) -> list[lu.Conformations]:
    return [replace(batch, xyz=batch.xyz.astype(float)) for batch in batches]
