"""Simulation and the writhe matrix beside their fastest peers: one core, the same inputs, one run.

python benchmarks/speed.py PYTHON_OF_THE_PEERS_ENVIRONMENT
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import linkml_utils as lu
from linkml_utils.papers import LINKS
from linkml_utils.simulation import lammps
from linkml_utils.simulation.model import Physics, Schedule

REPEATS = 3
STEPS = 30_000


def best_time(work: Callable[[], object]) -> float:
    times = []
    for _ in range(REPEATS + 1):  # the first call may compile
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times[1:])


def lammps_rate(start: lu.Conformations) -> float:
    """Bead-steps per second by LAMMPS's own clock, which leaves out start-up, at its best skin."""
    beads = sum(start.sizes)
    variables = lammps.script_variables(Physics(friction=1), Schedule(0, STEPS, 1, 1), beads, 1)
    times = []
    with tempfile.TemporaryDirectory() as folder:
        lu.save(start, Path(folder, "start.data"))
        for skin in (1.0, 1.5, 2.0):
            script = re.sub(r"(?m)^neighbor +\S+", f"neighbor {skin}", lammps.SCRIPT.read_text())
            log = lammps.run_script(script.replace("cutoff 4.0", "cutoff 4.5"), folder, variables)
            times += re.findall(rf"Loop time of (\S+) on 1 procs for {STEPS} steps", log)
    return beads * STEPS / min(map(float, times))


def simulation(name: str, exact: str, beads: int, runs: int) -> tuple[float, float]:
    """Seconds per bead-step. Ours is for the whole call, with its set-up and its checks."""
    start = lu.simulate(exact, beads, cores=1, progress=False)
    seconds = best_time(
        lambda: lu.simulate(
            start, samples=runs, starts="one", friction=1, warmup=STEPS, cores=1, progress=False
        )
    )
    ours, theirs = runs * sum(start.sizes) * STEPS / seconds, lammps_rate(start)
    print(f"| {name} | {runs} | {ours / 1e6:.0f} | {theirs / 1e6:.1f} | {ours / theirs:.1f} |")
    return 1 / ours, 1 / theirs


def writhe(peer: str, curves: lu.Conformations) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rings.npz")
        np.savez(path, xyz=curves.xyz)
        script = Path(__file__).with_name("peer_writhe.py")
        environment = os.environ | {"NUMBA_NUM_THREADS": "1"}
        subprocess.run([peer, script, path], check=True, env=environment)
        with np.load(path) as result:
            p, q, values, theirs = (result[key] for key in ("p", "q", "values", "seconds"))
    ours = best_time(lambda: lu.writhe_matrix(curves, cores=1))
    # The peer gives each pair once, at twice our entry.
    difference = np.abs(2 * lu.writhe_matrix(curves)[:, p, q] - values)
    if np.nanmax(difference) > 2e-3:
        raise SystemExit(f"the two matrices differ by {np.nanmax(difference)}")
    frames, beads, _ = curves.xyz.shape
    times = f"{1e3 * ours / frames:.4f} | {1e3 * theirs / frames:.2f} | {theirs / ours:.0f}"
    print(f"| {beads} | {frames} | {curves.xyz.dtype} | {times} | {np.nanmax(difference):.0e} |")


def main(peer: str) -> None:
    print("| Polymer | Runs | Ours, million bead-steps/s | LAMMPS | Ratio |\n" + "|---" * 5 + "|")
    ours, theirs = np.mean([simulation(n, exact, 60, 32) for n, exact in LINKS.items()], axis=0)
    print(f"| all six links | 32 | {1e-6 / ours:.0f} | {1e-6 / theirs:.1f} | {theirs / ours:.1f} |")
    simulation("10_132, 100 beads", "10_132", 100, 32)
    simulation("5^2_1", "5^2_1", 60, 1)

    print("\n| Beads | Frames | Type | Ours, ms | writhe-tools, ms | Ratio | Largest difference |")
    print("|---" * 7 + "|")
    for beads, frames in ((100, 512), (1000, 16)):
        rings = lu.simulate("5_2", beads, frames, warmup=5000, every=1000, progress=False)
        for kind in (np.float32, np.float64):
            writhe(peer, lu.Conformations(rings.xyz.astype(kind)))


if __name__ == "__main__":
    main(sys.argv[1])
