"""Trains a configurable network on fully or partially annotated text."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa
import torch
from torch import Tensor
from torch.optim import SGD, AdamW, Optimizer

from nerlib.corpora import Example
from nerlib.errors import NerlibError
from nerlib.models.artifact import (
    CONFIGURABLE_WEIGHTS_FILE,
    MANIFEST_FILE,
    WEIGHTS_FILE,
    ModelArtifact,
)
from nerlib.models.config import PipelineConfig
from nerlib.tagger.crf import IMPOSSIBLE_SCORE
from nerlib.tagger.heads import Head
from nerlib.tagger.networks.configurable import NAMES_HEAD, Architecture, ConfigurableNetwork
from nerlib.tagger.networks.features import UNK_INDEX
from nerlib.tagger.networks.lookup import Lookup, get_suffixes, normalize_words
from nerlib.tagger.networks.serialization import dump_weights
from nerlib.tagger.tagger import Tagger
from nerlib.tagger.weights import NetworkWeights
from nerlib.text import TokenBatch, tokenize
from nerlib.training.data.tag_costs import ALLOWED, compute_gold_costs, compute_span_f1
from nerlib.training.embeddings.files import Embeddings
from nerlib.training.export import serialize_manifest
from nerlib.training.losses import compute_crf_loss
from nerlib.training.tracking.history import TrainingHistory
from nerlib.training.trainer import (
    OptimizationConfig,
    batch_by_length,
    fit_model,
    get_trainable_parameters,
)
from nerlib.utils.arrays import Array, expand_ranges, lengths_to_offsets
from nerlib.utils.hashing import compute_fingerprints
from nerlib.utils.storage import Location

# Embeddings are rescaled to this, since their scale would change the effective learning rate.
_EMBEDDING_STD = 0.5


@dataclass(frozen=True, kw_only=True)
class TrainingConfig(OptimizationConfig):
    """The `[training]` table of an experiment."""

    batch_sentences: int = 16
    optimizer: Literal["sgd", "adam"] = "sgd"
    momentum: float = 0.0
    word_dropout: float = 0.0  # the probability of treating a word as unknown
    weight_decay: float = 0.0
    clip: float = 5.0

    def __post_init__(self) -> None:
        if self.optimizer not in ("sgd", "adam"):
            raise ValueError(f"optimizer must be 'sgd' or 'adam'; got {self.optimizer!r}")
        for name in ("epochs", "batch_sentences", "learning_rate", "clip"):
            if not getattr(self, name) > 0:
                raise ValueError(f"{name} must be positive; got {getattr(self, name)}")


@dataclass(frozen=True)
class ExperimentConfig:
    """An architecture and its training settings, as in `conf/architectures/`."""

    network: Architecture
    training: TrainingConfig

    @classmethod
    def from_path(cls, path: Path) -> ExperimentConfig:
        """Read the TOML file at `path`. Raise `NerlibError` if it is unreadable or invalid."""
        try:
            table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
            return cls(Architecture(**table["network"]), TrainingConfig(**table["training"]))
        except KeyError as error:
            raise NerlibError(f"{path}: the config has no {error} table") from None
        except (OSError, TypeError, ValueError) as error:
            raise NerlibError(f"{path}: {error}") from None

    def with_embedding_size(self, embeddings: Embeddings | None) -> ExperimentConfig:
        """Return a copy whose `network.vector` is the size of `embeddings`, if there are any."""
        size = embeddings.vectors.shape[1] if embeddings else self.network.vector
        return replace(self, network=replace(self.network, vector=size))


class TrainingData(NamedTuple):
    """Tokens and their tag costs."""

    batch: TokenBatch
    tag_costs: Array

    @classmethod
    def from_examples(cls, examples: Sequence[Example], head: Head) -> TrainingData:
        """Tokenize `examples`, and convert their annotations to tag costs for `head`."""
        batch = tokenize([example.text for example in examples])
        return cls(batch, compute_gold_costs(batch, examples, head))


class TrainingResult(NamedTuple):
    """A trained network, its vocabulary, and its training history."""

    network: ConfigurableNetwork
    lookup: Lookup
    history: TrainingHistory

    def create_tagger(self) -> Tagger:
        """Return a tagger on the network's device."""
        return Tagger.from_network(self.network, self.lookup, [NAMES_HEAD])

    def write_model(self, directory: Location, name: str) -> None:
        """Write a model called `name` to `directory`. The standard model provides its POS tags."""
        config = PipelineConfig(head=NAMES_HEAD)
        files = {
            MANIFEST_FILE: serialize_manifest(name, config, weights_model="standard"),
            CONFIGURABLE_WEIGHTS_FILE: dump_weights(self.network, self.lookup),
        }
        ModelArtifact(files).save(directory)


