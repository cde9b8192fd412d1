import numpy as np
import pytest

import linkml_utils as lu
from linkml_utils.ensembles import confined, equilateral_polygons, freely_jointed, lattice_polygons
from linkml_utils.ensembles.crankshaft import _shake

NAMED = [freely_jointed, confined, lattice_polygons]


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


@pytest.mark.parametrize("ensemble", NAMED)
@pytest.mark.parametrize(
    ("name", "sizes"), [("m3_1", (30,)), ("9_42", (100,)), ("5^2_1", (40, 40))]
)
def test_named_rings_have_their_type_unit_bonds_and_runs(ensemble, name, sizes):
    rings = ensemble(name, sizes[0], 7, runs=3)
    assert (rings.sizes, rings.xyz.dtype) == (sizes, np.float32)
    assert rings.run.tolist() == [0, 0, 0, 1, 1, 2, 2]
    assert {found.name for found in lu.identify(rings)} == {name}
    assert np.allclose(np.linalg.norm(rings.bonds, axis=-1), 1, atol=1e-4)
    assert len(np.unique(rings.xyz, axis=0)) == 7
    assert np.array_equal(rings.xyz, ensemble(name, sizes[0], 7, runs=3).xyz)
    assert not np.array_equal(rings.xyz, ensemble(name, sizes[0], 7, runs=3, seed=1).xyz)


def test_crankshaft_moves_keep_the_knot():
    rings = equilateral_polygons(80, 60)
    xyz, rng = rings.xyz.astype(float), np.random.default_rng(0)
    for points in xyz:
        _shake(points, rings.successor, 1000, np.inf, np.inf, rng)
    assert np.abs(xyz - rings.xyz).mean() > 0.5
    assert [each.name for each in lu.identify(xyz)] == [each.name for each in lu.identify(rings)]


def test_freely_jointed_trefoils_are_those_among_all_polygons():
    everything = equilateral_polygons(30, 15_000)
    exact = everything[np.array([found.name == "3_1" for found in lu.identify(everything)])]
    sampled = freely_jointed("3_1", 30, 1500, runs=150)
    for measure in (squared_size, lu.writhe):
        assert measure(sampled).mean() == pytest.approx(measure(exact).mean(), rel=0.08)
        assert measure(sampled).std() == pytest.approx(measure(exact).std(), rel=0.2)


def test_confined_rings_stay_in_their_sphere():
    assert np.linalg.norm(confined("4_1", 60, 20, radius=2).xyz, axis=-1).max() <= 2.0001


def test_lattice_polygons_avoid_themselves_down_to_the_shortest_trefoil():
    for sites in lattice_polygons("3_1", 24, 4).xyz:
        assert np.array_equal(sites, np.rint(sites))
        assert len(np.unique(sites, axis=0)) == 24


@pytest.mark.parametrize(
    ("ensemble", "beads", "message"),
    [(lattice_polygons, 22, "fit"), (lattice_polygons, 31, "even"), (freely_jointed, 5, "fit")],
)
def test_a_knot_that_does_not_fit_is_an_error(ensemble, beads, message):
    with pytest.raises(ValueError, match=message):
        ensemble("3_1", beads, 1)
