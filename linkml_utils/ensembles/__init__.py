"""Random rings made in other ways than by the bead-spring dynamics."""

from linkml_utils.ensembles.equilateral import equilateral_polygons

__all__ = ["equilateral_polygons"]
