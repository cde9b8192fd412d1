"""Simulate knotted and linked polymers, compute their writhe and name them exactly."""

from linkml_utils.conformations import Conformations, concatenate

__all__ = ["Conformations", "concatenate"]
