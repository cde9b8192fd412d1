"""Time the package beside its peers, keep the results, and write them into book/speed.md.

python -m benchmarks.speed            every table; needs the peers, which `make bench` installs
python -m benchmarks.speed names arcs only these, keeping the others' stored results
python -m benchmarks.speed --page     only the page, from the stored results
"""

import argparse
import json
import platform
import re
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

from . import analysis, page, resources, simulation
from .rows import Figure, Race

RESULTS = Path(__file__).with_name("results.json")
TABLES: dict[str, Callable[[], Iterator[Race | Figure]]] = {
    "steps": simulation.steps,
    "samples": simulation.samples,
    "writhe": analysis.writhes,
    "names": analysis.names,
    "hands": analysis.hands,
    "arcs": analysis.arcs,
    "others": analysis.others,
    "sizes": resources.sizes,
    "cores": resources.cores,
    "commands": resources.commands,
    "costs": resources.costs,
}


def machine() -> str:
    about = Path("/proc/cpuinfo").read_text() if platform.system() == "Linux" else ""
    model = re.search(r"model name\s*: (.*)", about)
    processor = (model[1] if model else platform.machine()) + " with AVX-512" * ("avx512f" in about)
    software = ", ".join(f"{name} {version(name)}" for name in ("numba", "regina", "lammps"))
    return f"{processor}, {platform.system()}, Python {platform.python_version()}, {software}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=", ".join(TABLES))
    parser.add_argument("--page", action="store_true", help="measure nothing")
    options = parser.parse_args()
    if unknown := set(options.tables) - set(TABLES):
        parser.error(f"there is no table {unknown.pop()}")
    results = json.loads(RESULTS.read_text("utf-8")) if RESULTS.exists() else {"tables": {}}
    warnings.filterwarnings("ignore", "this chain takes|open chain")
    for name in () if options.page else options.tables or TABLES:
        began = time.perf_counter()
        results["tables"][name] = rows = [asdict(row) for row in TABLES[name]()]
        results["machine"] = machine()
        RESULTS.write_text(json.dumps(results, indent=1, ensure_ascii=False) + "\n", "utf-8")
        print(f"{name}, {time.perf_counter() - began:.0f} s\n{page.table(rows)}\n", flush=True)
    page.write(results)


main()
