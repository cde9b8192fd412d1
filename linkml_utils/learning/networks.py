"""The networks that more than one chapter trains."""

import torch
from torch import nn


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
