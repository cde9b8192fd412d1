"""Classes that share a figure can be told apart by readers with red-green colour blindness."""

from itertools import combinations

import numpy as np
import pytest
from matplotlib.colors import to_rgb

from linkml_utils import plots
from linkml_utils.papers import FIVE_KNOTS, LINKS

# On linear RGB, from Machado, Oliveira and Fernandes (2009), at full severity.
EYES = {
    "usual": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
}
TO_XYZ = np.array([[0.412, 0.358, 0.180], [0.213, 0.715, 0.072], [0.019, 0.119, 0.950]])
GROUPS = [
    *(LINKS, FIVE_KNOTS, ("5^2_1", "m5^2_1"), ("5_1", "7_2")),
    *(("3_1#m3_1", "3_1#3_1", "8_20"), ("0_1", "11n_34", "11n_42")),
]


def least_difference(colours, eye):
    """The smallest CIELAB distance between any two, as this eye sees them."""
    seen = np.clip(np.array([to_rgb(each) for each in colours]) ** 2.2 @ np.transpose(eye), 0, 1)
    x, y, z = np.cbrt(np.maximum(seen @ TO_XYZ.T / TO_XYZ.sum(axis=1), 0.003)).T
    lab = np.column_stack([116 * y, 500 * (x - y), 200 * (y - z)])
    return min(np.linalg.norm(a - b) for a, b in combinations(lab, 2))


@pytest.mark.parametrize("eye", EYES)
def test_colours_stay_distinct(eye):
    for colours in (plots.COMPONENTS[:3], *(map(plots.colour, group) for group in GROUPS)):
        assert least_difference(list(colours), EYES[eye]) > 20


def test_a_red_and_a_green_do_not():
    pair = "#AA5533", "#668833"
    assert least_difference(pair, EYES["deuteranopia"]) < 20 < least_difference(pair, EYES["usual"])
