import re

import numpy as np
import pytest

import linkml_utils as lu
from linkml_utils.shapes import random_rotations, rotated


def quadrature(curves, points=40):
    """Gauss's double integral by Gauss-Legendre quadrature, with no solid angle in it."""
    nodes, weights = np.polynomial.legendre.leggauss(points)
    bonds = curves.bonds[0]
    places = curves.xyz[0][:, None] + (nodes[:, None] + 1) / 2 * bonds[:, None]
    apart = places[:, None, :, None] - places[None, :, None, :]
    volume = np.einsum("pqk,pqstk->pqst", np.cross(bonds[:, None], bonds[None]), apart)
    integrand = volume / np.linalg.norm(apart, axis=-1).clip(1e-9) ** 3
    return np.einsum("pqst,s,t->pq", integrand, weights / 2, weights / 2) / (4 * np.pi)


def random_links(seed, sizes, frames=4, closed=True):
    xyz = np.random.default_rng(seed).normal(size=(frames, sum(sizes), 3))
    return lu.Conformations(xyz, sizes, closed)


@pytest.mark.parametrize("closed", [True, False, (True, False)])
def test_entries_equal_the_integral(closed):
    hopf = lu.closed_braid("Hopf")
    curves = lu.Conformations(hopf.xyz, hopf.sizes, closed)
    np.testing.assert_allclose(lu.writhe_matrix(curves)[0], quadrature(curves), atol=1e-8)


def test_right_handed_crossings_are_positive():
    over, under = [[-1, 0, 0.01], [1, 0, 0.01]], [[0, -1, 0], [0, 1, 0]]
    crossing = lu.Conformations(np.array(over + under), (2, 2), closed=False)
    assert lu.linking_number(crossing)[0] == pytest.approx(0.5, abs=0.01)
    assert lu.writhe(lu.closed_braid("3_1"))[0] > 3


@pytest.mark.parametrize("sizes", [(3, 3), (16, 16), (17, 31), (60, 60), (5, 40, 9), (300, 200)])
def test_linking_numbers_are_the_integers_that_a_diagram_gives(sizes):
    curves = random_links(sum(sizes), sizes)
    counted = np.array([diagram.linking_numbers for diagram in lu.project(curves)])
    np.testing.assert_allclose(lu.linking_number(curves).reshape(4, -1), counted, atol=1e-5)
    first, second = curves.slices[:2]
    blocks = lu.writhe_matrix(curves)[:, first, second].sum(axis=(1, 2))
    np.testing.assert_allclose(blocks, counted[:, 0], atol=1e-5)


def test_float32_matrices_of_thermal_links_sum_to_integers():
    links = lu.simulate("L6a2{1}", beads=60, samples=64, runs=16)
    matrix = lu.writhe_matrix(links)
    assert matrix.dtype == np.float32
    np.testing.assert_allclose(matrix[:, :60, 60:].sum(axis=(1, 2)), 3, atol=1e-4)


def test_writhe_is_the_mean_signed_crossing_count():
    ring = random_links(1, (12,), frames=1)
    views = rotated(ring[[0] * 4000], np.random.default_rng(0))
    counts = [sum(diagram.signs) for diagram in lu.project(views)]
    assert lu.writhe(ring)[0] == pytest.approx(np.mean(counts), abs=4 * np.std(counts) / 63)


@pytest.mark.parametrize("scale", [1e-12, 1.0, 1e12])
@pytest.mark.parametrize(("kind", "tolerance"), [(np.float32, 2e-3), (np.float64, 1e-7)])
def test_rigid_motion_and_scale_change_nothing_and_a_mirror_negates(scale, kind, tolerance):
    curves = random_links(2, (20, 13))
    turn = random_rotations(1, np.random.default_rng(0))
    moved = lu.Conformations((scale * (curves.xyz @ turn + 3)).astype(kind), curves.sizes)
    matrix = lu.writhe_matrix(curves)
    np.testing.assert_allclose(lu.writhe_matrix(moved), matrix, atol=tolerance)
    np.testing.assert_allclose(lu.writhe_matrix(moved.mirror()), -matrix, atol=tolerance)
    np.testing.assert_array_equal(matrix, matrix.transpose(0, 2, 1))


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_repeated_and_collinear_beads_change_no_sum(kind):
    corners = random_links(3, (7, 8), frames=1)
    with_midpoints = np.stack([corners.xyz, corners.xyz + corners.bonds / 2], 2).reshape(1, -1, 3)
    for xyz in (with_midpoints, corners.xyz.repeat(2, axis=1)):
        padded = lu.Conformations(xyz.astype(kind), (14, 16))
        np.testing.assert_allclose(lu.block_sums(padded), lu.block_sums(corners), atol=1e-4)
        assert lu.writhe_matrix(padded).sum() == pytest.approx(lu.writhe(corners)[0], abs=1e-4)


def test_a_line_and_a_point_have_a_zero_matrix():
    line = np.outer(np.arange(20), [1.0, 2.0, 3.0])
    assert not lu.writhe_matrix(line, closed=False).any()
    assert not lu.writhe_matrix(np.ones((20, 3))).any()


@pytest.mark.parametrize(("frames", "sizes"), [(300, (40, 41)), (1, (700, 750))])
def test_cores_and_batching_do_not_change_the_result(frames, sizes):
    curves = random_links(4, sizes, frames)
    one = lu.writhe_matrix(curves, cores=1)
    np.testing.assert_array_equal(lu.writhe_matrix(curves, cores=3), one)
    np.testing.assert_array_equal(lu.writhe_matrix(curves[-1])[0], one[-1])
    np.testing.assert_allclose(lu.writhe(curves, cores=3), one.sum(axis=(1, 2)), atol=1e-8)


def test_bad_input_is_refused_with_its_cause():
    with pytest.raises(ValueError, match="closed=False"):
        lu.writhe(np.outer(np.arange(20), [1.0, 0, 0]))
    with pytest.raises(ValueError, match="two components"):
        lu.linking_number(lu.closed_braid("3_1"))
    with pytest.raises(ValueError, match="bead 0 of frame 0"):
        lu.writhe(np.full((5, 3), np.nan))
    with pytest.raises(MemoryError, match="never build"):
        lu.writhe_matrix(random_links(0, (40_000,), frames=1))


def test_other_peoples_curves_have_their_stated_writhe(real):
    files = sorted(real.glob("calc_writhe/*writhe=*.raw"))
    assert len(files) == 3
    for file in files:
        stated = int(re.search(r"writhe=(-?\d+)", file.name)[1])
        assert lu.writhe(lu.read(file))[0] == pytest.approx(stated, abs=0.1)
