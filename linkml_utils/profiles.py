"""The knot paper's summaries of the writhe matrix: a profile along the chain, and a coarse map."""

from functools import reduce

import numpy as np
from numba import njit

from linkml_utils.batches import distributable
from linkml_utils.conformations import Curves, as_conformations, check_count
from linkml_utils.cores import share
from linkml_utils.writhe import (
    FAST,
    PAIRS_PER_THREAD,
    TILE,
    check_size,
    fill_row,
    lay_out,
    portion,
    total_of,
)

_SLIVER = 1e-3  # of a bond


@distributable
def writhe_profile(
    curves: Curves,
    *,
    window: int = 1,
    signed: bool = True,
    closed: bool | None = None,
    cores: int | None = None,
) -> np.ndarray:
    """The segment-to-all (StA) writhe, (frames, beads): the sum of each row of the matrix.

    The profile sums to the writhe, and the matrix itself is never built.

    Args:
        window: Average over this many neighbouring bonds of the same chain. The knot paper uses
            10, and doubles the result.
        signed: False sums the entries' magnitudes instead.
    """
    curves = as_conformations(curves, closed)
    if not (isinstance(window, int | np.integer) and 1 <= window <= min(curves.sizes)):
        raise ValueError(
            f"window must be a whole number from 1 to {min(curves.sizes)}, not {window!r}"
        )
    frames, beads, _ = curves.xyz.shape
    successor, shares = curves.successor, {}

    def work(part: int, parts: int) -> None:
        shares[part] = np.zeros((frames, beads), curves.xyz.dtype)
        _sum_profile(curves.xyz, successor, signed, shares[part], part, parts)

    share(work, cores, frames * beads**2 // PAIRS_PER_THREAD)
    profile = reduce(np.add, (shares[part] for part in sorted(shares)))
    if window > 1:
        from scipy.ndimage import uniform_filter1d

        for chain, ring in zip(curves.slices, curves.rings, strict=True):
            bonds = profile[:, chain] if ring else profile[:, chain][:, :-1]
            total = bonds.sum(axis=1, keepdims=True)
            bonds[:] = uniform_filter1d(bonds, window, mode="wrap" if ring else "reflect")
            # An even window is lopsided, which at a chain's ends would change the sum a little.
            bonds += (total - bonds.sum(axis=1, keepdims=True)) / bonds.shape[1]
    return profile


@distributable
def writhe_tiles(
    curves: Curves, arcs: int = 25, *, closed: bool | None = None, cores: int | None = None
) -> np.ndarray:
    """The segment-to-segment (StS) writhe: the matrix summed over pairs of arcs, as float32.

    Each component is cut into `arcs` arcs of equal length, in the middle of a bond if need be, so
    the shape, (frames, all arcs, all arcs), does not depend on the number of beads.
    """
    curves = as_conformations(curves, closed)
    check_count("arcs", arcs)
    frames, beads, _ = curves.xyz.shape
    count = arcs * len(curves.sizes)
    check_size(frames, count, 4)
    tiles = np.zeros((frames, count, count), np.float32)
    edges, successor = np.cumsum((0, *curves.sizes)), curves.successor
    share(
        lambda part, parts: _sum_tiles(curves.xyz, successor, edges, arcs, tiles, part, parts),
        cores,
        min(frames, frames * beads**2 // PAIRS_PER_THREAD),
    )
    return tiles


@njit(**FAST)
def _sum_profile(
    xyz: np.ndarray, successor: np.ndarray, signed: bool, profile: np.ndarray, part: int, parts: int
) -> None:
    """Add each entry (p, q) with q > p to the profile at both p and q."""
    frames, beads, _ = xyz.shape
    width = -(-beads // TILE) * TILE
    ends, row = np.zeros((6, width), xyz.dtype), np.empty(width, xyz.dtype)
    begin, end, offset, step = portion(frames, part, parts)
    for frame in range(begin, end):
        lay_out(xyz[frame], successor, ends)
        for top in range(offset, beads, step):
            for p in range(top, min(top + TILE, beads)):
                fill_row(ends, p, top, row)
                entries, later = row[p + 1 : beads], profile[frame, p + 1 :]
                for q in range(len(entries)):
                    entries[q] = entries[q] if signed else abs(entries[q])
                    later[q] += entries[q]
                profile[frame, p] += total_of(entries)


@njit(**FAST)
def _cut(ends: np.ndarray, edges: np.ndarray, arcs: int, pieces: np.ndarray) -> np.ndarray:
    """Lay the bonds out in `pieces`, parted where an arc ends. Returns each arc's first piece."""
    lengths = np.sqrt(((ends[3:] - ends[:3]) ** 2).sum(axis=0))
    firsts, piece = np.zeros((len(edges) - 1) * arcs + 1, np.int64), 0
    for chain in range(len(edges) - 1):
        spacing = total_of(lengths[edges[chain] : edges[chain + 1]]) / arcs
        arc, walked = 1, 0.0
        for bond in range(edges[chain], edges[chain + 1]):
            for k in range(3):
                pieces[k, piece] = ends[k, bond]
            while arc < arcs:
                along = (arc * spacing - walked) / max(lengths[bond], 1e-30)
                # A cut beside a bead is moved onto it: rounding would turn a sliver any way at all.
                if along > 1 - _SLIVER:
                    break
                if along > _SLIVER:
                    for k in range(3):
                        point = ends[k, bond] + along * (ends[k + 3, bond] - ends[k, bond])
                        pieces[k + 3, piece] = pieces[k, piece + 1] = point
                    piece += 1
                firsts[chain * arcs + arc] = piece
                arc += 1
            for k in range(3, 6):
                pieces[k, piece] = ends[k, bond]
            piece, walked = piece + 1, walked + lengths[bond]
        firsts[chain * arcs + arc : (chain + 1) * arcs + 1] = piece
    return firsts


@njit(**FAST)
def _sum_tiles(
    xyz: np.ndarray,
    successor: np.ndarray,
    edges: np.ndarray,
    arcs: int,
    tiles: np.ndarray,
    part: int,
    parts: int,
) -> None:
    frames, beads, _ = xyz.shape
    count = tiles.shape[1]
    width = -(-(beads + count) // TILE) * TILE
    ends, pieces = np.zeros((6, beads), xyz.dtype), np.zeros((6, width), xyz.dtype)
    row, rows = np.empty(width, xyz.dtype), np.empty(width, xyz.dtype)
    for frame in range(frames * part // parts, frames * (part + 1) // parts):
        lay_out(xyz[frame], successor, ends)
        firsts = _cut(ends, edges, arcs, pieces)
        for i in range(count):
            rows[:] = 0
            for p in range(firsts[i], firsts[i + 1]):
                fill_row(pieces, p, firsts[i] // TILE * TILE, row)
                for q in range(np.uint64(firsts[i]), np.uint64(width)):
                    rows[q] += row[q]
            for j in range(i, count):
                total = 0.0
                for q in range(np.uint64(firsts[j]), np.uint64(firsts[j + 1])):
                    total += rows[q]
                tiles[frame, i, j] = tiles[frame, j, i] = total
