"""Time writhe-tools on the rings in an .npz file, and write its answers over that file.

`speed.py` runs this in the peers' own environment.
"""

import sys
import time

import numpy as np
from writhe_tools.writhe_numba import writhe_segments_numba


def main(path: str) -> None:
    with np.load(path) as given:
        xyz = given["xyz"]
    beads = xyz.shape[1]
    p, q = np.triu_indices(beads, 2)
    p, q = p[q - p < beads - 1], q[q - p < beads - 1]
    segments = np.column_stack([p, p + 1, q, (q + 1) % beads])
    trials = []
    for use_cross in (True, False):  # it has two formulas, and the faster one counts
        writhe_segments_numba(xyz[:1], segments, use_cross)
        for _ in range(2):
            began = time.perf_counter()
            values = writhe_segments_numba(xyz, segments, use_cross)
            trials.append((time.perf_counter() - began, values))
    np.savez(path, p=p, q=q, values=trials[0][1], seconds=min(seconds for seconds, _ in trials))


if __name__ == "__main__":
    main(sys.argv[1])
