"""Naming closed curves: other people's files, the table, symmetries, and awkward input."""

import csv
import random
import runpy
from pathlib import Path

import numpy as np
import pytest
import regina

import linkml_utils as lu
from linkml_utils.shapes import random_rotations
from linkml_utils.topology import complement, gauss, naming, table
from linkml_utils.topology.diagram import VIEWS, Diagram, shake
from linkml_utils.topology.polynomial import MODULUS, SPLIT, homfly

ROUND_TRIP = runpy.run_path(str(Path(__file__).parents[1] / "benchmarks" / "table_round_trip.py"))
scrambled = ROUND_TRIP["scrambled"]

ANGLE = np.linspace(0, 2 * np.pi, 60, endpoint=False)
CIRCLE = np.c_[np.cos(ANGLE), np.sin(ANGLE), 0 * ANGLE]
WORDS = {"Three": "3_", "Four": "4_", "Five": "5_", "Six": "6_", "Seven": "7_"}


def name_of(curves, **options):
    (found,) = lu.identify(curves, **options)
    assert found.certain and found.candidates == (found.name,)
    return found.name


def diagram_of(name):
    return regina.Link.fromSig(next(r for r in table.rows() if name in (r.name, r.alias)).diagram)


def link_of(rings):
    return lu.Conformations(np.concatenate(rings), tuple(map(len, rings)))


def random_polygons(frames, beads, rng):
    steps = rng.normal(size=(frames, beads, 3))
    return lu.Conformations(np.cumsum(steps - steps.mean(axis=1, keepdims=True), axis=1))


@pytest.mark.parametrize(
    ("folder", "curves"),
    [("stick-knot-gen", 251), ("SolidAngle", 20), ("GEOKNOT", 1580), ("ElasticKnots", 3)],
)
def test_other_peoples_rings_get_their_stated_type(real, folder, curves):
    with open(real / "manifest.tsv") as manifest:
        entries = [e for e in csv.DictReader(manifest, delimiter="\t") if folder in e["path"]]
    checked = 0
    for entry in entries:
        stated, paths = entry["stated_type"].removesuffix("_Link"), [real / entry["path"]]
        if "making the link" in entry["quirk"]:
            paths = sorted(real.glob(f"{folder}/{stated}_*"))
        if stated[:-1] in WORDS:
            stated = WORDS[stated[:-1]] + stated[-1]
        for found in lu.identify(lu.read(paths, beads=100 if folder == "GEOKNOT" else None)):
            assert found.certain and not found.closure, entry["path"]
            assert found.name.removeprefix("m") == lu.standard_name(stated), entry["path"]
            checked += 1
    assert checked == curves


def test_a_sample_of_the_table_comes_back_scrambled():
    rng = np.random.default_rng(0)
    entries = ROUND_TRIP["entries"]()
    links = [name for name in entries if "{" in name]
    for name in [*rng.choice(entries, 100), *rng.choice(links, 60)]:
        assert name_of(scrambled(str(name), rng)) == lu.standard_name(name)


@pytest.mark.parametrize(
    "name",
    [
        *("5_1", "10_132", "8_8", "10_129", "8_16", "10_156", "10_25", "10_56", "10_40", "10_103"),
        *("9_42", "10_48", "10_71", "10_91", "10_104", "10_125", "11n_34", "11n_42"),
        *("7_1", "8_19", "10_124", "13n_4587", "13n_4639", "L10n56", "L10n107", "L9n27"),
        *("3_1#3_1", "3_1#m3_1", "8_20", "10_132#5_1#m9_42", "11n_34#11n_42", "2^2_1#m3_1"),
        *("0^3_1", "3_1U0_1", "5^2_1U4_1#3_1U0_1", "2^2_1#2^2_1U2^2_1"),
    ],
)
def test_ties_sums_and_splits_in_both_hands(name):
    curve = scrambled(name, np.random.default_rng(1))
    assert name_of(curve) == lu.standard_name(name)
    parts = [[prime.mirrored() for prime, _ in part] for part in table._parse(name)]
    assert name_of(curve.mirror()) == table.spell(parts)


