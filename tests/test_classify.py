import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

import linkml_utils as lu
from linkml_utils.classifier import examples, retraining
from linkml_utils.classifier.network import FILES, Network, shipped
from linkml_utils.ensembles import confined, lattice_polygons
from linkml_utils.learning.ring import RingNetwork


@pytest.mark.parametrize("components", [1, 2])
def test_the_weights_know_every_class_and_are_small(components):
    assert list(shipped(components).names) == examples.classes(components)
    assert len(examples.classes(1)) == 479
    folder = Path(examples.__file__).parent
    assert sum((folder / name).stat().st_size for name in FILES.values()) < 10e6


@pytest.mark.parametrize("name", ["0_1", "m3_1", "8_17", "m10_48", "10_132", "0^2_1", "m5^2_1"])
def test_any_scale_origin_and_direction(name):
    curve = confined(name, 150, 1, runs=1, seed=7)
    moved = lu.Conformations(curve.xyz[:, ::-1].astype(float) * 1e-9 + 3e-6, curve.sizes)
    for (guess,) in (lu.classify(curve), lu.classify(moved)):
        assert guess.name == name and guess.probability > 0.9 > 0.1 > guess.outside


def test_thermal_rings_need_no_relaxation():
    guesses = lu.classify(lu.simulate("m7_4", samples=16, seed=7), relax=False)
    assert [guess.name for guess in guesses] == ["m7_4"] * 16


@pytest.mark.parametrize("name", ["3_1#m3_1", "5_1#4_1", "12a_1", "13a_1", "2^2_1#3_1"])
def test_curves_outside_the_classes_get_a_low_probability(name):
    (guess,) = lu.classify(lattice_polygons(name, 120, 1, runs=1, seed=7))
    assert guess.probability < 0.5 < guess.outside and guess.error is None


def test_an_open_chain_is_closed_first():
    ring = lu.simulate("4_1", seed=7)
    arc = lu.locate(ring)[0]
    chain = np.roll(ring.xyz[0], 8 - arc.start, axis=0)[: arc.length + 16]
    (guess,) = lu.classify(chain, closed=False)
    assert (guess.name, guess.closure) == (lu.identify(chain, closed=False)[0].name, True)
    assert guess.name == "4_1"


def test_a_frame_that_cannot_be_named_does_not_spoil_its_neighbours():
    good = lu.closed_braid("3_1")
    crushed = lu.Conformations(good.xyz * [1, 1, 0])
    first, bad, last = lu.classify(lu.concatenate([good, crushed, good.mirror()]))
    assert (first.name, bad.name, last.name) == ("3_1", "unknown", "m3_1")
    assert bad.probability == 0 and "touches itself" in bad.error
    assert lu.classify(good[:0]) == []
    assert "not 3" in lu.classify(lu.closed_braid("Borromean"))[0].error


def test_it_consults_no_diagram_invariant_or_table(tmp_path):
    np.save(tmp_path / "knot.npy", lu.closed_braid("m5_2").xyz)
    script = """
import sys, numpy as np, linkml_utils as lu
seen = set()
sys.setprofile(lambda frame, *_: seen.add(frame.f_globals.get("__name__")))
name = lu.classify(np.load(sys.argv[1]), cores=1)[0].name
sys.setprofile(None)
banned = {"identity", "naming", "table", "diagram", "polynomial", "complement"}
assert "linkml_utils.simulation.relaxation" in seen
assert not seen & {"linkml_utils.topology." + module for module in banned}
assert "regina" not in sys.modules
print(name)
"""
    script = script.replace("seen = set()", "import linkml_utils.classifier.network; seen = set()")
    command = [sys.executable, "-c", script, tmp_path / "knot.npy"]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "m5_2\n"


def test_it_leaves_torchs_settings_alone():
    shipped.cache_clear()
    state, threads = torch.get_rng_state(), torch.get_num_threads()
    lu.classify(lu.closed_braid("3_1"), cores=1)
    assert torch.equal(torch.get_rng_state(), state) and torch.get_num_threads() == threads


def test_a_network_comes_back_from_its_file(tmp_path):
    layers = RingNetwork(3, arcs=6, rings=2, width=8, depth=1).half().float()
    Network(layers, ("a", "b"), (0.5, 2.0)).save(tmp_path / "net")
    again, tiles = Network.load(tmp_path / "net"), torch.rand(2, 12, 12)
    assert (again.names, again.sharpness) == (("a", "b"), (0.5, 2.0))
    torch.testing.assert_close(again.layers(tiles), layers(tiles))


def test_a_lesson_keeps_each_label_true():
    names = examples.classes(2)
    curves = lu.concatenate([lattice_polygons(n, 50, 2, runs=1) for n in ("4^2_1", "m5^2_1")])
    lesson = retraining.mixed_lesson({"relaxed": retraining.labelled(curves, names)}, names, 14)
    tiles, labels = lesson(np.random.default_rng(0))
    assert {names[label] for label in labels} == {"4^2_1", "m4^2_1", "5^2_1", "m5^2_1"}
    np.testing.assert_array_equal(tiles, tiles.transpose(0, 2, 1))
    linking = tiles[:, :14, 14:].sum(axis=(1, 2)).round()
    assert set(linking[labels == names.index("4^2_1")]) == {-2, 2}  # either direction of a ring
    assert (shipped(2).layers(torch.from_numpy(tiles)).argmax(1).numpy() == labels).mean() > 0.9


def test_held_out_primes_are_never_trained_on():
    trained, held = (
        {name.removeprefix("m") for name in examples.outsiders(1, 2000, 0, out) if "#" not in name}
        for out in (False, True)
    )
    assert len(held) > 300 and not trained & held


@pytest.mark.parametrize(
    ("source", "count"), [("stick-knot-gen", 249), ("GEOKNOT", 159), ("SolidAngle", 16)]
)
def test_other_peoples_rings(real, source, count):
    marks = runpy.run_path(Path(__file__).parents[1] / "benchmarks" / "real_curves.py")["marks"]
    right, _ = marks(real / source, relax=True, every=10)
    assert len(right) == count and np.mean(right) >= 0.99
