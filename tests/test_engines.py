"""The numba engine against LAMMPS and against statistical mechanics."""

import numba
import numpy as np
import pytest

import linkml_utils as lu
from linkml_utils.simulation import lammps
from linkml_utils.simulation.dynamics import Batch, run_numba
from linkml_utils.simulation.lanes import aligned, noise, put
from linkml_utils.simulation.model import FENE_K, FENE_R0, Physics, Schedule


def run(engine, start, physics, schedule):
    return engine(start, physics, schedule, np.random.default_rng(0), lambda steps: None)


@pytest.fixture(scope="module")
def crowded():
    link = lu.simulate("6^2_2", beads=25, stiffness=2)
    assert lu.energies(link)["pair"][0] > 0.001
    return lu.Conformations(link.xyz, link.sizes)


@pytest.mark.parametrize("closed", [True, False, (False, True)])
@pytest.mark.parametrize("schedule", [Schedule(100, 0, 1, 1), Schedule(0, 100, 1, 1)])
def test_without_noise_both_engines_follow_one_trajectory(crowded, closed, schedule):
    start = lu.Conformations(crowded.xyz, crowded.sizes, closed)
    # LAMMPS begins with a half kick where the leapfrog takes a whole one, so steps must be short.
    frozen = Physics(temperature=1e-12, stiffness=7, friction=1, timestep=0.002)
    ours, theirs = (run(e, start, frozen, schedule)[0] for e in (run_numba, lammps.run_lammps))
    travelled = np.abs(theirs - (start.xyz - start.xyz.mean(axis=1))).max()
    assert travelled > 0.1
    assert np.abs(ours - theirs).max() < 0.03 * travelled


def test_energies_equal_those_in_the_lammps_log(crowded, tmp_path):
    start = lu.Conformations(crowded.xyz, crowded.sizes, (True, False))
    lu.save(start, tmp_path / "start.data")
    variables = lammps.script_variables(Physics(stiffness=3), Schedule(0, 0, 1, 1), 50, 1)
    log = lammps.run_script(lammps.SCRIPT.read_text(), tmp_path, variables)
    reported = log[: log.rindex("Loop time")].splitlines()[-1].split()[2:]
    ours = [values[0] for values in lu.energies(start, stiffness=3).values()]
    np.testing.assert_allclose(ours, np.array(reported, float), atol=1e-4)
    assert "WARNING" not in log


@pytest.mark.parametrize(("temperature", "friction"), [(1.0, 0.1), (0.5, 1.0), (2.0, 0.1)])
def test_bonds_and_angles_follow_boltzmann(temperature, friction):
    rod = lu.Conformations(np.outer(np.arange(12), [0.97, 0, 0]), closed=False)
    options = {"temperature": temperature, "friction": friction, "every": 1000}
    bonds = lu.simulate(rod, samples=2000, **options).bonds[:, :-1]
    lengths = np.linalg.norm(bonds, axis=-1)
    cosines = np.vecdot(bonds[:, 1:], bonds[:, :-1]) / (lengths[:, 1:] * lengths[:, :-1])

    r = np.linspace(0.7, 1.45, 2000)
    energy = -FENE_K * FENE_R0**2 / 2 * np.log(1 - (r / FENE_R0) ** 2)
    energy += np.where(r < 2 ** (1 / 6), 4 * (r**-12 - r**-6) + 1, 0)
    mean_length = np.average(r, weights=r**2 * np.exp(-energy / temperature))
    assert lengths.mean() == pytest.approx(mean_length, abs=0.002)
    assert cosines.mean() == pytest.approx(
        1 / np.tanh(10 / temperature) - temperature / 10, abs=0.006
    )


def test_the_neighbour_list_misses_no_contact():
    """Restarting rebuilds the list, so a pair that it had missed would part the trajectories."""
    starts = lu.simulate("7_1", beads=40, samples=16, stiffness=0)
    batches = [Batch(starts, Physics(stiffness=0), np.random.default_rng(0)) for _ in range(2)]
    batches[0].advance(80)
    for _ in range(80):
        batches[1].advance(1)
    np.testing.assert_allclose(batches[0].xyz, batches[1].xyz, atol=0.01)


@pytest.mark.parametrize("engine", [run_numba, lammps.run_lammps])
def test_a_bond_that_bursts_late_in_a_run_is_reported(engine, crowded):
    _, intact = run(
        engine, crowded, Physics(temperature=6, friction=0.01), Schedule(0, 30_000, 1, 1)
    )
    assert not intact.any()


def test_noise_is_white_with_unit_variance():
    @numba.njit
    def fill(values, state):
        for index in range(len(values)):
            put(values, index, noise(state))

    values, state = aligned(50_000, 3), aligned(4).view(np.uint32)
    state[:] = np.random.default_rng(0).integers(1, 2**32, state.shape)
    fill(values, state)
    streams = np.hstack([values[1:].reshape(-1, 48), values[:-1].reshape(-1, 48)])
    assert abs(values.mean()) < 0.003
    np.testing.assert_allclose(np.cov(streams.T), np.eye(96), atol=0.025)


def test_a_missing_lammps_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr(lammps.shutil, "which", lambda *args, **options: None)
    with pytest.raises(FileNotFoundError, match="pip install"):
        lu.simulate("3_1", engine="lammps")
    assert len(lu.simulate("3_1", beads=30)) == 1
