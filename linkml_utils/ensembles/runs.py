"""What the generators of a named knot share: varied starts, independent runs and the check."""

import zlib
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from linkml_utils.conformations import Conformations, concatenate
from linkml_utils.shapes import closed_braid, rotated
from linkml_utils.simulation.starts import describe
from linkml_utils.simulation.untangling import Outline, outlines

_TRIES = 30  # failed runs in a row before a knot is judged not to fit

Check = Callable[[Conformations], np.ndarray]
# From an outline, beads per component and a number of frames to (at most that many, beads, 3).
Run = Callable[[Outline, int, int, Check, np.random.Generator], np.ndarray]


def sample(run: Run, name: str, beads: int, samples: int, seed: int, runs: int) -> Conformations:
    """Share the samples among runs, each from a random braid, and keep those of the right type."""
    if samples < 1 or runs < 1:
        raise ValueError(f"samples and runs must be at least 1, not {samples} and {runs}")
    polymer = describe(name, beads, None)
    rng = np.random.default_rng([seed, beads, zlib.crc32(name.encode())])
    parts: list[Conformations] = []
    for number in range(runs := min(runs, samples)):
        frames = (samples + runs - 1 - number) // runs
        for _ in range(_TRIES):
            if (outline := next(outlines(closed_braid(name, rng), rng), None)) is None:
                continue
            outline = outline._replace(rings=rotated(outline.rings, rng))
            xyz = run(outline, beads, frames, polymer.holds, rng).astype(np.float32)
            if (
                len(xyz) == frames
                and polymer.holds(rings := Conformations(xyz, polymer.sizes)).all()
            ):
                parts.append(
                    replace(rings, run=np.full(frames, number), start=np.full(frames, number))
                )
                break
        else:
            raise ValueError(f"too few beads or too little room: {name} does not fit in {beads}")
    return concatenate(parts)
