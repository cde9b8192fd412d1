"""The Gauss double integral over pairs of bonds, evaluated exactly, and its sums.

Entry (p, q) belongs to the bonds that leave beads p and q. It is the signed solid angle of the
directions from which they are seen to cross, over 4 pi; right-handed crossings are positive.
"""

import math
from typing import Any

import numpy as np
from numba import njit

from linkml_utils.batches import distributable
from linkml_utils.conformations import Conformations, Curves, as_conformations
from linkml_utils.cores import share

MAX_MATRIX_BYTES = 8 * 2**30

PAIRS_PER_THREAD = 500_000  # less work than this does not pay for starting a thread
TILE = 16  # rows are padded to whole vectors, since a scalar remainder costs more than the rest
FAST: dict[str, Any] = {
    "cache": True,
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"contract", "nnan", "ninf", "nsz"},
}


def writhe_matrix(
    curves: Curves, *, closed: bool | None = None, cores: int | None = None
) -> np.ndarray:
    """The writhe density matrix of each frame, (frames, beads, beads).

    It is symmetric, with one block per pair of components: a diagonal block sums to a writhe and
    any other to a linking number. An open chain's last bead has no bond, so its row is zero. The
    result is float32 for float32 coordinates and float64 otherwise, and at most 8 GiB.
    """
    curves = as_conformations(curves, closed)
    frames, beads, _ = curves.xyz.shape
    check_size(frames, beads, curves.xyz.itemsize)
    matrix = np.empty((frames, beads, beads), curves.xyz.dtype)
    successor = curves.successor
    share(
        lambda part, parts: _fill_matrix(curves.xyz, successor, matrix, part, parts),
        cores,
        matrix.size // PAIRS_PER_THREAD,
    )
    return matrix


@distributable
def block_sums(
    curves: Curves, *, closed: bool | None = None, cores: int | None = None
) -> np.ndarray:
    """The sum of each block of the matrix, (frames, components, components).

    The diagonal holds each component's writhe and the rest their linking numbers. The arithmetic
    is float64, and the matrix itself is never built.
    """
    curves = as_conformations(curves, closed)
    return _block_sums(curves, cores, diagonal=True)


def writhe(curves: Curves, *, closed: bool | None = None, cores: int | None = None) -> np.ndarray:
    """The sum of the whole matrix, (frames,): a knot's writhe, or a link's total writhe."""
    return block_sums(curves, closed=closed, cores=cores).sum(axis=(1, 2))


@distributable
def linking_number(
    curves: Curves, *, closed: bool | None = None, cores: int | None = None
) -> np.ndarray:
    """Gauss's linking number, which is an integer (to rounding) for rings.

    The shape is (frames,) for two components. For more it is (frames, pairs), with the pairs in
    the order (0, 1), (0, 2), ..., (1, 2), ...
    """
    curves = as_conformations(curves, closed)
    if len(curves.sizes) < 2:
        raise ValueError("a linking number needs two components: use Conformations(xyz, sizes=...)")
    first, second = np.triu_indices(len(curves.sizes), 1)
    pairs = _block_sums(curves, cores, diagonal=False)[:, first, second]
    return pairs[:, 0] if len(first) == 1 else pairs


def check_size(frames: int, rows: int, itemsize: int) -> None:
    if (size := frames * rows**2 * itemsize) > MAX_MATRIX_BYTES:
        raise MemoryError(
            f"{frames} matrices of {rows} rows would take {size / 2**30:.0f} GiB, over the limit "
            f"of {MAX_MATRIX_BYTES // 2**30}: pass fewer frames at a time, or use writhe(), "
            "writhe_profile() or linking_number(), which never build the matrix"
        )


def _block_sums(curves: Conformations, cores: int | None, diagonal: bool) -> np.ndarray:
    frames, beads, _ = curves.xyz.shape
    edges = np.cumsum((0, *curves.sizes))
    successor = curves.successor
    rows = np.zeros((frames, beads, len(curves.sizes)))
    share(
        lambda part, parts: _sum_rows(curves.xyz, successor, edges, diagonal, rows, part, parts),
        cores,
        frames * beads**2 // PAIRS_PER_THREAD,
    )
    upper = np.add.reduceat(rows, edges[:-1], axis=1)
    return upper + upper.transpose(0, 2, 1)


@njit(inline="always", **FAST)
def _angle(y: Any, x: Any, real: Any) -> Any:
    """atan2(y, x) to 2e-8, as a polynomial, because the library's call does not vectorise."""
    ax, ay = abs(x), abs(y)
    t = min(ax, ay) / max(max(ax, ay), real(1e-37))
    s = t * t
    series = real(0.0028662257)  # Abramowitz and Stegun, 4.4.49
    series = series * s - real(0.0161657367)
    series = series * s + real(0.0429096138)
    series = series * s - real(0.0752896400)
    series = series * s + real(0.1065626393)
    series = series * s - real(0.1420889944)
    series = series * s + real(0.1999355085)
    series = series * s - real(0.3333314528)
    angle = (series * s + real(1)) * t
    angle = real(math.pi / 2) - angle if ay > ax else angle
    angle = real(math.pi) - angle if x < 0 else angle
    return angle if y > 0 else -angle if y < 0 else real(0)


