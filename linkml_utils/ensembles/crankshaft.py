"""Thin equilateral polygons of a given knot type, free or in a sphere, by crankshaft moves.

A move turns an arc about the line through its ends. It is refused if the arc would meet another
bond on the way, so the moves sample uniformly among the polygons of one type.
"""

from functools import partial

import numpy as np
from numba import njit

from linkml_utils.conformations import Conformations
from linkml_utils.ensembles.runs import Check, sample
from linkml_utils.shapes import resample
from linkml_utils.simulation.untangling import Outline
from linkml_utils.topology.segments import KERNEL, Vector, along, at, cross, dot, minus, unit

_WARMUP, _SETTLE, _EVERY = 50, 15, 5  # moves per bead: from the start, after a squeeze, per frame
_SQUEEZES = 150  # stretches of two moves per bead in which a ring must get inside its sphere
_WALL = 30.0  # half the force that draws a bead in, in units of kT per bond


def freely_jointed(
    name: str, beads: int, samples: int, *, seed: int = 0, runs: int = 8
) -> Conformations:
    """Rings of `beads` unit bonds each and no thickness, all of the named knot or link.

    A run changes the length of its knotted part only slowly, so more runs beat longer ones.
    """
    return sample(partial(_run, np.inf), name, beads, samples, seed, runs)


def confined(
    name: str,
    beads: int,
    samples: int,
    *,
    seed: int = 0,
    runs: int = 8,
    radius: float | None = None,
) -> Conformations:
    """Freely jointed rings inside a sphere about the origin.

    The default radius, in bonds, is 0.55 times the cube root of the number of all beads.
    """
    return sample(partial(_run, radius), name, beads, samples, seed, runs)


def _run(
    radius: float | None,
    outline: Outline,
    beads: int,
    frames: int,
    holds: Check,
    rng: np.random.Generator,
) -> np.ndarray:
    loose = radius == np.inf and len(outline.rings.sizes) == 1
    shape = _with_slack(outline.rings, beads, rng) if loose else outline.rings
    rings = _equilateral(resample(shape, beads))
    points, successor = rings.xyz[0], rings.successor
    xyz = np.empty((frames, *points.shape))
    if np.ptp(np.linalg.norm(rings.bonds, axis=-1)) > 1e-6 or not holds(rings)[0]:
        return xyz[:0]
    radius = 0.55 * len(points) ** (1 / 3) if radius is None else radius
    for _ in range(_SQUEEZES):
        points -= points.mean(axis=0)  # the moves are slow to shift a dense ring as a whole
        if np.linalg.norm(points, axis=1).max() <= radius:
            break
        _shake(points, successor, 2 * len(points), 0.9 * radius, _WALL / radius, rng)
    else:
        return xyz[:0]
    warmup = _WARMUP if radius == np.inf else _SETTLE
    for frame in range(frames):
        _shake(points, successor, (_EVERY if frame else warmup) * len(points), radius, np.inf, rng)
        xyz[frame] = points - points.mean(axis=0) * np.isinf(radius)
    return xyz


def _with_slack(knot: Conformations, beads: int, rng: np.random.Generator) -> Conformations:
    """The knot with a plain loop drawn out of it, to leave it a random share of the beads.

    In a free ring the knotted part has any size, but the moves are very slow to change it.
    """
    points = knot.xyz[0]
    tight = min(len(points) / beads, 1.0)
    side = len(points) * (tight ** -rng.random() - 1) / 3
    corner = np.argmax(points[:, 2] + np.roll(points[:, 2], -1))
    loop = points[corner] + side * np.array([[0.5, 0, 0.87], [-0.5, 0, 0.87]])
    return Conformations(np.insert(points, corner + 1, loop, axis=0))


def _equilateral(rings: Conformations) -> Conformations:
    """A nearby polygon of unit bonds, by making them unit and closing the rings in turn."""
    bonds = rings.bonds[0].reshape(len(rings.sizes), -1, 3)
    centres = rings.xyz[0].reshape(bonds.shape).mean(axis=1, keepdims=True)
    centres /= np.linalg.norm(bonds, axis=-1).mean()
    for _ in range(40):
        bonds /= np.linalg.norm(bonds, axis=-1, keepdims=True)
        bonds -= bonds.mean(axis=1, keepdims=True)
    points = bonds.cumsum(axis=1)
    points += centres - points.mean(axis=1, keepdims=True)
    return Conformations(points.reshape(-1, 3), rings.sizes)


