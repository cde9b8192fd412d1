import numpy as np
import pytest
import torch

import linkml_utils as lu
from linkml_utils.learning import Samples
from linkml_utils.learning.annealing import anneal, averaged, tile_lesson
from linkml_utils.learning.networks import Recurrent, feed_forward
from linkml_utils.learning.ring import RingNetwork
from linkml_utils.learning.training import fit_knot_network, restored
from linkml_utils.store import Store


def symmetric(size):
    values = torch.randn(3, size, size, generator=torch.Generator().manual_seed(0)) / 8
    return values + values.mT


def renumber(tiles, order):
    return tiles[:, order][:, :, order]


def test_the_first_arc_makes_no_difference_but_the_order_does():
    network, tiles = RingNetwork(4, arcs=9, width=16, depth=2), symmetric(9)
    torch.testing.assert_close(network(renumber(tiles, np.roll(range(9), 4))), network(tiles))
    swapped = network(renumber(tiles, [0, 5, 2, 3, 4, 1, 6, 7, 8]))
    assert (swapped - network(tiles)).abs().max() > 1e-3


def test_each_ring_of_a_link_turns_by_itself_and_they_may_swap():
    network, tiles = RingNetwork(4, arcs=6, rings=2, width=16, depth=2), symmetric(12)
    order = np.concatenate([6 + np.roll(range(6), 1), np.roll(range(6), 4)])
    torch.testing.assert_close(network(renumber(tiles, order)), network(tiles))


def test_answers_for_beads_turn_with_the_ring():
    network, tiles = RingNetwork(2, arcs=5, beads=20, width=16, depth=2), symmetric(5)
    turned = network(renumber(tiles, np.roll(range(5), 2)))
    torch.testing.assert_close(turned, network(tiles).roll(8, dims=2))


@pytest.fixture(scope="module")
def hands():
    right = lu.simulate("3_1", 40, 64, runs=16, starts="one", warmup=2000, every=500)
    return Samples.of({"3_1": right, "m3_1": right.mirror()}).split((3, 1))


def small():
    return RingNetwork(2, arcs=10, width=16, depth=2)


def test_annealing_learns_and_the_weights_survive_the_store(hands, tmp_path):
    training, test = hands
    checks = lu.writhe_tiles(test.curves, 10), test.label
    model = anneal(small, tile_lesson(training, 10, 16), checks, steps=40)
    chances = averaged(model, test.curves, 10)
    np.testing.assert_array_equal(chances.argmax(axis=1), test.label)
    np.testing.assert_allclose(chances.sum(axis=1), 1, atol=1e-5)

    def weights():
        return model.weights()

    Store(root=tmp_path).get("ring", weights)
    (path,) = (tmp_path / ".cache" / "results").iterdir()
    again = restored(small(), Store(root=tmp_path).get("ring", weights))
    assert path.suffix == ".safetensors"
    np.testing.assert_allclose(averaged(again, test.curves, 10), chances, atol=0.02)
    np.testing.assert_array_equal(again.history[model.history.columns], model.history)


@pytest.mark.parametrize("network", [feed_forward, lambda *shapes: Recurrent(*shapes, stride=4)])
def test_the_knot_papers_networks_learn_a_label_for_each_bead(network):
    inputs = np.random.default_rng(0).normal(5, 3, (600, 8)).astype(np.float32)
    labels = inputs > 5
    parts = (inputs[:500], labels[:500]), (inputs[500:], labels[500:])
    model = fit_knot_network(network, *parts, epochs=8, batch=32, rate=3e-3)
    assert (model.predict(inputs[500:]) == labels[500:]).mean() > 0.9


def test_the_best_epoch_is_kept():
    rng = np.random.default_rng(0)
    inputs, labels = rng.normal(size=(300, 20)).astype(np.float32), rng.integers(2, size=300)
    parts = (inputs[:200], labels[:200]), (inputs[200:], labels[200:])
    model = fit_knot_network(feed_forward, *parts, batch=32, patience=6, brief=False)
    losses = model.history["validation loss"]
    kept = -np.log(model.probabilities(inputs[200:])[np.arange(100), labels[200:]]).mean()
    assert kept == pytest.approx(losses.min(), abs=1e-4) and losses.iloc[-1] > kept + 0.05


def test_copies_are_the_same_shapes_evenly_drawn(hands):
    training, _ = hands
    copies = training.copies(len(training), seed=1)
    np.testing.assert_array_equal(copies.run, np.repeat(training.run, 2))
    twice = np.repeat(lu.writhe(training.curves), 2)
    np.testing.assert_allclose(lu.writhe(copies.curves), twice, atol=1e-3)
    assert not np.allclose(*(lu.writhe_profile(copies.curves[k]) for k in (0, 1)), atol=1e-3)
