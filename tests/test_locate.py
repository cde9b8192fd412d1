"""Knotted arcs, against the definition tried on every arc and against KymoKnot's own."""

import numpy as np
import pytest

import linkml_utils as lu
from linkml_utils.shapes import random_rotations


def beads_of(xyz, start, length):
    return xyz[(np.reshape(start, (-1, 1)) + np.arange(length)) % len(xyz)]


def qualifying(xyz, closed, length):
    """The definition, with no sieve: the starts from which an arc of this length qualifies."""
    hands = {found.name for found in lu.identify([xyz, -xyz], closed=closed)}
    starts = np.arange(len(xyz) if closed else len(xyz) - length + 1)
    arcs = lu.identify(beads_of(xyz, starts, length), closed=False)
    starts = starts[[arc.name in hands for arc in arcs]]
    if closed:
        rests = lu.identify(beads_of(xyz, starts + length - 1, len(xyz) - length + 2), closed=False)
        starts = starts[[rest.name == "0_1" for rest in rests]]
    return set(starts.tolist())


def knotted_walks(count, beads, closed, seed):
    steps = np.random.default_rng(seed).normal(size=(40 * count, beads, 3))
    walks = np.cumsum(steps - closed * steps.mean(axis=1, keepdims=True), axis=1)
    return walks[[found.name != "0_1" for found in lu.identify(walks, closed=closed)]][:count]


def tied(name, tail=40):
    """An open chain: the knot, cut at its highest bead, between two tails that lead away."""
    knot = lu.closed_braid(name).xyz[0]
    knot = np.roll(knot, -knot[:, 2].argmax(), axis=0)
    rise, apart = np.outer(np.arange(1, tail + 1), [0, 0, 1]), (knot[0] - knot[-1]) * [0.1, 0.1, 0]
    lean = np.outer(np.arange(1, tail + 1), apart)
    return np.vstack([(knot[0] + rise + lean)[::-1], knot, knot[-1] + rise - lean])


@pytest.mark.parametrize("closed", [True, False])
def test_both_searches_follow_the_definition(closed):
    walks = knotted_walks(6, 45, closed, 0)
    assert len(walks) == 6
    for xyz in walks:
        table = {length: qualifying(xyz, closed, length) for length in range(3, len(xyz))}
        table[len(xyz)] = set(range(len(xyz))) if closed else {0}
        (arc,) = lu.locate(xyz, closed=closed)
        assert arc.exhaustive and arc.length == min(n for n in table if table[n])
        assert arc.start in table[arc.length]

        length, reached = len(xyz), table[len(xyz)]
        while trimmed := {(s + k) % len(xyz) for s in reached for k in (0, 1)} & table[length - 1]:
            length, reached = length - 1, trimmed
        (arc,) = lu.locate(xyz, closed=closed, search="top-down")
        assert arc.length == length and arc.start in reached


def test_placement_start_direction_and_batching_change_nothing():
    rings = knotted_walks(10, 80, True, 1)
    arcs = lu.locate(rings, closed=True, cores=2)
    assert arcs == [lu.locate(ring, closed=True)[0] for ring in rings]
    assert any(arc.start > arc.end for arc in arcs)
    order = np.roll(np.arange(80), 17)[::-1]
    moved = -1e9 * rings[:, order] @ random_rotations(10, np.random.default_rng(0))
    for arc, other in zip(arcs, lu.locate(moved, closed=True), strict=True):
        assert arc.beads.tolist() == order[other.beads][::-1].tolist()
        assert (arc.start, arc.end, arc.length) == (arc.beads[0], arc.beads[-1], len(arc.beads))


@pytest.mark.parametrize("name", ["3_1", "11n_34", "3_1#m3_1"])
def test_the_arc_holds_the_whole_knot_and_no_tail(name):
    chain = tied(name)
    (arc,) = lu.locate(chain, closed=False)
    assert arc.name == name == lu.identify(chain[arc.beads], closed=False)[0].name
    assert 38 <= arc.start < arc.end < len(chain) - 38
    assert not qualifying(chain, False, arc.length - 1)


@pytest.mark.parametrize("search", ["bottom-up", "top-down"])
def test_a_long_chain_is_refined_to_single_beads(search):
    chain = tied("4_1", tail=300)
    (arc,) = lu.locate(chain, closed=False, search=search)
    (every,) = lu.locate(chain[295:-295], closed=False, search=search)
    assert not arc.exhaustive and every.exhaustive
    assert (arc.start, arc.end) == (every.start + 295, every.end + 295)


def test_a_link_gives_each_components_own_knot():
    link = lu.closed_braid("2^2_1#3_1")
    ((plain, arc),) = lu.locate(link)
    assert plain is None and arc == lu.locate(link.select(1))[0]
    assert arc.beads[0] == link.sizes[0] + arc.start


def test_what_cannot_be_searched_is_not_called_unknotted():
    knot = lu.closed_braid("3_1").xyz[0]
    pinched = knot.copy()
    pinched[20] = pinched[5]
    good, bad = lu.locate(np.stack([knot, pinched]), closed=True)
    assert good.length and "touch" in bad.error and bad.length is None
    assert "tangled" in lu.locate(np.random.default_rng(0).random((900, 3)), closed=True)[0].error
    for options in ({"search": "up"}, {"stride": 0}):
        with pytest.raises(ValueError, match=next(iter(options))):
            lu.locate(knot, **options)
    with pytest.raises(ValueError, match="100,000"):
        lu.locate(np.zeros((100_001, 3)), closed=True)


@pytest.mark.parametrize(("search", "file"), [("bottom-up", "REF_BU"), ("top-down", "REF_TD")])
def test_kymoknots_rings(real, search, file):
    rings = lu.read(real / "KymoKnot/structures_P05L_first_10.dat")
    lines = (real / f"KymoKnot/{file}__structures_P05L_first_10.dat").read_text().splitlines()[3:]
    for arc, line in zip(lu.locate(rings, search=search), lines, strict=True):
        _, name, _, _, start, end, _ = line.split()
        if name == "UN":
            assert arc is None
        else:
            assert arc.name.removeprefix("m") == name
            assert max(abs(arc.start - int(start)), abs(arc.end - int(end))) <= 3


def test_an_arc_of_the_other_hand_can_be_rejected(real):
    ring = lu.read(real / "KymoKnot/structures_P05L_first_10.dat")[4]
    arcs = [lu.locate(ring, same_hand=same)[0] for same in (False, True)]
    hands = [lu.identify(ring.xyz[0, arc.beads], closed=False)[0].name for arc in arcs]
    assert hands == ["m3_1", "3_1"] and arcs[0].length < arcs[1].length
