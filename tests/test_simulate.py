import subprocess
import sys
import threading
from dataclasses import replace
from unittest.mock import MagicMock

import numpy as np
import pytest

import linkml_utils as lu
from linkml_utils.learning import mean_over_runs
from linkml_utils.papers import LINKS
from linkml_utils.simulation import sampling
from linkml_utils.topology import table

SHORT = {"warmup": 500, "every": 200}


def names(curves):
    return {found.name for found in lu.identify(curves)}


@pytest.mark.parametrize(
    "name",
    ["0_1", "m3_1", "10_132", "K11n34", "13n_4587", "square", "3_1U0_1", "Borromean", "L10a140"],
)
def test_named_polymers_come_out_under_their_name(name):
    curves = lu.simulate(name, beads=70, samples=20, runs=5, **SHORT)
    assert names(curves) == {lu.standard_name(name)}
    assert set(curves.sizes) == {70}
    assert curves.run.tolist() == np.repeat(range(5), 4).tolist()
    assert np.linalg.norm(curves.bonds, axis=-1).mean() == pytest.approx(0.97, abs=0.01)


def test_a_sample_of_the_table_fits_in_100_beads():
    for number in np.random.default_rng(0).choice(len(table.rows()), 40):
        name = table.rows()[number].name
        assert names(lu.starting_shape(name, 100)) == {name}


@pytest.mark.parametrize(("name", "linking"), list(zip(LINKS, (0, 1, -2, 0, 3, 3), strict=True)))
def test_the_six_links_have_the_papers_linking_numbers(name, linking):
    links = lu.simulate(LINKS[name], beads=(40, 50), samples=32, **SHORT)
    assert links.sizes == (40, 50)
    np.testing.assert_allclose(lu.linking_number(links), linking, atol=1e-4)


def test_varied_braids_keep_the_components_in_order():
    for seed in range(20):
        link = lu.closed_braid("3_1#2^2_1", np.random.default_rng(seed))
        assert [names(ring) for ring in link.components] == [{"3_1"}, {"0_1"}]


@pytest.mark.parametrize("engine", ["numba", "lammps"])
def test_the_seed_fixes_the_result_whatever_the_cores(engine):
    samples = 40 if engine == "numba" else 3
    options = {"beads": 30, "samples": samples, "engine": engine, **SHORT}
    one, three = (lu.simulate("3_1", seed=5, cores=cores, **options) for cores in (1, 3))
    np.testing.assert_array_equal(one.xyz, three.xyz)
    assert len(np.unique(one.xyz[:, 0, 0])) == samples
    assert not np.isin(lu.simulate("3_1", seed=6, **options).xyz[:, 0, 0], one.xyz[:, 0, 0]).any()


def test_one_seed_gives_different_links_independent_kicks():
    options = {"beads": 30, "samples": 64, "starts": "one", "warmup": 2000}
    drift = {n: lu.simulate(n, **options).xyz.mean(axis=1) for n in ("Hopf", "L2a1", "4^2_1")}
    np.testing.assert_array_equal(drift["Hopf"], drift["L2a1"])
    assert abs(np.corrcoef(drift["Hopf"].flat, drift["4^2_1"].flat)[0, 1]) < 0.3


def test_default_runs_have_their_own_starts_and_the_papers_share_one():
    varied = lu.simulate("3_1", beads=40, samples=32, warmup=0)
    assert len(set(varied.start)) == len(np.unique(varied.xyz[:, 0, 0])) == 32
    same = lu.simulate("3_1", beads=40, samples=4, starts="one", warmup=0)
    start = lu.starting_shape("3_1", 40).xyz
    np.testing.assert_allclose(same.xyz, (start - start.mean(axis=1))[[0] * 4], atol=1e-5)
    assert not same.start.any()


def test_the_papers_protocol_is_one_frame_after_210000_steps(monkeypatch):
    seen = []

    def spy(first, physics, schedule, *rest):
        seen.append((len(first), physics.friction, physics.timestep, schedule[:2], schedule.frames))
        return sampling.run_numba(first, physics, schedule, *rest)

    monkeypatch.setitem(sampling._ENGINES, "numba", sampling.Engine(spy, 16))
    lu.simulate("0_1", beads=12, samples=3, protocol="paper")
    assert seen == [(3, 1.0, 0.01, (10_000, 200_000), 1)]


def test_by_default_the_whitehead_links_rings_have_equal_writhe():
    links = lu.simulate("5^2_1", beads=60, samples=256, runs=256)
    sums = lu.block_sums(links)
    mean, error = mean_over_runs(sums[:, 0, 0] - sums[:, 1, 1], links.run)
    assert abs(mean) < 3.5 * error < 0.3


@pytest.mark.parametrize("fault", ["topology", "burst", "not a number"])
def test_faulty_samples_are_replaced_and_counted(monkeypatch, fault):
    def faulty(first, *rest):
        xyz, intact = sampling.run_numba(first, *rest)
        if first.run[0] == 0:
            intact[1, 2] &= fault != "burst"
            xyz[1, 2] *= {"topology": -1, "burst": 1, "not a number": np.nan}[fault]
        return xyz, intact

    monkeypatch.setitem(sampling._ENGINES, "numba", sampling.Engine(faulty, 16))
    curves = lu.simulate("3_1", beads=30, samples=20, runs=4, **SHORT)
    assert names(curves) == {"3_1"}
    assert curves.replaced == 3
    assert np.bincount(curves.run).tolist() == [5, 2, 5, 5, 3]


