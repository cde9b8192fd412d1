"""The reference engine: the LAMMPS executable, run on the script `polymer.lmp`."""

import os
import shutil
import subprocess
import sysconfig
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

from linkml_utils.conformations import Conformations
from linkml_utils.files import read, save
from linkml_utils.simulation.model import Physics, Schedule

SCRIPT = Path(__file__).with_name("polymer.lmp")

_BURST_MESSAGES = ("FENE bond", "Lost atoms", "Bond atoms", "Non-numeric")
_ALL_PAIRS_BELOW = 400  # beads; for fewer, trying every pair is faster than binning


def executable() -> str:
    """The path of `lmp`: beside this Python if it is there, or else on the PATH."""
    places = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
    if (found := shutil.which("lmp", path=places)) is None:
        raise FileNotFoundError(
            "LAMMPS's executable, lmp, was not found: run pip install 'lammps[mpi]', or leave "
            "engine= at its default, which needs no LAMMPS"
        )
    return found


def run_script(script: str, folder: str | Path, variables: Mapping[str, float | str]) -> str:
    """Run an input script in `folder`, with each variable passed by `-var`, and return its log."""
    options = [str(word) for pair in variables.items() for word in ("-var", *pair)]
    result = subprocess.run(
        [executable(), "-log", "none", "-nocite", *options],
        input=script,
        cwd=folder,
        env=os.environ | {"OMP_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )
    log = result.stdout + result.stderr
    if result.returncode or "ERROR" in log:
        errors = [line for line in log.splitlines() if "ERROR" in line]
        raise RuntimeError(f"LAMMPS stopped: {errors[0] if errors else log[-500:]}")
    return log


def script_variables(
    physics: Physics, schedule: Schedule, beads: int, seed: int
) -> dict[str, float | str]:
    """The values of the script's variables."""
    return {
        "temperature": physics.temperature,
        "stiffness": physics.stiffness,
        "damping": 1 / physics.friction,
        "timestep": physics.timestep,
        "seed": seed,
        "search": "nsq" if beads < _ALL_PAIRS_BELOW else "bin",
        "harmonic": schedule.harmonic,
        "warmup": schedule.warmup,
        "every": schedule.every,
        "production": schedule.every * (schedule.frames - 1),
    }


def run_lammps(
    start: Conformations,
    physics: Physics,
    schedule: Schedule,
    rng: np.random.Generator,
    report: Callable[[int], object],
) -> tuple[np.ndarray, np.ndarray]:
    """One run, with results shaped as `dynamics.run_numba`'s. A burst spoils all of its frames."""
    beads = sum(start.sizes)
    variables = script_variables(physics, schedule, beads, int(rng.integers(1, 900_000_000)))
    xyz, intact = np.zeros((1, schedule.frames, beads, 3), np.float32), False
    with tempfile.TemporaryDirectory() as folder:
        save(start, Path(folder, "start.data"))
        try:
            log = run_script(SCRIPT.read_text(), folder, variables)
        except RuntimeError as error:
            if not any(message in str(error) for message in _BURST_MESSAGES):
                raise
        else:
            # LAMMPS stops printing warnings after a hundred, which could hide a burst.
            if intact := "FENE bond too long" not in log and "Too many warnings" not in log:
                frames = read(Path(folder, "run.lammpstrj"), closed=False).xyz
                xyz[0] = frames - start.xyz.mean(axis=1)
    report(schedule.steps)
    return xyz, np.full((1, schedule.frames), intact)
