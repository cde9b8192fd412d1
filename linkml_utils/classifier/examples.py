"""The curves that the shipped networks learn from, every one labelled by `identify`."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from linkml_utils.conformations import Conformations, concatenate, sizes_of
from linkml_utils.ensembles import confined, equilateral_polygons, freely_jointed, lattice_polygons
from linkml_utils.shapes import closed_braid
from linkml_utils.simulation.dynamics import Batch
from linkml_utils.simulation.lanes import LANES
from linkml_utils.simulation.model import Physics
from linkml_utils.simulation.relaxation import BEADS, relax
from linkml_utils.topology.identity import identify
from linkml_utils.topology.polygon import reduce
from linkml_utils.topology.table import KNOT_CROSSINGS, LINK_CROSSINGS, rows, standard_name

CROSSINGS = {1: 10, 2: 8}  # the largest among the classes, by the number of components
ENSEMBLES: dict[str, Callable[..., Conformations]] = {
    "freely jointed": freely_jointed,
    "confined": confined,
    "lattice": lattice_polygons,
}
_WANDER = 12_000  # steps
HELD_OUT = 5  # of the larger primes, every fifth is never trained on


def primes(components: int, least: int = 0, most: int | None = None) -> list[str]:
    """The table's types in a range of crossings, which by default is that of the classes."""
    most = CROSSINGS[components] if most is None else most
    found = [
        row.name
        for row in rows()
        if int(row.components) == components and least <= int(row.crossings) <= most
    ]
    return ["0^2_1", *found] if (components, least) == (2, 0) else found


def classes(components: int) -> list[str]:
    """Every class, in both hands where they differ."""
    both = (standard_name(hand + name) for name in primes(components) for hand in ("", "m"))
    return list(dict.fromkeys(both))


def outsiders(components: int, count: int, seed: int, held_out: bool = False) -> list[str]:
    """Names beyond the classes: a fifth are sums or splits, and the others larger primes.

    Each crossing number is drawn equally often. With `held_out`, no prime is one trained on.
    """
    rng, top = np.random.default_rng(seed), CROSSINGS[components]
    larger = [
        [name for k, name in enumerate(primes(components, c, c)) if (k % HELD_OUT == 0) == held_out]
        for c in range(top + 1, 1 + (KNOT_CROSSINGS if components == 1 else LINK_CROSSINGS))
    ]

    def pick(names: Sequence[str]) -> str:
        return "m" * int(rng.integers(2)) + names[int(rng.integers(len(names)))]

    small, simple = primes(1, 3, 4), [primes(1, 3, most) for most in (4, 6, 8, 10)]
    bases = simple if components == 1 else [primes(2, 2, most) for most in (2, 6, 8)]

    def compound() -> str:
        if components == 2 and rng.random() < 0.2:
            return f"{pick(simple[1])} U {pick(['0_1', *small])}"
        extra = [pick(simple[rng.integers(2)])] + [pick(small)] * (rng.random() < 0.15)
        return "#".join([pick(bases[rng.integers(len(bases))]), *extra])

    return [
        compound() if k % 5 == 0 else pick(larger[rng.integers(len(larger))]) for k in range(count)
    ]


def in_ensemble(ensemble: str, name: str, samples: int, runs: int, seed: int) -> Conformations:
    """A named type as polygons of 100 beads in all."""
    beads = BEADS // len(closed_braid(name).sizes)
    return ENSEMBLES[ensemble](name, beads, samples, runs=runs, seed=seed)


def relaxed_braids(names: Sequence[str], frames: int, seed: int) -> Conformations:
    """What `relax` makes of a random braid of each name, at once and after it has wandered."""
    rng = np.random.default_rng(seed)
    braids = [closed_braid(name, rng) for name in names]
    size = max(max(braid.sizes) for braid in braids)
    curves = concatenate([padded(braid, size) for braid in braids])
    early = relax(curves, frames=frames // 2, seed=seed).conformations
    starts, wandered = early[:: frames // 2], []
    for first in range(0, len(starts), LANES):
        batch = Batch(starts[first : first + LANES], Physics(stiffness=3, friction=0.01), rng)
        batch.advance(_WANDER)
        wandered.append(Conformations(batch.xyz[batch.intact], starts.sizes))
    late = relax(concatenate(wandered), frames=frames // 2, seed=seed).conformations
    return concatenate([early, late])


def padded(curve: Conformations, size: int) -> Conformations:
    """The same polygon with corners repeated until each ring has `size`, so that many can join."""
    rings = [ring[:, np.arange(size) * ring.shape[1] // size] for ring in curve.components]
    return replace(curve, xyz=np.concatenate(rings, axis=1), sizes=(size,) * len(rings))


def sticks(curves: Conformations) -> Conformations:
    """Each frame with every corner cut that can be, leaving a few long sticks."""
    frames = []
    for curve in curves:
        points, successor = reduce(curve.xyz[0].astype(float), curve.successor, np.inf)
        few = Conformations(points, sizes_of(successor), run=curve.run)
        frames.append(padded(few, curves.sizes[0]))
    return concatenate(frames)


def common_polygons(beads: int, samples: int, most: int, seed: int) -> Conformations:
    """Equilateral random polygons, less those beyond the first `most` of any one type."""
    polygons = equilateral_polygons(beads, samples, seed=seed)
    names = np.array([found.name for found in identify(polygons)])
    kept = [np.flatnonzero(names == name)[:most] for name in np.unique(names)]
    return polygons[np.sort(np.concatenate(kept))]
