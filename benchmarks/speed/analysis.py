"""Writhe, names, arcs and the remaining functions, each beside its peer if it has one."""

import tempfile
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from statistics import median, mode
from typing import Any

import numpy as np

import linkml_utils as lu
from linkml_utils import ensembles
from linkml_utils.shapes import rotated
from linkml_utils.simulation.relaxation import relax

from .inputs import REPEATS, doubled, opened, polygons, thermal
from .peers import ask
from .rows import Race, race, require, timed

identify = partial(lu.identify, cores=1, progress=False)
locate = partial(lu.locate, cores=1, progress=False)
KNOTS = ("3_1", "5_2", "10_100", "10_132")


def label(what: str, batches: list[lu.Conformations]) -> str:
    return f"{what}, {sum(batches[0].sizes):,} beads, {len(batches[0]):,} frames"


def _close(ours: Any, theirs: Any, tolerance: float) -> str:
    apart = np.abs(np.subtract(ours, theirs)).max()
    return require(apart < tolerance, f"within {apart:.0e}" if apart else "equal")


def writhe_row(
    function: Callable[..., np.ndarray],
    batches: list[lu.Conformations],
    summed: tuple[int, ...] = (),
    target: float | None = None,
    what: str = "`5_2`",
) -> Race:
    """The peer's time is for its pairs alone. To compare, its matrix is summed over these axes."""
    beads = batches[0].sizes[0]

    def agree(curves: lu.Conformations, ours: np.ndarray, _: Any) -> str:
        # In float32 the peer's own entries can be off by 0.2, so it is asked again in float64.
        p, q, values = ask("pair_writhes", doubled([curves[:2]])[0]).answers
        matrix = np.zeros((len(values), beads, beads))
        matrix[:, p, q] = matrix[:, q, p] = values / 2  # it has each pair once
        expected = matrix.sum(axis=summed)
        return _close(ours[:2].reshape(*expected.shape, -1).sum(axis=-1), expected, 1e-3)

    text = f"{label(what, batches)}, {batches[0].xyz.dtype}"
    ours = partial(function, cores=1)
    return race(function.__name__, text, batches, ours, "pair_writhes", agree, target=target)


@cache
def matrix_row(beads: int) -> Race:
    frames, target = {100: (512, 50), 300: (128, None), 1000: (24, 100)}[beads]
    return writhe_row(lu.writhe_matrix, thermal("5_2", beads, frames), target=target)


def writhes() -> Iterator[Race]:
    yield matrix_row(100)
    yield matrix_row(1000)
    yield writhe_row(lu.writhe_matrix, doubled(thermal("5_2", 100, 512)))
    yield writhe_row(lu.writhe_matrix, thermal("5_2", 100, 1))
    yield writhe_row(lu.writhe_matrix, polygons(100, 512), what="Random polygons")
    for function in (lu.writhe, lu.block_sums, lu.writhe_tiles):
        yield writhe_row(function, thermal("5_2", 100, 512), summed=(1, 2))
    yield writhe_row(lu.writhe_profile, thermal("5_2", 100, 512), summed=(2,))
    links, ours = thermal("6^2_2", 60, 512), partial(lu.linking_number, cores=1)
    yield race(
        *("linking_number", label("`6^2_2`", links), links, ours, "linking_numbers"),
        lambda _, ours, theirs: _close(ours, theirs, 0.5),  # the same integer: topoly approximates
        most=20,
    )


def name_row(
    what: str,
    batches: list[lu.Conformations],
    peer: str = "names",
    ours: Callable[[lu.Conformations], list[lu.Identity]] = identify,
    **options: Any,
) -> Race:
    @cache
    def translated(name: str) -> str:
        """The peer's word for this link, which it may share with others."""
        views = rotated(lu.closed_braid(name)[[0] * 5], np.random.default_rng(0))
        return mode(ask(peer, views).answers)  # a peer fails on some views of a braid

    def agree(curves: lu.Conformations, ours: list[lu.Identity], theirs: list[str]) -> str:
        pairs = [
            (found.name, name) for found, name in zip(ours, theirs, strict=True) if found.certain
        ]
        same = np.mean([translated(mine) == name for mine, name in pairs])
        unproved = f", {1 - len(pairs) / len(ours):.1%} unproved" * (len(pairs) < len(ours))
        # The two close an open chain in different ways.
        return require(same > (0.9 if curves.closed else 0.7), f"{same:.1%} the same{unproved}")

    return race("identify", label(what, batches), batches, ours, peer, agree, **options)


def names() -> Iterator[Race]:
    for beads, frames, target in ((100, 4000, 2), (1000, 400, 5)):
        for knot in KNOTS:
            yield name_row(
                f"`{knot}`", thermal(knot, beads, frames), target=target, most=frames // 4
            )
    yield name_row("Random polygons", polygons(100, 4000), target=2)
    yield name_row("Random polygons", polygons(1000, 50), target=5)
    yield name_row("Open `5_2`", opened("5_2", 100, 1000), target=2)
    yield name_row(
        *("`5_2`, a call for each frame", thermal("5_2", 100, 300), "names_singly"),
        lambda curves: [identify(xyz, closed=True)[0] for xyz in curves.xyz],
    )


