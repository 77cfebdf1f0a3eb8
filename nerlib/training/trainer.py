"""The training loop of all networks: seeded and resumable, with optional early stopping."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import Protocol

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from nerlib.training.checkpoints import TrainingState
from nerlib.training.progress import ProgressLog
from nerlib.training.tracking.history import TrainingHistory
from nerlib.utils.arrays import Array

_WARMUP_FRACTION = 0.06

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class OptimizationConfig:
    """Optimizer and schedule settings. The field names are TOML keys.

    Attributes:
        epochs: The maximum number of epochs.
        learning_rate: The peak learning rate.
        weight_decay: The optimizer's weight decay.
        decay: Divides the learning rate by `1 + decay * epoch`. If None, the learning rate has a
            linear warmup and then decreases linearly to zero.
        clip: The maximum gradient norm.
        patience: Stop after this many epochs without improvement, and keep the best epoch.
        checkpoint_interval: The number of epochs between checkpoints.
    """

    epochs: int
    learning_rate: float
    weight_decay: float = 0.01
    decay: float | None = None
    clip: float = 1.0
    patience: int | None = None
    checkpoint_interval: int = 1


@dataclass(frozen=True, kw_only=True)
class TokenBatchingConfig(OptimizationConfig):
    """Optimization with batches of about `batch_tokens` tokens."""

    batch_tokens: int


class Batches[Batch](Protocol):
    """One epoch's batches, such as a list or a `DataLoader`."""

    def __iter__(self) -> Iterator[Batch]: ...

    def __len__(self) -> int: ...


def fit_model[Batch](
    model: nn.Module,
    optimizers: Sequence[Optimizer],
    config: OptimizationConfig,
    *,
    create_batches: Callable[[np.random.Generator], Batches[Batch]],
    compute_loss: Callable[[Batch, int], Tensor],
    seed: int,
    evaluate: Callable[[], dict[str, float]] = dict,
    checkpoint_path: Path | None = None,
) -> TrainingHistory:
    """Train `model` in place, and return the loss, duration and scores of each epoch.

    Args:
        model: The model to train. It is left in evaluation mode.
        optimizers: Their learning rates are the peak rates of the schedule.
        config: The schedule, gradient clipping and early stopping.
        create_batches: Returns one epoch's batches, given that epoch's random generator.
        compute_loss: Returns the loss of a batch, given the index of the epoch.
        seed: Seeds each epoch, so that a resumed run gives the same weights as a continuous one.
        evaluate: Returns development scores by name. Early stopping maximizes their sum.
        checkpoint_path: A file to resume from if it exists, and to save to.
    """
    peak_rates = [group["lr"] for group in _get_parameter_groups(optimizers)]
    parameters = get_trainable_parameters(model)
    state = TrainingState(model, optimizers)
    if checkpoint_path and checkpoint_path.exists():
        state.load_checkpoint(checkpoint_path)
        logger.info("resuming after epoch %d from %s", len(state.history), checkpoint_path)
    groups = _get_parameter_groups(optimizers)  # loading a checkpoint replaces the groups

    def run_step(batch: Batch, rate_factor: float) -> Tensor:
        loss = compute_loss(batch, len(state.history))
        loss.backward()
        nn.utils.clip_grad_norm_(parameters, config.clip, foreach=True)
        for group, peak_rate in zip(groups, peak_rates, strict=True):
            group["lr"] = peak_rate * rate_factor
        for optimizer in optimizers:
            optimizer.step()
        model.zero_grad()
        return loss.detach()

    with ProgressLog("training", "steps") as progress:
        for epoch in range(len(state.history), config.epochs):
            if _should_stop_early(state.history, config.patience):
                progress.total = progress.n
                break
            start_time, losses = perf_counter(), []
            torch.manual_seed(seed * 1000 + epoch)
            batches = create_batches(np.random.default_rng([seed, epoch]))
            step_count = len(batches)
            progress.total = progress.n + step_count * (config.epochs - epoch)
            model.train()
            for step, batch in enumerate(batches, 1):
                rate_factor = _compute_rate_factor(config, epoch, step / step_count)
                losses.append(run_step(batch, rate_factor))
                progress.update()
            model.eval()
            loss, seconds = torch.stack(losses).mean().item(), perf_counter() - start_time
            state.history.append({"loss": loss, "seconds": seconds, "scores": evaluate()})
            _finish_epoch(state, config, checkpoint_path)
    model.load_state_dict(state.best_weights, strict=False)
    model.eval()
    return state.history


def get_trainable_parameters(model: nn.Module) -> list[nn.Parameter]:
    """Return the parameters of `model` that are not frozen."""
    return [parameter for parameter in model.parameters() if parameter.requires_grad]


def batch_by_length(
    lengths: Array, batch_size: int, rng: np.random.Generator, sizes: Array | None = None
) -> list[Array]:
    """Return shuffled batches of item indices, each with items of similar length.

    Args:
        lengths: The length of each item.
        batch_size: The approximate sum of `sizes` in a batch.
        rng: Breaks ties between lengths, and shuffles the batches.
        sizes: The size of each item. Defaults to `lengths`.
    """
    order = np.argsort(lengths + rng.random(len(lengths)))
    batch_ids = (np.cumsum((lengths if sizes is None else sizes)[order]) - 1) // batch_size
    batches = np.split(order, np.flatnonzero(np.diff(batch_ids)) + 1)
    return [batches[index] for index in rng.permutation(len(batches))]


def _get_parameter_groups(optimizers: Sequence[Optimizer]) -> list[dict]:
    return [group for optimizer in optimizers for group in optimizer.param_groups]


def _compute_rate_factor(config: OptimizationConfig, epoch: int, epoch_fraction: float) -> float:
    if config.decay is not None:
        return 1 / (1 + config.decay * epoch)
    fraction = (epoch + epoch_fraction) / config.epochs
    return min(fraction / _WARMUP_FRACTION, (1 - fraction) / (1 - _WARMUP_FRACTION))


def _count_epochs_since_best(history: TrainingHistory) -> int:
    best_index = int(np.argmax([sum(epoch["scores"].values()) for epoch in history]))
    return len(history) - 1 - best_index


def _should_stop_early(history: TrainingHistory, patience: int | None) -> bool:
    return bool(patience and history and _count_epochs_since_best(history) >= patience)


def _finish_epoch(
    state: TrainingState, config: OptimizationConfig, checkpoint_path: Path | None
) -> None:
    """Keep the weights if they are the best so far, save the checkpoint, and log the epoch."""
    if config.patience and _count_epochs_since_best(state.history) == 0:
        state.best_weights = {
            name: parameter.detach().clone() for name, parameter in state.model.named_parameters()
        }
    remaining_epochs = config.epochs - len(state.history)
    if checkpoint_path and remaining_epochs % config.checkpoint_interval == 0:
        state.save_checkpoint(checkpoint_path)
    loss, scores = state.history[-1]["loss"], state.history[-1]["scores"]
    details = "".join(f", {name} {100 * score:.2f}" for name, score in scores.items())
    logger.info("epoch %d of %d: loss %.3g%s", len(state.history), config.epochs, loss, details)
