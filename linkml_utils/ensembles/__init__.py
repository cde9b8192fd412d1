"""Random rings made in other ways than by the bead-spring dynamics.

The generators of a named knot or link take `beads` per component and share the `samples` among
`runs` independent Markov chains. Each begins from a random braid of its own, and every frame is
checked to be of the named type. Frames come run by run, as float32. A knot that does not fit
raises a ValueError.
"""

from linkml_utils.ensembles.crankshaft import confined, freely_jointed
from linkml_utils.ensembles.equilateral import equilateral_polygons
from linkml_utils.ensembles.lattice import lattice_polygons

__all__ = ["confined", "equilateral_polygons", "freely_jointed", "lattice_polygons"]
