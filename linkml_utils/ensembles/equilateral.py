"""Independent equilateral random polygons, by the progressive action-angle method.

A polygon is a fan of triangles round its first vertex. Under the uniform measure the lengths of
the fan's diagonals are uniform wherever the triangle inequalities allow, and the angles about them
are uniform and independent (Cantarella, Schumacher and Shonkwiler, J. Phys. A 57, 285205, 2024).
"""

import numpy as np
from numba import njit

from linkml_utils.conformations import Conformations
from linkml_utils.topology.segments import KERNEL, Vector, along, dot, unit


def equilateral_polygons(beads: int, samples: int, *, seed: int = 0) -> Conformations:
    """Freely jointed rings of any knot type: unit bonds, no thickness, centred, as float32.

    Every frame is independent of the others, and so is its own `run`. The cost of a frame grows
    with the square of `beads`.
    """
    if beads < 3 or samples < 1:
        raise ValueError(f"this needs at least 3 beads and 1 sample, not {beads} and {samples}")
    xyz = np.zeros((samples, beads, 3), np.float32)
    _fill(xyz, np.random.default_rng(seed))
    xyz -= xyz.mean(axis=1, keepdims=True)
    return Conformations(xyz, run=np.arange(samples))


@njit(**KERNEL)
def _draw_diagonals(lengths: np.ndarray, rng: np.random.Generator) -> None:
    """Fill in each vertex's distance from vertex 0: a random walk, begun anew whenever it fails."""
    last = len(lengths) - 1
    lengths[0], lengths[1], lengths[last] = 0.0, 1.0, 1.0
    i = 2
    while i < last:
        lengths[i] = lengths[i - 1] + 2 * rng.random() - 1
        fits = lengths[i] + lengths[i - 1] >= 1 and lengths[i] <= last + 1 - i
        i = i + 1 if fits else 2


@njit(**KERNEL)
def _across(axis: Vector, rng: np.random.Generator) -> Vector:
    """A random unit vector at right angles to `axis`, which is a unit vector or zero."""
    free = rng.standard_normal(), rng.standard_normal(), rng.standard_normal()
    return unit(along(free, -dot(free, axis), axis))


@njit(**KERNEL)
def _fill(xyz: np.ndarray, rng: np.random.Generator) -> None:
    lengths = np.empty(xyz.shape[1])
    for ring in xyz:
        _draw_diagonals(lengths, rng)
        axis = (0.0, 0.0, 0.0)
        for i in range(1, len(ring)):
            old, new = lengths[i - 1], lengths[i]
            cosine = min(max((old**2 + new**2 - 1) / (2 * old * new), -1.0), 1.0) if i > 1 else 0.0
            axis = along(along(axis, cosine - 1, axis), np.sqrt(1 - cosine**2), _across(axis, rng))
            for k in range(3):
                ring[i, k] = new * axis[k]
