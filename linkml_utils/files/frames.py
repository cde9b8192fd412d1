"""What every format's reader hands on: frames as the file states them, or an error."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike

import numpy as np

FilePath = str | PathLike[str]

# A trajectory is read this many beads at a time, or a frame at a time if that is more.
CHUNK_BEADS = 200_000
MAX_BEADS = 2_000_000


class ReadError(ValueError):
    """A file is broken or ambiguous. The message is one line: the file, the place, the cause."""


@contextmanager
def naming(path: FilePath) -> Iterator[None]:
    """Turn a reader's `ValueError`, which gives the place and the cause, into a `ReadError`."""
    try:
        yield
    except ValueError as error:
        raise ReadError(" ".join(f"{path}: {error}".splitlines())) from error


@dataclass(frozen=True)
class Frames:
    """Consecutive frames of a file, before anything that it leaves unsaid is settled.

    Attributes:
        xyz: (frames, beads, 3), in the order of the chains.
        sizes: Beads in each component.
        rings: Whether each component is closed, or None if the file does not say.
        ordered: True if the file itself says which bead follows which, as bonds do.
        cell: (frames, 3, 3), the edge vectors of the box as rows, or None without a box.
        periodic: Which of those edges are periodic.
    """

    xyz: np.ndarray
    sizes: tuple[int, ...]
    rings: tuple[bool, ...] | None = None
    notes: tuple[str, ...] = ()
    ordered: bool = False
    cell: np.ndarray | None = None
    periodic: tuple[bool, ...] = (True, True, True)


def check_size(beads: int, place: str) -> None:
    """Refuse a frame that is empty or too large, before reading it."""
    if not 0 < beads <= MAX_BEADS:
        raise ValueError(f"{place}: a frame may have 1 to {MAX_BEADS:,} beads, not {beads:,}")


def run_lengths(labels: np.ndarray) -> tuple[int, ...]:
    """The length of each run of equal labels."""
    ends = np.flatnonzero(labels[1:] != labels[:-1]) + 1
    return tuple(np.diff([0, *ends, len(labels)]).tolist())


def unstack(blocks: Iterable[np.ndarray], sizes: tuple[int, ...]) -> Iterator[Frames]:
    """Cut blocks of rows, (rows, 3), into frames with components of the given sizes."""
    beads, frames, rest = sum(sizes), 0, None
    for block in blocks:
        rows = block if rest is None else np.concatenate([rest, block])
        whole = len(rows) // beads
        if whole:
            yield Frames(rows[: whole * beads].reshape(whole, beads, 3), sizes)
        frames, rest = frames + whole, rows[whole * beads :]
    if rest is not None and len(rest):
        raise ValueError(
            f"frame {frames} has only {len(rest)} of {beads} rows: "
            "the file is cut off, or beads= is wrong"
        )
