"""Embed every entry of the table and its mirror in space, scramble it, and name it again.

    python benchmarks/table_round_trip.py [--sample 500] [--seed 0]

The curves come from the table's braids and the names from its diagrams, which are separate columns
of the source. A link is tried in each of its orientations. The exit status is 1 on any miss.
"""

import argparse
import json
import sys
import time
from collections import Counter

import numpy as np

import linkml_utils as lu
from linkml_utils.shapes import random_rotations
from linkml_utils.topology import table


def entries() -> list[str]:
    """Every prime in every orientation, and its mirror."""
    return [
        mirror + row.name + (f"{{{orientation}}}" if orientation else "")
        for row in table.rows()
        for orientation in json.loads(row.braids)
        for mirror in ("", "m")
    ]


def folded(ring: np.ndarray, creases: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    """Shear along x by a zigzag function of z. With a bead at each crease, this is an isotopy."""
    after = np.roll(ring, -1, axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        shares = (creases - ring[:, 2:]) / (after - ring)[:, 2:]
    bond, crease = np.nonzero((shares > 0) & (shares < 1))
    places = np.sort(np.append(np.arange(len(ring)), bond + shares[bond, crease]))
    bond = places.astype(int)
    points = ring[bond] + (places - bond)[:, None] * (after - ring)[bond]
    points[:, 0] += np.interp(points[:, 2], creases, shifts)
    return points


def scrambled(name: str, rng: np.random.Generator, folds: int = 6) -> lu.Conformations:
    """The named link, from a random braid of it, crumpled and with its components shuffled."""
    rings = [ring[0] for ring in lu.closed_braid(name, rng).components]
    for rotation in random_rotations(folds, rng):
        rings = [ring @ rotation for ring in rings]
        heights = np.concatenate(rings)[:, 2]
        creases = np.sort(rng.uniform(heights.min(), heights.max(), 4))
        shifts = rng.normal(scale=np.ptp(heights) / 4, size=4)
        rings = [folded(ring, creases, shifts) for ring in rings]
    rings = [rings[k] for k in rng.permutation(len(rings))]
    return lu.Conformations(np.concatenate(rings), tuple(map(len, rings)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sample", type=int, help="try only so many, drawn at random")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    names = entries()
    order = np.random.default_rng(options.seed).permutation(len(names))[: options.sample]
    tally, seconds = Counter[str](), []
    for number in order.tolist():
        name = names[number]
        curve = scrambled(name, np.random.default_rng([options.seed, number]))
        began = time.process_time()
        found = lu.identify(curve)[0]
        seconds.append(time.process_time() - began)
        right = found.name == lu.standard_name(name)
        tally["right" if right else "wrong" if found.certain else "unproved"] += 1
        if not right:
            print(name, found, flush=True)
    print(*(f"{tally[key]} {key}," for key in ("right", "unproved", "wrong")), "of", len(order))
    print(f"median {1e3 * np.median(seconds):.1f} ms, longest {1e3 * max(seconds):.0f} ms")
    return int(tally["right"] < len(order))


if __name__ == "__main__":
    sys.exit(main())