def test_hopeless_physics_gives_up():
    with pytest.raises(RuntimeError, match="lower the temperature"):
        lu.simulate("3_1", beads=30, starts="one", temperature=30, timestep=0.02, **SHORT)


@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_coordinates_at_any_scale_keep_their_knot(scale):
    t = np.linspace(0, 2 * np.pi, 2000, endpoint=False)
    radius = 2 + np.cos(5 * t)
    thin = np.column_stack([radius * np.cos(2 * t), radius * np.sin(2 * t), 1e-4 * np.sin(5 * t)])
    for starts in ("one", "varied"):
        curves = lu.simulate(scale * thin, beads=60, samples=2, starts=starts, **SHORT)
        assert names(curves) == names(thin) == {"m5_1"}


def test_an_open_chain_stays_open_and_can_untie():
    ring = lu.starting_shape("3_1", 40)
    chain = lu.simulate(ring, closed=False, samples=60, runs=1, warmup=0, every=2000)
    assert chain.closed is False
    np.testing.assert_allclose(chain.xyz[0], ring.xyz[0] - ring.xyz[0].mean(axis=0), atol=1e-5)
    assert np.linalg.norm(chain.xyz[-20:, -1] - chain.xyz[-20:, 0], axis=-1).mean() > 15
    assert lu.simulate(chain, beads=25, **SHORT).sizes == (25,)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"source": "3_1", "beads": 10}, "too few beads"),
        ({"source": "10_161", "beads": 30}, "too few beads"),
        ({"source": "3_2"}, "names no knot"),
        ({"source": "3_1", "beads": (50, 50)}, "whole number"),
        ({"source": "3_1", "beads": 10**6}, "at most"),
        ({"source": "3_1", "samples": 0}, "samples must"),
        ({"source": "3_1", "temperature": -1}, "temperature must"),
        ({"source": "3_1", "friction": 0}, "friction must"),
        ({"source": "3_1", "engine": "gromacs"}, "engine must"),
        ({"source": "3_1", "closed": False}, "pass coordinates"),
        ({"source": [[0, 0, 0], [1, 1, 0], [1, 0, 0], [0, 1, 0]], "beads": 50}, "touch"),
    ],
)
def test_bad_requests_name_their_cause(arguments, message):
    with pytest.raises(ValueError, match=message):
        lu.simulate(**arguments)


def test_a_chain_too_long_to_equilibrate_by_default_says_so():
    with pytest.warns(UserWarning, match="every="):
        lu.simulate("0_1", beads=400, samples=2, runs=1, starts="one", warmup=0)


def test_other_peoples_knots_can_be_simulated(real):
    files = [*sorted(real.glob("stick-knot-gen/*.txt"))[::5], *real.glob("ElasticKnots/*[jt]")]
    for file in files:
        given = lu.read(file)
        assert names(lu.starting_shape(given, 100)) == names(given), file.name


def test_a_data_set_survives_saving(tmp_path):
    curves = replace(lu.simulate("Hopf", beads=20, samples=6, runs=2, **SHORT), replaced=1)
    lu.save(curves, tmp_path / "hopf.npz")
    again = lu.read(tmp_path / "hopf.npz")
    np.testing.assert_array_equal(again.xyz, curves.xyz)
    assert (again.run.tolist(), again.replaced) == ([0, 0, 0, 1, 1, 1], 1)


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, linkml_utils; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "regina", "gemmi", "seaborn", "matplotlib", "pandas"} & set(loaded)


@pytest.mark.filterwarnings("error")
def test_an_open_knot_lost_before_the_first_frame_is_reported():
    knot = np.roll(lu.starting_shape("3_1", 40).xyz, 9, axis=1)
    lu.simulate(knot, closed=False, samples=3, runs=1, warmup=0, every=50_000)
    with pytest.warns(UserWarning, match="given as 3_1"):
        lu.simulate(knot, closed=False, samples=4, warmup=100_000)


def test_an_interrupt_stops_the_other_threads(monkeypatch):
    begun, interrupted, stopped = (threading.Event() for _ in range(3))

    def engine(starts, physics, schedule, rng, report):
        if starts.run[0] == 0:
            begun.wait(60)
            raise KeyboardInterrupt
        begun.set()
        interrupted.wait(60)
        with pytest.raises(KeyboardInterrupt):
            report(1)
        stopped.set()

    monkeypatch.setitem(sampling._ENGINES, "numba", sampling.Engine(engine, 1))
    with pytest.raises(KeyboardInterrupt):
        lu.simulate("0_1", beads=10, samples=2, starts="one", cores=2)
    interrupted.set()
    assert stopped.wait(60)


def test_progress_counts_the_making_of_starts(monkeypatch):
    bar = MagicMock(total=0)
    monkeypatch.setattr(sampling, "progress_bar", lambda *_: bar)
    lu.simulate("0_1", beads=10, samples=20, warmup=0)
    assert sum(call.args[0] for call in bar.update.call_args_list) == bar.total > 0


@pytest.mark.parametrize("stiffness", [100, 1000])
def test_a_very_stiff_chain_loses_no_runs(stiffness):
    curves = lu.simulate("3_1", beads=100, samples=16, stiffness=stiffness, warmup=2000)
    assert (names(curves), curves.replaced) == ({"3_1"}, 0)
