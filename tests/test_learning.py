import weakref

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from torch import nn

import linkml_utils as lu
from linkml_utils.learning import Samples, pooled, score, scores
from linkml_utils.learning.training import fit


def samples(runs, frames, names="ab"):
    rng, run = np.random.default_rng(0), np.repeat(np.arange(runs), frames)
    return Samples.of(
        {n: lu.Conformations(rng.normal(size=(len(run), 3, 3)), run=run) for n in names}
    )


@pytest.mark.parametrize(
    ("runs", "sizes"), [(1000, [900, 75, 25]), (3, [1, 1, 1]), (10, [8, 1, 1])]
)
def test_a_split_parts_no_run_and_keeps_every_class(runs, sizes):
    parts = samples(runs, 4).split((90, 7.5, 2.5))
    assert [np.bincount(part.label).tolist() for part in parts] == [[4 * n] * 2 for n in sizes]
    assert sorted(run for part in parts for run in set(part.run)) == list(range(2 * runs))


def test_a_run_that_changes_class_stays_in_one_part():
    curves = samples(10, 4, "a").curves
    parts = Samples.named(curves, ["3_1", "3_1", "0_1", "0_1"] * 10).split((50, 50))
    assert not set(parts[0].run) & set(parts[1].run)
    assert [np.bincount(part.label).tolist() for part in parts] == [[10, 10], [10, 10]]


def test_pooling_equals_one_score_on_everything():
    test = samples(50, 1)
    predicted = test.label ^ (np.arange(100) % 7 == 0)
    parts = [score(predicted[k::3], test[k::3]) for k in range(3)]
    assert pooled(pd.DataFrame(parts))[:5] == pytest.approx(score(predicted, test)[:5])


def test_frames_without_runs_cannot_be_labelled():
    with pytest.raises(ValueError, match="which run"):
        Samples.of({"trefoil": lu.closed_braid("3_1")})


def test_only_relabels_in_the_order_given():
    everything = samples(2, 1, "abc")
    chosen = everything.only("c", "a")
    assert chosen.label.tolist() == [1, 1, 0, 0]
    np.testing.assert_array_equal(chosen.curves.xyz[2:], everything.curves.xyz[4:])


def test_matching_gives_equal_joint_histograms():
    pool = samples(3000, 1)

    def values(part):
        return part.curves.xyz[:, 0, :2] + part.label[:, None]

    kept = pool.matched(values(pool), 0.5)
    edges = np.arange(-6, 7, 0.5)
    first, second = (np.histogram2d(*values(kept)[kept.label == k].T, edges)[0] for k in (0, 1))
    np.testing.assert_array_equal(first, second)
    assert 2400 < len(set(kept.run)) == len(kept) < 3400


@pytest.mark.parametrize("wrong", [0, 5, 75])
def test_with_one_frame_per_run_the_interval_is_wilsons(wrong):
    test = samples(75, 1)
    result = score(test.label ^ (np.arange(150) < wrong), test)
    wilson = binomtest(150 - wrong, 150).proportion_ci(method="wilson")
    assert (result.low, result.high) == pytest.approx(wilson, abs=1e-6)
    assert (result.frames, result.runs, result.baseline) == (150, 150, 0.5)


def test_the_interval_covers_the_truth_when_a_runs_frames_are_alike():
    test, rng = samples(30, 20), np.random.default_rng(1)
    covered = []
    for _ in range(400):
        skill = rng.beta(2, 0.5, 60)[test.run]
        result = score(test.label ^ (rng.random(len(test)) > skill), test)
        covered.append(result.low < 0.8 < result.high)
    assert 0.92 < np.mean(covered) < 0.98


def test_a_trained_model_does_not_keep_its_data_alive():
    inputs, labels = np.zeros((8, 2), np.float32), np.zeros(8, int)
    watch = weakref.ref(inputs)
    model = fit(lambda: nn.Linear(2, 2), (inputs, labels), (inputs, labels), epochs=1)
    del inputs
    assert watch() is None and len(model.history) == 1


def test_training_learns_repeats_and_stops_early():
    inputs = np.random.default_rng(0).normal(size=(3, 600, 2))
    training, validation, test = ((x, (x[:, 0] > x[:, 1]).astype(int)) for x in inputs)
    first, second = (
        fit(lambda: nn.Linear(2, 2), training, validation, rate=0.3, epochs=50) for _ in range(2)
    )
    assert np.mean(first.predict(test[0]) == test[1]) > 0.97
    np.testing.assert_array_equal(first.probabilities(test[0]), second.probabilities(test[0]))
    assert 6 <= len(first.history) < 50
    last = np.mean(first.predict(validation[0]) == validation[1])
    assert first.history["validation accuracy"].iloc[-1] == pytest.approx(last)


def test_a_balanced_score_counts_each_class_alike():
    label = np.repeat([0, 1], [900, 100])
    test = Samples(lu.Conformations(np.zeros((1000, 3, 3))), label, np.arange(1000), ("a", "b"))
    predicted = np.where(np.arange(1000) < 950, 0, 1)
    plain, balanced = score(predicted, test), scores.balanced_score(predicted, test)
    assert (plain.accuracy, balanced.accuracy, balanced.baseline) == (0.95, 0.75, 0.5)
    assert balanced.high - balanced.low == pytest.approx(2 * 1.96 * 0.025, rel=0.1)


def test_a_report_gives_back_its_score_and_counts():
    label = np.array([0, 0, 1, 1, 2, 2])
    test = Samples(lu.Conformations(np.zeros((6, 3, 3))), label, np.arange(6), ("a", "b", "c"))
    predicted = np.array([0, 2, 1, 1, 1, 1])
    table = scores.report(predicted, test, model="mine")
    assert scores.scores_of(table, "model") == {"mine": score(predicted, test)}
    assert scores.counts_of(table.iloc[0]).tolist() == [[1, 0, 1], [0, 2, 0], [0, 2, 0]]
    assert table["mistakes"][0] == 3
