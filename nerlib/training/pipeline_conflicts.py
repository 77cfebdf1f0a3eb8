"""Finds the steps of a base model's pipeline that would hide the labels that fine-tuning adds."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from statistics import fmean
from typing import NamedTuple

from nerlib.corpora import Example
from nerlib.corpora.labels import relabel_examples
from nerlib.models.artifact import ModelArtifact
from nerlib.pipeline.pipeline import Pipeline

_MAX_RULE_OVERLAP = 0.1  # the fraction of a new label's spans that rule matches may cover
_MAX_UNCAPITALIZED = 0.05  # the fraction of a label's spans that inference windows may miss


class DisabledRules(NamedTuple):
    """The labels of the base model's rules that a fine-tuned model drops, and the reason."""

    rule_labels: list[str]
    hidden_labels: list[str]  # the new labels whose spans those rules cover


def has_uncapitalized_label(examples: Sequence[Example]) -> bool:
    """Return whether a label of `examples` occurs in lower case, which `skip_sentences` skips."""
    is_uncapitalized = defaultdict(list)
    for example in examples:
        for start, end, label, *_ in example.annotations:
            words = example.text[start:end].split()
            is_uncapitalized[label].append(not any(word[0].isupper() for word in words))
    return any(fmean(flags) > _MAX_UNCAPITALIZED for flags in is_uncapitalized.values())


def find_conflicting_rules(base: ModelArtifact, examples: Sequence[Example]) -> DisabledRules:
    """Return the rules of `base` that cover the spans of a new label of `examples`."""
    pipeline = Pipeline(base, "cpu")
    examples = relabel_examples(examples, pipeline.labels, {})
    rule_spans = defaultdict[int, dict[int, tuple[int, str]]](dict)
    for mention in pipeline.tag(example.text for example in examples).to_pylist():
        # An identifier already gives way to a new label.
        if mention["method"] == "rules" and mention["label"] != "IDENTIFIER":
            offsets = range(mention["start_char"], mention["end_char"])
            rule_spans[mention["doc"]] |= dict.fromkeys(offsets, (offsets.stop, mention["label"]))
    span_counts, covered_counts = Counter[str](), Counter[tuple[str, str]]()
    for index, example in enumerate(examples):
        for start, end, label, *_ in example.annotations:
            span_counts[label] += 1
            rule_end, rule_label = rule_spans[index].get(start, (0, ""))
            covered_counts[rule_label, label] += end <= rule_end and label not in pipeline.labels
    conflicts = [
        pair
        for pair, count in covered_counts.items()
        if count > _MAX_RULE_OVERLAP * span_counts[pair[1]]
    ]
    return DisabledRules(
        sorted({rule_label for rule_label, _ in conflicts}),
        sorted({label for _, label in conflicts}),
    )


def disable_rules(scheme: bytes, labels: Collection[str]) -> bytes:
    """Relabel the rules of `labels` in `scheme` as "-", so they match and yield no mention."""
    rule_name = rf"(?m)^(?:{'|'.join(map(re.escape, labels))})/\S+(?= *=)"
    return re.sub(rule_name.encode(), b"-", scheme)
