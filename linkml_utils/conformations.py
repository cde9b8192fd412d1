"""The container that every other module takes and returns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

# A curve counts as a ring while the gap between its ends is at most this many of its longest bond.
RING_GAP = 1.5
# A step is a gap, not a bond, if it is this many times longer than nine in ten of the steps.
GAP = 1.45


@dataclass(frozen=True, eq=False)
class Conformations:
    """Frames of one polymer, which has one chain (a knot) or several (a link).

    Indexing selects frames, so `links[:10]` and `links[mask]` are conformations too.

    Attributes:
        xyz: Bead positions, (frames, all beads, 3), component after component. A ring's first
            bead is not repeated at its end. float32 is kept; anything else becomes float64.
        sizes: Beads in each component. Left out, there is one component.
        closed: True for rings, False for open chains, or one flag per component for a mixture.
        run: For simulated frames, (frames,): the independent run that each came from.
        start: For simulated frames, (frames,): the starting shape that its run began from.
        replaced: Samples that the simulation threw away, for a changed topology or a burst bond.
        guessed: True if `closed` was judged from the gap between the ends, not stated.
        notes: What a reader of the source should know, such as a gap in a protein's backbone.
    """

    xyz: np.ndarray
    sizes: tuple[int, ...] = ()
    closed: bool | tuple[bool, ...] = True
    run: np.ndarray | None = field(default=None, kw_only=True)
    start: np.ndarray | None = field(default=None, kw_only=True)
    replaced: int = field(default=0, kw_only=True)
    guessed: bool = field(default=False, kw_only=True)
    notes: tuple[str, ...] = field(default=(), kw_only=True)

    def __post_init__(self) -> None:
        xyz = _frames(self.xyz)
        if np.ndim(self.sizes) != 1 or any(size != int(size) for size in self.sizes):
            raise ValueError(f"sizes must list each component's beads, not be {self.sizes!r}")
        sizes = tuple(int(size) for size in self.sizes) or (xyz.shape[1],)
        if sum(sizes) != xyz.shape[1]:
            raise ValueError(f"sizes {sizes} add up to {sum(sizes)}, not to {xyz.shape[1]} beads")
        if (closed := np.atleast_1d(self.closed)).dtype.kind not in "biu":
            raise ValueError(f"closed must be True or False, not {self.closed!r}")
        flags = tuple(bool(flag) for flag in closed)
        if len(flags) not in (1, len(sizes)):
            raise ValueError(f"closed has {len(flags)} flags for {len(sizes)} components")
        object.__setattr__(self, "xyz", xyz)
        object.__setattr__(self, "sizes", sizes)
        object.__setattr__(self, "closed", flags[0] if len(set(flags)) == 1 else flags)
        if any(size < 2 + ring for size, ring in zip(sizes, self.rings, strict=True)):
            raise ValueError(f"a ring needs 3 beads and an open chain 2, but sizes are {sizes}")
        for name in ("run", "start"):
            if (labels := getattr(self, name)) is not None:
                if np.shape(labels) != (len(xyz),):
                    raise ValueError(f"{name} needs one entry for each of the {len(xyz)} frames")
                object.__setattr__(self, name, np.asarray(labels))

    def __len__(self) -> int:
        return len(self.xyz)

    def __getitem__(self, frames: Any) -> "Conformations":
        if isinstance(frames, int | np.integer):
            frames = [frames]
        elif isinstance(frames, tuple) and len(frames) > 1:
            raise IndexError("conformations are indexed by frame alone: for beads, index .xyz")
        return replace(
            self,
            xyz=self.xyz[frames],
            run=None if self.run is None else self.run[frames],
            start=None if self.start is None else self.start[frames],
        )

    def __iter__(self) -> Iterator["Conformations"]:
        return (self[frame] for frame in range(len(self)))

    def __repr__(self) -> str:
        text = f"frames={len(self)}, sizes={self.sizes}, closed={self.closed}"
        if self.run is not None:
            text += f", runs={len(np.unique(self.run))}, replaced={self.replaced}"
        return f"Conformations({text})"

    @property
    def rings(self) -> tuple[bool, ...]:
        """Whether each component is closed."""
        return self.closed if isinstance(self.closed, tuple) else (self.closed,) * len(self.sizes)

    @property
    def slices(self) -> tuple[slice, ...]:
        """Each component's range of beads, which is also its range in the writhe matrix."""
        return tuple(slice(a, b) for a, b in pairwise(accumulate(self.sizes, initial=0)))

    @property
    def components(self) -> list[np.ndarray]:
        """Each component's positions, (frames, its beads, 3)."""
        return [self.xyz[:, beads] for beads in self.slices]

    @property
    def successor(self) -> np.ndarray:
        """The bead that each bead's bond leads to; an open chain's last bead leads to itself."""
        successor = np.arange(1, self.xyz.shape[1] + 1)
        for beads, ring in zip(self.slices, self.rings, strict=True):
            successor[beads.stop - 1] = beads.start if ring else beads.stop - 1
        return successor

    @property
    def bonds(self) -> np.ndarray:
        """The vector from each bead to its successor, (frames, all beads, 3)."""
        return self.xyz[:, self.successor] - self.xyz

    def select(self, *components: int) -> "Conformations":
        """Only these components, in this order."""
        slices, rings = self.slices, self.rings
        if not components or any(k not in range(-len(rings), len(rings)) for k in components):
            raise IndexError(f"choose components from 0 to {len(rings) - 1}, not {components}")
        return replace(
            self,
            xyz=np.concatenate([self.xyz[:, slices[k]] for k in components], axis=1),
            sizes=tuple(self.sizes[k] for k in components),
            closed=tuple(rings[k] for k in components),
        )

    def mirror(self) -> "Conformations":
        """The mirror image, made by negating every coordinate."""
        return replace(self, xyz=-self.xyz)


