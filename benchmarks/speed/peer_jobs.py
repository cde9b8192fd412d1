"""The peers' side of each race. Putting the input in a peer's own form is not timed."""

import gc
import os
import pickle
import tempfile
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import topoly
from pythonknot import alexander_poly
from writhe_tools.writhe_numba import writhe_segments_numba

Reply = tuple[str, float, Any]
Sizes = tuple[int, ...]


def timed(package: str, work: Callable[[], Any]) -> Reply:
    gc.freeze()  # topoly collects garbage in every call, which would otherwise dominate its time
    began = time.process_time()
    answers = work()
    return package, time.process_time() - began, answers


def pair_writhes(xyz: np.ndarray, sizes: Sizes, closed: bool) -> Reply:
    """Each pair of a ring's bonds once, by the formula that is faster on a sample of the pairs."""
    beads = xyz.shape[1]
    p, q = np.triu_indices(beads, 2)
    p, q = p[q - p < beads - 1], q[q - p < beads - 1]
    pairs, work = (
        np.column_stack([p, p + 1, q, (q + 1) % beads]),
        partial(writhe_segments_numba, xyz),
    )
    work(pairs[:1], True)
    cross = min(True, False, key=lambda cross: timed("", partial(work, pairs[:300], cross))[1])
    return timed("writhe-tools", lambda: (p, q, work(pairs, cross)))


def _rings(xyz: np.ndarray, sizes: Sizes) -> list[list[list]]:
    return [[ring.tolist() for ring in np.split(f, np.cumsum(sizes)[:-1])] for f in xyz]


def linking_numbers(xyz: np.ndarray, sizes: Sizes, closed: bool) -> Reply:
    links = [[ring + ring[:1] for ring in link] for link in _rings(xyz, sizes)]
    return timed("topoly", lambda: [topoly.gln(*link) for link in links])


def homfly_names(xyz: np.ndarray, sizes: Sizes, closed: bool) -> Reply:
    links = [link if len(link) > 1 else link[0] for link in _rings(xyz, sizes)]
    options = {"chiral": True, "max_cross": 30, "run_parallel": False, "cuda": False}
    name = partial(topoly.homfly, closure=topoly.Closure.CLOSED, hide_trivial=False, **options)
    return timed("topoly", lambda: [name(link) for link in links])


def names(xyz: np.ndarray, sizes: Sizes, closed: bool) -> Reply:
    form = "ring" if closed else "open"
    return timed("pythonknot", partial(alexander_poly.knot_type, xyz.astype(float), form, 1))


def names_singly(xyz: np.ndarray, sizes: Sizes, closed: bool) -> Reply:
    frames = list(xyz.astype(float))
    return timed("pythonknot", lambda: [alexander_poly.knot_type(f, "ring", 1)[0] for f in frames])


def arcs(xyz: np.ndarray, sizes: Sizes, closed: bool) -> Reply:
    frames, form = xyz.astype(float), "ring" if closed else "open"
    return timed("pythonknot", lambda: alexander_poly.knot_size(frames, form, 1)[1])


def write_xyz(xyz: np.ndarray, sizes: Sizes, closed: bool) -> Reply:
    with tempfile.NamedTemporaryFile(suffix=".xyz") as file:
        reply = timed("pythonknot", partial(alexander_poly.write_xyz, file.name, xyz.astype(float)))
        return *reply[:2], alexander_poly.read_xyz(file.name)


def read_xyz(path: str) -> Reply:
    return timed("pythonknot", partial(alexander_poly.read_xyz, path))


def serve() -> None:
    # Copies, since a peer may print, and topoly closes standard input.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    ring = np.random.default_rng(0).random((1, 9, 3))
    for warm_up in (names, arcs, homfly_names):  # the first call loads a table
        warm_up(ring, (9,), True)
    while requests.peek():
        job, *arguments = pickle.load(requests)
        pickle.dump(globals()[job](*arguments), replies)
        replies.flush()


if __name__ == "__main__":
    serve()
