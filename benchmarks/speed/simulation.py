"""The numba engine beside LAMMPS."""

import re
import tempfile
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from statistics import median

import numpy as np

import linkml_utils as lu
from linkml_utils.papers import LINKS
from linkml_utils.simulation import lammps
from linkml_utils.simulation.model import Physics, Schedule, relaxation_steps

from .inputs import REPEATS, pool
from .rows import Race, require, timed

simulate = partial(lu.simulate, cores=1, progress=False)


def _energy(curves: lu.Conformations) -> float:
    return float(sum(lu.energies(curves).values()).mean())  # type: ignore[union-attr]


def _lammps(start: lu.Conformations, steps: int) -> tuple[float, float]:
    """Seconds per bead-step in LAMMPS's loop alone, at its best skin, and the mean energy."""
    beads, schedule = sum(start.sizes), Schedule(0, 0, steps // 10, 11)
    times, frames = [], []
    with tempfile.TemporaryDirectory() as folder:
        lu.save(start, Path(folder, "start.data"))
        for seed, skin in enumerate((1.0, 1.5, 2.0), 1):
            variables = lammps.script_variables(Physics(friction=1), schedule, beads, seed)
            script = re.sub(r"(?m)^neighbor +\S+", f"neighbor {skin}", lammps.SCRIPT.read_text())
            script = script.replace("cutoff 4.0", "cutoff 4.5")
            if (width := np.ptp(start.xyz[0], axis=0).max() / 30) > 2:  # most bins would be empty
                script = script.replace("check yes", f"check yes binsize {width}")
            log = lammps.run_script(script, folder, variables)
            seconds, use = re.findall(r"(?s)Loop time of (\S+).*?(\S+)% CPU use", log)[-1]
            times.append(float(seconds) * float(use) / 100)
            frames.append(lu.read(Path(folder, "run.lammpstrj"), closed=True)[1:])
    return min(times) / (beads * schedule.steps), _energy(lu.concatenate(frames))


@cache
def bead_steps(name: str, beads: int, runs: int) -> Race:
    """Ours is the whole call, with its set-up and its checks, at the paper's friction."""
    starts = pool(name, beads) if beads >= 100 else simulate(LINKS[name], beads, REPEATS)
    total, steps = sum(starts.sizes), max(5000, 2_000_000 // sum(starts.sizes))
    gap = steps * runs // 16  # there are 16 frames in all
    options = {"starts": "one", "friction": 1, "runs": runs, "warmup": gap, "every": gap}
    trials = [
        timed(partial(simulate, starts[-1 - k], samples=16, **options)) for k in range(REPEATS)
    ]
    ours = median(seconds for seconds, _ in trials) / (runs * total * steps)
    theirs, energy = _lammps(starts[-1], 2_000_000 // total)
    apart = abs(_energy(trials[0][1]) - energy)
    check = require(apart < 0.15, f"energy per bead within {apart:.2f}")
    label = f"`{name}`, {total:,} beads, {runs} run{'s' * (runs > 1)}"
    return Race("simulate", label, ours, "LAMMPS", theirs, None, check, total)


def steps() -> Iterator[Race]:
    links = [bead_steps(name, 60, 16) for name in LINKS]
    ours, theirs = np.mean([(row.ours, row.theirs or np.nan) for row in links], axis=0)
    yield Race("simulate", "The six links together", ours, "LAMMPS", theirs, 15)
    yield from links
    yield bead_steps("10_132", 100, 16)
    yield bead_steps("5^2_1", 60, 1)


def _memory(curves: lu.Conformations) -> float:
    """The correlation of the first ring's squared size between a run's successive frames."""
    size = curves.components[0].var(axis=1).sum(axis=1)
    same = np.diff(np.asarray(curves.run)) == 0
    return np.corrcoef(size[:-1][same], size[1:][same])[0, 1]


def samples() -> Iterator[Race]:
    """LAMMPS is charged only for the steps between frames: no start, no warm-up and no check."""
    trials = [timed(partial(simulate, exact, 60, 2048)) for exact in LINKS.values()]
    ours = sum(seconds for seconds, _ in trials) / (2048 * len(trials))
    rate = np.mean([bead_steps(name, 60, 16).theirs or np.nan for name in LINKS])
    slow = [
        simulate(made, samples=192, runs=16, starts="one", friction=1, warmup=30_000)
        for _, made in trials
    ]
    fast, paper = (np.mean(list(map(_memory, each))) for each in ([m for _, m in trials], slow))
    for friction, target, memory in ((1.0, 100, paper), (0.1, None, fast)):
        spacing = 2 * relaxation_steps(60, Physics(friction=friction))
        check = f"successive sizes correlate by {fast:.2f} and {memory:.2f}"
        label = f"The six links; LAMMPS at friction {friction:g}, {spacing:,} steps apart"
        require(abs(memory - fast) < 0.15, check)
        yield Race("simulate", label, ours, "LAMMPS", rate * 120 * spacing, target, check)