def train_network(
    config: ExperimentConfig,
    head: Head,
    training_data: TrainingData,
    development_data: TrainingData | None,
    embeddings: Embeddings | None,
    *,
    seed: int,
    device: torch.device,
    checkpoint_path: Path | None = None,
) -> TrainingResult:
    """Create, train and return a network.

    Args:
        config: The architecture and the training settings.
        head: The labels to predict.
        training_data: The text to train on.
        development_data: The text for early stopping. If None, all epochs run.
        embeddings: Pretrained word embeddings. If None, embeddings are initialized randomly.
        seed: The random seed.
        device: The device to train on.
        checkpoint_path: A file to resume from if it exists, and to save to after each epoch.
    """
    torch.manual_seed(seed)
    batch, tag_costs = training_data
    training = config.training if development_data else replace(config.training, patience=None)
    architecture = config.with_embedding_size(embeddings).network
    network, lookup = _create_network(architecture, head, batch, embeddings)
    network.to(device)
    features = lookup.featurize(batch.words, batch.lower_words)
    pos_tags = compute_pos_features(architecture, batch)
    development_pos_tags = (
        compute_pos_features(architecture, development_data.batch) if development_data else None
    )
    starts, lengths = batch.sentence_offsets[:-1], np.diff(batch.sentence_offsets)
    is_singleton = np.bincount(features.trained[batch.word_ids])[features.trained] == 1

    def create_batches(rng: np.random.Generator) -> list[Array]:
        return batch_by_length(lengths, training.batch_sentences, rng, sizes=np.ones_like(lengths))

    def compute_loss(sentences: Array, _epoch: int) -> Tensor:
        tokens = expand_ranges(starts[sentences], starts[sentences] + lengths[sentences])
        word_ids, word_indices = np.unique(batch.word_ids[tokens], return_inverse=True)
        rows, draws = features.take(word_ids), torch.rand(len(word_ids)).numpy()
        rows.pretrained[draws < training.word_dropout] = UNK_INDEX
        # Singletons are dropped half of the time, which trains the unknown-word embedding.
        dropout_rates = np.maximum(training.word_dropout, is_singleton[word_ids] / 2)
        rows.trained[draws < dropout_rates] = UNK_INDEX
        emissions = network(network.words(rows), word_indices, pos_tags[tokens], lengths[sentences])
        offsets = lengths_to_offsets(lengths[sentences])
        loss = _compute_marginal_loss(network, emissions, tag_costs[tokens], offsets)
        return loss / len(sentences)

    def evaluate() -> dict[str, float]:
        if development_data is None:
            return {}
        tokens, gold_costs = development_data
        tagger = Tagger.from_network(network, lookup, [NAMES_HEAD])
        emissions = tagger.compute_emissions(tokens, token_features=development_pos_tags)
        tags = tagger.decode_tags(NAMES_HEAD, emissions[NAMES_HEAD], tokens)
        return {"f1": compute_span_f1(tags, gold_costs)}

    history = fit_model(
        network,
        [_create_optimizer(network, training)],
        training,
        create_batches=create_batches,
        compute_loss=compute_loss,
        seed=seed,
        evaluate=evaluate,
        checkpoint_path=checkpoint_path,
    )
    return TrainingResult(network, lookup, history)


def compute_pos_features(architecture: Architecture, batch: TokenBatch) -> Array:
    """Return the predicted POS tag ids of `batch`, or zeros if `architecture` does not use them."""
    if not architecture.pos:
        return np.zeros(len(batch), np.int64)
    return _load_pos_tagger().compute_emissions(batch)["pos"].argmax(axis=1)


@cache
def _load_pos_tagger() -> Tagger:
    weights = NetworkWeights.from_bytes(ModelArtifact.load("standard").files[WEIGHTS_FILE])
    return Tagger.from_weights(weights, ["pos"], "cpu")


def _create_network(
    architecture: Architecture, head: Head, batch: TokenBatch, embeddings: Embeddings | None
) -> tuple[ConfigurableNetwork, Lookup]:
    words, vectors = embeddings or Embeddings([], np.zeros((0, architecture.vector)))
    # Of the words with the same normalized form, the first is the most frequent, and is kept.
    hashes = compute_fingerprints(normalize_words(pa.array(words, pa.large_string())))
    pretrained_hashes, first_indices = np.unique(hashes, return_index=True)
    forms = normalize_words(batch.words)
    lookup = Lookup(
        pretrained_hashes,
        np.unique(compute_fingerprints(forms)),
        np.unique(compute_fingerprints(get_suffixes(forms))),
    )
    network = ConfigurableNetwork(architecture, lookup, {NAMES_HEAD: head})
    if words:
        centered = vectors[first_indices] - vectors.mean(axis=0)
        scaled = centered * _EMBEDDING_STD / (centered.std() or 1)
        network.words.vectors[1:] = torch.from_numpy(scaled)
    else:
        torch.nn.init.normal_(network.words.changes.weight[1:], std=_EMBEDDING_STD)
    return network, lookup


def _create_optimizer(network: ConfigurableNetwork, config: TrainingConfig) -> Optimizer:
    parameters = [parameter for parameter in get_trainable_parameters(network) if parameter.numel()]
    rate, decay, momentum = config.learning_rate, config.weight_decay, config.momentum
    if config.optimizer == "adam":
        return AdamW(parameters, rate, weight_decay=decay, fused=True)
    return SGD(parameters, rate, momentum, weight_decay=decay, nesterov=momentum > 0, fused=True)


def _compute_marginal_loss(
    network: ConfigurableNetwork, emissions: Tensor, tag_costs: Array, sentence_offsets: Array
) -> Tensor:
    """Return a loss whose gradient raises the total probability of all allowed tag sequences."""
    masked = emissions.masked_fill(emissions.new_tensor(tag_costs) != ALLOWED, IMPOSSIBLE_SCORE)
    if not network.config.crf:
        return (emissions.logsumexp(1) - masked.logsumexp(1)).sum()
    transitions = network.get_constrained_transitions(NAMES_HEAD)
    return compute_crf_loss(network, NAMES_HEAD, emissions, masked, transitions, sentence_offsets)
