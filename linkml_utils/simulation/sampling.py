"""`simulate`: plan the runs, hand them to an engine, and keep the samples that pass the checks."""

import hashlib
import threading
import warnings
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import astuple, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np

from linkml_utils.conformations import Conformations, Curves, check_count, concatenate
from linkml_utils.cores import cluster, core_count, each
from linkml_utils.files import save
from linkml_utils.files.frames import FilePath
from linkml_utils.progress import progress_bar
from linkml_utils.simulation.dynamics import run_numba
from linkml_utils.simulation.lammps import executable, run_lammps
from linkml_utils.simulation.lanes import LANES
from linkml_utils.simulation.model import Physics, Schedule, relaxation_steps, safe_timestep
from linkml_utils.simulation.shards import Engine, Shard
from linkml_utils.simulation.starts import Polymer, describe, make_starts
from linkml_utils.topology.table import braid

MAX_SAMPLE_BYTES = 8 * 2**30
MAX_DEFAULT_SPACING = 100_000  # steps
_ENGINES = {"numba": Engine(run_numba, LANES), "lammps": Engine(run_lammps, 1)}


def simulate(
    source: str | Curves,
    beads: int | Sequence[int] | None = None,
    samples: int = 1,
    *,
    seed: int = 0,
    engine: Literal["numba", "lammps"] = "numba",
    protocol: Literal["fast", "paper"] = "fast",
    temperature: float = 1.0,
    stiffness: float = 10.0,
    friction: float | None = None,
    timestep: float | None = None,
    starts: Literal["varied", "one"] | None = None,
    runs: int | None = None,
    warmup: int | None = None,
    every: int | None = None,
    closed: bool | None = None,
    shards: FilePath | None = None,
    cores: int | None = None,
    progress: bool = True,
) -> Conformations:
    """Thermal conformations of a bead-spring polymer, in Lennard-Jones units, as float32.

    A sample whose rings changed topology, or whose run burst a bond, is replaced by one from a new
    run and counted in `.replaced`. Open chains may untie, with a warning if that happens before
    the first frame. Frames come run by run, in time order, and each run begins centred on the
    origin.

    Args:
        source: A name such as "3_1", "m5^2_1" or "3_1#4_1", or coordinates at any scale, of which
            the last frame is used.
        beads: Per component, or one count for each. By default 100, or the coordinates' own.
        samples: Frames to return.
        seed: Fixes the result, whatever `cores` is. Other polymers or physics get independent
            random numbers from the same seed.
        engine: "numba" or "lammps". Both sample the same ensemble.
        protocol: The defaults for what follows. "fast": varied starts, friction 0.1, and several
            decorrelated frames per run once there are over 64 samples. "paper": one start,
            friction 1, and the last frame of each run of 10,000 harmonic and 200,000 FENE steps.
        temperature: In units of the Lennard-Jones energy.
        stiffness: The bending constant K; the persistence length is about K / temperature.
        friction: The inverse of the Langevin damping time.
        timestep: By default 0.01, or less where heat, stiffness or friction calls for it.
        starts: "varied" gives each run a starting shape of its own. "one" begins all from
            `starting_shape(source, beads)`, as open chains must, or they would untie.
        runs: The number of independent runs to share the samples among.
        warmup: FENE steps before a run's first frame.
        every: Steps between a run's frames.
        closed: Whether given coordinates are rings, where they do not say.
        shards: A folder that keeps runs as they finish, so that the same call, made again after
            an interruption, goes on from there. Different calls can share one.
        cores: By default all, or the cluster's under `joblib.parallel_config("dask")`.
        progress: Whether long work shows a bar.
    """
    _check_choice("engine", engine, tuple(_ENGINES))
    _check_choice("protocol", protocol, ("fast", "paper"))
    _check_choice("starts", starts or "one", ("varied", "one"))
    check_count("samples", samples)
    check_count("seed", seed, least=0)
    for name, count, least in (("runs", runs, 1), ("every", every, 1), ("warmup", warmup, 0)):
        if count is not None:
            check_count(name, count, least)
    if engine == "lammps":
        executable()
    if shards is not None:
        Path(shards).mkdir(parents=True, exist_ok=True)  # to fail before the work, not after it

    paper = protocol == "paper"
    if friction is None:
        friction = 1.0 if paper else 0.1
    if timestep is None:
        timestep = safe_timestep(temperature, stiffness, friction)
    physics = Physics(temperature, stiffness, friction, timestep)
    polymer = describe(source, beads, closed)
    if 12 * samples * sum(polymer.sizes) > MAX_SAMPLE_BYTES:
        raise MemoryError("the samples would take over 8 GiB: make them in parts, with new seeds")
    rings = all(polymer.shape.rings)
    if starts == "varied" and not rings:
        raise ValueError('an open chain would untie while its start was varied: use starts="one"')
    varied = starts == "varied" if starts else rings and not paper
    runs = min(samples, runs or (samples if paper else max(64, samples // (32 * LANES) * LANES)))
    schedule = _schedule(polymer, physics, paper, warmup, every, -(-samples // runs))

    fixed, key = None if varied else make_starts(polymer, None), _key(seed, polymer, physics)
    width = LANES if varied else _ENGINES[engine].width  # varied starts are made 16 at a time
    quotas = [(samples + run) // runs for run in reversed(range(runs))]
    kept: list[Conformations] = []
    done = replaced = 0
    bar = progress_bar(0, polymer.name or "simulate", "step", progress)
    with bar:
        while quotas:
            schedule = schedule._replace(frames=max(quotas))
            plan = polymer, physics, schedule, _ENGINES[engine], fixed, key
            wanted = [
                Shard(*plan, done + at, tuple(quotas[at : at + width]))
                for at in range(0, len(quotas), width)
            ]
            made = _made(wanted, None if shards is None else Path(shards), cores, bar)
            kept += made
            done += len(quotas)
            quotas = [n for pair in zip(wanted, made, strict=True) for n in Shard.shortfall(*pair)]
            if (replaced := replaced + sum(quotas)) > 4 * (samples + schedule.frames) + 20:
                raise RuntimeError(
                    "most runs burst a bond or passed through themselves: lower the temperature "
                    "or the time step, or use more beads"
                )
    curves = concatenate(kept)
    polymer.warn_if_untied(curves[np.unique(np.asarray(curves.run), return_index=True)[1]])
    return replace(curves, replaced=replaced)


def _made(
    shards: list[Shard], folder: Path | None, cores: int | None, bar: Any
) -> list[Conformations]:
    """The frames of each shard: read from the folder, or else made and saved there."""
    frames = {shard.first: shard.stored(folder) for shard in shards}
    missing = [shard for shard in shards if frames[shard.first] is None]
    bar.total += sum(shard.steps for shard in missing)
    lock, ended = threading.Lock(), threading.Event()

    def report(steps: int) -> None:
        if ended.is_set():  # an interrupt reaches only the main thread, so the others stop here
            raise KeyboardInterrupt
        with lock:
            bar.update(steps)

    if remote := cluster(cores):
        make = partial(Shard.make, cores=1, report=lambda _: None)
    else:  # cores that no shard would get go to a shard's own runs, if the engine takes them singly
        spare = -(-core_count(cores) // max(len(missing), 1))
        make = partial(Shard.make, cores=spare, report=report)
    with closing(each(make, missing, cores)) as results, ExitStack() as cleanup:
        cleanup.callback(ended.set)
        for shard, result in zip(missing, results, strict=True):
            frames[shard.first] = result
            if folder is not None:
                save(result, shard.path(folder))
            if remote:
                report(shard.steps)
    return [result for result in frames.values() if result is not None]


def _check_choice(name: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise ValueError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}")


def _schedule(
    polymer: Polymer,
    physics: Physics,
    paper: bool,
    warmup: int | None,
    every: int | None,
    frames: int,
) -> Schedule:
    # Two autocorrelation times: a knot's is half an unknot's or a link's, an open chain's four.
    knotted = len(polymer.sizes) == 1 and polymer.identity and polymer.identity.crossings
    times = 8 if not all(polymer.shape.rings) else 1 if knotted else 2
    spacing = times * relaxation_steps(max(polymer.sizes), physics)
    relied_on = (warmup is None and not paper) or (every is None and frames > 1)
    if spacing > MAX_DEFAULT_SPACING and relied_on:
        warnings.warn(
            f"this chain takes about {spacing:,} steps to forget its overall shape, but the "
            f"default stops at {MAX_DEFAULT_SPACING:,}: for equilibrium at every scale, pass "
            f"every={spacing} and warmup={3 * spacing}",
            stacklevel=3,
        )
    spacing = min(spacing, MAX_DEFAULT_SPACING)
    if warmup is None:
        warmup = 200_000 if paper else max(3 * spacing, 30_000)
    return Schedule(10_000 if paper else 0, warmup, every or spacing, frames)


def _key(seed: int, polymer: Polymer, physics: Physics) -> int:
    """The seed mixed with what is simulated.

    Classes are often made with one seed. If they shared their kicks, each run would have a twin in
    every other class, drifting along the same path, and a split by run would not part them.
    """
    what = polymer.shape.xyz.tolist() if polymer.name is None else braid(polymer.name)
    text = repr((int(seed), what, polymer.sizes, [float(value) for value in astuple(physics)]))
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:16])
