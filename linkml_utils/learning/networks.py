"""The two papers' networks."""

import math

import numpy as np
import torch
from torch import nn

Shape = tuple[int, ...]


def has_brief_floats() -> bool:
    """Whether the processor multiplies bfloat16 numbers itself."""
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def brief_floats(wanted: bool = True) -> torch.autocast:
    """A context for computing in bfloat16, several times faster, if the processor has it."""
    return torch.autocast("cpu", torch.bfloat16, enabled=wanted and has_brief_floats())


class Scale(nn.Module):
    """Multiplies its input by a constant."""

    def __init__(self, factor: float) -> None:
        super().__init__()
        self.factor = factor

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return self.factor * inputs


def three_layers(size: int, classes: int, factor: float) -> nn.Module:
    """The link paper's network, for inputs of `size` numbers."""
    return nn.Sequential(
        nn.Flatten(),
        Scale(factor),
        nn.Linear(size, 128),
        nn.ReLU(),
        nn.Linear(128, 64),
        nn.ReLU(),
        nn.Linear(64, classes),
    )


class Standardise(nn.Module):
    """Shifts and scales every input alike, to the mean 0 and deviation 1 of some examples."""

    def __init__(self, examples: np.ndarray) -> None:
        super().__init__()
        self.mean, self.deviation = float(examples.mean()), float(examples.std())

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return (inputs - self.mean) / self.deviation


def feed_forward(shape: Shape, outputs: Shape) -> nn.Module:
    """The knot paper's FFNN: four layers of 320 units."""
    layers: list[nn.Module] = [nn.Flatten()]
    for size in (math.prod(shape), 320, 320, 320):
        layers += [nn.Linear(size, 320), nn.ReLU()]
    return nn.Sequential(*layers, nn.Linear(320, math.prod(outputs)), nn.Unflatten(1, outputs))


class Recurrent(nn.Module):
    """The knot paper's RNN: four LSTMs of 100 units, of which the second reads both ways.

    Args:
        shape: Of one input, (beads, ...).
        outputs: (classes,) for one answer at the end, or (classes, beads) for one per bead.
        stride: Beads read at each step. The paper reads one; more is as many times faster.
    """

    def __init__(self, shape: Shape, outputs: Shape, stride: int = 1) -> None:
        super().__init__()
        self.steps, self.classes, self.per_bead = shape[0] // stride, outputs[0], len(outputs) > 1
        self.stack = nn.ModuleList(
            nn.LSTM(size, 100, batch_first=True, bidirectional=level == 1)
            for level, size in enumerate((math.prod(shape) // self.steps, 100, 200, 100))
        )
        self.head = nn.Linear(100, outputs[0] * (stride if self.per_bead else 1))
        # Keras's starting weights. Under torch's, a signal fades away on its path up the stack.
        for name, values in self.stack.named_parameters():
            if "weight" in name:
                (nn.init.orthogonal_ if "hh" in name else nn.init.xavier_uniform_)(values)
            else:
                nn.init.zeros_(values).data[100:200] = 0.5  # the forget gate has two biases

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        states = inputs.reshape(len(inputs), self.steps, -1)
        for lstm in self.stack:
            states, _ = lstm(states)
        if self.per_bead:
            return self.head(states).reshape(len(inputs), -1, self.classes).mT
        return self.head(states[:, -1])
