"""The self-training loop: annotate, train, score, and add the predicted person names."""

import csv
import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from nerlib.corpora import Example, only_labels
from nerlib.corpora.labels import collect_labels, relabel_examples
from nerlib.errors import NerlibError
from nerlib.lang.labels import PERSON_LABELS
from nerlib.models.artifact import ModelArtifact
from nerlib.pipeline.pipeline import Pipeline
from nerlib.tagger import crf
from nerlib.tagger.heads import Head
from nerlib.tagger.networks.configurable import NAMES_HEAD, Architecture
from nerlib.tagger.tagger import TOKEN_BATCH_SIZE
from nerlib.text import tokenize
from nerlib.training.bootstrapping.annotation import (
    OTHER,
    PERSON,
    UNKNOWN,
    AnnotationConfig,
    Annotator,
)
from nerlib.training.data.passages import read_labeled_documents
from nerlib.training.embeddings.files import Embeddings
from nerlib.training.experiments.networks import (
    ExperimentConfig,
    TrainingConfig,
    TrainingData,
    TrainingResult,
    compute_pos_features,
    train_network,
)
from nerlib.training.tracking.plots import plot_panels
from nerlib.training.tracking.recording import record_run, serialize_predictions
from nerlib.utils.arrays import Array, split_into_batches
from nerlib.utils.storage import Location

DEFAULT_EXPERIMENT_CONFIG = ExperimentConfig(
    Architecture(capitalisation=8, character=16, character_filters=32, lstm=64, input_dropout=0.5),
    TrainingConfig(
        epochs=3, optimizer="adam", learning_rate=0.008, batch_sentences=48, word_dropout=0.25
    ),
)
_LABEL = "PER"
_MAX_TRAINING_TOKENS = 150_000
_PATIENCE = 2
_F1_COLUMN = "development f1"

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Bootstrapper:
    """The settings of the loop. `development` selects the best iteration; `test` is only scored."""

    experiment_config: ExperimentConfig
    annotation_config: AnnotationConfig
    embeddings: Embeddings
    development: Sequence[Example]
    test: Sequence[Example]
    seed: int
    device: torch.device

    def run_iterations(
        self,
        documents: Sequence[Example],
        seed_names: Sequence[str],
        max_iterations: int,
        output_directory: Path,
    ) -> list[dict[str, Any]]:
        """Run the loop, and return a row of name counts and scores for each iteration.

        Args:
            documents: The unlabeled text.
            seed_names: The initial person names.
            max_iterations: The loop ends sooner if the development F1 stops improving.
            output_directory: Receives every iteration's model, a report, the best model as
                `model`, and its annotations of `documents` as `corpus.jsonl`.

        Raises:
            NerlibError: `documents` contains none of `seed_names`.
        """
        batch = tokenize(document.text for document in documents)
        annotator = Annotator(batch, seed_names, self.annotation_config)
        if not annotator.list_person_names():
            raise NerlibError("the sampled documents contain no seed name: raise --words")
        rows, best_iteration = list[dict[str, Any]](), 1
        for iteration in range(1, max_iterations + 1):
            directory = Location.from_path(output_directory / "iterations" / str(iteration))
            result = self._train_tagger(annotator, iteration)
            result.write_model(directory, f"people-{iteration}")
            row = {
                "iteration": iteration,
                "people": int((annotator.name_classes == PERSON).sum()),
                "other names": int((annotator.name_classes == OTHER).sum()),
                **self._record_run(directory, result, documents, annotator.list_person_names()),
            }
            rows.append(row)
            logger.info("%s", ", ".join(f"{name} {value}" for name, value in row.items()))
            _write_report(rows, output_directory)
            if not self.development or row[_F1_COLUMN] > rows[best_iteration - 1][_F1_COLUMN]:
                best_iteration = iteration
            if iteration == max_iterations or iteration - best_iteration == _PATIENCE:
                break
            annotator.add_predicted_persons(_predict_marginals(result, annotator))
        self._export_iteration(best_iteration, documents, output_directory)
        return [row | {"kept": "yes" if row["iteration"] == best_iteration else ""} for row in rows]

    def _train_tagger(self, annotator: Annotator, iteration: int) -> TrainingResult:
        rng = np.random.default_rng([self.seed, iteration])
        return train_network(
            self.experiment_config,
            Head((_LABEL,)),
            _sample_training_data(annotator, rng),
            development_data=None,
            embeddings=self.embeddings,
            seed=self.seed,
            device=self.device,
        )

    def _record_run(
        self,
        directory: Location,
        result: TrainingResult,
        documents: Sequence[Example],
        person_names: list[str],
    ) -> dict[str, float]:
        """Write `names.txt` and the run record, and return the model's scores."""
        lines = "".join(f"{name}\n" for name in person_names)
        (directory / "names.txt").write_bytes(lines.encode())
        settings = asdict(self.experiment_config.with_embedding_size(self.embeddings))
        settings |= {"method": asdict(self.annotation_config), "seed": self.seed}
        corpora = {"development": self.development, "test": self.test}
        return record_run(directory, settings, documents, result.history, corpora).flatten_metrics()

    def _export_iteration(
        self, iteration: int, documents: Sequence[Example], output_directory: Path
    ) -> None:
        model_directory = output_directory / "iterations" / str(iteration)
        model_directory.copy(output_directory / "model")
        pipeline = Pipeline(ModelArtifact.load(model_directory), str(self.device))
        mentions = pipeline.tag(document.text for document in documents)
        corpus = Location.from_path(output_directory / "corpus.jsonl")
        corpus.write_bytes(serialize_predictions(documents, mentions))


