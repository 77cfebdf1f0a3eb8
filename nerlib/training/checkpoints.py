"""Saves and restores the state of an unfinished training run."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, cast

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from nerlib.training.tracking.history import TrainingHistory
from nerlib.utils.storage import Location


@dataclass
class TrainingState:
    """A model, its optimizers, and the results of the completed epochs."""

    model: nn.Module
    optimizers: Sequence[Optimizer]
    history: TrainingHistory = field(default_factory=list)
    best_weights: dict[str, Tensor] = field(default_factory=dict)  # only with early stopping

    def save_checkpoint(self, path: Path) -> None:
        """Write the state to `path` atomically."""
        checkpoint = {
            "model": self.model.state_dict(),
            "optimizers": [optimizer.state_dict() for optimizer in self.optimizers],
            "record": {"curve": self.history, "best_weights": self.best_weights},
        }
        with Location.from_path(path).open_atomic_writer() as stream:
            torch.save(checkpoint, cast(IO[bytes], stream))

    def load_checkpoint(self, path: Path) -> None:
        """Restore the state from `path`, modifying the model and the optimizers in place."""
        checkpoint = _read_checkpoint(path)
        self.model.load_state_dict(checkpoint["model"])
        for optimizer, state in zip(self.optimizers, checkpoint["optimizers"], strict=True):
            optimizer.load_state_dict(state)
        self.history = checkpoint["record"]["curve"]
        self.best_weights = checkpoint["record"]["best_weights"]


def read_history(checkpoint_path: Path) -> TrainingHistory:
    """Return the history in `checkpoint_path`, or an empty one if the file does not exist."""
    return _read_checkpoint(checkpoint_path)["record"]["curve"] if checkpoint_path.exists() else []


def read_weights(checkpoint_path: Path) -> dict[str, Tensor]:
    """Return the model's state in `checkpoint_path`, memory-mapped."""
    return _read_checkpoint(checkpoint_path)["model"]


def _read_checkpoint(path: Path) -> dict[str, Any]:
    return torch.load(path, map_location="cpu", weights_only=True, mmap=True)