def test_the_bare_trefoil_is_right_handed():
    tube = 2 + np.cos(3 * ANGLE)
    torus = np.c_[tube * np.cos(2 * ANGLE), tube * np.sin(2 * ANGLE), -np.sin(3 * ANGLE)]
    assert lu.writhe(torus)[0] > 3
    assert (name_of(torus), name_of(-torus)) == ("3_1", "m3_1")


@pytest.mark.parametrize("name", ["m5_2", "10_132", "3_1#m3_1", "L6a1", "6^3_2", "4^2_1U3_1"])
def test_placement_start_direction_and_order_change_nothing(name):
    rng = np.random.default_rng(2)
    rings = [ring[0] for ring in scrambled(name, rng).components]
    for rotation, scale in zip(random_rotations(4, rng), (1e-9, 1, 1e9, 1e-3), strict=True):
        moved = [
            np.roll(rings[k], rng.integers(100), axis=0)[:: rng.choice((-1, 1))] @ rotation
            for k in rng.permutation(len(rings))
        ]
        assert name_of(link_of([scale * (ring + 1000) for ring in moved])) == lu.standard_name(name)


def test_linking_numbers_are_gauss_integrals():
    rng = np.random.default_rng(3)
    for name in ("L4a1{1}", "L6n1", "L8n7", "L10a174", "2^2_1#6^2_1U0_1"):
        curve = scrambled(name, rng)
        integrals = np.rint(lu.linking_number(curve)).ravel().tolist()
        assert list(lu.identify(curve)[0].linking_numbers) == integrals


def test_a_batch_equals_its_frames_whatever_the_cores():
    polygons = random_polygons(300, 150, np.random.default_rng(4))
    singly = [lu.identify(frame)[0] for frame in polygons]
    assert len({found.name for found in singly}) > 5
    assert lu.identify(polygons, cores=1) == lu.identify(polygons, cores=2) == singly


def test_names_agree_with_an_unsimplified_projection():
    polygons = random_polygons(150, 40, np.random.default_rng(5))
    for found, diagram in zip(lu.identify(polygons), lu.project(polygons), strict=True):
        link = diagram.to_regina()
        link.simplify()
        assert found.fingerprint == homfly(link)


def test_flat_straight_and_repeated_beads():
    square = np.array([(0, 0, 0), (1, 0, 0), (2, 0, 0), (2, 2, 0), (0, 2, 0), (0, 1, 0)])
    assert name_of(CIRCLE) == name_of(square) == "0_1"
    assert name_of(link_of([CIRCLE, 2 * CIRCLE])) == "0^2_1"
    knot = lu.closed_braid("m6_2").xyz[0]
    assert name_of(np.repeat(knot, 3, axis=0), closed=True) == "m6_2"


def test_a_frame_that_touches_itself_spoils_no_other():
    eight = np.c_[np.sin(ANGLE + 0.01), np.sin(2 * ANGLE + 0.02), 0 * ANGLE]
    good, bad, last = lu.identify(np.stack([CIRCLE, eight, CIRCLE]), closed=True)
    assert good.name == last.name == "0_1"
    assert bad == lu.Identity(error="the bonds from beads 29 and 59 touch")
    for flat in (np.zeros((5, 3)), np.outer([0, 2, 1], [1, 2, 3])):
        assert "touch" in lu.identify(flat, closed=True)[0].error


def test_hard_unknots_and_the_group_that_proves_them():
    for link in (regina.ExampleLink.monster(), regina.ExampleLink.gordian()):
        assert naming.name_diagram(Diagram.from_regina(link))[:2] == (True, ("0_1",))
    assert complement.is_unlink(regina.ExampleLink.monster())
    assert not any(complement.is_unlink(diagram_of(name)) for name in ("11n_34", "2^2_1", "5^2_1"))


