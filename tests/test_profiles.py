import numpy as np
import pytest

import linkml_utils as lu


def walk(frames, sizes, closed, seed=0):
    """Random walks with unit bonds; a ring's closing bond is whatever is left."""
    steps = np.random.default_rng(seed).normal(size=(frames, sum(sizes), 3))
    steps /= np.linalg.norm(steps, axis=-1, keepdims=True)
    return lu.Conformations(steps.cumsum(axis=1), sizes, closed)


@pytest.mark.parametrize("closed", [True, False, (True, False)])
@pytest.mark.parametrize(("frames", "sizes"), [(3, (17, 30)), (1, (900, 400))])
def test_the_profile_is_the_sum_of_each_row(closed, frames, sizes):
    curves = walk(frames, sizes, closed)
    matrix = lu.writhe_matrix(curves)
    np.testing.assert_allclose(lu.writhe_profile(curves), matrix.sum(axis=2), atol=1e-9)
    unsigned = lu.writhe_profile(curves, signed=False)
    np.testing.assert_allclose(unsigned, np.abs(matrix).sum(axis=2), atol=1e-9)
    for window in (5, 10):
        smooth = lu.writhe_profile(curves, window=window)
        np.testing.assert_allclose(smooth.sum(axis=1), lu.writhe(curves), atol=1e-8)


def test_a_window_wraps_round_its_own_ring_only():
    curves = walk(2, (20, 12), True)
    first = lu.writhe_profile(curves)[:, :20]
    expected = np.mean([np.roll(first, k, axis=1) for k in range(-2, 3)], axis=0)
    np.testing.assert_allclose(lu.writhe_profile(curves, window=5)[:, :20], expected, atol=1e-12)


@pytest.mark.parametrize("window", [0, 13, 2.5])
def test_a_window_must_fit_the_shortest_chain(window):
    with pytest.raises(ValueError, match="from 1 to 12"):
        lu.writhe_profile(walk(1, (20, 12), True), window=window)


def test_tiles_are_sums_of_the_matrix():
    chain = walk(3, (61,), False)
    expected = lu.writhe_matrix(chain)[:, :60, :60].reshape(3, 12, 5, 12, 5).sum(axis=(2, 4))
    np.testing.assert_allclose(lu.writhe_tiles(chain, 12), expected, atol=1e-6)


def test_tiles_cut_through_bonds_exactly():
    sticks = walk(4, (8,), False)
    fine = lu.resample(sticks, 7 * 20 + 1)
    expected = lu.writhe_matrix(fine)[:, :140, :140].reshape(4, 20, 7, 20, 7).sum(axis=(2, 4))
    np.testing.assert_allclose(lu.writhe_tiles(sticks, 20), expected, atol=1e-5)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_tiles_keep_each_block_sum(dtype):
    link = walk(200, (37, 50), True)
    link = lu.Conformations(link.xyz.astype(dtype), link.sizes)
    blocks = lu.writhe_tiles(link, 9).reshape(200, 2, 9, 2, 9).sum(axis=(2, 4))
    np.testing.assert_allclose(blocks, lu.block_sums(link), atol=5e-3)


def test_too_many_tiles_are_refused():
    with pytest.raises(MemoryError, match="fewer frames"):
        lu.writhe_tiles(walk(1, (10,), True), 100_000)
