import numpy as np
import pytest

import linkml_utils as lu
from linkml_utils.ensembles import confined, equilateral_polygons, freely_jointed, lattice_polygons
from linkml_utils.simulation.relaxation import relax
from linkml_utils.topology import gauss
from linkml_utils.topology.polygon import reduce


def circle(beads=20):
    angle = np.linspace(0, 2 * np.pi, beads, endpoint=False)
    return np.column_stack([np.cos(angle), np.sin(angle), 0 * angle])


def assert_kept(curves):
    relaxed, fits = relax(curves, frames=2, cores=1)
    assert fits.all()
    assert relaxed.sizes == {1: (100,), 2: (50, 50)}[len(curves.sizes)]
    given = lu.identify(curves, cores=1)
    found = lu.identify(relaxed, cores=1)
    assert all(given[k].matches(each) for k, each in zip(relaxed.run, found, strict=True))


@pytest.mark.parametrize("ensemble", [freely_jointed, confined, lattice_polygons])
@pytest.mark.parametrize("name", ["0_1", "m5_2", "10_123", "12n_242", "3_1#m3_1", "5^2_1", "8^2_1"])
def test_topology_is_kept(ensemble, name):
    assert_kept(ensemble(name, 100, 4, runs=2))


def test_random_polygons_keep_whatever_knot_they_hold():
    assert_kept(equilateral_polygons(150, 40))


@pytest.mark.parametrize("squash", [1, 1e-5])
def test_stick_knots_with_narrow_gaps(squash):
    for ring in freely_jointed("6_2", 30, 8):
        sticks = reduce(ring.xyz[0].astype(float), ring.successor, np.inf)[0]
        assert_kept(lu.Conformations(sticks * (1, 1, squash)))


@pytest.mark.parametrize(
    "components",
    [
        [circle(3)],
        [[[0, 0, 0], [1, 0, 0], [2, 0, 0], [1, 1, 0]]],
        [lu.resample(lu.closed_braid("4_1"), 20_000).xyz[0] * 1e-3 + 1e5],
        [circle(), circle() + 1e6],
        [circle(), circle() / 2],
        [circle(), circle(5)[:, [0, 2, 1]] * 1e-5 + circle()[:2].mean(axis=0)],
    ],
    ids=["triangle", "collinear", "long and far", "far apart", "coplanar", "tiny Hopf ring"],
)
def test_any_count_scale_and_origin(components):
    assert_kept(lu.Conformations(np.concatenate(components), tuple(map(len, components))))


def test_curves_that_cannot_be_relaxed_are_flagged_and_left_out():
    touching = circle(60)
    touching[30] = touching[0]
    tangled = np.random.default_rng(0).random((60, 3))
    relaxed, fits = relax([touching, circle(60), tangled, circle(60)], frames=3, closed=True)
    assert fits.tolist() == [False, True, False, True]
    assert relaxed.run.tolist() == [1, 1, 1, 3, 3, 3]
    assert not len(relax(touching, closed=True).conformations)


def test_frames_look_simulated():
    simulated = lu.simulate("7_4", 100, 64, runs=16, stiffness=5, cores=1)
    relaxed = relax(confined("7_4", 100, 16), cores=1).conformations
    for measure in (
        lambda rings: np.abs(lu.writhe_matrix(rings, cores=1)).sum(axis=(1, 2)),
        lambda rings: lu.writhe(rings, cores=1),
        lambda rings: rings.xyz.std(axis=1).sum(axis=1),
        lambda rings: lu.energies(rings, 5)["bend"],
        lambda rings: lu.energies(rings, 5)["bond"],
    ):
        assert measure(relaxed).mean() == pytest.approx(measure(simulated).mean(), rel=0.08)


def test_seeded_whatever_the_cores_and_without_a_diagram(monkeypatch):
    curves = equilateral_polygons(20, 20)
    monkeypatch.delattr(gauss, "sketches")
    one = relax(curves, frames=1, cores=1).conformations.xyz
    assert np.array_equal(one, relax(curves, frames=1, cores=2).conformations.xyz)
    assert not np.array_equal(one, relax(curves, frames=1, seed=1, cores=1).conformations.xyz)


def test_open_chains_are_refused():
    with pytest.raises(ValueError, match="closed"):
        relax(circle(), closed=False)