Curves = Conformations | ArrayLike


def _frames(xyz: ArrayLike) -> np.ndarray:
    array = np.asarray(xyz)
    if array.dtype.kind not in "fiu":
        raise TypeError("coordinates must be real numbers; to open a file, use read(path)")
    if array.ndim not in (2, 3) or array.shape[-1] != 3:
        raise ValueError(f"coordinates must be (beads, 3) or (frames, beads, 3), not {array.shape}")
    array = np.ascontiguousarray(array, np.float32 if array.dtype == np.float32 else np.float64)
    array = array if array.ndim == 3 else array[None]
    if not np.isfinite(array).all():
        frame, bead, _ = np.argwhere(~np.isfinite(array))[0]
        raise ValueError(f"bead {bead} of frame {frame} has a coordinate that is not finite")
    return array


def check_count(name: str, value: object, least: int = 1) -> None:
    if not (isinstance(value, int | np.integer) and value >= least):
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")


def sizes_of(successor: np.ndarray) -> tuple[int, ...]:
    """The beads in each component of a polygon that is given by its `successor` array."""
    lasts = np.flatnonzero(successor <= np.arange(len(successor)))
    return tuple(np.diff(lasts, prepend=-1).tolist())


def step_lengths(chain: np.ndarray) -> np.ndarray:
    """The distance from each bead to the next, (..., beads - 1)."""
    return np.linalg.norm(np.diff(chain, axis=-2), axis=-1)


def are_gaps(steps: np.ndarray) -> np.ndarray:
    """Which of a chain's `step_lengths` are too long to be bonds."""
    return steps > GAP * np.quantile(steps, 0.9, axis=-1, keepdims=True)


def ends_meet(chain: np.ndarray) -> np.ndarray:
    """Per frame of one chain, (frames, beads, 3): are its ends near enough to be bonded?"""
    steps = step_lengths(chain)
    longest = np.where(are_gaps(steps), 0, steps).max(axis=1)
    apart = np.linalg.norm(chain[:, -1] - chain[:, 0], axis=-1)
    return (apart <= RING_GAP * longest) & (chain.shape[1] > 2)


def as_conformations(curves: Curves, closed: bool | None = None) -> Conformations:
    """Accept conformations or a bare array, which is a ring unless `closed` says otherwise."""
    if isinstance(curves, Conformations):
        return curves if closed is None else replace(curves, closed=closed, guessed=False)
    if isinstance(curves, list | tuple) and any(isinstance(c, Conformations) for c in curves):
        raise TypeError("this is a list of conformations: join them with concatenate()")
    result = Conformations(np.asarray(curves), closed=closed is None or closed)
    if closed is None and not (meet := ends_meet(result.xyz)).all():
        raise ValueError(
            f"the ends of frame {np.argmin(meet)} lie far apart: pass closed=False for an open "
            "chain, or closed=True to join them with a straight bond"
        )
    return result


def one_frame(curves: Curves, frame: int, closed: bool | None = None) -> Conformations:
    """The first (0) or last (-1) frame, for work that needs just one."""
    if not len(curves := as_conformations(curves, closed)):
        raise ValueError("these conformations have no frames")
    return curves[frame]


def concatenate(parts: Sequence[Conformations]) -> Conformations:
    """Join frames of the same polymer end to end. Runs and starts keep their numbers."""
    if not len(parts):
        raise ValueError("there are no conformations to join")
    first = parts[0]
    if any((part.sizes, part.closed) != (first.sizes, first.closed) for part in parts):
        raise ValueError("only conformations with the same sizes and closure can be joined")

    def joined(name: str) -> Any:
        arrays = [getattr(part, name) for part in parts]
        return None if any(array is None for array in arrays) else np.concatenate(arrays)

    return replace(
        first,
        xyz=joined("xyz"),
        run=joined("run"),
        start=joined("start"),
        replaced=sum(part.replaced for part in parts),
        guessed=any(part.guessed for part in parts),
        notes=tuple(dict.fromkeys(note for part in parts for note in part.notes)),
    )
