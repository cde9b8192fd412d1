"""Open chains: the hull, the closures and the names that they give."""

import csv

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial import ConvexHull

import linkml_utils as lu
from linkml_utils.shapes import random_rotations
from linkml_utils.topology import closure, hull


def walks(frames, beads, seed):
    return np.random.default_rng(seed).normal(size=(frames, beads, 3)).cumsum(axis=1)


def faces_by_qhull(points, point):
    planes = ConvexHull(points).equations
    depths = -(planes[:, :3] @ point + planes[:, 3])
    return depths.min(), planes[depths.argmin(), :3]


def closed_by_qhull(chain):
    """The minimally interfering closure, written the obvious way."""
    chain = chain - chain.mean(axis=0)
    (depth, out), (other, back) = (faces_by_qhull(chain, chain[end]) for end in (-1, 0))
    if np.linalg.norm(chain[0] - chain[-1]) < depth + other:
        return chain
    far = 10 * np.abs(chain).max()
    leaving, returning = chain[-1] + far * out, chain[0] + far * back
    between = leaving + returning + [0.1, 0.2, 0.3]
    return np.vstack([chain, leaving, 2 * far * between / np.linalg.norm(between), returning])


def test_depths_are_qhulls():
    for walk in walks(10, 200, 0):
        points = closure.in_unit_ball(walk)
        around = hull.begin(tuple(points[0]), len(points))
        hull.add(around, points)
        for point in points[::20]:
            ours, theirs = hull.way_out(around, tuple(point)), faces_by_qhull(points, point)
            assert_allclose(ours[0], theirs[0], atol=1e-5)


def test_names_are_those_of_the_obvious_closure():
    chains = walks(200, 150, 1)
    ours = [found.name for found in lu.identify(chains, closed=False)]
    assert ours == [lu.identify(closed_by_qhull(c), closed=True)[0].name for c in chains]
    assert ours != [found.name for found in lu.identify(chains, closed=True)]


def test_symmetries_and_batches():
    chains = walks(100, 200, 2)
    found = lu.identify(chains, closed=False)
    assert all(one.closure for one in found) and len({one.name for one in found}) > 4
    turned = 1e9 * chains[:, ::-1] @ random_rotations(100, np.random.default_rng(0))
    assert lu.identify(turned, closed=False) == found
    assert [lu.identify(1e-9 * chain, closed=False)[0] for chain in chains] == found
    hands = {"3_1": "m3_1", "m3_1": "3_1", "0_1": "0_1", "4_1": "4_1"}
    for one, image in zip(found, lu.identify(-chains, closed=False), strict=True):
        assert image.name == hands.get(one.name, image.name)


def test_rods_flat_chains_and_lattice_walks():
    angle = np.linspace(0, 20, 200)
    spiral = np.c_[angle * np.cos(angle), angle * np.sin(angle), 0 * angle]
    for chain in (np.eye(3)[:2], np.outer(range(30), [1, 0, 0]), spiral):
        assert lu.identify(chain, closed=False)[0].name == "0_1"
    # A path that fills a cube: every straight way out of it runs through other beads.
    snake = [(x, y, z) for z in range(5) for y in range(5) for x in range(5)]
    snake = np.array([(4 - x if (y + z) % 2 else x, y, z) for x, y, z in snake])
    snake[:, 1] = np.where(snake[:, 2] % 2, 4 - snake[:, 1], snake[:, 1])
    arcs = np.stack([snake[start : start + 80] for start in range(45)])
    assert {found.name for found in lu.identify(arcs, closed=False)} == {"0_1"}


def test_a_bare_array_with_distant_ends_must_say_what_it_is():
    gapped = np.outer([*range(20), *range(50, 70)], [1.0, 0, 0])
    gapped[20:, 0] = gapped[19::-1, 0]
    gapped[20:, 1] = 30  # the ends are one gap apart, and a gap is no bond
    with pytest.raises(ValueError, match="closed=False"):
        lu.identify(gapped)


def test_a_ring_threaded_by_an_open_chain():
    angle = np.linspace(0, 2 * np.pi, 20, endpoint=False)
    ring, rod = np.c_[np.cos(angle), np.sin(angle), 0 * angle], np.outer(range(-5, 6), [0, 0, 1])
    for shift, name in ((0, "2^2_1"), (3, "0^2_1")):
        both = lu.Conformations(np.vstack([rod + [shift, 0, 0], ring]), (11, 20), (False, True))
        assert lu.identify(both)[0].name == name
    touching = lu.Conformations(np.vstack([rod + [1, 0, 0.5], ring]), (11, 20), (False, True))
    assert lu.identify(touching)[0].error == "the bonds from beads 4 and 11 touch"


def test_random_closures():
    chains = walks(4, 200, 3)
    found = lu.identify(chains, closed=False, closures=150, seed=1)
    assert [lu.identify(c, closed=False, closures=150, seed=1)[0] for c in chains] == found
    assert lu.identify(chains, closed=False, closures=150, seed=2) != found
    for one in found:
        shares = list(one.shares.values())
        assert sum(shares) == pytest.approx(1) and shares == sorted(shares, reverse=True)
    assert lu.identify(lu.closed_braid("3_1"), closures=10)[0].shares is None


def test_other_peoples_open_knots(real):
    with open(real / "manifest.tsv") as manifest:
        entries = list(csv.DictReader(manifest, delimiter="\t"))
    differing, checked = {}, 0
    for entry in entries:
        if entry["closed"] == "no" and entry["stated_type"] and "BROKEN" not in entry["quirk"]:
            stated = lu.standard_name(entry["stated_type"].replace("unknotted", "unknot"))
            for found in lu.identify(lu.read(real / entry["path"], closed=False)):
                assert found.certain and found.closure
                if found.name.removeprefix("m") != stated:
                    differing[entry["path"]] = found.name
            checked += 1
    assert checked == 140
    # book/limits.md gives the causes.
    shallow = [f"ph-knotted-proteins/{name}_A.xyz" for name in ("4k0b", "4l2z", "4l7i")]
    assert differing == dict.fromkeys(shallow, "0_1") | {"knot-generator/knot_9_46.txt": "m6_1"}
    for path in shallow:
        assert next(iter(lu.identify(lu.read(real / path), closures=300)[0].shares)) == "3_1"


@pytest.mark.parametrize("shape", ["lattice", "flat", "straight", "sphere"])
def test_a_hull_stays_a_closed_surface_round_its_points(shape):
    rng = np.random.default_rng(0)
    cloud = rng.normal(size=(300, 3))
    points = closure.in_unit_ball(
        {
            "lattice": np.round(cloud),
            "flat": cloud * [1, 1, 0],
            "straight": cloud[:, :1] * [1, 1, 1],
            "sphere": cloud / np.linalg.norm(cloud, axis=1, keepdims=True),
        }[shape]
    )
    around = hull.begin(tuple(points[0]), len(points))
    for stop in range(10, 301, 10):
        hull.add(around, points[stop - 10 : stop])
        faces = around[1][: around[5][1]].tolist()
        edges = [(face[k - 1], face[k]) for face in faces for k in range(3)]
        assert sorted(edges) == sorted({(b, a) for a, b in edges})
        assert len(np.unique(faces)) - len(edges) // 2 + len(faces) == 2
        assert min(hull.way_out(around, tuple(point))[0] for point in points[:stop]) > -1e-5
