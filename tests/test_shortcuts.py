"""The compiled shortcuts, each against the slower way that it stands in for."""

import numpy as np
import pytest

import linkml_utils as lu
from linkml_utils.files.decimals import plain_numbers
from linkml_utils.shapes import rotated
from linkml_utils.simulation.dynamics import Batch
from linkml_utils.simulation.model import Physics
from linkml_utils.simulation.neighbours import search
from linkml_utils.topology import gauss, glance, moves, polygon, sieve
from linkml_utils.topology.diagram import VIEWS, Diagram
from linkml_utils.topology.polynomial import homfly


def walks(count, sizes, seed=0):
    rng = np.random.default_rng(seed)
    steps = [rng.normal(size=(count, size, 3)) for size in sizes]
    rings = [np.cumsum(each - each.mean(axis=1, keepdims=True), axis=1) for each in steps]
    return lu.Conformations(np.hstack([r - r.mean(axis=1, keepdims=True) for r in rings]), sizes)


def code_of(curve):
    rows = polygon.crossings(curve.xyz[0] / 100, curve.successor, VIEWS[0], 10_000)
    return gauss.encode(rows, gauss.stops(curve.successor))


@pytest.mark.parametrize("sizes", [(50,), (16, 16), (8, 10, 8)])
def test_a_compact_code_is_the_same_link(sizes):
    gains = 0
    for curve in walks(300, sizes):
        code = gauss.simplified(code_of(curve))
        before, after = Diagram.from_code(code), Diagram.from_code(moves.compact(code))
        assert after.linking_numbers == before.linking_numbers
        assert after.to_regina().isClassical()
        if len(before) <= 20:
            assert homfly(after.to_regina()) == homfly(before.to_regina())
        gains += len(after) < len(before)
    assert gains > 20


def test_a_diagram_has_one_compact_code_wherever_it_is_begun():
    knot = lu.closed_braid("9_32")
    rolled = [lu.Conformations(np.roll(knot.xyz, k, axis=1)) for k in range(0, 90, 7)]
    assert len({gauss.simplified(code_of(curve)).tobytes() for curve in rolled}) > 5
    assert len({moves.compact(code_of(curve)).tobytes() for curve in rolled}) == 1


@pytest.mark.parametrize("sizes", [(63,), (64,), (130,), (30, 35, 4)])
def test_a_glance_gives_the_names_of_the_sketch(sizes, monkeypatch):
    curves = walks(200, sizes, 1)
    assert np.mean(glance.codes(curves.xyz, curves.successor, VIEWS[0])[:, 0] > 0) > 0.3
    quick = lu.identify(curves)
    monkeypatch.setattr(glance, "MOST_BEADS", 0)
    for ours, slow in zip(quick, lu.identify(curves), strict=True):
        assert ours == slow or not slow.certain


def test_a_glance_notices_strands_that_touch_without_crossing():
    ring = np.array([[0, 0, 0], [2, 0, 0], [2, 2, 0], [1, 1e-12, 0], [0, 2, 0]])
    turned = rotated(lu.Conformations(np.stack([ring] * 50)), np.random.default_rng(0))
    assert all("touch" in found.error for found in lu.identify(turned))


@pytest.mark.parametrize("name", ["3_1", "8_19"])
def test_exposed_arcs_of_thermal_knots_are_unknotted(name):
    skipped = []
    for ring in lu.simulate(name, 60, 4, warmup=2000, starts="one"):
        arcs = sieve.Sieve.of(ring, 3)
        reach = np.array([sieve._exposed(arcs.points, arcs.columns, k, 60) for k in range(60)])
        skipped.append(reach.mean())
        for length in range(3, reach.max() + 1):
            beads = np.flatnonzero(reach >= length)[:, None] + np.arange(length)
            assert {arc.name for arc in lu.identify(arcs.points[beads], closed=False)} == {"0_1"}
    assert min(skipped) > 12


@pytest.mark.parametrize("count", [0, 1, 7, 200, 201])
def test_places_are_put_in_order(count):
    places = np.random.default_rng(count).random(count) ** 4 * 50
    places[:2] = [50, 0][:count]  # a crossing can round to either end of a bond
    np.testing.assert_array_equal(gauss._order(places, 50), np.argsort(places))


def test_the_search_of_a_long_chain_finds_every_pair():
    curves, rng = walks(16, (300, 200)), np.random.default_rng(0)
    batch = Batch(lu.Conformations(curves.xyz / 2, (300, 200), (True, False)), Physics(), rng)
    pairs, count = search(batch.x, batch.successor, 1.5, np.empty((4, 2), np.uint32))
    near = (np.linalg.norm(batch.xyz[:, :, None] - batch.xyz[:, None], axis=-1) < 1.5).any(axis=0)
    near[np.arange(500), batch.successor] = near[batch.successor, np.arange(500)] = False
    np.testing.assert_array_equal(pairs[:count], np.argwhere(np.triu(near, 1)))


def test_plain_numbers_are_read_to_the_last_bit():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(2000, 3)) * 10.0 ** rng.integers(-6, 9, (2000, 3))
    rows = [f" C{k} {x:.9g}\t{y:+.12E}  {z:.3f} \n" for k, (x, y, z) in enumerate(values)]
    rows += ["1 -0 .5 5.\n", "x 1e22 9007199254740991 1e-22"]
    expected = np.loadtxt(rows, usecols=(3, 1, 2))
    assert plain_numbers(rows, 4, (3, 1, 2)).tobytes() == expected.tobytes()


@pytest.mark.parametrize(
    "row",
    [
        *("a 1", "a 1 2 3", "", "a 1 2 # b", "#a 1 2", '"a 1" 2', "a 1 2\na 1 2", "é 1 2"),
        *("a 1-2", "a 1 2x", "a 1 -", "a 1 .", "a 1 2e", "a 1 nan", "a 1 1.2.3", "a 1 1e23"),
        *("a 1 9007199254740993", "a 1 18446744073709551617", "a 1 1e18446744073709551617"),
    ],
)
def test_unusual_rows_are_left_to_numpy(row):
    assert plain_numbers(["a 1 2\n"] * 2, 3, (1, 2)).tolist() == [[1, 2]] * 2
    assert plain_numbers(["a 1 2\n", row + "\n"], 3, (1, 2)) is None


def test_a_long_trajectory_is_read_alike_and_its_bad_line_is_found(tmp_path):
    curves = lu.Conformations(walks(250, (100,)).xyz.astype(np.float32))
    lu.save(curves, path := tmp_path / "run.lammpstrj")
    np.testing.assert_array_equal(lu.read(path, closed=True).xyz.astype(np.float32), curves.xyz)
    path.write_text(path.read_text().removesuffix("\n") + "x\n")
    with pytest.raises(lu.ReadError, match=f"line {250 * 109}:"):
        lu.read(path, closed=True)
