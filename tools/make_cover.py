"""Draw the picture on the front page and in the README."""

from pathlib import Path

import matplotlib.pyplot as plt

import linkml_utils as lu
from linkml_utils import plots

if __name__ == "__main__":
    plots.use_style()
    link = lu.simulate("Whitehead", beads=60, samples=16, seed=0)[0]
    figure, (left, right) = plt.subplots(1, 2, figsize=(7, 2.7), width_ratios=(5, 4))
    plots.draw(link, left, smooth=True)
    plots.matrix(lu.writhe_matrix(link)[0], right, sizes=link.sizes, limit=0.02)
    figure.savefig(Path(__file__).parents[1] / "book" / "_static" / "cover.png", dpi=130)
