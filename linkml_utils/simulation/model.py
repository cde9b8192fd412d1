"""The bead-spring polymer that both engines simulate, in Lennard-Jones units with mass 1."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from linkml_utils.conformations import Conformations

# Raise this when a change alters the distribution of samples, to retire stored results.
PHYSICS = 1

CUTOFF = 2 ** (1 / 6)  # where the Lennard-Jones repulsion ends
FENE_K, FENE_R0 = 30.0, 1.5
HARMONIC_K, HARMONIC_R0 = 100.0, 1.1  # K (r - r0)**2, with no factor of one half
BOND = 0.97  # a FENE bond's mean length at T = 1
BURST = 0.1  # once 1 - (r / R0)**2 falls below this, LAMMPS caps the force and warns


@dataclass(frozen=True)
class Physics:
    """The adjustable constants. Friction is the inverse of LAMMPS's damping time."""

    temperature: float = 1.0
    stiffness: float = 10.0
    friction: float = 0.1
    timestep: float = 0.01

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not (0 < value < math.inf or (name, value) == ("stiffness", 0)):
                least = "zero or more" if name == "stiffness" else "above zero"
                raise ValueError(f"{name} must be a finite number, {least}, not {value}")


def safe_timestep(temperature: float, stiffness: float, friction: float) -> float:
    """The papers' 0.01, shortened where beads are faster, bends stiffer or the drag stronger."""
    return 0.01 / math.sqrt(max(1, temperature, stiffness / 100, (friction / 2) ** 2))


def relaxation_steps(beads: int, physics: Physics) -> int:
    """Roughly the autocorrelation time of an unknotted ring's size, which is its slowest motion.

    The form is Rouse's, proportional to friction and to the square of the length. The constants
    are fitted to runs of 30 to 400 beads, at stiffness 0 to 50 and temperature 0.1 to 2.
    """
    persistence = min(physics.stiffness / physics.temperature, 10)
    time = beads**2 * (physics.friction + 0.03) * (3 + persistence) / 310
    return round(
        max(time / math.sqrt(physics.temperature), 1 / physics.friction) / physics.timestep
    )


class Schedule(NamedTuple):
    """Steps with harmonic bonds, then FENE steps to the first frame and between frames."""

    harmonic: int
    warmup: int
    every: int
    frames: int

    @property
    def steps(self) -> int:
        return self.harmonic + self.warmup + self.every * (self.frames - 1)


def energies(curves: Conformations, stiffness: float = 10.0) -> dict[str, np.ndarray]:
    """The "bond", "bend" and "pair" energies per bead, each (frames,), as LAMMPS divides them.

    The repulsion between bonded beads counts as bond energy.
    """
    from scipy.spatial import KDTree

    def repulsion(r: np.ndarray) -> np.ndarray:
        return np.where(r < CUTOFF, 4 * (r**-12.0 - r**-6.0) + 1, 0)

    successor = curves.successor
    bonded = np.flatnonzero(successor != np.arange(len(successor)))
    joints = bonded[np.isin(successor[bonded], bonded)]
    bonds = curves.bonds.astype(float)
    length = np.linalg.norm(bonds, axis=-1)
    r = length[:, bonded]
    spring = -0.5 * FENE_K * FENE_R0**2 * np.log(1 - (r / FENE_R0) ** 2) + repulsion(r)
    cosine = (bonds[:, joints] * bonds[:, successor[joints]]).sum(axis=-1)
    cosine /= length[:, joints] * length[:, successor[joints]]
    pair = np.zeros(len(curves))
    for frame, xyz in enumerate(curves.xyz.astype(float)):
        i, j = KDTree(xyz).query_pairs(CUTOFF, output_type="ndarray").T
        free = (successor[i] != j) & (successor[j] != i)
        pair[frame] = repulsion(np.linalg.norm(xyz[i[free]] - xyz[j[free]], axis=-1)).sum()
    totals = {
        "bond": spring.sum(axis=1),
        "bend": stiffness * (1 - cosine).sum(axis=1),
        "pair": pair,
    }
    return {term: total / len(successor) for term, total in totals.items()}
