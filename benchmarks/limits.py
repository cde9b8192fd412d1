"""Time and peak memory of the command on a long trajectory and on long chains.

    python benchmarks/limits.py [--frames 100000] [--beads 100000]

Each job is a new process on one core, so start-up and reading count. It needs 1 GB of disk.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

LOCATED_SHARE = 50  # `locate` gets one frame in so many


def write_inputs(folder: Path, frames: int, beads: int) -> None:
    # A child's peak memory starts from its parent's, so only this process imports the package.
    import numpy as np

    import linkml_utils as lu

    run = lu.simulate("3_1", beads=100, samples=frames, every=200, cores=1, progress=False)
    lu.save(run, folder / "trajectory.lammpstrj")
    lu.save(run[::LOCATED_SHARE], folder / "excerpt.lammpstrj")
    lu.locate(run[0])  # compiled now, not while timed
    lu.writhe(lu.Conformations(run.xyz[0].astype(float)))

    rng = np.random.default_rng(0)
    for size in (beads // 100, beads // 10, beads):
        fine = lu.resample(run[-1], [size])
        rough = fine.xyz[0] + rng.normal(scale=0.2 * 100 / size, size=(size, 3))
        np.save(folder / f"trefoil-{size}.npy", rough)
        steps = rng.normal(size=(size, 3))
        np.save(folder / f"random-{size}.npy", np.cumsum(steps - steps.mean(axis=0), axis=0))


def measure(command: str, path: Path) -> str:
    """One row of a Markdown table."""
    program = Path(sys.executable).with_name("linkml-utils")
    words = [str(program), command, str(path), "--closed", "--json", "--quiet", "--cores=1"]
    began = time.perf_counter()
    with path.with_suffix(".json").open("w+") as output:
        child = subprocess.Popen(words, stdout=output)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode, seconds = os.waitstatus_to_exitcode(status), time.perf_counter() - began
        output.seek(0)
        answers = Counter(_answer(json.loads(line)) for line in output)
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    found = ", ".join(f"{count} × {answer}" for answer, count in answers.most_common(2))
    cost = f"{seconds:.1f} s | {usage.ru_utime + usage.ru_stime:.1f} s | {megabytes:.0f} MB"
    return f"| {command} | {path.stem} | {cost} | {child.returncode} | {found} |"


def _answer(record: dict) -> str:
    name = record.get("error") or record.get("name", "writhe")
    if name == "unknown":
        return "unknown" + (f" ({record['crossings']} crossings)" if "crossings" in record else "")
    return f"sum of {name.count('#') + 1}" if "#" in name else name


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--frames", type=int, default=100_000)
    parser.add_argument("--beads", type=int, default=100_000)
    options = parser.parse_args()
    with TemporaryDirectory() as name:
        folder = Path(name)
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_inputs, folder, options.frames, options.beads).result()
        jobs = [(command, folder / "trajectory.lammpstrj") for command in ("identify", "writhe")]
        jobs += [("locate", folder / "excerpt.lammpstrj")]
        chains = sorted(folder.glob("*.npy"), key=lambda path: (path.name[0], len(path.name)))
        jobs += [(command, path) for command in ("identify", "locate") for path in chains]
        jobs += [("writhe", chains[-1])]
        print("| Command | Input | Elapsed | Processor | Memory | Status | Answers |")
        print("|---" * 7 + "|")
        for command, path in jobs:
            print(measure(command, path), flush=True)


if __name__ == "__main__":
    main()
