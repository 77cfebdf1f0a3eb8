"""Fine-tunes a trained model on a small labeled corpus.

The base model's own predictions are the targets for everything that the corpus does not annotate,
so the model keeps its other labels and heads. They are also the targets for a sample of general
text, so it keeps its accuracy outside the corpus's domain.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch

from nerlib.corpora import Example
from nerlib.corpora.labels import collect_labels, relabel_examples
from nerlib.errors import NerlibError
from nerlib.models.artifact import (
    CONFIGURABLE_WEIGHTS_FILE,
    LEXICON_DIRECTORY,
    WEIGHTS_FILE,
    ModelArtifact,
)
from nerlib.tagger.devices import resolve_device
from nerlib.tagger.networks.bilstm_cnn_crf import BiLstmCnnCrf
from nerlib.tagger.networks.serialization import dump_weights, load_weights
from nerlib.text import tokenize
from nerlib.training.data.passages import build_gold_passages, read_labeled_documents
from nerlib.training.data.replay import build_replay_passages, compute_repeats
from nerlib.training.distillation.distiller import DistillationConfig, distill_network
from nerlib.training.distillation.soft_labels import predict_soft_labels
from nerlib.training.export import check_output_is_empty, write_model
from nerlib.training.pipeline_conflicts import (
    DisabledRules,
    disable_rules,
    find_conflicting_rules,
    has_uncapitalized_label,
)
from nerlib.training.tracking.history import TrainingHistory
from nerlib.training.tracking.recording import record_run
from nerlib.utils.storage import Location

_BATCH_TOKENS = 250
_LEARNING_RATE = 1e-3
_HEAD_LEARNING_RATE = 1e-2  # a new label's weights start from zero
_DROPOUT = 0.1
_MIN_STEPS, _MIN_EPOCHS = 120, 4
_MAX_PASSES = 100  # over the corpus, which an epoch repeats if it is small
_NEW_TAG_BIAS = -3.0  # makes a new tag improbable at first, but learnable in few steps


def finetune_model(
    corpus_path: Path,
    output: str,
    *,
    base_model: str = "standard",
    epochs: int | None = None,
    development_path: Path | None = None,
    seed: int = 0,
    device: str = "auto",
    replay: bool = True,
) -> DisabledRules:
    """Fine-tune a model, and write it with its run record. New labels are added to its head.

    Args:
        corpus_path: The labeled corpus to train on.
        output: The path or URI of the model directory to create.
        base_model: A shipped model's name, or a model directory.
        epochs: The number of epochs. By default, a smaller corpus gets more.
        development_path: A labeled corpus to score the new model on.
        seed: The random seed.
        device: "auto", "cpu", "cuda" or "cuda:N".
        replay: Whether to also train on general text, with the base model's labels.

    Returns:
        The expression rules that are disabled in the new model, because they would hide its labels.

    Raises:
        NerlibError: `output` is not empty, `base_model` cannot be fine-tuned, or the corpus has
            no annotations.
    """
    base = ModelArtifact.load(base_model)
    check_output_is_empty(output)
    examples = read_labeled_documents(corpus_path)
    development = read_labeled_documents(development_path)
    weights, history = _finetune_weights(
        base, _extend_to_tokens(examples), resolve_device(device), epochs, seed, replay
    )

    config = base.config
    if has_uncapitalized_label(examples):
        config = replace(config, skip_sentences=False)
    directory = Location.from_path(output)
    lexicon_files = {
        name: content for name, content in base.files.items() if name.startswith(LEXICON_DIRECTORY)
    }
    disabled = find_conflicting_rules(base, examples)
    if disabled.rule_labels:
        scheme_file = f"{LEXICON_DIRECTORY}/scheme_{config.expressions}.txt"
        lexicon_files[scheme_file] = disable_rules(base.files[scheme_file], disabled.rule_labels)
    ModelArtifact(lexicon_files).save(directory)
    write_model(directory, f"{base.name}+{corpus_path.name}", config, weights)
    settings = {"name": "finetune", "base": base.name, "base_digest": base.digest, "seed": seed}
    record_run(directory, settings, examples, history, {"development": development})
    return disabled


def _finetune_weights(
    base: ModelArtifact,
    examples: Sequence[Example],
    device: torch.device,
    epochs: int | None,
    seed: int,
    replay: bool,
) -> tuple[bytes, TrainingHistory]:
    head_name = base.config.head
    if head_name is None:
        raise NerlibError(f'model "{base.name}" has no neural name tagger to fine-tune')
    if CONFIGURABLE_WEIGHTS_FILE in base.files:
        raise NerlibError(
            f'model "{base.name}" was trained from a config and cannot be fine-tuned: '
            "run `nerlib train network` on both corpora instead"
        )
    torch.manual_seed(seed)
    network, vocabulary = load_weights(base.files[WEIGHTS_FILE])
    old_head = network.heads[head_name]
    examples = relabel_examples(examples, old_head.labels, {})
    if not (corpus_labels := collect_labels(examples)):
        raise NerlibError("the training corpus has no annotated names")
    network = _add_labels(network, head_name, sorted(corpus_labels)).to(device)
    head = network.heads[head_name]
    unannotated_labels = tuple({*head.labels} - corpus_labels)
    gold = build_gold_passages(examples, head_name, head, unannotated_labels=unannotated_labels)
    general = build_replay_passages(examples, head_name, head, old_head.labels) if replay else []
    repeats = compute_repeats(gold, general)
    soft_labels = predict_soft_labels(network, vocabulary, gold + general, repeats)
    steps_per_epoch = math.ceil(np.diff(soft_labels.text_offsets) @ repeats / _BATCH_TOKENS)
    max_epochs = math.ceil(_MAX_PASSES / repeats[0])
    config = DistillationConfig(
        epochs=epochs or min(max(_MIN_STEPS // steps_per_epoch, _MIN_EPOCHS), max_epochs),
        batch_tokens=_BATCH_TOKENS,
        learning_rate=_LEARNING_RATE,
    )
    columns = network.column_slices[head_name]
    optimizer = _create_optimizer(network, slice(columns.start + old_head.size, columns.stop))
    with _use_one_thread():
        history = distill_network(network, vocabulary, soft_labels, [optimizer], config, seed=seed)
    return dump_weights(network, vocabulary), history


def _create_optimizer(network: BiLstmCnnCrf, new_tags: slice) -> torch.optim.Optimizer:
    """Return an optimizer of the encoder, the transitions and the output rows of `new_tags`.

    The word embeddings and the byte CNN would overfit. Training the other output rows lowers the
    accuracy on general text, and gains little.
    """
    is_new_tag = torch.zeros_like(network.output.bias)
    is_new_tag[new_tags] = 1
    network.output.bias.register_hook(lambda gradient: gradient * is_new_tag)
    network.output.weight.register_hook(lambda gradient: gradient * is_new_tag[:, None])
    network.words.requires_grad_(False)
    encoder = torch.nn.ModuleList([network.words.mix, network.lstms, network.hidden])
    heads = torch.nn.ModuleList([network.output, network.transitions])
    groups = [
        {"params": encoder.requires_grad_().parameters(), "lr": _LEARNING_RATE},
        {"params": heads.parameters(), "lr": _HEAD_LEARNING_RATE},
    ]
    return torch.optim.Adam(groups, fused=True)


@contextmanager
def _use_one_thread() -> Iterator[None]:
    """Threads gain little on batches this small, and spin for each other on a busy machine."""
    thread_count = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(thread_count)


def _extend_to_tokens(examples: Sequence[Example]) -> list[Example]:
    """Move the start of an annotation inside a token to the token's, which is otherwise outside."""
    batch, extended = tokenize(example.text for example in examples), []
    for example, (first, last) in zip(examples, pairwise(batch.text_offsets), strict=True):
        starts = np.append(batch.start_chars[first:last], len(example.text))
        indices = np.searchsorted(
            batch.end_chars[first:last], [span.start for span in example.annotations], "right"
        )
        annotations = (
            span._replace(start=min(span.start, start))
            for span, start in zip(example.annotations, starts[indices].tolist(), strict=True)
        )
        extended.append(replace(example, annotations=tuple(annotations)))
    return extended


def _add_labels(network: BiLstmCnnCrf, head_name: str, labels: Sequence[str]) -> BiLstmCnnCrf:
    """Return a trainable copy of `network` whose head `head_name` also has `labels`."""
    old_head = network.heads[head_name]
    new_head = replace(old_head, labels=tuple(dict.fromkeys([*old_head.labels, *labels])))
    new_tag_count = new_head.size - old_head.size
    state, head_end = network.state_dict(), network.column_slices[head_name].stop
    for key, initial_value in (("output.weight", 0.0), ("output.bias", _NEW_TAG_BIAS)):
        new_rows = state[key].new_full((new_tag_count, *state[key].shape[1:]), initial_value)
        state[key] = torch.cat([state[key][:head_end], new_rows, state[key][head_end:]])
    key = f"transitions.{head_name}"
    state[key] = torch.nn.functional.pad(state[key], (0, new_tag_count, 0, new_tag_count))
    extended = BiLstmCnnCrf(network.config, network.heads | {head_name: new_head}, _DROPOUT)
    extended.load_state_dict(state)
    return extended