def read_person_corpus(path: Path | None) -> list[Example]:
    """Return the documents at `path` with only their person annotations, or none if it is None.

    Raises:
        NerlibError: The corpus has no person annotations.
    """
    examples = relabel_examples(only_labels(read_labeled_documents(path), [_LABEL]), [_LABEL], {})
    if examples and not collect_labels(examples):
        raise NerlibError(f"{path} has no {' or '.join(PERSON_LABELS)} annotations")
    return examples


def _sample_training_data(annotator: Annotator, rng: np.random.Generator) -> TrainingData:
    """Sample sentences with classified names, balancing classes and downweighting common names."""
    candidates, batch = annotator.candidates, annotator.candidates.batch
    classes = annotator.name_classes[candidates.name_ids]
    weights = np.bincount(candidates.name_ids)[candidates.name_ids] ** -0.75
    weights /= np.bincount(classes + 1, weights)[classes + 1]
    order = np.argsort(rng.exponential(size=len(classes)) / weights)
    starts = candidates.spans.starts[order[classes[order] != UNKNOWN]]
    sentences = batch.get_sentence_indices(starts)
    sentences = sentences[np.sort(np.unique(sentences, return_index=True)[1])]
    keep_mask = np.cumsum(np.diff(batch.sentence_offsets)[sentences]) <= _MAX_TRAINING_TOKENS
    sample, token_indices = batch.select(batch.sentences[np.sort(sentences[keep_mask])])
    return TrainingData(sample.drop_unused_words(), annotator.compute_tag_costs()[token_indices])


def _predict_marginals(result: TrainingResult, annotator: Annotator) -> Array:
    """Return tag marginals for all tokens. They are zero in sentences with no undecided name."""
    batch, tagger = annotator.candidates.batch, result.create_tagger()
    sentences = np.unique(batch.get_sentence_indices(annotator.get_undecided_spans().starts))
    marginals = np.zeros((len(batch), tagger.heads[NAMES_HEAD].size), np.float32)
    for group in split_into_batches(np.diff(batch.sentence_offsets)[sentences], TOKEN_BATCH_SIZE):
        subset, token_indices = batch.select(batch.sentences[sentences[group]])
        pos_tags = compute_pos_features(result.network.config, subset)
        emissions = tagger.compute_emissions(subset, token_features=pos_tags)[NAMES_HEAD]
        marginals[token_indices] = crf.compute_marginals(
            emissions, tagger.transitions[NAMES_HEAD], subset.sentence_offsets
        )[0]
    return marginals


def _write_report(rows: list[dict[str, Any]], output_directory: Path) -> None:
    columns = [*rows[0]]
    with (output_directory / "iterations.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, columns)
        writer.writeheader()
        writer.writerows(rows)
    columns_by_title = {"classified names": columns[1:3], "scores": columns[3:]}
    panels = {
        title: {column: [row[column] for row in rows] for column in panel_columns}
        for title, panel_columns in columns_by_title.items()
        if panel_columns
    }
    plot_panels(output_directory / "iterations.png", "iteration", panels)
