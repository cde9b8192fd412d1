"""Writhe matrices and confusion matrices."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from linkml_utils.learning.samples import Samples
from linkml_utils.learning.scores import confusion_counts
from linkml_utils.plots.style import label


def matrix(
    values: np.ndarray,
    ax: Axes | None = None,
    *,
    sizes: Sequence[int] = (),
    limit: float | None = None,
    colourbar: str | None = "writhe density",
) -> Axes:
    """One writhe matrix, (beads, beads), red for positive and blue for negative.

    Args:
        sizes: Beads per component, to rule off the blocks.
        limit: The value at which the colours saturate; by default the largest magnitude.
        colourbar: The colour bar's label, or None for no bar.
    """
    if np.ndim(values) != 2:
        raise ValueError(f"draw one matrix, such as matrices[0], not an array {np.shape(values)}")
    ax = ax or plt.subplots(figsize=(4.2, 3.4))[1]
    limit = limit or float(np.abs(values).max()) or 1.0
    image = ax.imshow(values, cmap="RdBu_r", vmin=-limit, vmax=limit)
    for edge in np.cumsum(sizes)[:-1] - 0.5:
        ax.axhline(edge, color="0.3", lw=0.6)
        ax.axvline(edge, color="0.3", lw=0.6)
    ax.set(xlabel="bond q", ylabel="bond p")
    ax.spines[:].set_visible(True)
    if colourbar is not None:
        ax.figure.colorbar(image, ax=ax, label=colourbar, shrink=0.8)
    return ax


def confusion(predicted: np.ndarray, test: Samples, ax: Axes | None = None) -> Axes:
    """The percentage of each true class (row) that was given each name (column)."""
    return confusion_of_counts(confusion_counts(predicted, test), test.names, ax)


def confusion_of_counts(counts: np.ndarray, names: Sequence[str], ax: Axes | None = None) -> Axes:
    """The same from counts, (true classes, predicted classes)."""
    import seaborn as sns

    ax = ax or plt.subplots(figsize=(3.4, 3.4))[1]
    shares = 100 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    text = [["" if not s else "<1" if s < 0.5 else f"{s:.0f}" for s in row] for row in shares]
    names = [label(name) for name in names]
    sns.heatmap(
        shares,
        ax=ax,
        annot=np.array(text),
        fmt="",
        annot_kws={"size": "small"},
        cmap="Greens",
        vmin=0,
        vmax=100,
        cbar=False,
        square=True,
        xticklabels=names,
        yticklabels=names,
    )
    ax.set(xlabel="predicted", ylabel="true")
    ax.tick_params(length=0, labelrotation=0)
    return ax
