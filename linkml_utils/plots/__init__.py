"""The book's figures, in one style. Importing this module loads matplotlib."""

from linkml_utils.plots.curves import best_view, draw, gallery
from linkml_utils.plots.matrices import confusion, confusion_of_counts, matrix
from linkml_utils.plots.style import (
    COLOURS,
    COMPONENTS,
    colour,
    histograms,
    label,
    over_seeds,
    use_style,
)
from linkml_utils.plots.views import View, animation, matrix_view, rotatable

__all__ = [
    "COLOURS",
    "COMPONENTS",
    "View",
    "animation",
    "best_view",
    "colour",
    "confusion",
    "confusion_of_counts",
    "draw",
    "gallery",
    "histograms",
    "label",
    "matrix",
    "matrix_view",
    "over_seeds",
    "rotatable",
    "use_style",
]
