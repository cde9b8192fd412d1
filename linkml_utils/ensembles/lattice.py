"""Self-avoiding polygons of a given knot type on the cubic lattice, by BFACF moves.

A move shifts one step sideways by one site, which lengthens the polygon by two, shortens it by two
or flips a corner. These moves reach every polygon of a knot type and no other (Janse van Rensburg
and Whittington, J. Phys. A 24, 5553, 1991).
"""

import numpy as np
from numba import njit

from linkml_utils.conformations import Conformations
from linkml_utils.ensembles.runs import Check, sample
from linkml_utils.shapes import contour_lengths, resample
from linkml_utils.simulation.untangling import Outline
from linkml_utils.topology.segments import KERNEL

# A site is one number, its coordinates the digits in base _SIDE, so the lattice wraps round. That
# can only forbid a move, and only to a polygon that spans it.
_SIDE = 256
_STRIDES = np.array([1, _SIDE, _SIDE**2])
_GROWTH = 4.684**-2  # the chance of accepting two more steps at which the length does not drift
_GAP = 2.5  # between strands, in sites, when a curve is first laid on the lattice
_WARMUP, _EVERY = 3000, 600  # moves per bead
_WAITS = 2000  # looks, 5 moves per bead apart, for the exact length


def lattice_polygons(
    name: str, beads: int, samples: int, *, seed: int = 0, runs: int = 8
) -> Conformations:
    """Rings of exactly `beads` unit steps each, an even number, all of the named knot or link.

    Coordinates are whole numbers. A trefoil needs 24 steps, 5_1 34, and ten crossings 60 to 70.
    Beyond a few hundred steps, a run is too short to forget its overall shape.
    """
    if np.any(np.mod(beads, 2)):
        raise ValueError(f"a ring on the cubic lattice has an even number of steps, not {beads}")
    return sample(_run, name, beads, samples, seed, runs)


def _run(
    outline: Outline, beads: int, frames: int, holds: Check, rng: np.random.Generator
) -> np.ndarray:
    rings, clearance = outline
    length = contour_lengths(rings).max()
    scale = max(_GAP / clearance, 0.3 * beads / length)
    fine = resample(rings, int(4 * scale * length))
    paths = [_on_lattice(ring[0] * scale) for ring in fine.components]
    lengths = np.array([len(path) for path in paths])
    sites = np.zeros((len(paths), 2 * max(beads, *lengths) + 100), np.int64)
    taken = np.zeros(_SIDE**3, np.bool_)
    for row, path in zip(sites, paths, strict=True):
        row[: len(path)], taken[path] = path, True
    xyz = []
    if holds(Conformations(_coordinates(np.concatenate(paths)), tuple(lengths)))[0]:
        for frame in range(frames):
            if not _wander(sites, lengths, taken, beads, _EVERY if frame else _WARMUP, rng):
                break
            xyz.append(_coordinates(sites[:, :beads].ravel()))
    return np.array(xyz)


def _on_lattice(ring: np.ndarray) -> list[int]:
    """The sites along a finely divided ring, one axis at a time, with any loops cut out."""
    corners = np.rint(ring).astype(int)
    steps = (np.diff(corners, axis=0, append=corners[:1]) * _STRIDES).ravel()
    sites = (corners[0] @ _STRIDES + steps[steps != 0].cumsum()) % _SIDE**3
    path: dict[int, int] = {}
    for site in sites.tolist():
        if site in path and len(path) - path[site] > len(sites) / 2:  # this loop is the ring
            return list(path)[path[site] :]
        while site in path:
            path.popitem()
        path[site] = len(path)
    return list(path)


def _coordinates(sites: np.ndarray) -> np.ndarray:
    """Positions, (sites, 3), with their mean near the origin."""
    digits = (sites[:, None] - sites[0] + _SIDE // 2 * _STRIDES.sum()) // _STRIDES % _SIDE
    return digits - np.rint(digits.mean(axis=0))


@njit(**KERNEL)
def _move(ring: np.ndarray, count: int, taken: np.ndarray, beads: int, draw: float) -> int:
    """Try one move on the first `count` sites of a ring, in place, and return the new count."""
    choice = int(draw * count * 6)
    i, way, luck = choice // 6, choice % 6, draw * count * 6 - choice
    j = i + 1 if i + 1 < count else 0
    h, k = i - 1 if i else count - 1, j + 1 if j + 1 < count else 0
    shift = _STRIDES[way >> 1] * (1 - 2 * (way & 1))
    a, b = (ring[i] + shift) % _SIDE**3, (ring[j] + shift) % _SIDE**3
    if a == ring[h] and b == ring[k]:
        if count > 4:
            taken[ring[i]] = taken[ring[j]] = False
            for n in range(j + 1 if j else 1, count if j else count - 1):
                ring[n - (2 if j else 1)] = ring[n]
            return count - 2
    elif a == ring[h] or b == ring[k]:
        corner, site = (i, b) if a == ring[h] else (j, a)
        if not taken[site]:
            taken[ring[corner]], taken[site], ring[corner] = False, True, site
    elif luck < 5 * _GROWTH and count + 2 <= len(ring):
        # The pull toward `beads` depends on length alone, so it favours no polygon of that length.
        pull = np.exp(min(max((beads - count) / 8, -2.0), 1.5))
        if luck < _GROWTH * pull and not (taken[a] or taken[b]):
            for n in range(count - 1, i, -1):
                ring[n + 2] = ring[n]
            ring[i + 1], ring[i + 2], taken[a], taken[b] = a, b, True, True
            return count + 2
    return count


@njit(**KERNEL)
def _wander(
    sites: np.ndarray,
    lengths: np.ndarray,
    taken: np.ndarray,
    beads: int,
    sweeps: int,
    rng: np.random.Generator,
) -> bool:
    """Make `sweeps` moves per bead, then go on until every ring has `beads` steps, if it can."""
    for sweep in range(0, sweeps + 5 * _WAITS, 5):
        if sweep >= sweeps and (lengths == beads).all():
            return True
        for n, ring in enumerate(sites):
            count = lengths[n]
            for _ in range(5 * beads):
                count = _move(ring, count, taken, beads, rng.random())
            lengths[n] = count
    return False