def hands() -> Iterator[Race]:
    for name, beads in (*((knot, 100) for knot in KNOTS), ("5^2_1", 60), ("6^2_2", 60)):
        yield name_row(f"`{name}`", thermal(name, beads, 4000), "homfly_names", target=50, most=50)


def _overlap(curves: lu.Conformations, ours: list[lu.Arc | None], theirs: list[list[int]]) -> str:
    overlaps, size = [], curves.sizes[0]
    for arc, (start, _, length) in zip(ours, theirs, strict=True):
        mine = set() if arc is None else set(arc.beads.tolist())
        if either := mine | (other := {(start + k) % size for k in range(length)}):
            overlaps.append(len(mine & other) / len(either))
    return require(median(overlaps) > 0.3, f"median overlap {median(overlaps):.2f}")


def arc_row(
    what: str, batches: list[lu.Conformations], target: float | None = None, **options: Any
) -> Race:
    job = "locate" + "".join(f", {key}={value!r}" for key, value in options.items())
    ours = partial(locate, **options)
    return race(job, label(what, batches), batches, ours, "arcs", _overlap, target=target)


def arcs() -> Iterator[Race]:
    """`10_132` is left out: the peer takes it for `5_1`, and looks for that."""
    for beads, frames in ((100, 24), (1000, 3)):
        for knot in KNOTS[:3]:
            yield arc_row(f"`{knot}`", thermal(knot, beads, frames), 2)
    yield arc_row("Random polygons", polygons(100, 100), 2)
    yield arc_row("Open `5_2`", opened("5_2", 100, 32), 2)
    yield arc_row("`3_1`", thermal("3_1", 100, 32), stride=4)
    yield arc_row("`3_1`", thermal("3_1", 100, 2), search="top-down")


def _files(path: Path) -> Iterator[Race]:
    def save(curves: lu.Conformations) -> np.ndarray:
        lu.save(curves, path)
        return curves.xyz

    batches, raced = thermal("5_2", 100, 4000), path.suffix == ".xyz"
    text = label(f"`{path.suffix}`", batches)
    yield race("save", text, batches, save, "write_xyz" * raced, lambda _, a, b: _close(a, b, 1e-4))
    ours, replies = [], []
    for batch in batches:
        lu.save(batch, path)
        ours.append(timed(partial(lu.read, path))[0] / len(batch))
        replies += [ask("read_xyz", path)] if raced else []
    check = _close(lu.read(path).xyz, replies[-1].answers if raced else batch.xyz, 1e-6)
    theirs = median(reply.seconds for reply in replies[1:]) / len(batch) if raced else None
    yield Race("read, stream", text, median(ours[1:]), "pythonknot" * raced, theirs, None, check)


def others() -> Iterator[Race]:
    with tempfile.TemporaryDirectory() as folder:
        for suffix in (".xyz", ".lammpstrj", ".npz"):
            yield from _files(Path(folder, f"rings{suffix}"))
    of_frames: dict[str, tuple[Callable[[lu.Conformations], Any], int]] = {
        "Conformations, concatenate": (lambda curves: lu.concatenate([curves, curves]), 1000),
        "resample": (partial(lu.resample, sizes=150), 1000),
        "energies": (lu.energies, 300),
        "project": (lu.project, 300),
        "classify": (partial(lu.classify, cores=1, progress=False), 64),
        "classify, one call for each frame": (
            lambda curves: [lu.classify(curve, cores=1) for curve in curves],
            16,
        ),
        "classify, relax=False": (partial(lu.classify, relax=False, cores=1, progress=False), 1024),
        "relax": (partial(relax, cores=1), 16),
    }
    for job, (function, frames) in of_frames.items():
        batches = thermal("5_2", 100, frames)
        yield race(job, label("`5_2`", batches), batches, function)

    of_names: dict[str, tuple[Callable[[str], Any], int]] = {
        "standard_name": (lu.standard_name, 1),
        "closed_braid": (lu.closed_braid, 1),
        "starting_shape": (partial(lu.starting_shape, beads=100), 1),
        "ensembles.freely_jointed": (
            lambda name: ensembles.freely_jointed(name, 100, 8, runs=1),
            8,
        ),
        "ensembles.confined": (lambda name: ensembles.confined(name, 100, 8, runs=1), 8),
        "ensembles.lattice_polygons": (
            lambda name: ensembles.lattice_polygons(name, 100, 8, runs=1),
            8,
        ),
    }
    for job, (make, frames) in of_names.items():
        times = [timed(partial(make, f"7_{k + 1}"))[0] for k in range(REPEATS + 1)]
        yield Race(job, "Knots of 7 crossings", median(times[1:]) / frames)
    times = [timed(partial(ensembles.equilateral_polygons, 100, 1000, seed=k))[0] for k in range(3)]
    yield Race("ensembles.equilateral_polygons", "100 beads, 1,000 frames", median(times) / 1000)
