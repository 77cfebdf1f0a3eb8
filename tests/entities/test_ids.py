import numpy as np

from nerlib.entities import assign_entity_ids, format_entity_ids
from nerlib.utils.string_views import StringViews


def test_alias_gets_canonical_id_only_with_same_label(parse_mentions, labels):
    groups, probabilities = parse_mentions("[Rui Faro|PER] e [Faro|PER] em [Faro|LOC]")
    label_ids = probabilities.argmax(axis=1)
    entity_ids = assign_entity_ids(groups, np.zeros(3, int), probabilities, label_ids, labels)
    assert entity_ids.to_arrow().to_pylist() == ["PER:rui faro", "PER:rui faro", "LOC:faro"]


def test_times_and_values_have_no_entity_id():
    keys = StringViews.from_strings(["maio", "dez", "beja"])
    entity_ids = format_entity_ids(("TEMPO", "VALOR", "LOCAL"), np.arange(3), keys)
    assert entity_ids.to_arrow().to_pylist() == [None, None, "LOCAL:beja"]
