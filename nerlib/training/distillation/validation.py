"""Scores the teacher or the student on a recipe's development corpora."""

from collections.abc import Callable, Sequence

import numpy as np

from nerlib.tagger import crf
from nerlib.tagger.networks.bilstm_cnn_crf import BiLstmCnnCrf
from nerlib.tagger.networks.features import Vocabulary
from nerlib.tagger.tagger import Tagger
from nerlib.text import tokenize
from nerlib.training.data.passages import stack_gold_costs
from nerlib.training.data.tag_costs import ALLOWED, compute_span_f1, mask_to_costs
from nerlib.training.distillation.datasets import (
    build_corpus_passages,
    harmonize_passages,
    read_documents,
)
from nerlib.training.distillation.recipe import Recipe
from nerlib.training.distillation.soft_labels import SoftLabels
from nerlib.utils.arrays import Array


def compute_development_scores(
    recipe: Recipe, predict_tags: Callable[[Sequence[str], str], Array]
) -> dict[str, float]:
    """Return the span F1, or for a token head the accuracy, on each development corpus.

    Args:
        recipe: Lists the corpora.
        predict_tags: Maps texts and a head name to the tags of the texts' concatenated tokens.
    """
    scores = {}
    for corpus in recipe.development:
        head = recipe.heads[corpus.head]
        passages = build_corpus_passages(recipe, corpus, read_documents(recipe, corpus))
        passages = harmonize_passages(recipe, passages)
        tags = predict_tags([passage.text for passage in passages], corpus.head)
        gold_costs = stack_gold_costs(passages, corpus.head, head)
        if head.spans:
            ignored_label_ids = np.flatnonzero(np.isin(head.labels, corpus.unmarked))
            score = compute_span_f1(tags, gold_costs, ignored_label_ids)
        else:
            score = float((gold_costs[np.arange(len(tags)), tags] == ALLOWED).mean())
        scores[f"{corpus.head} on {corpus.path}"] = score
    return scores


def evaluate_network(
    recipe: Recipe, network: BiLstmCnnCrf, vocabulary: Vocabulary, validation: SoftLabels | None
) -> dict[str, float]:
    """Return the development scores in `recipe` of `network` with `vocabulary`.

    They include each span head's F1 against the teacher's `validation` labels, which has less
    sampling error than a small gold corpus.
    """

    def predict_tags(texts: Sequence[str], head_name: str) -> Array:
        batch = tokenize(texts)
        tagger = Tagger.from_network(network, vocabulary, [head_name])
        return tagger.decode_tags(head_name, tagger.compute_emissions(batch)[head_name], batch)

    scores = compute_development_scores(recipe, predict_tags)
    if validation:
        offsets = tokenize(validation.texts).sentence_offsets
        for name in network.transitions:
            logits = -validation.tag_costs[:, network.column_slices[name]].astype(np.float32)
            tag_count = logits.shape[1]
            tags = crf.decode_viterbi(logits, crf.build_iob2_constraints(tag_count), offsets)
            costs = mask_to_costs(np.eye(tag_count, dtype=bool)[tags])
            predicted_tags = predict_tags(validation.texts, name)
            scores[f"{name} on the teacher's labels"] = compute_span_f1(predicted_tags, costs)
    return scores
