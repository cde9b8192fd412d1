"""Giving a thin curve the thickness of a bead chain without letting it pass through itself."""

from dataclasses import replace

import numpy as np
from numba import njit

from linkml_utils.conformations import Conformations, sizes_of
from linkml_utils.topology.polygon import reduce
from linkml_utils.topology.segments import (
    KERNEL,
    adjacent,
    at,
    bounds,
    box_segments,
    closest,
    dot,
    nearby,
)

_LONGEST = 1.3  # segments are halved above this length, and merged while they stay below it
_ROUNDS = 300


def inflate(curve: Conformations) -> Conformations:
    """One frame, with strands pushed about 1 apart. It grows longer where it needs the room."""
    for done in range(_ROUNDS):
        curve = _remeshed(curve)
        points = curve.xyz[0].copy()
        if _push_apart(points, curve.successor, 10):
            return replace(curve, xyz=points)
        curve = replace(curve, xyz=points * (1.02 if done >= 10 else 1))  # a crowd opens slowly
    raise ValueError("the strands of this curve cannot be parted: it seems to touch itself")


def _remeshed(curve: Conformations) -> Conformations:
    bonds, successor = curve.bonds[0], curve.successor
    lengths = np.linalg.norm(bonds, axis=-1)
    last = successor == np.arange(len(successor))
    cuts = np.where(lengths > 1e-9, np.ceil(lengths / _LONGEST), last).astype(int)
    bond = np.repeat(np.arange(len(cuts)), cuts)
    share = (np.arange(len(bond)) - (np.cumsum(cuts) - cuts)[bond]) / cuts[bond]
    sizes = tuple(cuts[beads].sum() for beads in curve.slices)
    split = Conformations(curve.xyz[0, bond] + share[:, None] * bonds[bond], sizes, curve.closed)
    points, successor = reduce(split.xyz[0], split.successor, _LONGEST)
    return Conformations(points, sizes_of(successor), curve.closed)


@njit(**KERNEL)
def _push_apart(points: np.ndarray, successor: np.ndarray, steps: int) -> bool:
    """Move close segments away from each other, in place, and say whether all are now clear.

    No point moves by half the distance from its segments to any other, so none can cross.
    """
    count = len(points)
    found = np.empty(count, np.intp)
    for _ in range(steps):
        boxes = box_segments(points, successor)
        push, room, clear = np.zeros((count, 3)), np.ones(count), True
        for i in range(count):
            a, b = at(points, i), at(points, successor[i])
            low, high = bounds(a, b, b, 1.0)
            for n in range(nearby(boxes, low, high, i + 1, found)):
                j = found[n]
                if adjacent(successor, i, j) or successor[i] == i or successor[j] == j:
                    continue
                s, t, gap = closest(a, b, at(points, j), at(points, successor[j]))
                distance = np.sqrt(dot(gap, gap))
                # With one segment between them, two segments are never further than its length.
                wanted = (
                    0.6 if j == successor[successor[i]] or i == successor[successor[j]] else 1.0
                )
                clear &= distance > 0.85 * wanted
                strength = max(wanted - distance, 0.0) / max(distance, 1e-300)
                for point, weight in (
                    (i, 1 - s),
                    (successor[i], s),
                    (j, t - 1),
                    (successor[j], -t),
                ):
                    room[point] = min(room[point], distance)
                    for k in range(3):
                        push[point, k] += 0.3 * weight * strength * gap[k]
        if clear:
            return True
        for i in range(count):
            size = np.sqrt(dot(at(push, i), at(push, i)))
            for k in range(3):
                points[i, k] += push[i, k] * min(1.0, 0.4 * room[i] / max(size, 1e-300))
    return False
