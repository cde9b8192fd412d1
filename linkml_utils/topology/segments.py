"""Compiled geometry of straight segments: distances, and finding those near a given box.

A polygon here is `points`, (n, 3) float64, with `successor`, (n,): segment i runs from point i to
point successor[i]. Vectors are tuples, which numba keeps in registers.
"""

from typing import Any

import numpy as np
from numba import njit

Vector = tuple[float, float, float]

KERNEL: dict[str, Any] = {"cache": True, "nogil": True, "error_model": "numpy"}


@njit(**KERNEL)
def at(points: np.ndarray, i: int) -> Vector:
    return points[i, 0], points[i, 1], points[i, 2]


@njit(inline="always", **KERNEL)
def column(columns: np.ndarray, i: int) -> Vector:
    """`at` for a transposed array. An unsigned index lets a loop over it vectorise."""
    return columns[0, np.uintp(i)], columns[1, np.uintp(i)], columns[2, np.uintp(i)]


@njit(**KERNEL)
def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@njit(**KERNEL)
def along(a: Vector, t: float, b: Vector) -> Vector:
    """a + t b."""
    return a[0] + t * b[0], a[1] + t * b[1], a[2] + t * b[2]


@njit(**KERNEL)
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@njit(**KERNEL)
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@njit(**KERNEL)
def unit(a: Vector) -> Vector:
    return along((0.0, 0.0, 0.0), 1 / np.sqrt(dot(a, a)), a)


@njit(**KERNEL)
def closest(a: Vector, b: Vector, c: Vector, d: Vector) -> tuple[float, float, Vector]:
    """How far along ab and along cd the two come closest, and the vector from cd to ab there."""
    u, v, w = minus(b, a), minus(d, c), minus(a, c)
    normal = cross(u, v)
    skew = dot(normal, normal)
    s = min(max(dot(cross(v, w), normal) / skew, 0.0), 1.0) if skew > 0 else 0.0
    t = min(max(dot(along(w, s, u), v) / dot(v, v), 0.0), 1.0)
    s = min(max(-dot(along(w, -t, v), u) / dot(u, u), 0.0), 1.0)
    return s, t, along(along(w, s, u), -t, v)


@njit(**KERNEL)
def bounds(a: Vector, b: Vector, c: Vector, margin: float) -> tuple[Vector, Vector]:
    """The low and high corners of the box around three points."""
    low = min(a[0], b[0], c[0]), min(a[1], b[1], c[1]), min(a[2], b[2], c[2])
    high = max(a[0], b[0], c[0]), max(a[1], b[1], c[1]), max(a[2], b[2], c[2])
    return along(low, -margin, (1.0, 1.0, 1.0)), along(high, margin, (1.0, 1.0, 1.0))


@njit(**KERNEL)
def _span(count: int) -> int:
    """Segments per group. About the square root balances the two levels of the search."""
    return max(8, int(np.sqrt(count / 2)))


@njit(**KERNEL)
def place(boxes: np.ndarray, count: int, i: int, a: Vector, b: Vector) -> None:
    """Record that segment i of `count` now runs from a to b."""
    low, high = bounds(a, b, b, 0.0)
    group = count + i // _span(count)
    for k in range(3):
        boxes[i, k], boxes[i, k + 3] = low[k], high[k]
        boxes[group, k] = min(boxes[group, k], low[k])
        boxes[group, k + 3] = max(boxes[group, k + 3], high[k])


@njit(**KERNEL)
def box_segments(points: np.ndarray, successor: np.ndarray) -> np.ndarray:
    """Low and high corners of each segment's box, followed by those of each group of segments."""
    count = len(points)
    boxes = np.empty((count + -(-count // _span(count)), 6))
    for group in range(count, len(boxes)):
        for k in range(3):
            boxes[group, k], boxes[group, k + 3] = np.inf, -np.inf
    for i in range(count):
        place(boxes, count, i, at(points, i), at(points, successor[i]))
    return boxes


@njit(**KERNEL)
def nearby(boxes: np.ndarray, low: Vector, high: Vector, first: int, found: np.ndarray) -> int:
    """Put the segments from `first` on whose boxes meet this one in `found`, and count them.

    `found` has one entry for each segment.
    """

    def meets(i: int) -> bool:
        below = (boxes[i, 0] <= high[0]) & (boxes[i, 1] <= high[1]) & (boxes[i, 2] <= high[2])
        return below & (boxes[i, 3] >= low[0]) & (boxes[i, 4] >= low[1]) & (boxes[i, 5] >= low[2])

    count, span, total = len(found), _span(len(found)), 0
    for group in range(first // span, len(boxes) - count):
        if meets(count + group):
            for i in range(max(first, group * span), min(count, (group + 1) * span)):
                found[total] = i
                total += meets(i)
    return total


@njit(**KERNEL)
def adjacent(successor: np.ndarray, i: int, j: int) -> bool:
    """Whether segments i and j share an end."""
    return i == j or successor[i] == j or successor[j] == i
