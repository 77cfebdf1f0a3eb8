"""Adjusts each mention's label probabilities toward those of its entity's other mentions."""

import numpy as np

from nerlib.entities.groups import MentionGroups
from nerlib.utils.arrays import Array
from nerlib.utils.jit import compile_kernel


def apply_label_consistency(
    probabilities: Array, groups: MentionGroups, canonical_name_ids: Array, weight: float
) -> Array:
    """Condition each mention's label probabilities on its document.

    A label's odds are multiplied by `1 + weight * p`. Here `p` is the label's mean probability in
    the other mentions of the same name, or in those of the canonical name if that is higher.

    Args:
        probabilities: The label probabilities, of shape (mention count, label count). What a row
            lacks of 1 is the probability that the mention is not an entity.
        groups: The mentions, grouped by name.
        canonical_name_ids: Per mention, the name that it refers to, from `AliasResolver`.
        weight: The strength of the adjustment; 0 disables it.

    Returns:
        The adjusted probabilities, of the same shape.
    """
    outside_probabilities = (1 - probabilities.sum(axis=1)).astype(np.float64)
    adjusted = np.array(probabilities, np.float64, order="C")
    _adjust_probabilities(
        adjusted,
        outside_probabilities,
        groups.name_ids,
        canonical_name_ids,
        groups.sum_per_name(adjusted),
        np.bincount(groups.name_ids),
        float(weight),
    )
    return adjusted


@compile_kernel(error_model="numpy")
def _adjust_probabilities(
    probabilities: Array,
    outside_probabilities: Array,
    name_ids: Array,
    canonical_name_ids: Array,
    sums: Array,
    counts: Array,
    weight: float,
) -> None:
    """Update `probabilities` in place. `sums` and `counts` are over the mentions of each name."""
    for mention in range(len(name_ids)):
        name, canonical_name, total_odds = name_ids[mention], canonical_name_ids[mention], 0.0
        for label in range(probabilities.shape[1]):
            probability, mean = probabilities[mention, label], 0.0
            if counts[name] > 1:
                mean = (sums[name, label] - probability) / (counts[name] - 1)
            if canonical_name != name:
                mean = max(mean, sums[canonical_name, label] / counts[canonical_name])
            probabilities[mention, label] = probability * (1 + weight * mean)
            total_odds += probabilities[mention, label]
        total_odds += max(outside_probabilities[mention], 0.0)
        for label in range(probabilities.shape[1]):
            probabilities[mention, label] /= total_odds
