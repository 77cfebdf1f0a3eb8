"""Runs an experiment: trains one config on one corpus, with a model directory for each seed."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import torch

from nerlib.corpora import Example
from nerlib.corpora.labels import collect_labels
from nerlib.errors import NerlibError
from nerlib.tagger.devices import resolve_device
from nerlib.tagger.heads import MAX_SPAN_LABELS, Head
from nerlib.training.data.decontamination import Decontaminator
from nerlib.training.data.passages import read_labeled_documents
from nerlib.training.embeddings.files import Embeddings, read_embeddings
from nerlib.training.experiments.networks import ExperimentConfig, TrainingData, train_network
from nerlib.training.tracking.history import RUN_FILE, RunRecord, read_run
from nerlib.training.tracking.recording import compute_example_ids, hash_json, record_run
from nerlib.utils.storage import Location

_DEVELOPMENT_FRACTION = 0.05

logger = logging.getLogger(__name__)


class _Splits(NamedTuple):
    train: Sequence[Example]
    development: Sequence[Example]
    test: Sequence[Example]


def run_experiment(
    config_path: Path,
    train_path: Path,
    output_directory: Path,
    *,
    development_path: Path | None = None,
    test_path: Path | None = None,
    labels: Sequence[str] = (),
    embeddings_path: Path | None = None,
    seeds: Iterable[int] = (1,),
    device: str = "auto",
) -> dict[Path, RunRecord]:
    """Train a model per seed. Finished runs are skipped, and interrupted runs resume.

    Args:
        config_path: A TOML file with the architecture and the training settings.
        train_path: The training corpus. Documents that overlap the test corpus are dropped.
        output_directory: The parent of the model directories.
        development_path: The corpus for early stopping. Defaults to the last 5% of the training
            documents.
        test_path: A corpus to score once, after training.
        labels: If not empty, annotations with other labels are dropped.
        embeddings_path: A file of pretrained word embeddings.
        seeds: The random seeds.
        device: "auto", "cpu", "cuda" or "cuda:N".

    Returns:
        The run record of each model directory.

    Raises:
        NerlibError: A file is invalid, or the training or development split has no annotations.
    """
    config, torch_device = ExperimentConfig.from_path(config_path), resolve_device(device)
    paths = train_path, development_path, test_path
    splits = _prepare_splits(*(read_labeled_documents(path, labels) for path in paths))
    embeddings = read_embeddings(embeddings_path) if embeddings_path else None
    experiment = _Experiment(config_path.stem, config, splits, embeddings, torch_device)
    return dict(experiment.run_seed(seed, output_directory) for seed in seeds)


def _prepare_splits(
    train: Sequence[Example], development: Sequence[Example], test: Sequence[Example]
) -> _Splits:
    if test:
        decontaminator = Decontaminator([example.text for example in test])
        is_contaminated = decontaminator.find_contaminated([example.text for example in train])
        logger.info("dropped %d training documents that overlap --test", is_contaminated.sum())
        train = [*compress(train, ~is_contaminated)]
    if not development:
        development_size = max(round(len(train) * _DEVELOPMENT_FRACTION), 1)
        train, development = train[:-development_size], train[-development_size:]
    for name, split in (("training", train), ("development", development)):
        if not collect_labels(split):
            raise NerlibError(f"the {len(split)} {name} documents have no annotated names")
    if (label_count := len(collect_labels(train))) > MAX_SPAN_LABELS:
        raise NerlibError(f"the corpus has {label_count} labels; the limit is {MAX_SPAN_LABELS}")
    return _Splits(train, development, test)


@dataclass(frozen=True)
class _Experiment:
    name: str
    config: ExperimentConfig
    splits: _Splits
    embeddings: Embeddings | None
    device: torch.device

    def run_seed(self, seed: int, output_directory: Path) -> tuple[Path, RunRecord]:
        """Train in a directory named by a hash of all inputs, so that a rerun finds it."""
        settings = self._settings | {"seed": seed}
        run_hash = hash_json([settings, *map(compute_example_ids, self.splits)])
        path = output_directory / f"{self.name}-{run_hash[:8]}"
        directory, checkpoint_path = Location.from_path(path), path / "checkpoint.pt"
        if (directory / RUN_FILE).exists():
            return path, read_run(directory)
        train, development, test = self.splits
        head = Head(tuple(sorted(collect_labels(train))))
        result = train_network(
            self.config,
            head,
            TrainingData.from_examples(train, head),
            TrainingData.from_examples(development, head),
            self.embeddings,
            seed=seed,
            device=self.device,
            checkpoint_path=checkpoint_path,
        )
        result.write_model(directory, path.name)
        corpora = {"development": development, "test": test}
        run = record_run(directory, settings, train, result.history, corpora, head.labels)
        checkpoint_path.unlink()
        return path, run

    @cached_property
    def _settings(self) -> dict[str, object]:
        words, vectors = self.embeddings or ([], None)
        summary = None if vectors is None else f"{len(words)} words, crc {crc32(vectors):08x}"
        config = self.config.with_embedding_size(self.embeddings)
        return {"name": self.name, "vectors": summary} | asdict(config)
