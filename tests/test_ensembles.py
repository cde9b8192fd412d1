import numpy as np
import pytest

from linkml_utils.ensembles import equilateral_polygons


def squared_size(curves):
    return curves.xyz.var(axis=1).sum(axis=-1)


def agrees(values, expected):
    return abs(values.mean() - expected) < 4 * values.std() / np.sqrt(len(values)) + 1e-5


@pytest.mark.parametrize(("beads", "samples"), [(3, 10), (4, 5000), (30, 20_000), (1000, 200)])
def test_equilateral_polygons_have_the_exact_size_and_chords(beads, samples):
    rings = equilateral_polygons(beads, samples, seed=1)
    assert np.allclose(np.linalg.norm(rings.bonds, axis=-1), 1, atol=1e-4)
    assert agrees(squared_size(rings), (beads + 1) / 12)
    for first, steps in ((0, 2), (1, beads // 2), (beads // 3, beads // 3)):
        chords = ((rings.xyz[:, first + steps] - rings.xyz[:, first]) ** 2).sum(axis=-1)
        assert agrees(chords, steps * (beads - steps) / (beads - 1))


def test_equilateral_polygons_are_seeded_and_isotropic():
    rings = equilateral_polygons(10, 5000, seed=2)
    assert np.array_equal(rings.xyz, equilateral_polygons(10, 5000, seed=2).xyz)
    assert not np.array_equal(rings.xyz, equilateral_polygons(10, 5000, seed=3).xyz)
    assert len(set(rings.run)) == 5000
    assert all(agrees(rings.bonds[:, 0, k] ** 2, 1 / 3) for k in range(3))