@njit(**KERNEL)
def _sweeps_through(a: Vector, b: Vector, c: Vector, d: Vector, angle: float) -> bool:
    """Whether ab meets cd while it turns by `angle` about the z axis.

    They can meet only where they share both height and distance from the axis: a quadratic. It
    is best conditioned if cd rises more than ab.
    """
    u, v = minus(b, a), minus(d, c)
    offset, rate = (a[2] - c[2]) / v[2], u[2] / v[2]
    p, w = along(c, offset, v), along((0.0, 0.0, 0.0), rate, v)  # p + s w is level with a + s u
    square, half, constant = dot(u, u) - dot(w, w), dot(a, u) - dot(p, w), dot(a, a) - dot(p, p)
    discriminant = half**2 - square * constant
    if discriminant < 0:
        return False
    q = -half - np.copysign(np.sqrt(discriminant), half)
    for s in (q / square, constant / q):
        if 0 <= s <= 1 and 0 <= offset + rate * s <= 1:
            x, y = along(a, s, u), along(p, s, w)
            apart = np.arctan2(cross(x, y)[2], x[0] * y[0] + x[1] * y[1])
            if 0 <= apart / angle <= 1:
                return True
    return False


@njit(**KERNEL)
def _seen(point: Vector, origin: Vector, axes: tuple[Vector, Vector, Vector]) -> Vector:
    """A point's coordinates along three axes."""
    point = minus(point, origin)
    return dot(point, axes[0]), dot(point, axes[1]), dot(point, axes[2])


@njit(**KERNEL)
def _blocked(
    points: np.ndarray, successor: np.ndarray, arc: np.ndarray, axis: Vector, angle: float
) -> bool:
    """Whether the beads `arc`, turning about `axis` through their ends, meet another bond."""
    origin, normal = at(points, arc[0]), unit(cross(axis, (0.36, 0.48, 0.8)))
    axes = normal, cross(axis, normal), axis
    local, bottom, top, reach = np.empty((len(arc), 3)), 0.0, 0.0, 0.0
    for n, i in enumerate(arc):
        x, y, z = local[n, 0], local[n, 1], local[n, 2] = _seen(at(points, i), origin, axes)
        bottom, top, reach = min(bottom, z), max(top, z), max(reach, x * x + y * y)

    # Only a bond whose middle is within half a bond of the arc's cylinder can be in the way.
    near, reach = np.empty(len(points), np.bool_), (np.sqrt(reach) + 0.5) ** 2
    for j in range(len(points)):
        c, d = minus(at(points, j), origin), minus(at(points, successor[j]), origin)
        zc, zd, twice = dot(c, axis), dot(d, axis), along(c, 1.0, d)
        inside = dot(twice, twice) - (zc + zd) ** 2 <= 4 * reach
        near[j] = inside & (max(zc, zd) >= bottom) & (min(zc, zd) <= top)
    for i in arc[:-1]:
        near[i] = False

    for j in range(len(points)):
        if not near[j]:
            continue
        c, d = _seen(at(points, j), origin, axes), _seen(at(points, successor[j]), origin, axes)
        low, high = min(c[2], d[2]), max(c[2], d[2])
        # Bonds that share an end of the arc meet nowhere else.
        for n in range(successor[j] == arc[0], len(arc) - 1 - (j == arc[-1])):
            a, b = at(local, n), at(local, n + 1)
            if (max(a[2], b[2]) >= low) & (min(a[2], b[2]) <= high) and (
                _sweeps_through(a, b, c, d, angle)
                if abs(b[2] - a[2]) < high - low
                else _sweeps_through(c, d, a, b, -angle)
            ):
                return True
    return False


@njit(**KERNEL)
def _shake(
    points: np.ndarray,
    successor: np.ndarray,
    moves: int,
    radius: float,
    wall: float,
    rng: np.random.Generator,
) -> None:
    """Try moves, in place. A bead outside the sphere has the energy wall * (r² - radius²)."""
    beads = np.argmin(successor) + 1
    members, turned = np.empty(beads, np.intp), np.empty((beads, 3))
    for _ in range(moves):
        # Long arcs cost more, so they are drawn less often: the density falls as length**-1.5.
        bonds = int((2**-0.5 + rng.random() * ((beads / 2 + 1) ** -0.5 - 2**-0.5)) ** -2)
        arc, angle = members[: bonds + 1], np.pi * (2 * rng.random() - 1) * rng.random()
        arc[0] = int(rng.random() * len(points))
        for n in range(bonds):
            arc[n + 1] = successor[arc[n]]
        origin = at(points, arc[0])
        axis = unit(minus(at(points, arc[-1]), origin))
        sine, versine, escape = np.sin(angle), 1 - np.cos(angle), 0.0
        for n in range(1, bonds):
            old = at(points, arc[n])
            sideways = cross(axis, minus(old, origin))
            new = along(along(old, sine, sideways), versine, cross(axis, sideways))
            turned[n, 0], turned[n, 1], turned[n, 2] = new
            escape += max(dot(new, new) - radius**2, 0.0) - max(dot(old, old) - radius**2, 0.0)
        if escape > 0 and rng.random() >= np.exp(-wall * escape):
            continue
        if not _blocked(points, successor, arc, axis, angle):
            for n in range(1, bonds):
                for k in range(3):
                    points[arc[n], k] = turned[n, k]
