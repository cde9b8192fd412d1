"""Settle what a file leaves unsaid: where chains end, and whether they are rings."""

from collections.abc import Iterator
from dataclasses import replace
from math import isqrt

import numpy as np

from linkml_utils.conformations import GAP, Conformations, are_gaps, ends_meet, step_lengths
from linkml_utils.files.frames import Frames
from linkml_utils.files.periodic import make_whole

# A last point repeats the first if it is within this fraction of the mean bond.
REPEAT = 1e-3
# Shorter stacked frames cannot be told from the sides of one polygon.
SHORTEST_FRAME = 6


def settle(
    chunks: Iterator[Frames], closed: bool | None, beads: tuple[int, ...] | None
) -> Iterator[Conformations]:
    """Turn one file's frames into conformations. The first chunk decides for all of them."""
    first, done = None, 0
    for frames in chunks:
        if beads:
            frames = _divide(frames, beads)
        if closed is False:
            frames = replace(frames, rings=(False,) * len(frames.sizes))
        frames = make_whole(frames)
        chains = np.split(frames.xyz, np.cumsum(frames.sizes)[:-1], axis=1)
        if first is None:
            if min(frames.sizes) < 2:
                raise ValueError(f"component {np.argmin(frames.sizes)} has only one bead")
            if not beads and not frames.ordered and len(chains) == 1:
                _refuse_stack(chains[0][0])
            first = frames
            repeated = [bool(_repeats(chain).all()) for chain in chains]
            stated = frames.rings if closed is None else (closed,) * len(chains)
            guessed = stated is None and not all(repeated)
            rings = stated or tuple(bool(ends_meet(chain).all()) for chain in chains)
            gaps = () if frames.ordered else _gap_notes(chains)
        elif (frames.sizes, frames.rings) != (first.sizes, first.rings):
            raise ValueError(
                f"frame {done} has other chains than frame 0: "
                f"{_shape(frames)} after {_shape(first)}"
            )
        for index, chain in enumerate(chains):
            if repeated[index]:
                _require(_repeats(chain), done, "does not repeat its first point as frame 0 does")
                chains[index] = chain[:, :-1]
            elif rings[index] and not stated:
                cause = "has ends far apart, unlike frame 0: pass closed=False or closed=True"
                _require(ends_meet(chain), done, cause)
        yield Conformations(
            np.concatenate(chains, axis=1),
            tuple(chain.shape[1] for chain in chains),
            rings,
            guessed=guessed,
            notes=frames.notes + gaps,
        )
        done += len(frames.xyz)
    if first is None:
        raise ValueError("the file holds no coordinates")


def _repeats(chain: np.ndarray) -> np.ndarray:
    apart = np.linalg.norm(chain[:, -1] - chain[:, 0], axis=-1)
    return apart <= REPEAT * step_lengths(chain).mean(axis=1)


def _require(holds: np.ndarray, done: int, otherwise: str) -> None:
    if not holds.all():
        raise ValueError(f"frame {done + holds.argmin()} {otherwise}")


def _shape(frames: Frames) -> str:
    return f"{sum(frames.sizes)} beads in {len(frames.sizes)}"


def _divide(frames: Frames, beads: tuple[int, ...]) -> Frames:
    """Divide each frame into chains of the sizes `beads`, repeated until it is full."""
    copies, rest = divmod(sum(frames.sizes), sum(beads))
    if rest:
        raise ValueError(f"a frame of {sum(frames.sizes)} beads does not divide into beads={beads}")
    if beads * copies != frames.sizes and (frames.ordered or len(frames.sizes) > 1):
        raise ValueError(f"beads={beads} contradicts the chains that the file states")
    return replace(frames, sizes=beads * copies)


def _gap_notes(chains: list[np.ndarray]) -> tuple[str, ...]:
    notes = []
    for index, chain in enumerate(chains):
        steps = step_lengths(chain[0])
        if gaps := int(are_gaps(steps).sum()):
            notes.append(
                f"component {index} has {gaps} gap{'s' * (gaps > 1)}, bridged by straight bonds; "
                f"the longest follows bead {steps.argmax()} and is {steps.max():.3g} long, "
                f"where a typical bond is {np.median(steps):.3g}"
            )
    return tuple(notes)


def _refuse_stack(chain: np.ndarray) -> None:
    """Stop if one long chain, (beads, 3), is really many, one after the other."""
    count, steps = len(chain), step_lengths(chain)
    gaps = are_gaps(steps)
    small = [size for size in range(2, isqrt(count) + 1) if count % size == 0]
    sizes = {*small, *(count // size for size in small)}
    if gaps.any() and 4 * (size := int(gaps.argmax()) + 1) < count:
        sizes.add(size)  # a stack that is cut off has no whole number of frames
    for size in sorted(sizes):
        if size >= SHORTEST_FRAME and _is_stack(chain, steps, size):
            raise ValueError(
                f"the {count} beads look like separate curves of {size}: pass beads={size} to "
                f"split them, or beads={count} to read one curve"
            )


def _is_stack(chain: np.ndarray, steps: np.ndarray, size: int) -> bool:
    count = len(chain) // size
    curves = chain[: count * size].reshape(count, size, 3)
    table = np.append(steps, 0)[: count * size].reshape(count, size)
    inner, seams = table[:, :-1], table[:-1, -1]
    bond = np.quantile(inner, 0.9)
    # Each starts where the one before it does.
    if (step_lengths(curves[:, 0]) <= REPEAT * bond).all():
        return True
    # Most seams are jumps. One jump alone may be a gap, unless the halves' gaps are the same.
    if np.mean(seams > GAP * bond) > 0.5:
        return count > 2 or np.array_equal(*(inner > GAP * bond))
    # Each is a ring, and there are too many for chance or a seam is unlike any bond.
    unlike = (seams > 1.1 * inner.max()) | (1.1 * seams < inner.min())
    return bool((count >= 8 or unlike.any()) and ends_meet(curves).all())
