"""Accuracies and means with 95% intervals that count runs, not frames, as independent."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from linkml_utils.learning.samples import Samples

_Z = 1.959964


class Score(NamedTuple):
    """An accuracy, its 95% interval, the test's size, and the accuracy of the commonest class."""

    accuracy: float
    low: float
    high: float
    frames: int
    runs: int
    baseline: float

    def __str__(self) -> str:
        digits = 3 + (self.low > 0.99) + (self.low > 0.999)  # enough to show a few mistakes
        accuracy, low, high = (f"{value:.{digits}f}" for value in self[:3])
        return (
            f"{accuracy} (95% interval {low} to {high}; "
            f"{self.frames:,} frames from {self.runs:,} runs; baseline {self.baseline:.3f})"
        )


def mean_over_runs(values: np.ndarray, run: np.ndarray) -> tuple[float, float]:
    """The mean of per-frame values and its standard error, which allows for correlation in runs."""
    _, run = np.unique(run, return_inverse=True)
    mean = float(np.mean(values))
    residuals = np.bincount(run, values - mean)
    if len(residuals) < 2:
        return mean, float("nan")
    variance = (residuals**2).sum() * len(residuals) / (len(residuals) - 1)
    return mean, float(np.sqrt(variance) / len(values))


def score(predicted: np.ndarray, test: Samples) -> Score:
    """Score predicted labels. The interval is Wilson's, for the effective number of samples.

    That number is what would give the observed scatter between runs, kept between the counts of
    runs and of frames. With no mistakes there is no scatter to measure, and it is the former.
    """
    if np.shape(predicted) != test.label.shape or not len(test):
        raise ValueError(f"there are {np.size(predicted)} predictions for {len(test)} frames")
    share, error = mean_over_runs(np.equal(predicted, test.label).astype(float), test.run)
    runs = len(np.unique(test.run))
    baseline = float(np.bincount(test.label).max() / len(test))
    return Score(share, *_interval(share, error, runs, len(test)), len(test), runs, baseline)


def balanced_score(predicted: np.ndarray, test: Samples) -> Score:
    """The same for the mean of each class's accuracy, so that rare classes count as much."""
    whole, right = score(predicted, test), np.equal(predicted, test.label).astype(float)
    classes = [test.label == label for label in np.unique(test.label)]
    shares, errors = np.array([mean_over_runs(right[c], test.run[c]) for c in classes]).T
    sizes = np.array([(len(np.unique(test.run[c])), c.sum()) for c in classes])
    runs, frames = len(classes) ** 2 / (1 / sizes).sum(axis=0)
    share, error = float(shares.mean()), float(np.linalg.norm(errors)) / len(classes)
    low, high = _interval(share, error, runs, frames)
    return whole._replace(accuracy=share, low=low, high=high, baseline=1 / len(classes))


def _interval(share: float, error: float, runs: float, frames: float) -> tuple[float, float]:
    return wilson(
        share, np.clip(share * (1 - share) / error**2, runs, frames) if error > 0 else runs
    )


def confusion_counts(predicted: np.ndarray, test: Samples) -> np.ndarray:
    """How often each true class (row) was given each label (column)."""
    counts = np.zeros((len(test.names),) * 2, int)
    np.add.at(counts, (test.label, predicted), 1)
    return counts


def report(predicted: np.ndarray, test: Samples, **more: Any) -> Any:
    """A table of one row, to be stored: the score, its "mistakes", and any `more` columns.

    `scores_of` and `counts_of` read such rows.
    """
    import pandas as pd

    counts = confusion_counts(predicted, test)
    cells = " ".join(f"{i}>{j}:{counts[i, j]}" for i, j in np.argwhere(counts))
    wrong = int(counts.sum() - counts.trace())
    row = score(predicted, test)._asdict() | {"mistakes": wrong} | more
    return pd.DataFrame([row | {"confusion": cells}])


def scores_of(table: Any, *by: str) -> dict[Any, Score]:
    """The score in each row of a table of reports, by its values in these columns."""
    rows = table.set_index(list(by))[list(Score._fields)].itertuples()
    return {key: Score(*values) for key, *values in rows}


def counts_of(row: Any) -> np.ndarray:
    """The `confusion_counts` in a report's row."""
    true, given, count = np.array(re.findall(r"\d+", row["confusion"]), int).reshape(-1, 3).T
    counts = np.zeros((max(true.max(), given.max()) + 1,) * 2, int)
    counts[true, given] = count
    return counts


def wilson(share: float, count: float) -> tuple[float, float]:
    """The 95% interval for a share observed among `count` independent samples."""
    centre = (share * count + _Z**2 / 2) / (count + _Z**2)
    half = _Z * np.sqrt(share * (1 - share) * count + _Z**2 / 4) / (count + _Z**2)
    return float(max(centre - half, 0)), float(min(centre + half, 1))


def pooled(rows: Any) -> Score:
    """One score from a table of scores on separate tests, with each run counted as one sample."""
    share, baseline = np.average(rows[["accuracy", "baseline"]], axis=0, weights=rows["frames"])
    frames, runs = int(rows["frames"].sum()), int(rows["runs"].sum())
    return Score(float(share), *wilson(share, runs), frames, runs, float(baseline))


def score_table(scores: Mapping[Any, Score], digits: int = 3) -> Any:
    """A pandas table with one row for each score."""
    import pandas as pd

    show = f"{{:.{digits}f}}".format
    rows = [
        (show(s.accuracy), f"{show(s.low)} to {show(s.high)}", s.frames, s.runs, show(s.baseline))
        for s in scores.values()
    ]
    columns = ["accuracy", "95% interval", "test frames", "test runs", "baseline"]
    return pd.DataFrame(rows, index=pd.Index(list(scores)), columns=columns)
