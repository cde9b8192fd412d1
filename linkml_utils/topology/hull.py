"""A convex hull that grows a point at a time, for points within the unit ball.

Points are rounded to a grid of 2**20 steps across the ball, on which every test is exact in 64-bit
integers. The first point is widened to a tetrahedron one step across, so that flat and straight
chains need no cases of their own.
"""

import numpy as np
from numba import njit

from linkml_utils.topology.segments import KERNEL, Vector, at, cross, dot, minus

_STEPS = 2**19
# The corners, each face's corners anticlockwise from outside, each face's plane, the
# same plane with a unit normal, room for the rim of a hole, and the counts of corners and faces.
Hull = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]


@njit(**KERNEL)
def _on_grid(point: Vector) -> tuple[int, int, int]:
    return round(point[0] * _STEPS), round(point[1] * _STEPS), round(point[2] * _STEPS)


@njit(inline="always", **KERNEL)
def _set_face(hull: Hull, face: int, a: int, b: int, c: int) -> None:
    corners, faces, planes, units, _, _ = hull
    normal = cross(minus(at(corners, b), at(corners, a)), minus(at(corners, c), at(corners, a)))
    x, y, z = float(normal[0]), float(normal[1]), float(normal[2])
    shrink = 1 / np.sqrt(x * x + y * y + z * z)
    faces[face, 0], faces[face, 1], faces[face, 2] = a, b, c
    for k in range(3):
        planes[face, k], units[face, k] = normal[k], normal[k] * shrink
    planes[face, 3] = dot(normal, at(corners, a))
    units[face, 3] = planes[face, 3] * shrink / _STEPS


@njit(**KERNEL)
def begin(point: Vector, most: int) -> Hull:
    """The hull of one point, with room for `most` more."""
    corners, size = np.empty((most + 4, 3), np.int64), 2 * most + 4
    hull = (
        *(corners, np.empty((size, 3), np.int64), np.empty((size, 4), np.int64)),
        *(np.empty((size, 4)), np.empty((3 * size, 2), np.int64), np.full(2, 4, np.int64)),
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


@njit(**KERNEL)
def add(hull: Hull, points: np.ndarray) -> None:
    """For each point, remove the faces that it sees and join it to the rim of the hole."""
    corners, faces, planes, units, rim, counts = hull
    i = 0
    for _ in range(len(points)):
        i = _scattered(i, len(points))
        point, count, edges = _on_grid(at(points, i)), counts[1], 0
        for face in range(count - 1, -1, -1):
            if dot(at(planes, face), point) > planes[face, 3]:
                for k in range(3):
                    a, b = faces[face, k], faces[face, (k + 1) % 3]
                    for edge in range(edges):
                        if rim[edge, 0] == b and rim[edge, 1] == a:  # inside the hole
                            edges -= 1
                            rim[edge, 0], rim[edge, 1] = rim[edges, 0], rim[edges, 1]
                            break
                    else:
                        rim[edges, 0], rim[edges, 1] = a, b
                        edges += 1
                count -= 1
                for k in range(3):
                    faces[face, k] = faces[count, k]
                for k in range(4):
                    planes[face, k], units[face, k] = planes[count, k], units[count, k]
        if edges:
            for k in range(3):
                corners[counts[0], k] = point[k]
            for edge in range(edges):
                _set_face(hull, count + edge, rim[edge, 0], rim[edge, 1], counts[0])
            counts[0], counts[1] = counts[0] + 1, count + edges


@njit(**KERNEL)
def way_out(hull: Hull, point: Vector) -> tuple[float, Vector]:
    """The distance from a point inside to the nearest face, and that face's outward normal."""
    units, least, nearest = hull[3], np.inf, 0
    for face in range(hull[5][1]):
        depth = units[face, 3] - dot(at(units, face), point)
        if depth < least:
            least, nearest = depth, face
    return least, at(units, nearest)
