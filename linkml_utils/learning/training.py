"""Training a classifier with PyTorch Lightning, quietly and repeatably."""

import copy
import gc
import logging
import math
import time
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
from linkml_utils.learning.networks import Shape, Standardise, brief_floats, three_layers
from linkml_utils.learning.samples import Samples
from linkml_utils.progress import progress_bar

Examples = tuple[np.ndarray, np.ndarray]  # inputs, (frames, ...), and labels, (frames,)

_HISTORY = "history/"


class Classifier(lightning.LightningModule):
    """Layers that give one logit per class, trained on cross-entropy by Adam.

    With `brief` they compute in bfloat16 where the processor has it.
    """

    def __init__(self, layers: nn.Module, rate: float = 1e-3, brief: bool = False) -> None:
        super().__init__()
        self.layers, self.rate, self.brief = layers, rate, brief
        self.history = pd.DataFrame()

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        with brief_floats(self.brief):
            return self.layers(inputs).float()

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

    def weights(self) -> dict[str, np.ndarray]:
        """The layers' weights, as float16, and the history: what `restored` takes."""
        state = {name: w.half().numpy(force=True) for name, w in self.layers.state_dict().items()}
        return state | {_HISTORY + str(name): row.to_numpy() for name, row in self.history.items()}


def restored(layers: nn.Module, weights: Mapping[str, np.ndarray]) -> Classifier:
    """These layers, given the `weights()` of a trained classifier of the same shape."""
    history = {name: values for name, values in weights.items() if name.startswith(_HISTORY)}
    layers.load_state_dict({n: torch.tensor(w) for n, w in weights.items() if n not in history})
    model = Classifier(layers, brief=True)
    model.history = pd.DataFrame(history).rename(columns=lambda name: name.removeprefix(_HISTORY))
    model.history.index = pd.RangeIndex(1, len(model.history) + 1, name="epoch")
    return model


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
    keep_best: bool = False,
    brief: bool = False,
    seed: int = 0,
) -> Classifier:
    """Train new layers; the defaults are the link paper's.

    Training stops once `patience` epochs pass without the validation loss falling `min_gain` below
    its last such record. The last epoch's weights are kept, or with `keep_best` those of the
    lowest validation loss, and `.history` has a row per epoch.
    """
    torch.manual_seed(seed)
    model = Classifier(make_layers(), rate, brief)
    stop = EarlyStopping("validation loss", min_delta=min_gain, patience=patience)
    kept: dict[str, Any] = {"loss": math.inf}

    def remember(trainer: lightning.Trainer, _: Any) -> None:
        if keep_best and (loss := trainer.callback_metrics["validation loss"]) < kept["loss"]:
            kept.update(loss=float(loss), state=copy.deepcopy(model.state_dict()))

    callbacks = [stop, LambdaCallback(on_train_epoch_end=remember)]
    run_trainer(model, _batches(training, batch, True), validation, batch, epochs, callbacks)
    if "state" in kept:
        model.load_state_dict(kept["state"])
    return model


def run_trainer(
    model: Classifier,
    batches: Iterable[Any],
    validation: Examples,
    batch: int,
    epochs: int,
    callbacks: Sequence[lightning.Callback],
) -> Classifier:
    """Hand the model to Lightning, and fill in its history."""
    rows, began = [], time.process_time()
    with _quiet(), progress_bar(epochs, "train", "epoch") as bar:

        def record(trainer: lightning.Trainer, _: Any) -> None:
            measures = {name: float(value) for name, value in trainer.callback_metrics.items()}
            rows.append(measures | {"core seconds": time.process_time() - began})
            bar.update()

        lightning.Trainer(
            max_epochs=epochs,
            callbacks=[*callbacks, LambdaCallback(on_train_epoch_end=record)],
            devices=1,
            logger=False,
            enable_checkpointing=False,
            enable_model_summary=False,
            enable_progress_bar=False,
            num_sanity_val_steps=0,
        ).fit(model, batches, _batches(validation, batch, False))
    model.trainer = None  # it holds the data, in reference cycles that would linger
    model.zero_grad()
    gc.collect()
    model.history = pd.DataFrame(rows, index=pd.RangeIndex(1, len(rows) + 1, name="epoch"))
    return model


def fit_knot_network(
    network: Callable[[Shape, Shape], nn.Module],
    training: Examples,
    validation: Examples,
    **settings: Any,
) -> Classifier:
    """`network(input shape, output shape)` behind a `Standardise`, by the knot paper's rules.

    Labels are (frames,), or (frames, beads) for an answer at each bead.
    """
    inputs, labels = training
    shapes = inputs.shape[1:], (int(labels.max()) + 1, *labels.shape[1:])
    rules: dict[str, Any] = {"epochs": 200, "patience": 10, "min_gain": 0.001}
    return fit(
        lambda: nn.Sequential(Standardise(inputs[:: 1 + len(inputs) // 10_000]), network(*shapes)),
        training,
        validation,
        **rules | {"keep_best": True, "brief": True} | settings,
    )


def fit_three_layers(
    view: Callable[[Conformations], np.ndarray],
    training: Samples,
    validation: Samples,
    factors: Iterable[float],
    **settings: Any,
) -> dict[float, Classifier]:
    """The link paper's network, trained on `view(curves)` once for each scale factor."""
    first, second = training.examples(view), validation.examples(view)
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
