"""Curves of a given topology, drawn from braids, and their resampling to a number of beads."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from linkml_utils.conformations import Conformations, Curves, as_conformations, step_lengths
from linkml_utils.topology.table import Braid, braid

_MAX_STRANDS = 200  # the outer ones are the longest, so the beads grow with the square of this
_SPACING = 1.6  # between neighbouring strands, in bead diameters
_LETTER = 2.6  # length along the innermost strand that one crossing takes


def closed_braid(name: str, rng: np.random.Generator | None = None) -> Conformations:
    """The named knot or link as a braid closed round a circle, with beads about 1 apart.

    Components come out with unequal lengths, and strands at least a bead's width from each other.
    Given `rng`, the braid is a random one of the same link, with the components in the same order.
    """
    plait = braid(name)
    if plait.strands > _MAX_STRANDS:
        raise ValueError(
            f"this name needs a braid of {plait.strands} strands, and the most is {_MAX_STRANDS}: "
            "build the shape yourself and pass its coordinates"
        )
    owners = _owners(plait)
    if rng is not None:
        plait, owners = _scrambled(plait, owners, rng)

    letters = plait.word or (0,)
    radius = max(2.0, _LETTER * len(letters) / (2 * np.pi))
    phase = np.arange(16) / 16
    rings = []
    for component in range(max(owners) + 1):
        first = position = owners.index(component)
        arcs: list[np.ndarray] = []
        while not arcs or position != first:
            for slot, letter in enumerate(letters):
                step = _step(position, letter)
                angle = 2 * np.pi * (slot + phase) / len(letters)
                r = radius + _SPACING * (position + step * (1 - np.cos(np.pi * phase)) / 2)
                z = np.sign(letter) * step * _SPACING / 2 * np.sin(np.pi * phase)
                arcs.append(np.column_stack([r * np.cos(angle), r * np.sin(angle), z]))
                position += step
        rings.append(np.concatenate(arcs))
    fine = Conformations(np.concatenate(rings), tuple(map(len, rings)))
    return resample(fine, np.rint(contour_lengths(fine)[0]).astype(int).tolist())


def _step(position: int, letter: int) -> int:
    """How a crossing moves the strand at this position, which is counted from 0."""
    return 0 if not letter else {abs(letter) - 1: 1, abs(letter): -1}.get(position, 0)


def _owners(closed: Braid) -> list[int]:
    """The component that each strand belongs to where the word begins."""
    owners = [-1] * closed.strands
    for position in range(closed.strands):
        component = max(owners) + 1
        while owners[position] < 0:
            owners[position] = component
            for letter in closed.word:
                position += _step(position, letter)
    return owners


def _scrambled(
    closed: Braid, owners: list[int], rng: np.random.Generator
) -> tuple[Braid, list[int]]:
    """Another braid with the same closure, by Markov's two moves and turning inside out."""
    strands, word = closed
    owners = list(owners)
    for _ in range(rng.integers(3)):
        for _ in range(rng.integers(3) if strands > 1 else 0):
            k = int(rng.integers(1, strands))
            letter = k * int(rng.choice((-1, 1)))
            word = (letter, *word, -letter)
            owners[k - 1], owners[k] = owners[k], owners[k - 1]
        word = (*word, strands * int(rng.choice((-1, 1))))
        strands, owners = strands + 1, [*owners, owners[-1]]
        if rng.integers(2):
            word, owners = tuple(int(np.sign(k)) * strands - k for k in word), owners[::-1]
    return Braid(strands, word), owners


def contour_lengths(curves: Conformations) -> np.ndarray:
    """The length of each component, (frames, components)."""
    lengths = np.linalg.norm(curves.bonds, axis=-1)
    return np.add.reduceat(lengths, [beads.start for beads in curves.slices], axis=1)


def bead_counts(beads: int | Sequence[int], chains: int) -> tuple[int, ...]:
    """A count for each chain, from one for all or one for each."""
    counts = np.asarray(beads)
    if counts.dtype.kind not in "iu" or counts.shape not in ((), (chains,)):
        raise ValueError(
            f"beads must be a whole number, or one for each chain ({chains} here), not {beads!r}"
        )
    return tuple(np.broadcast_to(counts, chains).tolist())


def resample(
    curves: Curves, sizes: int | Sequence[int], *, closed: bool | None = None
) -> Conformations:
    """The same curves through `sizes` beads, evenly spaced along each component.

    This cuts corners, so a large reduction can change the topology.
    """
    curves = as_conformations(curves, closed)
    sizes, chains = bead_counts(sizes, len(curves.sizes)), []
    for chain, ring, size in zip(curves.components, curves.rings, sizes, strict=True):
        path = np.concatenate([chain, chain[:, :1]], axis=1) if ring else chain
        wanted, index = np.linspace(0, 1, size, endpoint=not ring), np.arange(path.shape[1])
        walked = np.cumsum(np.pad(step_lengths(path), ((0, 0), (1, 0))), axis=1)
        places = np.array([np.interp(wanted * row[-1], row, index) for row in walked])
        places = places.reshape(len(path), size)  # also where there are no frames
        before = np.minimum(places.astype(int), path.shape[1] - 2)
        frame, share = np.arange(len(path))[:, None], (places - before)[..., None]
        chains.append(path[frame, before] * (1 - share) + path[frame, before + 1] * share)
    return replace(curves, xyz=np.concatenate(chains, axis=1), sizes=sizes)


def renumbered(rings: Conformations, rng: np.random.Generator) -> Conformations:
    """The same shapes, with each ring of each frame counted from a random bead."""
    if not all(rings.rings):
        raise ValueError("an open chain can only be counted from its end")
    order = [
        beads.start + (np.arange(size) + rng.integers(size, size=(len(rings), 1))) % size
        for beads, size in zip(rings.slices, rings.sizes, strict=True)
    ]
    return replace(rings, xyz=np.take_along_axis(rings.xyz, np.hstack(order)[..., None], axis=1))


def rotated(curves: Conformations, rng: np.random.Generator) -> Conformations:
    """The same shapes, each frame centred on the origin and turned at random."""
    centred = curves.xyz - curves.xyz.mean(axis=1, keepdims=True)
    return replace(curves, xyz=centred @ random_rotations(len(curves), rng).astype(centred.dtype))


def random_rotations(count: int, rng: np.random.Generator) -> np.ndarray:
    """Rotation matrices, (count, 3, 3), uniform over all orientations."""
    from scipy.spatial.transform import Rotation

    return Rotation.from_quat(rng.normal(size=(count, 4))).as_matrix()
