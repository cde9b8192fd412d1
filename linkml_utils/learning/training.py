"""Training a classifier with PyTorch Lightning, quietly and repeatably."""

import gc
import logging
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import lightning
import numpy as np
import pandas as pd
import torch
from lightning.pytorch.callbacks import EarlyStopping, LambdaCallback
from torch import nn
from torch.utils.data import BatchSampler, DataLoader, RandomSampler, TensorDataset
from torchmetrics.functional.classification import multiclass_accuracy

from linkml_utils.conformations import Conformations
from linkml_utils.learning.networks import three_layers
from linkml_utils.learning.samples import Samples
from linkml_utils.progress import progress_bar

Examples = tuple[np.ndarray, np.ndarray]  # inputs, (frames, ...), and labels, (frames,)


class Classifier(lightning.LightningModule):
    """Layers that give one logit per class, trained on cross-entropy by Adam."""

    def __init__(self, layers: nn.Module, rate: float = 1e-3) -> None:
        super().__init__()
        self.layers, self.rate = layers, rate
        self.history = pd.DataFrame()

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return self.layers(inputs)

    def _step(self, batch: Sequence[torch.Tensor], stage: str) -> torch.Tensor:
        inputs, labels = batch
        logits = self(inputs)
        loss = nn.functional.cross_entropy(logits, labels)
        accuracy = multiclass_accuracy(logits, labels, logits.shape[1], average="micro")
        measures = {f"{stage} loss": loss, f"{stage} accuracy": accuracy}
        self.log_dict(measures, on_step=False, on_epoch=True, batch_size=len(labels))
        return loss

    def training_step(self, batch: Sequence[torch.Tensor]) -> torch.Tensor:
        return self._step(batch, "training")

    def validation_step(self, batch: Sequence[torch.Tensor]) -> torch.Tensor:
        return self._step(batch, "validation")

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.parameters(), lr=self.rate, fused=True)

    @torch.no_grad()
    def probabilities(self, inputs: np.ndarray) -> np.ndarray:
        """Each class's softmax probability, (frames, classes)."""
        self.eval()
        batches = torch.as_tensor(inputs, dtype=torch.float32).split(512)
        return torch.cat([self(batch.to(self.device)).softmax(1) for batch in batches]).numpy(
            force=True
        )

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        """The likeliest label, (frames,)."""
        return self.probabilities(inputs).argmax(axis=1)


def fit(
    make_layers: Callable[[], nn.Module],
    training: Examples,
    validation: Examples,
    *,
    epochs: int = 20,
    batch: int = 256,
    rate: float = 1e-3,
    patience: int = 5,
    min_gain: float = 0.05,
    seed: int = 0,
) -> Classifier:
    """Train new layers; the defaults are the link paper's.

    Training stops once `patience` epochs pass without the validation loss falling `min_gain` below
    its last such record. The last epoch's weights are kept, and `.history` has a row per epoch.
    """
    torch.manual_seed(seed)
    model = Classifier(make_layers(), rate)
    rows = []
    with _quiet(), progress_bar(epochs, "train", "epoch") as bar:

        def record(trainer: lightning.Trainer, _: Any) -> None:
            rows.append({name: float(value) for name, value in trainer.callback_metrics.items()})
            bar.update()

        stop = EarlyStopping("validation loss", min_delta=min_gain, patience=patience)
        lightning.Trainer(
            max_epochs=epochs,
            callbacks=[stop, LambdaCallback(on_train_epoch_end=record)],
            devices=1,
            logger=False,
            enable_checkpointing=False,
            enable_model_summary=False,
            enable_progress_bar=False,
            num_sanity_val_steps=0,
        ).fit(model, _batches(training, batch, True), _batches(validation, batch, False))
    model.trainer = None  # it holds the data, in reference cycles that would linger
    model.zero_grad()
    gc.collect()
    model.history = pd.DataFrame(rows, index=pd.RangeIndex(1, len(rows) + 1, name="epoch"))
    return model


def fit_three_layers(
    view: Callable[[Conformations], np.ndarray],
    training: Samples,
    validation: Samples,
    factors: Iterable[float],
    **settings: Any,
) -> dict[float, Classifier]:
    """The link paper's network, trained on `view(curves)` once for each scale factor."""
    first, second = ((view(part.curves), part.label) for part in (training, validation))
    shape = first[0][0].size, len(training.names)
    return {f: fit(partial(three_layers, *shape, f), first, second, **settings) for f in factors}


def best(candidates: Mapping[Any, Classifier]) -> Classifier:
    """The one that ended with the lowest validation loss."""
    return min(candidates.values(), key=lambda model: model.history["validation loss"].iloc[-1])


def _batches(examples: Examples, size: int, shuffle: bool) -> DataLoader[Any]:
    inputs, labels = examples
    data = TensorDataset(
        torch.as_tensor(inputs, dtype=torch.float32), torch.as_tensor(labels).long()
    )
    order = RandomSampler(data) if shuffle else range(len(data))
    # Indexing a whole batch at once is many times faster than stacking it row by row.
    return DataLoader(data, sampler=BatchSampler(order, size, drop_last=False), batch_size=None)


@contextmanager
def _quiet() -> Iterator[None]:
    """Silence Lightning's banners, and its advice on workers, which data in memory do not need."""
    loggers = [logging.getLogger(f"lightning.{part}") for part in ("pytorch", "fabric")]
    levels = [logger.level for logger in loggers]
    for logger in loggers:
        logger.setLevel(logging.WARNING)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*does not have many workers")
            warnings.filterwarnings("ignore", ".*LeafSpec")
            yield
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)
