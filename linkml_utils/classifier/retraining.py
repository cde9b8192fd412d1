"""Train the shipped networks again: `python -m linkml_utils.classifier.retraining FOLDER`."""

from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from linkml_utils.classifier import examples
from linkml_utils.classifier.network import FILES, Network
from linkml_utils.conformations import Conformations, concatenate
from linkml_utils.learning.annealing import Lesson, anneal, tile_lesson
from linkml_utils.learning.ring import RingNetwork
from linkml_utils.learning.samples import Samples
from linkml_utils.learning.training import Examples
from linkml_utils.profiles import writhe_tiles
from linkml_utils.simulation.relaxation import BEADS
from linkml_utils.store import Store
from linkml_utils.topology.identity import identify
from linkml_utils.topology.table import standard_name

SHAPES: dict[int, dict[str, Any]] = {
    1: {"arcs": 25, "width": 128, "depth": 6},
    2: {"arcs": 14, "rings": 2, "width": 96, "depth": 4},
}
STEPS = {1: 9000, 2: 2000}
# Examples of each kind in a batch. A number stands for equilateral polygons of so many edges.
SHARES: dict[Any, int] = {
    **{"stiff": 32, "floppy": 40, "relaxed": 64, "outside": 64, "sticks": 20},
    **{"freely jointed": 20, "confined": 20, "lattice": 28, 30: 8, 100: 16, 200: 8},
}


def labelled(curves: Conformations, names: list[str]) -> Samples:
    """The frames with their exact classes, the last being "outside". Doubtful ones are dropped."""
    index = {name: k for k, name in enumerate(names)}
    found = identify(curves)
    sure = [f.certain or not (f.error or index.keys() & set(f.candidates)) for f in found]
    label = np.array([index.get(f.name, len(names)) for f in found])
    return Samples(curves, label, np.arange(len(curves)), (*names, "outside"))[np.array(sure)]


def pools(components: int, store: Store, seed: int, share: float = 1) -> dict[Any, Conformations]:
    """Curves of each kind in `SHARES`, kept in the store. A `share` under 1 is for validation."""
    types, simple = examples.primes(components), examples.primes(components, 0, 7)
    if store.scale == "quick":
        types, share = types[:3], 0.01

    def some(count: int, least: int = 1) -> int:
        return max(least, round(count * share))

    def thermal(label: str, **options: Any) -> Conformations:
        beads = {"beads": BEADS // 2} if components == 2 else {}
        return store.simulated(label, types, seed=seed, **beads, **options).curves

    found: dict[Any, Conformations] = {}
    if share < 1:
        found["stiff"] = thermal("validation", samples=64, runs=16)
    else:
        found["stiff"] = thermal("stiff", samples=640, runs=32, every=2000)
        floppy = {"stiffness": 3, "friction": 0.01}
        found["floppy"] = thermal("floppy", samples=1280, runs=32, every=2500, **floppy)
    for kind in examples.ENSEMBLES:
        parts = []
        for name in types:
            samples, runs = (512, 16) if name in simple else (64, 8)
            arguments = kind, name, some(samples, 2), some(runs), seed
            parts.append(store.get(kind, examples.in_ensemble, *arguments))
        found[kind] = concatenate(parts)
    found["sticks"] = examples.sticks(found["stiff"][::4])
    outside = examples.outsiders(components, some(8000 // components**2, 4), seed, share < 1)
    for kind, names in (("relaxed", types * some(24)), ("outside", outside)):
        found[kind] = concatenate(
            [
                store.get(kind, examples.relaxed_braids, names[at : at + 250], 8, seed * 10**6 + at)
                for at in range(0, len(names), 250)
            ]
        )
    if components == 1:
        for beads, count in ((30, 150_000), (100, 150_000), (200, 40_000)):
            sizes = beads, some(count), some(3000)
            found[beads] = store.get("polygons", examples.common_polygons, *sizes, seed)
    return found


def mixed_lesson(samples: dict[Any, Samples], names: list[str], arcs: int) -> Lesson:
    """Batches from every pool, with half mirrored and, in half the links, one ring reversed."""
    lessons = [tile_lesson(each, arcs, SHARES[kind]) for kind, each in samples.items()]
    mirror = np.array([*(names.index(mirrored(name)) for name in names), len(names)])

    def lesson(rng: np.random.Generator) -> Examples:
        tiles, labels = map(np.concatenate, zip(*(each(rng) for each in lessons), strict=True))
        flipped, turned = rng.random((2, len(labels))) < 0.5
        tiles[flipped], labels[flipped] = -tiles[flipped], mirror[labels[flipped]]
        tiles[turned, arcs:] = -tiles[turned, arcs:][:, ::-1]
        tiles[turned, :, arcs:] = -tiles[turned, :, arcs:][:, :, ::-1]
        return tiles, labels

    return lesson


def mirrored(name: str) -> str:
    return name[1:] if name[0] == "m" else standard_name("m" + name)


def sharpness(network: Network, checks: list[Samples], relaxed: bool) -> float:
    """The factor on the logits that gives these curves' true classes the greatest likelihood."""
    answers = [network.logits(each.curves, relaxed) for each in checks]
    logits = np.concatenate([logits for logits, _ in answers])
    labels = np.concatenate([c.label[fits] for c, (_, fits) in zip(checks, answers, strict=True)])

    def loss(factor: float) -> float:
        return -log_softmax(factor * logits, axis=1)[np.arange(len(labels)), labels].mean()

    return float(minimize_scalar(loss, bounds=(0.1, 3), method="bounded").x)


def retrain(components: int, store: Store, seed: int = 0) -> Network:
    """Make the examples, train on them, and calibrate on others."""
    names, shape = examples.classes(components), SHAPES[components]
    training, validation = (
        {kind: labelled(curves, names) for kind, curves in pools(components, store, *how).items()}
        for how in ((seed, 1), (seed + 1, 0.05))
    )
    checks = [each[:: 1 + len(each) // 500] for each in validation.values()]
    tiles = np.concatenate([writhe_tiles(each.curves, shape["arcs"]) for each in checks])
    model = anneal(
        lambda: RingNetwork(len(names) + 1, **shape),
        mixed_lesson(training, names, shape["arcs"]),
        (tiles, np.concatenate([each.label for each in checks])),
        steps=store.pick(quick=10, book=STEPS[components]),
        seed=seed,
    )
    print(model.history.round(4).to_string())
    assert isinstance(model.layers, RingNetwork)
    network = Network(model.layers.eval(), tuple(names))
    return replace(
        network, sharpness=(sharpness(network, checks, False), sharpness(network, checks, True))
    )


def main() -> None:
    parser = ArgumentParser(description="Train the networks behind `classify`.")
    parser.add_argument("folder", type=Path, help="where to write the weights")
    parser.add_argument("--components", type=int, choices=FILES, help="knots (1) or links (2) only")
    parser.add_argument("--quick", action="store_true", help="a trial run that learns nothing")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    store = Store("quick" if options.quick else "book", root=Path())
    for components in [options.components] if options.components else FILES:
        retrain(components, store).save(options.folder / FILES[components])


if __name__ == "__main__":
    main()
