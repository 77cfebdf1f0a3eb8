"""Measures exact-span F1 and speed with each pipeline step enabled and disabled.

python scripts/ablation.py data/labelled/uner-bosque/dev.jsonl
"""

import time
from pathlib import Path

import typer

from nerlib.corpora import Example, join_documents, read_corpus
from nerlib.corpora.labels import collect_labels
from nerlib.models.artifact import ModelArtifact
from nerlib.models.config import CORRECTIONS
from nerlib.pipeline.pipeline import Pipeline
from nerlib.scoring import Counts
from nerlib.scoring.evaluation import Evaluation

TIMING_REPEATS = 7
VARIANTS: dict[str, dict[str, object]] = {
    "default": {},
    "whole sentences": {"margin": 1000, "context": 1000},
    "no skipping": {"skip_sentences": False},
    "no recovery": {"recover_above": None},
    "no PAMPO": {"skip_sentences": False, "recover_above": None},
    "no document": {"document_weight": 0},
    "no expressions": {"expressions": None},
    **{f"+ {name}": {"corrections": [name]} for name in CORRECTIONS},
}


def main(corpus: Path, model: str = "standard") -> None:
    artifact, sentences = ModelArtifact.load(model), read_corpus(corpus)
    documents = join_documents(sentences)
    print(f"{'':16}{'by sentence':^24}{'by document':^24}")
    print(f"{'':16}{2 * ('       P       R      F1')}   words/s")
    for name, changes in VARIANTS.items():
        pipeline = Pipeline(artifact.with_config(**changes), "cpu")
        results = [count_matches(pipeline, examples) for examples in (sentences, documents)]
        scores = [
            value for counts in results for value in (counts.precision, counts.recall, counts.f1)
        ]
        columns = "".join(f"{100 * value:8.2f}" for value in scores)
        print(f"{name:16}{columns}{measure_speed(pipeline, documents):10,.0f}")


def count_matches(pipeline: Pipeline, examples: list[Example]) -> Counts:
    """Return the exact-match counts of `pipeline`, for the labels that `examples` use."""
    mentions = pipeline.tag(example.text for example in examples)
    return Evaluation(examples, mentions, sorted(collect_labels(examples))).counts


def measure_speed(pipeline: Pipeline, examples: list[Example]) -> float:
    """Return the words per second of the fastest of several runs."""
    texts, seconds = [example.text for example in examples], []
    for _ in range(TIMING_REPEATS):
        start_time = time.perf_counter()
        pipeline.tag(texts)
        seconds.append(time.perf_counter() - start_time)
    return sum(len(text.split()) for text in texts) / min(seconds)


if __name__ == "__main__":
    typer.run(main)
