"""How cost depends on size and on cores, and what a command, a long chain and training cost."""

import hashlib
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

import linkml_utils as lu
from linkml_utils.cores import each
from linkml_utils.papers import LINKS
from linkml_utils.shapes import renumbered

from .analysis import arc_row, identify, label, locate, matrix_row, name_row
from .inputs import REPEATS, fresh, thermal
from .rows import Figure, Race, race, require, timed
from .simulation import bead_steps

SIZES = (100, 300, 1000, 3000, 10_000)


def sizes() -> Iterator[Race]:
    """A peer is left out where it takes several seconds a frame."""
    for beads in SIZES:
        yield bead_steps("3_1", beads, 16)
    yield from map(matrix_row, SIZES[:3])
    for beads in SIZES[3:]:
        rings = thermal("3_1", beads, 1)
        yield race(
            "writhe_matrix", label("`3_1`", rings), rings, partial(lu.writhe_matrix, cores=1)
        )
    for beads in SIZES:
        yield name_row("`3_1`", thermal("3_1", beads, 100_000 // beads), most=30_000 // beads)
    for beads in SIZES:
        rings = thermal("3_1", beads, max(1, 2000 // beads))
        alone = partial(race, "locate", label("`3_1`", rings), rings)
        yield arc_row("`3_1`", rings) if beads <= 3000 else alone(locate)


def cores() -> Iterator[Figure]:
    def on(frames: int, function: Any, **options: Any) -> Callable[[int], Callable[[], Any]]:
        return lambda n: partial(function, fresh("5_2", 100, frames), cores=n, **options)

    jobs: dict[str, Callable[[int], Callable[[], Any]]] = {
        "simulate": lambda n: partial(lu.simulate, LINKS["5^2_1"], 60, 64, cores=n, progress=False),
        "writhe_matrix": on(10_000, lu.writhe_matrix),
        "writhe": on(20_000, lu.writhe),
        "identify": on(50_000, lu.identify, progress=False),
        "locate": on(200, lu.locate, progress=False),
    }

    def gain(job: Callable[[int], Callable[[], Any]]) -> float:
        pairs = [[timed(job(n), time.perf_counter)[0] for n in (1, 2)] for _ in range(REPEATS)]
        return median(one / two for one, two in pairs)

    blocks = [bytes(20_000_000)] * 16
    control = gain(lambda n: lambda: list(each(hashlib.sha256, blocks, n)))
    yield Figure("Control: independent hashes", control, "×")
    for name, job in jobs.items():
        yield Figure(f"`{name}`", gain(job), "×", least=1.8)


def _command(*words: Any, **environment: str) -> tuple[float, str]:
    """Processor seconds of a new process, and what it said on standard error."""
    code = "import sys; from linkml_utils.command import main; sys.exit(main())"
    run = partial(
        subprocess.run,
        [sys.executable, "-c", code, *map(str, words), "--cores=1"],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        check=True,
    )
    seconds, result = timed(run)
    return seconds, result.stderr


def commands() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rings.lammpstrj")

        def on(frames: int, name: str, **environment: str) -> tuple[float, str]:
            lu.save(fresh("5_2", 100, frames), path)
            return _command(name, path, "--closed", "--json", **environment)

        lengths = {"identify": 20_000, "writhe": 20_000, "locate": 500, "classify": 200}
        for name, frames in lengths.items():
            seconds = median(on(1, name)[0] for _ in range(REPEATS))
            yield Figure(
                f"`{name}`, one ring", seconds, "s", most=1.5 if name == "identify" else None
            )
            yield Figure(f"`{name}`, a dump of {frames:,} frames", on(frames, name)[0], "s")
        words = "simulate", "5_2", "--samples=64", "--force", "-o", path
        yield Figure("`simulate`, 64 samples", _command(*words)[0], "s")
        for name in ("identify", "locate"):
            seconds, said = on(1, name, NUMBA_CACHE_DIR=str(Path(folder, name)))
            require("compiling" in said, "the first run says that it compiles")
            yield Figure(f"`{name}`, the first run, which compiles", seconds, "s", most=30)


def _reading() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        for suffix in (".lammpstrj", ".npy"):
            path, curves = Path(folder, f"rings{suffix}"), fresh("5_2", 100, 10_000)
            np.save(path, curves.xyz) if suffix == ".npy" else lu.save(curves, path)
            reading, curves = timed(partial(lu.read, path, closed=True))
            for name, analyse, frames in (
                ("identify", identify, 10_000),
                ("writhe", partial(lu.writhe, cores=1), 10_000),
                ("locate", locate, 50),
            ):
                seconds = timed(partial(analyse, curves[:frames]))[0] * len(curves) / frames
                share = 100 * reading / (reading + seconds)
                yield Figure(f"Reading's share of `{suffix}` and `{name}`", share, "%", most=50)


def _training() -> Figure:
    import torch

    from linkml_utils.learning.networks import three_layers
    from linkml_utils.learning.training import fit

    torch.set_num_threads(1)
    links, rng = fresh("5^2_1", 60, 2048), np.random.default_rng(0)

    def prepare() -> None:
        for at in range(0, len(links), 256):
            lu.writhe_matrix(renumbered(links[at : at + 256], rng), cores=1)

    preparing = median(timed(prepare)[0] for _ in range(REPEATS))
    matrices = lu.writhe_matrix(links)
    examples = matrices, rng.integers(6, size=len(links))
    train = partial(
        fit, partial(three_layers, 120**2, 6, 1.0), examples, (matrices[:8], examples[1][:8])
    )
    train(epochs=1)
    epoch = (timed(partial(train, epochs=4))[0] - timed(partial(train, epochs=1))[0]) / 3
    share = 100 * preparing / (preparing + epoch)
    return Figure(
        "New matrices' share of an epoch of the link paper's network", share, "%", most=50
    )


def costs() -> Iterator[Figure]:
    short, *longer = (bead_steps("3_1", beads, 16).ours for beads in SIZES)
    yield Figure(
        "The dearest bead-step to 10,000 beads, over that at 100",
        max(longer) / short,
        "×",
        most=1.25,
    )
    link = lu.resample(fresh("6^2_2", 60, 1), 10_000)
    for function in (lu.writhe, lu.linking_number, lu.writhe_profile):
        function(link[:0], cores=1)  # loading a kernel takes memory too
        tracemalloc.start()
        function(link, cores=1)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        yield Figure(f"`{function.__name__}`: memory for 20,000 beads", peak / 2**20, "MB")
    yield from _reading()
    yield _training()
