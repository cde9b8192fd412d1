"""A convex hull that grows a point at a time, for points within the unit ball.

Points are rounded to a grid of 2**20 steps across the ball, on which every test is exact in 64-bit
integers. The first point is widened to a tetrahedron one step across, so that flat and straight
chains need no cases of their own.
"""

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import leading_zeros

from linkml_utils.topology.segments import KERNEL, Vector, at, column, cross, dot, minus

_STEPS = 2**19
BLOCK = 32  # a loop of fixed length needs no slow tail when it is vectorised
_FACE_BITS = 2**23 - 1  # enough to number the faces of four million points
# The corners; each face's corners, anticlockwise from outside; each face's plane as a column; the
# same with a unit normal; two sums for each corner, zero between calls; and the counts of corners
# and faces.
Hull = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]


@njit(**KERNEL)
def _on_grid(point: Vector) -> tuple[int, int, int]:
    return round(point[0] * _STEPS), round(point[1] * _STEPS), round(point[2] * _STEPS)


@njit(inline="always", **KERNEL)
def _set_face(hull: Hull, face: int, a: int, b: int, c: int) -> None:
    corners, faces, planes, units, _, _ = hull
    f = np.uintp(face)
    normal = cross(minus(at(corners, b), at(corners, a)), minus(at(corners, c), at(corners, a)))
    x, y, z = float(normal[0]), float(normal[1]), float(normal[2])
    shrink = 1 / np.sqrt(x * x + y * y + z * z)
    faces[f, 0], faces[f, 1], faces[f, 2] = a, b, c
    for k in range(3):
        planes[k, f], units[k, f] = normal[k], normal[k] * shrink
    planes[3, f] = dot(normal, at(corners, a))
    units[3, f] = planes[3, f] * shrink / _STEPS


@njit(**KERNEL)
def begin(point: Vector, most: int) -> Hull:
    """The hull of one point, with room for `most` more."""
    corners, size = np.empty((most + 4, 3), np.int64), 2 * most + 4 + BLOCK
    hull = (
        *(corners, np.empty((size, 3), np.uint32), np.empty((4, size), np.int64)),
        *(np.empty((4, size)), np.zeros((most + 4, 2), np.int64), np.full(2, 4, np.int64)),
    )
    origin = _on_grid(point)
    for corner in range(4):
        for k in range(3):
            corners[corner, k] = origin[k] + (corner == k + 1)
    for face, (a, b, c) in enumerate(((0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3))):
        _set_face(hull, face, a, b, c)
    return hull


@njit(**KERNEL)
def _scattered(i: int, count: int) -> int:
    """The number after i in an order that visits a chain from coarse to fine, and ends on 0.

    Taken in their own order, nearly all beads would be corners for a while.
    """
    step = i & -i
    if i and i + 2 * step < count:
        return i + 2 * step
    return step // 2 if i else (1 << int(np.log2(count - 1)) if count > 1 else 0)


@njit(inline="always", **KERNEL)
def _remove_face(hull: Hull, face: int) -> None:
    """Each corner adds up the numbers of its next corner less its previous, and their squares.

    Edges between removed faces cancel. So the sums end as zero inside the hole, and on its rim
    they tell of a corner's two neighbours along the rim.
    """
    _, faces, planes, units, sums, counts = hull
    counts[1] -= 1
    gone, last = np.uintp(face), np.uintp(counts[1])
    for k in range(3):
        after, before = np.int64(faces[gone, (k + 1) % 3]), np.int64(faces[gone, (k + 2) % 3])
        sums[faces[gone, k], 0] += after - before
        sums[faces[gone, k], 1] += after * after - before * before
    for k in range(3):
        faces[gone, k] = faces[last, k]
    for k in range(4):
        planes[k, gone], units[k, gone] = planes[k, last], units[k, last]


@njit(inline="always", **KERNEL)
def _cover_hole(hull: Hull, point: tuple[int, int, int], near: int) -> None:
    """Join a new corner to the rim, which is sought from the corner `near` on."""
    corners, _, _, _, sums, counts = hull
    new, a = counts[0], near
    for k in range(3):
        corners[new, k] = point[k]
    while not sums[a, 0]:
        a = a + 1 if a + 1 < new else 0
    b = (sums[a, 1] // sums[a, 0] + sums[a, 0]) >> 1
    while sums[np.uintp(a), 0]:
        _set_face(hull, counts[1], np.uintp(a), np.uintp(b), np.uintp(new))
        counts[1] += 1
        sums[np.uintp(a), 0] = sums[np.uintp(a), 1] = 0
        a, b = b, a + sums[np.uintp(b), 0]
    counts[0] += 1


@njit(**KERNEL)
def add(hull: Hull, points: np.ndarray) -> None:
    """For each point, remove the faces that it sees and join it to the rim of the hole."""
    _, faces, planes, _, _, counts = hull
    i = 0
    for _ in range(len(points)):
        i = _scattered(i, len(points))
        point, near = _on_grid(at(points, i)), -1
        for first in range((counts[1] - 1) // BLOCK * BLOCK, -1, -BLOCK):
            seen = 0
            for k in range(BLOCK):
                height = dot(column(planes, first + k), point)
                seen |= (height > planes[3, np.uintp(first + k)]) << k
            seen &= (1 << min(BLOCK, counts[1] - first)) - 1
            while seen:  # from the last, whose place is taken by a face already judged
                k = 63 - leading_zeros(seen)
                seen, near = seen ^ 1 << k, int(np.int64(faces[first + k, 0]))
                _remove_face(hull, first + k)
        if near >= 0:
            _cover_hole(hull, point, near)


@njit(**KERNEL)
def way_out(hull: Hull, point: Vector) -> tuple[float, Vector]:
    """The distance from a point inside to the nearest face, and that face's outward normal."""
    units, count, least = hull[3], hull[5][1], 2**63 - 1
    for first in range(0, count, BLOCK):
        for k in range(BLOCK):
            depth = units[3, np.uintp(first + k)] - dot(column(units, first + k), point)
            # Positive floats sort as their bits do, and the last bits can carry the face's number.
            key = int(np.float64(depth + 8 / _STEPS).view(np.int64)) & ~_FACE_BITS | first + k
            least = min(least, key if first + k < count else 2**63 - 1)
    normal = column(units, least & _FACE_BITS)
    return units[3, least & _FACE_BITS] - dot(normal, point), normal
