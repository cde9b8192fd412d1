"""Training for a set number of steps on ever fresh batches, with a rate that falls to zero."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.overrides import TorchFunctionMode

from linkml_utils.conformations import Conformations
from linkml_utils.learning.networks import has_brief_floats
from linkml_utils.learning.samples import Samples
from linkml_utils.learning.training import Classifier, Examples, run_trainer
from linkml_utils.profiles import writhe_tiles
from linkml_utils.shapes import renumbered

Lesson = Callable[[np.random.Generator], Examples]  # draws one batch

_REPORTS = 10


class _FullFloats(TorchFunctionMode):
    """Keeps Muon in float32. It asks for bfloat16, which is tens of times slower if emulated."""

    def __torch_function__(self, function: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        if function is torch.Tensor.bfloat16 and args[0].is_cpu and not has_brief_floats():
            function = torch.Tensor.clone
        return function(*args, **(kwargs or {}))


class Annealed(Classifier):
    """Trained by Muon, which needs far fewer steps than Adam, where a layer is a hidden matrix."""

    def __init__(self, layers: nn.Module, rate: float, steps: int) -> None:
        super().__init__(layers, rate, brief=True)
        self.steps, self.automatic_optimization = steps, False

    def configure_optimizers(self) -> Any:
        _, *hidden, _ = (each for each in self.parameters() if each.ndim > 1)
        hidden = [each for each in hidden if each.ndim == 2]
        others = [each for each in self.parameters() if all(each is not h for h in hidden)]
        optimisers = [
            torch.optim.Muon(hidden, lr=self.rate, weight_decay=0.05),
            torch.optim.AdamW(others, lr=0.3 * self.rate, fused=True),
        ]

        def share(step: int) -> float:
            done = step / self.steps
            return min(0.01 + done / 0.03, 1, (1 - done) / 0.7)

        self.schedules = [torch.optim.lr_scheduler.LambdaLR(each, share) for each in optimisers]
        return optimisers

    def training_step(self, batch: Sequence[torch.Tensor]) -> torch.Tensor:
        self.zero_grad()
        loss = self._step(batch, "training")
        loss.backward()
        with _FullFloats():
            for schedule in self.schedules:
                schedule.optimizer.step()
                schedule.step()
        return loss.detach()


def anneal(
    make_layers: Callable[[], nn.Module],
    lesson: Lesson,
    validation: Examples,
    *,
    steps: int,
    rate: float = 0.01,
    seed: int = 0,
) -> Classifier:
    """Train new layers on about `steps` batches. `.history` has a row for each tenth of them."""
    torch.manual_seed(seed)
    rng, length = np.random.default_rng(seed), -(-steps // _REPORTS)

    class Batches:
        def __iter__(self) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
            for _ in range(length):
                inputs, labels = lesson(rng)
                yield torch.as_tensor(inputs, dtype=torch.float32), torch.as_tensor(labels).long()

    model = Annealed(make_layers(), rate, length * _REPORTS)
    return run_trainer(model, Batches(), validation, 256, _REPORTS, [])


def tile_lesson(samples: Samples, arcs: int = 25, batch: int = 256) -> Lesson:
    """Batches of tiles, with every ring counted from a random bead and half of them backwards."""

    def lesson(rng: np.random.Generator) -> Examples:
        chosen = rng.integers(len(samples), size=batch)
        tiles = writhe_tiles(renumbered(samples.curves[chosen], rng), arcs, cores=1)
        tiles[::2] = tiles[::2, ::-1, ::-1]
        return tiles, samples.label[chosen]

    return lesson


def averaged(model: Classifier, curves: Conformations, arcs: int = 25) -> np.ndarray:
    """The model's probabilities, averaged over both directions and two ways of cutting the arcs."""
    order = np.concatenate(
        [
            np.roll(np.arange(beads.start, beads.stop), size // (2 * arcs))
            for beads, size in zip(curves.slices, curves.sizes, strict=True)
        ]
    )
    total = np.zeros(1, np.float32)
    for cut in (curves, replace(curves, xyz=curves.xyz[:, order])):
        tiles = writhe_tiles(cut, arcs)
        total = (
            total + model.probabilities(tiles) + model.probabilities(tiles[:, ::-1, ::-1].copy())
        )
    return total / 4
