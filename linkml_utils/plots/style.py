"""Colours and labels that stay the same from chapter to chapter."""

import re
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from linkml_utils.papers import FIVE_KNOTS, LINKS

# Okabe and Ito's palette for colour-blind readers, with grey for its black.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#7F7F7F", "#F0E442")
COMPONENTS = ("#2A9D8F", "#E9B44C", "#9C6BB3", "#A0A0A0", "#6F9FD8")  # unlike writhe's red and blue
# Classes that share a figure take colours that differ even with red-green colour blindness.
_BLUE, _, _, _RED, _, _SKY, _GREY, _ = COLOURS
_GOLD, _WINE = "#F0C820", "#661133"
_OF_CLASS = {
    **dict(zip(LINKS, (_GREY, _GOLD, _SKY, _BLUE, _RED, _WINE), strict=True)),
    **dict(zip(FIVE_KNOTS, (_GREY, _BLUE, _GOLD, _SKY, _RED), strict=True)),
    **{"m5^2_1": "#E69F00", "7_2": _WINE, "11n_34": "#E69F00", "11n_42": "#8877DD"},
    **{"3_1#m3_1": "#88CCEE", "3_1#3_1": "#DDCC77", "8_20": "#CC6677"},
}


def use_style() -> None:
    """Switch matplotlib to the book's look."""
    import seaborn as sns

    sns.set_theme(
        style="ticks",
        palette=list(COLOURS),
        font_scale=0.85,
        rc={
            "figure.dpi": 110,
            "figure.figsize": (6, 3.2),
            "figure.constrained_layout.use": True,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "legend.frameon": False,
        },
    )


def colour(name: str) -> str:
    """The colour of a knot or link."""
    return _OF_CLASS.get(name) or COLOURS[zlib.crc32(name.encode()) % len(COLOURS)]


def label(name: str) -> str:
    """A name set as mathematics, such as $5^2_1$; any other text is left as text."""
    if not re.fullmatch(r"(m?\d+(\^\d+|[an])?_\d+[#U]?)+", name):
        return name.replace("$", r"\$")
    text = re.sub(r"([_^])(\d+)", r"\1{\2}", name).replace("#", r"\,\#\,")
    return "$" + re.sub("[man]", r"\\mathrm{\g<0>}", text).replace("U", r"\sqcup ") + "$"


def histograms(
    values: np.ndarray, names: Sequence[str] | np.ndarray, ax: Axes, bins: Any = 60
) -> Axes:
    """One filled histogram of `values` for each name, on shared bins, as a share of that name."""
    edges = np.histogram_bin_edges(values, bins)
    for name in dict.fromkeys(names):
        own = values[np.asarray(names) == name]
        shares = np.histogram(own, edges)[0] / len(own)
        ax.stairs(shares, edges, fill=True, color=colour(name), alpha=0.35)
        ax.stairs(shares, edges, baseline=None, color=colour(name), lw=1.3, label=label(name))
    ax.set_ylabel("share of samples")
    return ax


def over_seeds(table: Any, x: str, y: str, hue: str, ax: Axes, **options: Any) -> Axes:
    """A line per `hue` through the mean of a table's rows, with bars of one standard deviation."""
    import seaborn as sns

    style = {"marker": "o", "markersize": 4, "markeredgewidth": 0, "err_style": "bars"} | options
    sns.lineplot(table, x=x, y=y, hue=hue, errorbar="sd", ax=ax, **style)
    if legend := ax.get_legend():
        legend.set_title("")
    return ax
