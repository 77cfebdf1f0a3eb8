"""Trains a BiLSTM-CNN-CRF on soft labels. The student, pruning and fine-tuning share this."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from torch.optim import Optimizer

from nerlib.tagger import crf
from nerlib.tagger.devices import create_autocast
from nerlib.tagger.networks.bilstm_cnn_crf import BiLstmCnnCrf
from nerlib.tagger.networks.features import Vocabulary
from nerlib.text.spans import OUTSIDE
from nerlib.training.data.tag_costs import COST_PER_NAT
from nerlib.training.distillation.batches import Batch, load_batches
from nerlib.training.distillation.soft_labels import SoftLabels
from nerlib.training.losses import compute_crf_loss, get_loss_weight
from nerlib.training.tracking.history import TrainingHistory
from nerlib.training.trainer import TokenBatchingConfig, fit_model
from nerlib.utils.arrays import Array, lengths_to_offsets


@dataclass(frozen=True, kw_only=True)
class DistillationConfig(TokenBatchingConfig):
    """Settings of `distill_network`. The field names are TOML keys.

    Attributes:
        crf_epochs: The number of final epochs with the CRF loss, which runs on the CPU. Earlier
            epochs use a loss per token, which a GPU computes faster. If None, all epochs.
        loader_processes: The number of processes that build batches, or 0 for the main one.
    """

    crf_epochs: int | None = None
    loader_processes: int = 0


def distill_network(
    network: BiLstmCnnCrf,
    vocabulary: Vocabulary,
    soft_labels: SoftLabels,
    optimizers: Sequence[Optimizer],
    config: DistillationConfig,
    *,
    seed: int,
    evaluate: Callable[[], dict[str, float]] = dict,
    checkpoint_path: Path | None = None,
) -> TrainingHistory:
    """Train `network`, with `vocabulary`, to reproduce `soft_labels` on augmented text.

    The other arguments and the result are those of `fit_model`.
    """

    def compute_loss(batch: Batch, epoch: int) -> Tensor:
        logits, tag_costs = _run_forward(network, batch), soft_labels.tag_costs[batch.token_indices]
        uses_crf = config.crf_epochs is None or epoch >= config.epochs - config.crf_epochs
        offsets = lengths_to_offsets(batch.sentence_lengths)
        return _compute_distillation_loss(network, logits, tag_costs, offsets, uses_crf)

    return fit_model(
        network,
        optimizers,
        config,
        create_batches=lambda rng: load_batches(
            soft_labels, vocabulary, config.batch_tokens, rng, config.loader_processes
        ),
        compute_loss=compute_loss,
        seed=seed,
        evaluate=evaluate,
        checkpoint_path=checkpoint_path,
    )


def _run_forward(network: BiLstmCnnCrf, batch: Batch) -> Tensor:
    # A frozen word encoder runs in evaluation mode, so its normalization statistics stay fixed.
    network.words.train(network.words.buckets.weight.requires_grad)
    device = network.words.device
    # Autocast would run cuDNN's LSTM in fp16, where these small gradients underflow.
    with nullcontext() if device.type == "cuda" else create_autocast(device):
        embeddings = network.words(batch.word_features)
        return network(embeddings, batch.word_ids, batch.separators, batch.sentence_lengths)


def _compute_distillation_loss(
    network: BiLstmCnnCrf, logits: Tensor, tag_costs: Array, sentence_offsets: Array, uses_crf: bool
) -> Tensor:
    """Return the cross-entropy per token from the soft labels to `logits`, summed over heads."""
    target_logits = torch.from_numpy(tag_costs).to(logits.device) / -COST_PER_NAT
    total_loss = logits.new_zeros(())
    for name, head in network.heads.items():
        columns = network.column_slices[name]
        emissions, targets = logits[:, columns], target_logits[:, columns]
        if head.spans and uses_crf:
            constraints = crf.build_iob2_constraints(head.size)
            loss = compute_crf_loss(
                network, name, emissions, targets, constraints, sentence_offsets
            )
        else:
            loss = cross_entropy(emissions, targets.softmax(1), reduction="none")
        if head.within:  # weight each token by its probability of being in a parent span
            parent_probabilities = target_logits[:, network.column_slices[head.within]].softmax(1)
            loss = loss * (1 - parent_probabilities[:, OUTSIDE])
        total_loss = total_loss + get_loss_weight(head) * loss.sum()
    return total_loss / len(logits)
