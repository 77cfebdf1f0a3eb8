"""General text to train on beside a domain corpus, so that fine-tuning does not forget it.

A language model wrote the sentences of `replay.txt` for this project. They have no labels: their
targets are the base model's predictions.
"""

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from nerlib.corpora import Example
from nerlib.tagger.heads import Head
from nerlib.training.data.passages import Passage, build_gold_passages

_REPLAY_FILE = Path(__file__).with_name("replay.txt")
_GOLD_PER_REPLAY_TOKEN = 2


def build_replay_passages(
    examples: Sequence[Example], head_name: str, head: Head, old_labels: Collection[str]
) -> list[Passage]:
    """Return the general passages, whose gold costs allow only `old_labels` of `head`.

    A sentence is dropped if it has a name that `examples` give a new label, which it would deny.
    """
    new_names = {
        example.text[start:end]
        for example in examples
        for start, end, label, *_ in example.annotations
        if label not in old_labels
    }
    sentences = [
        Example("replay", sentence)
        for sentence in _REPLAY_FILE.read_text(encoding="utf-8").splitlines()
        if not any(name in sentence for name in new_names if len(name) > 1)
    ]
    return build_gold_passages(sentences, head_name, head, unannotated_labels=[*old_labels])


def compute_repeats(gold: Sequence[Passage], replay: Sequence[Passage]) -> np.ndarray:
    """Return how often each of `gold`, then each of `replay`, occurs in an epoch.

    The smaller side is repeated until about a third of the tokens are from `replay`.
    """
    gold_tokens, replay_tokens = (sum(item.token_count for item in side) for side in (gold, replay))
    ratio = gold_tokens / (_GOLD_PER_REPLAY_TOKEN * replay_tokens) if replay else 1
    repeats = [max(round(1 / ratio), 1), max(round(ratio), 1)]
    return np.repeat(repeats, [len(gold), len(replay)])