def test_beyond_the_table_is_unknown():
    found = naming.name_diagram(Diagram.from_regina(regina.ExampleLink.torus(2, 15)))
    assert found[:3] == (False, (), 15)
    rng = np.random.default_rng(6)
    tangle, worse, hopeless = (
        lu.identify(rng.random((beads, 3)), closed=True)[0] for beads in (70, 400, 3000)
    )
    assert not worse.certain and worse.crossings > naming.SIMPLIFIED_CROSSINGS
    assert (tangle.name, tangle.certain) == ("unknown", False) and tangle.crossings > 13
    assert hopeless == lu.Identity() and not hopeless.matches(hopeless)


def test_a_shared_polynomial_gives_candidates_not_a_name(monkeypatch):
    monkeypatch.setattr(naming, "_prove", lambda *_, **__: None)
    found = naming._name_link(diagram_of("10_132"))
    assert not found.certain
    assert {name.removeprefix("m") for name in found.candidates} == {"5_1", "10_132"}


def test_a_sum_that_cannot_be_cut_is_listed(monkeypatch):
    link = diagram_of("5_2")
    link.composeWith(diagram_of("9_42"))
    monkeypatch.setattr(Diagram, "cut", lambda _: None)
    monkeypatch.setattr(naming, "HOPEFUL_PATIENCE", 2)
    found = naming._name_link(link)
    assert not found.certain and {"5_2#9_42", "5_2#m9_42"} <= set(found.candidates)


def test_polynomial_values_multiply():
    link, other = diagram_of("5^2_1"), diagram_of("8_19")
    product = homfly(link) * homfly(other) % MODULUS
    apart = regina.Link(link)
    apart.insertLink(other)
    link.composeWith(other)
    assert (homfly(link), homfly(apart)) == (product, product * SPLIT % MODULUS)


def test_equal_complements_with_other_meridians_prove_nothing():
    def spaces(name):
        return list(complement.triangulations(diagram_of(name), 20))

    whitehead, twisted = spaces("L5a1"), spaces("L7n2")
    assert any(a[0].isIsomorphicTo(b[0]) for a in whitehead for b in twisted)
    assert not any(complement.handedness(a, b) for a in whitehead for b in twisted)
    for name, hands in (("L5a1", {1}), ("9_42", {1}), ("4_1", {1, -1})):
        assert complement.handedness(*spaces(name)[:1] * 2) == hands


def test_moves_keep_each_component_in_its_place():
    rng = random.Random(7)
    for name in ("L8n7", "L9a54", "L10n113"):
        link = diagram_of(name)
        numbers, value = Diagram.from_regina(link).linking_numbers, homfly(link)
        for _ in range(10):
            shake(link, rng)
            link = Diagram.from_regina(link).rerouted(rng).to_regina()
            link.simplify()
            assert (Diagram.from_regina(link).linking_numbers, homfly(link)) == (numbers, value)


@pytest.mark.parametrize(("name", "value"), [("0_1", 1), ("4_1", 5), ("8_18", 45), ("11n_34", 1)])
def test_determinants(name, value):
    curve = scrambled(name, np.random.default_rng(8))
    assert gauss.determinant(gauss.sketch(curve.xyz[0], curve.successor, VIEWS[:1])[0]) == value


def test_many_components():
    rings = [(CIRCLE[:, [0, 2, 1]] if k % 2 else CIRCLE) + [1.5 * k, 0, 0] for k in range(70)]
    assert name_of(link_of(rings)) == "#".join(["2^2_1"] * 69)
    assert name_of(link_of(rings[::2])) == "0^35_1"
    with pytest.raises(ValueError, match="1,000 components"):
        lu.identify(link_of([CIRCLE[::20]] * 1001))


def test_every_name_given_can_be_read_back():
    for name in ("0^120_1", "3_1#m3_1U0_1U0_1", "L10n113#4_1"):
        assert lu.standard_name(lu.standard_name(name)) == lu.standard_name(name)
    assert lu.standard_name("0^120_1") == "0^120_1"


def test_bad_options():
    for options in ({"cores": 0}, {"closures": -1}, {"closures": 2.5}):
        with pytest.raises(ValueError, match=next(iter(options))):
            lu.identify(CIRCLE, **options)
