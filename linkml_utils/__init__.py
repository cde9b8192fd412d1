"""Simulate knotted and linked polymers, compute their writhe and name them exactly."""

from linkml_utils.classifier.classification import Guess, classify
from linkml_utils.conformations import Conformations, concatenate
from linkml_utils.files import ReadError, read, save, stream
from linkml_utils.profiles import writhe_profile, writhe_tiles
from linkml_utils.shapes import closed_braid, resample
from linkml_utils.simulation.model import energies
from linkml_utils.simulation.sampling import simulate
from linkml_utils.simulation.starts import starting_shape
from linkml_utils.topology.diagram import Diagram, project
from linkml_utils.topology.identity import Identity, identify
from linkml_utils.topology.location import Arc, locate
from linkml_utils.topology.table import standard_name
from linkml_utils.writhe import block_sums, linking_number, writhe, writhe_matrix

__all__ = [
    "Arc",
    "Conformations",
    "Diagram",
    "Guess",
    "Identity",
    "ReadError",
    "block_sums",
    "classify",
    "closed_braid",
    "concatenate",
    "energies",
    "identify",
    "linking_number",
    "locate",
    "project",
    "read",
    "resample",
    "save",
    "simulate",
    "standard_name",
    "starting_shape",
    "stream",
    "writhe",
    "writhe_matrix",
    "writhe_profile",
    "writhe_tiles",
]
