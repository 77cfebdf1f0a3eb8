"""Entity ids, such as `LOC:são paulo`. Lakes store them, so a name's id must never change."""

from functools import lru_cache

import numpy as np

from nerlib.entities.groups import MentionGroups
from nerlib.lang.labels import VALUE_LABELS
from nerlib.utils.arrays import Array
from nerlib.utils.string_views import StringViews


def format_entity_ids(labels: tuple[str, ...], label_ids: Array, keys: StringViews) -> StringViews:
    """Return `labels[label_id]:key` for each of `label_ids` and `keys`, or null for a value."""
    return _build_prefixes(labels)[label_ids].append_each(keys)


def assign_entity_ids(
    groups: MentionGroups,
    canonical_name_ids: Array,
    probabilities: Array,
    label_ids: Array,
    labels: tuple[str, ...],
) -> StringViews:
    """Assign an entity id to each mention.

    Args:
        groups: The mentions, grouped by name.
        canonical_name_ids: Per mention, the name that it refers to, from `AliasResolver`.
        probabilities: The label probabilities, of shape (mention count, label count).
        label_ids: Per mention, its label as a column index of `probabilities`.
        labels: The label of each column of `probabilities`.

    Returns:
        Per mention, an id with the key of its canonical name if that name's most probable label
        is the mention's label, and otherwise with the key of its own name.
    """
    canonical_label_ids = groups.sum_per_name(probabilities).argmax(axis=1)[canonical_name_ids]
    name_ids = np.where(canonical_label_ids == label_ids, canonical_name_ids, groups.name_ids)
    return format_entity_ids(labels, label_ids, groups.keys[name_ids])


@lru_cache(maxsize=32)
def _build_prefixes(labels: tuple[str, ...]) -> StringViews:
    prefixes = (None if label in VALUE_LABELS else f"{label}:" for label in labels)
    return StringViews.from_strings(prefixes)