@njit(**FAST)
def fill_row(ends: np.ndarray, p: int, first: int, row: np.ndarray) -> None:
    """Fill `row` with the entries of bond p against every bond from `first` (a whole tile) on.

    The vectors a, b, c, d from p's two ends to q's two ends span a parallelogram. Each half has
    tan(solid angle / 2) = volume / D (Van Oosterom and Strackee, 1983), and multiplying the two
    complex numbers D + i volume adds the angles with a single arctangent.
    """
    real = row.dtype.type
    x0, y0, z0, x1, y1, z1 = ends[0], ends[1], ends[2], ends[3], ends[4], ends[5]
    px0, py0, pz0, px1, py1, pz1 = x0[p], y0[p], z0[p], x1[p], y1[p], z1[p]
    ux, uy, uz = px1 - px0, py1 - py0, pz1 - pz0
    for q in range(np.uint64(first), np.uint64(len(row))):  # unsigned: no test for index < 0
        vx, vy, vz = x1[q] - x0[q], y1[q] - y0[q], z1[q] - z0[q]
        ax, ay, az = x0[q] - px0, y0[q] - py0, z0[q] - pz0
        bx, by, bz = x1[q] - px0, y1[q] - py0, z1[q] - pz0
        cx, cy, cz = x1[q] - px1, y1[q] - py1, z1[q] - pz1
        dx, dy, dz = x0[q] - px1, y0[q] - py1, z0[q] - pz1
        a = np.sqrt(ax * ax + ay * ay + az * az)
        b = np.sqrt(bx * bx + by * by + bz * bz)
        c = np.sqrt(cx * cx + cy * cy + cz * cz)
        d = np.sqrt(dx * dx + dy * dy + dz * dz)
        volume = (vy * uz - vz * uy) * ax + (vz * ux - vx * uz) * ay + (vx * uy - vy * ux) * az
        shared = a * c + ax * cx + ay * cy + az * cz
        mx, my, mz = ax * c + cx * a, ay * c + cy * a, az * c + cz * a
        d1 = shared * b + mx * bx + my * by + mz * bz
        d2 = shared * d + mx * dx + my * dy + mz * dz
        half_angle = _angle(volume * (d1 + d2), d1 * d2 - volume * volume, real)
        # Bonds that share an end lie in one plane, and their entry is exactly zero.
        row[q] = half_angle * real(0.5 / math.pi) if min(min(a, b), min(c, d)) > 0 else real(0)


@njit(**FAST)
def lay_out(xyz: np.ndarray, successor: np.ndarray, ends: np.ndarray) -> None:
    """Put each bond's two ends in the rows of `ends`, at a scale where length**6 fits float32."""
    extent = 0.0
    for bead in range(len(xyz)):
        for k in range(3):
            extent = max(extent, abs(xyz[bead, k] - xyz[0, k]))
    scale = math.ldexp(1.0, 13 - math.frexp(extent)[1])  # a power of two rounds nothing
    for bead in range(len(xyz)):
        for k in range(3):
            ends[k, bead] = xyz[bead, k] * scale
            ends[k + 3, bead] = xyz[successor[bead], k] * scale


@njit(inline="always", **FAST)
def portion(frames: int, part: int, parts: int) -> tuple[int, int, int, int]:
    """One thread's first and last frame, first row and row step: whole frames if there are many."""
    if frames >= 8 * parts:
        return frames * part // parts, frames * (part + 1) // parts, 0, TILE
    return 0, frames, TILE * part, TILE * parts


@njit(**FAST)
def _fill_matrix(
    xyz: np.ndarray, successor: np.ndarray, matrix: np.ndarray, part: int, parts: int
) -> None:
    frames, beads, _ = xyz.shape
    width = -(-beads // TILE) * TILE
    ends, tile = np.zeros((6, width), xyz.dtype), np.empty((TILE, width), xyz.dtype)
    begin, end, offset, step = portion(frames, part, parts)
    for frame in range(begin, end):
        lay_out(xyz[frame], successor, ends)
        out = matrix[frame]
        for top in range(offset, beads, step):
            height = min(TILE, beads - top)
            for p in range(height):
                fill_row(ends, top + p, top, tile[p])
                source, target = tile[p, top:], out[top + p, top:]
                for q in range(beads - top):
                    target[q] = source[q]
            # The lower triangle is a copy, written a tile at a time to stay within cache lines.
            for q in range(top, beads):
                target = out[q, top:]
                for p in range(min(height, q - top)):
                    target[p] = tile[p, np.uint64(q)]


@njit(**FAST)
def _sum_rows(
    xyz: np.ndarray,
    successor: np.ndarray,
    edges: np.ndarray,
    diagonal: bool,
    rows: np.ndarray,
    part: int,
    parts: int,
) -> None:
    """rows[frame, p, c] is the sum of the entries (p, q) with q > p and q in component c."""
    frames, beads, _ = xyz.shape
    width = -(-beads // TILE) * TILE
    ends, row = np.zeros((6, width)), np.empty(width)
    begin, end, offset, step = portion(frames, part, parts)
    for frame in range(begin, end):
        lay_out(xyz[frame], successor, ends)
        for top in range(offset, beads, step):
            for p in range(top, min(top + TILE, beads)):
                first = p + 1 if diagonal else edges[np.searchsorted(edges, p, side="right")]
                if first < beads:
                    fill_row(ends, p, first // TILE * TILE, row)
                for c in range(len(edges) - 1):
                    rows[frame, p, c] = total_of(row[max(first, edges[c]) : edges[c + 1]])


@njit(cache=True, fastmath={"reassoc"})
def total_of(values: np.ndarray) -> float:
    total = 0.0
    for index in range(len(values)):
        total += values[index]
    return total
