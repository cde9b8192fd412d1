"""Untangling thin rings into an open, even polygon without letting them pass through themselves.

Two moves alternate. Cutting the corners of empty triangles throws away slack and coils in large
jumps. Letting the sides repel each other then opens the gaps that the cutting has narrowed.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numba import njit

from linkml_utils.conformations import Conformations, sizes_of
from linkml_utils.topology.polygon import TOUCH, reduce, tidy
from linkml_utils.topology.segments import KERNEL, adjacent, along, at, closest, dot, minus

# The energy of a polygon, whose sides are unit springs of unit rest length.
_REPULSION = 0.008  # the force between two sides, times the cube of their distance
_CONTACT = 2.0  # the spring constant of two sides that come within the rope's thickness
_SLENDERNESS = 85  # the rope's length over its thickness

_MOMENTUM = 0.9
_STEPS = 40  # downhill in one round, not counting those that open gaps narrower than `_OPEN`
_OPEN, _OPENING_STEPS = 0.05, 150
_PATIENCE = 2  # rounds that save under a tenth of the sticks before a polygon counts as untangled
_MOST_STICKS = 500
_EFFORT = 1_000_000  # the sum over rounds of the squared number of sides: seconds at worst


class Outline(NamedTuple):
    """Rings of sides about 1 long, and the least distance between sides that share no corner."""

    rings: Conformations
    clearance: float


def outlines(rings: Conformations, rng: np.random.Generator) -> Iterator[Outline]:
    """Ever different untangled polygons with the topology of one frame of closed curves.

    All components get the same number of sides. The supply ends when the effort allowed is spent,
    and is empty for a curve that touches itself or is hopelessly tangled.
    """
    points, successor, touching, _ = tidy(rings.xyz[0].astype(float), rings.successor)
    fewest, stale, effort = np.inf, 0, 0
    while touching < 0 and effort < _EFFORT:
        points, successor = reduce(points, successor, np.inf)
        if (sticks := len(points)) > _MOST_STICKS:
            return
        stale = stale + 1 if sticks >= 0.9 * fewest else 0
        fewest = min(fewest, sticks)
        sizes = sizes_of(successor)
        sides = max(max(sizes) + 4, (sticks + min(sticks, 30)) // len(sizes), 12)
        # Far less than the gaps that `reduce` leaves, but enough to open a flat triangle.
        points = points + rng.uniform(-1, 1, points.shape) * TOUCH / 1000
        parts = [_divided(ring, sides, rng) for ring in np.split(points, np.cumsum(sizes)[:-1])]
        polygon = Conformations(np.concatenate(parts), (sides,) * len(sizes))
        points, successor = polygon.xyz[0], polygon.successor
        points -= points.mean(axis=0)
        points /= np.linalg.norm(polygon.bonds, axis=-1).mean()
        clearance = _spread(points, successor)
        effort += len(points) ** 2
        if not clearance > 0:
            return
        if stale >= _PATIENCE:
            yield Outline(polygon, clearance)
        points = points / np.abs(points).max()  # a copy, at the size that `reduce` expects


@njit(**KERNEL)
def _divided(ring: np.ndarray, sides: int, rng: np.random.Generator) -> np.ndarray:
    """The same ring with its longer sides cut into pieces, counted from a random corner."""
    count = len(ring)
    lengths, pieces = np.empty(count), np.ones(count)
    for i in range(count):
        side = minus(at(ring, (i + 1) % count), at(ring, i))
        lengths[i] = np.sqrt(dot(side, side))
    for _ in range(sides - count):
        pieces[np.argmax(lengths / pieces)] += 1
    finer, row = np.empty((sides, 3)), int(rng.random() * sides)
    for i in range(count):
        side = minus(at(ring, (i + 1) % count), at(ring, i))
        for piece in range(int(pieces[i])):
            row = (row + 1) % sides
            finer[row, 0], finer[row, 1], finer[row, 2] = along(
                at(ring, i), piece / pieces[i], side
            )
    return finer


@njit(**KERNEL)
def _forces(points: np.ndarray, successor: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Per corner: the force, its stiffness, and the least squared gap beside its two sides."""
    count = len(points)
    force, stiffness, room = np.zeros((count, 3)), np.full(count, 2.0), np.full(count, np.inf)
    thickness = min(count / _SLENDERNESS, 0.7)
    for i in range(count):
        a, b = at(points, i), at(points, successor[i])
        side = minus(b, a)
        tension = 1 - 1 / np.sqrt(dot(side, side))
        for k in range(3):
            force[i, k] += tension * side[k]
            force[successor[i], k] -= tension * side[k]
        for j in range(i + 1, count):
            if adjacent(successor, i, j):
                continue
            s, t, gap = closest(a, b, at(points, j), at(points, successor[j]))
            square = dot(gap, gap)
            strength = _REPULSION / square**2
            slope = 3 * strength
            if square < thickness**2:
                strength += _CONTACT * (thickness / np.sqrt(square) - 1)
                slope += _CONTACT
            for point, weight in ((i, 1 - s), (successor[i], s), (j, t - 1), (successor[j], -t)):
                for k in range(3):
                    force[point, k] += weight * strength * gap[k]
                stiffness[point] += abs(weight) * slope
                room[point] = min(room[point], square)
    return force, stiffness, room


@njit(**KERNEL)
def _spread(points: np.ndarray, successor: np.ndarray) -> float:
    """Move the corners downhill, in place, and return the clearance.

    No corner moves by half the distance from its sides to any other, so none can cross.
    """
    speed, done = np.zeros_like(points), 0
    for step in range(_STEPS + _OPENING_STEPS + 1):
        force, stiffness, room = _forces(points, successor)
        clearance = np.sqrt(room.min())
        done += clearance > _OPEN
        if done == _STEPS or step == _STEPS + _OPENING_STEPS:
            break
        for i in range(len(points)):
            for k in range(3):
                speed[i, k] = _MOMENTUM * speed[i, k] + force[i, k] / stiffness[i]
            cap = min(1.0, 0.45 * np.sqrt(room[i] / dot(at(speed, i), at(speed, i))))
            for k in range(3):
                speed[i, k] *= cap
                points[i, k] += speed[i, k]
    return clearance
