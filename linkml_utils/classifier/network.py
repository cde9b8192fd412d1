"""A trained ring network with its class names and calibration, and the file that holds them."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import save_file

from linkml_utils.conformations import Conformations
from linkml_utils.learning.networks import brief_floats
from linkml_utils.learning.ring import RingNetwork
from linkml_utils.profiles import writhe_tiles
from linkml_utils.simulation.relaxation import relax

VERSION = 1
FILES = {1: "knots.safetensors", 2: "links.safetensors"}  # by the number of components
FRAMES = 4  # relaxed shapes of each curve, whose logits are averaged


@dataclass(frozen=True, eq=False)
class Network:
    """Layers whose last logit stands for "none of these" and whose others follow `names`.

    Attributes:
        sharpness: The factors on the logits that calibrate them, without relaxation and with it.
    """

    layers: RingNetwork
    names: tuple[str, ...]
    sharpness: tuple[float, float] = (1.0, 1.0)

    def logits(
        self, rings: Conformations, relaxed: bool, seed: int = 0
    ) -> tuple[np.ndarray, np.ndarray]:
        """The logits of the curves that could be relaxed, and a flag for each that says which."""
        fits, frames = np.ones(len(rings), bool), FRAMES if relaxed else 1
        if relaxed:
            rings, fits = relax(rings, frames=frames, seed=seed, cores=1)
        if not fits.any():
            return np.empty((0, len(self.names) + 1), np.float32), fits
        tiles = torch.from_numpy(writhe_tiles(rings, self.layers.arcs, cores=1))
        with torch.inference_mode(), brief_floats():
            logits = torch.cat([self.layers(batch) for batch in tiles.split(128)]).float()
        return logits.numpy().reshape(fits.sum(), frames, -1).mean(axis=1), fits

    def calibrated(self, logits: np.ndarray, relaxed: bool) -> np.ndarray:
        """Probabilities from logits, (curves, names + 1)."""
        return torch.from_numpy(logits * self.sharpness[relaxed]).double().softmax(1).numpy()

    def save(self, path: Path) -> None:
        about = {"shape": self.layers.shape, "names": self.names, "sharpness": self.sharpness}
        state = {name: weights.half() for name, weights in self.layers.state_dict().items()}
        save_file(state, path, {"version": str(VERSION), "network": json.dumps(about)})

    @classmethod
    def load(cls, path: Path) -> "Network":
        with safe_open(path, "pt") as file:
            if (version := (file.metadata() or {}).get("version")) != str(VERSION):
                raise ValueError(f"{path} has weights of version {version}, not {VERSION}")
            about = json.loads(file.metadata()["network"])
            with torch.random.fork_rng(devices=[]):  # the caller's random numbers stay as they are
                layers = RingNetwork(**about["shape"])
            layers.load_state_dict({name: file.get_tensor(name) for name in layers.state_dict()})
        return cls(layers.eval(), tuple(about["names"]), tuple(about["sharpness"]))


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep torch from starting threads of its own, while batches are shared among the cores."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@cache
def shipped(components: int) -> Network:
    """The package's own network for knots (1) or links (2)."""
    return Network.load(Path(__file__).with_name(FILES[components]))
