"""Compare names and knotted arcs of protein backbones with KnotProt's.

    python benchmarks/proteins.py FOLDER

The folder holds `manifest.tsv` and the backbones that it lists under `ph-knotted-proteins/`, from
github.com/katherine-benjamin/ph-knotted-proteins. The manifest's columns are `path`, `stated_type`
("trefoil" or "unknotted") and `stated_core` ("N-tail=21 C-tail=3 Length=258").
"""

import argparse
import csv
import re
from pathlib import Path
from typing import Any

import numpy as np

import linkml_utils as lu

CLOSURES = 500
NAMES = {"trefoil": "3_1", "unknotted": "0_1"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    with open(folder / "manifest.tsv", encoding="utf-8") as manifest:
        entries = [e for e in csv.DictReader(manifest, delimiter="\t") if e["stated_type"] in NAMES]

    by_closure = by_majority = 0
    misses: dict[Any, list[int]] = {"bottom-up": [], "top-down": []}
    for entry in entries:
        chain = lu.read(folder / entry["path"], closed=False)
        found, stated = lu.identify(chain, closures=CLOSURES)[0], NAMES[entry["stated_type"]]
        shares = found.shares or {}
        agrees = [name.removeprefix("m") == stated for name in (found.name, next(iter(shares)))]
        by_closure, by_majority = by_closure + agrees[0], by_majority + agrees[1]
        if not all(agrees):
            top = ", ".join(f"{name} {share:.0%}" for name, share in list(shares.items())[:3])
            print(f"{entry['path']}: stated {stated} {entry['stated_core']}")
            print(f"    closure {found.name}; random {top}", *chain.notes, sep="; ")
        # Tails count residues, so they compare with beads only where none is missing.
        core = [int(number) for number in re.findall(r"=(\d+)", entry["stated_core"])]
        whole = core and not chain.notes and abs(core[2] - chain.sizes[0]) <= 1
        for search in misses if agrees[0] and whole else ():
            if arc := lu.locate(chain, search=search, stride=1)[0]:
                tails = arc.start, chain.sizes[0] - 1 - arc.end
                misses[search].append(np.abs(np.subtract(tails, core[:2])).max())

    print(f"Of {len(entries)} chains, {by_closure} agree by the minimally interfering closure")
    print(f"and {by_majority} by the commonest outcome of {CLOSURES} random ones.")
    for search, off in misses.items():
        within = ", ".join(f"{sum(miss <= n for miss in off)} within {n}" for n in (3, 5, 10))
        print(f"{search}, ends of {len(off)} arcs: {within} residues; the worst is {max(off)} off")


if __name__ == "__main__":
    main()
