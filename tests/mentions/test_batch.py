from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from nerlib.mentions.batch import MentionBatch
from nerlib.utils.string_views import StringViews

DISJOINT_RANGES = st.sets(st.integers(0, 20)).map(lambda bounds: [*pairwise(sorted(bounds))][::2])


def build_mentions(label, score, *ranges):
    starts, ends = np.array(ranges, int).reshape(-1, 2).T
    mentions = MentionBatch.from_ranges(starts, ends).with_method("rules", score)
    return mentions.with_columns(label=StringViews.from_strings([label]))


def merge_to_rows(mentions, other, *other_labels):
    merged = mentions.merge_resolving_overlaps(other, other_labels)
    labels = merged.columns["label"].to_arrow().to_pylist()
    return [*zip(merged.starts, merged.ends, labels, strict=True)]


def has_overlap(start, end, ranges):
    return any(other_start < end and start < other_end for other_start, other_end in ranges)


def test_overlap_is_resolved_by_length_then_score():
    names = build_mentions("name", 0.9, (0, 3), (4, 5), (8, 9))
    rules = build_mentions("rule", 0.8, (1, 3), (4, 6), (8, 9))
    assert merge_to_rows(names, rules) == [(0, 3, "name"), (4, 6, "rule"), (8, 9, "name")]
    assert merge_to_rows(names, build_mentions("rule", 0.95, (8, 9)))[-1] == (8, 9, "rule")


@given(DISJOINT_RANGES, DISJOINT_RANGES)
def test_merge_removes_overlaps_and_drops_only_overlapping_mentions(ranges, other_ranges):
    rows = merge_to_rows(build_mentions("a", 0.5, *ranges), build_mentions("b", 0.6, *other_ranges))
    merged_ranges = [row[:2] for row in rows]
    assert all(first[1] <= second[0] for first, second in pairwise(merged_ranges))
    assert all(has_overlap(*bounds, merged_ranges) for bounds in ranges)
    assert all(has_overlap(*bounds, ranges + merged_ranges) for bounds in other_ranges)


def test_low_score_mention_with_other_label_loses_despite_length():
    rules = build_mentions("TEMPO", 0.9, (0, 3))
    low_score, high_score = (build_mentions("TEMPO", score, (0, 4)) for score in (0.3, 0.95))
    assert merge_to_rows(low_score, rules, "TEMPO") == [(0, 3, "TEMPO")]
    assert merge_to_rows(high_score, rules, "TEMPO") == [(0, 4, "TEMPO")]


@given(DISJOINT_RANGES, DISJOINT_RANGES)
def test_drop_overlapping_keeps_only_disjoint_mentions(ranges, other_ranges):
    other = build_mentions("b", 0.5, *other_ranges)
    remaining = build_mentions("a", 0.5, *ranges).drop_overlapping(other)
    expected = [bounds for bounds in ranges if not has_overlap(*bounds, other_ranges)]
    assert [*zip(remaining.starts, remaining.ends, strict=True)] == expected
