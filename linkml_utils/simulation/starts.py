"""Starting shapes: a name or a curve turned into bead chains of the wanted lengths."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from linkml_utils.conformations import Conformations, Curves, one_frame
from linkml_utils.shapes import (
    bead_counts,
    closed_braid,
    contour_lengths,
    renumbered,
    resample,
    rotated,
)
from linkml_utils.simulation.dynamics import Batch
from linkml_utils.simulation.inflation import inflate
from linkml_utils.simulation.lanes import LANES
from linkml_utils.simulation.model import BOND, Physics
from linkml_utils.topology.identity import Identity, identify

MAX_BEADS = 100_000

_WARM = Physics(temperature=1.0, stiffness=5.0, friction=0.5)
_COLD = Physics(temperature=0.001, stiffness=20.0, friction=0.5)  # smooth shapes, and no chaos
# These let a Whitehead link's components swap roles soonest, about every 10,000 steps.
_LOOSE = Physics(temperature=1.0, stiffness=3.0, friction=0.005)
LOOSE_STEPS = 72_000
_MAX_MOVE = 0.04  # per step, so that the overlaps left by resampling cannot throw beads about
_SUDDEN_STIFFNESS = 25.0  # a start made at `_WARM` can be given this much at once
_SHRINK = 0.02  # the share of beads removed at a time
_TAUT = 1.03 * BOND  # a chain whose mean bond stays longer than this is too short for its knot


@dataclass(frozen=True)
class Polymer:
    """What to simulate: its bead counts, a roomy shape, and the topology that it must keep."""

    name: str | None
    sizes: tuple[int, ...]
    shape: Conformations
    identity: Identity | None
    open_knots: dict[int, Identity]  # the open chains that were given knotted, by component
    ready: bool  # whether the shape can be simulated as it stands

    def holds(self, curves: Conformations) -> np.ndarray:
        """For each frame, whether its rings still have this topology."""
        if (wanted := self.identity) is None:
            return np.ones(len(curves), bool)
        return np.array([wanted.matches(found) for found in _ring_identities(curves)], bool)

    def warn_if_untied(self, firsts: Conformations) -> None:
        """Say so if an open chain has lost its knot before these first frames of its runs."""
        for k, knot in self.open_knots.items():
            found = identify(firsts.select(k), cores=1, progress=False)
            if lost := sum(not knot.matches(each) for each in found):
                warnings.warn(
                    f"open chain {k} was given as {knot.name}, but in {lost} of {len(firsts)} "
                    "runs it has another type by the first frame: only a ring keeps its knot",
                    stacklevel=3,
                )
                return


def _ring_identities(curves: Conformations) -> list[Identity]:
    return identify(curves.select(*np.flatnonzero(curves.rings)), cores=1, progress=False)


def describe(
    source: str | Curves, beads: int | Sequence[int] | None, closed: bool | None
) -> Polymer:
    """The polymer of a name, or of the last frame of given coordinates."""
    name = source if isinstance(source, str) else None
    if name is not None and closed is False:
        raise ValueError("a name gives rings; for an open chain, pass coordinates")
    given = one_frame(source, -1, closed) if name is None else closed_braid(name)
    shape = Conformations(given.xyz.astype(float), given.sizes, given.closed)
    if beads is None:
        beads = shape.sizes if name is None else 100
    sizes = bead_counts(beads, len(shape.sizes))
    if min(sizes) < 3 or sum(sizes) > MAX_BEADS:
        raise ValueError(f"a chain needs 3 beads, and all together take at most {MAX_BEADS:,}")

    identity = _ring_identities(shape)[0] if any(shape.rings) else None
    if identity and identity.error:
        raise ValueError(f"these coordinates have no topology to keep: {identity.error}")
    if identity and not identity.matches(identity):
        raise ValueError("these rings are too tangled for a change of topology to be detected")
    chains = enumerate(zip(shape.components, shape.rings, strict=True))
    opened = {k: identify(xyz, closed=False, cores=1)[0] for k, (xyz, ring) in chains if not ring}
    open_knots = {k: found for k, found in opened.items() if found.certain and found.crossings}
    ready = name is None and _is_bead_chain(shape, sizes)
    if name is None and not ready:
        if not (lengths := contour_lengths(shape)[0]).all():
            raise ValueError("a chain has no length: all its beads lie at one point")
        centred = shape.xyz - shape.xyz.mean(axis=1)
        thick = inflate(
            replace(shape, xyz=centred * (np.maximum(sizes, 10) * BOND / lengths).max())
        )
        shape = resample(thick, _fitting_sizes(thick))
    return Polymer(name, sizes, shape, identity, open_knots, ready)


def _is_bead_chain(curve: Conformations, sizes: tuple[int, ...]) -> bool:
    """Whether a frame can be simulated as it stands."""
    from scipy.spatial import KDTree

    if curve.sizes != sizes:
        return False
    lengths = np.linalg.norm(curve.bonds[0], axis=-1)[curve.successor != range(sum(curve.sizes))]
    return bool(lengths.max() < 1.2) and not KDTree(curve.xyz[0]).query_pairs(0.8)


def _fitting_sizes(curves: Conformations) -> list[int]:
    counts = np.rint(contour_lengths(curves).mean(axis=0) / BOND) + np.logical_not(curves.rings)
    return np.maximum(counts, 3).astype(int).tolist()


def _tautness(curves: Conformations) -> np.ndarray:
    """Per frame, the mean bond length of the most stretched component."""
    return (contour_lengths(curves) / (np.array(curves.sizes) - 1 + curves.rings)).max(axis=1)


def _relax(
    curves: Conformations, physics: Physics, steps: int, rng: np.random.Generator
) -> Conformations:
    batch = Batch(curves, physics, rng)
    batch.advance(steps, max_move=_MAX_MOVE)
    return replace(curves, xyz=batch.xyz)


def _fit(
    curves: Conformations, sizes: tuple[int, ...], physics: Physics, rng: np.random.Generator
) -> Conformations | None:
    """Bring each component to its bead count, or return None if the chains pull taut first.

    One scale cannot suit all components, so the shape is enlarged until none is too short and the
    others then shrink a little at a time.
    """
    if (growth := np.divide(sizes, curves.sizes).max()) > 1:
        larger = np.rint(np.multiply(curves.sizes, growth)).astype(int).tolist()
        curves = resample(curves, larger)
        curves = replace(curves, xyz=curves.xyz * BOND / _tautness(curves)[:, None, None])
    while True:
        for wait in range(8):  # the tension of the last cut needs time to spread and ease
            curves = _relax(curves, physics, 50 << wait, rng)
            if np.median(_tautness(curves)) < _TAUT:
                break
        else:
            return None
        if curves.sizes == sizes:
            return _relax(curves, physics, 1000, rng)
        fewer = np.floor(np.multiply(curves.sizes, 1 - _SHRINK)).astype(int)
        curves = resample(curves, np.maximum(fewer, sizes).tolist())


def gathered(curves: Conformations) -> Conformations:
    """Close up the empty slabs that open between the parts of a split link as they fly apart."""
    order = np.argsort(curves.xyz, axis=1)
    ranked = np.take_along_axis(curves.xyz, order, axis=1)
    ranked[:, 1:] -= np.maximum(np.diff(ranked, axis=1) - 2, 0).cumsum(axis=1)
    return replace(curves, xyz=np.take_along_axis(ranked, np.argsort(order, axis=1), axis=1))


def _loosened(polymer: Polymer, room: int, rng: np.random.Generator) -> Conformations | None:
    """16 shapes that have each wandered away from a shared one, as flexible chains with slack."""
    shape = polymer.shape if polymer.name is None else closed_braid(polymer.name, rng)
    crossings = (polymer.identity.crossings or 0) if polymer.identity else 0
    roomy = (room * (10 + 10 * max(crossings, 3) // len(shape.sizes)),) * len(shape.sizes)
    if (curves := _fit(shape[[0] * LANES], roomy, _WARM, rng)) is None:
        return None
    return rotated(renumbered(gathered(_relax(curves, _LOOSE, LOOSE_STEPS, rng)), rng), rng)


def make_starts(polymer: Polymer, rng: np.random.Generator | None) -> Conformations:
    """Up to 16 varied starts with checked topology, or without `rng` the one fixed start."""
    if rng is None and polymer.ready:
        return polymer.shape
    for attempt in range(3):
        if rng is None:
            physics = _WARM if attempt else _COLD  # heat can shake a jammed shape free
            shapes = polymer.shape[[0] * (LANES if attempt else 1)]
            curves = _fit(shapes, polymer.sizes, physics, np.random.default_rng(attempt))
        elif (curves := _loosened(polymer, 2**attempt, rng)) is not None:
            curves = _fit(curves, polymer.sizes, _WARM, rng)
        if (
            curves is not None
            and (good := polymer.holds(curves) & (_tautness(curves) < _TAUT)).any()
        ):
            return curves[good][: LANES if rng else 1]
    raise ValueError(
        f"too few beads: {polymer.name or 'this curve'} pulls taut before it fits in "
        f"{' + '.join(map(str, polymer.sizes))} beads; pass a larger number as beads="
    )


def stiffened(starts: Conformations, physics: Physics, rng: np.random.Generator) -> Conformations:
    """Varied starts with their bends eased, by doubling the stiffness, for a very stiff chain.

    Released all at once, that bending energy would burst bonds.
    """
    stiffness = _SUDDEN_STIFFNESS
    while stiffness < physics.stiffness:
        damped = replace(physics, stiffness=stiffness, friction=1.0)
        starts, stiffness = _relax(starts, damped, 2000, rng), 2 * stiffness
    return starts


def starting_shape(
    source: str | Curves, beads: int | Sequence[int] | None = None, *, closed: bool | None = None
) -> Conformations:
    """The smooth shape that every run begins from under `simulate(..., starts="one")`."""
    polymer = describe(source, beads, closed)
    polymer.warn_if_untied(start := make_starts(polymer, None))
    return start
