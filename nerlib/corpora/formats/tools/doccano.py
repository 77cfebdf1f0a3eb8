"""Doccano's JSON Lines for sequence labeling, with or without relations."""

import json
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any

from nerlib.corpora.example import Example, get_outermost_annotations
from nerlib.corpora.formats.json_spans import Record, iterate_records
from nerlib.corpora.formats.lines import translate_record_errors
from nerlib.corpora.formats.tools.offsets import OffsetUnit, ToolSpan, map_offsets
from nerlib.corpora.formats.tools.submissions import (
    SKIPPED,
    UNANNOTATED,
    Submission,
    build_metadata,
    merge_submissions,
)

# By version and project type. The first that a record has holds its spans.
_SPAN_KEYS = ("entities", "label", "labels")
# An export does not mark the texts that nobody has opened. Annotators work in order, so at least
# this many texts with no span at its end are taken to be those.
_MIN_UNOPENED_COUNT = 10


def is_doccano_record(record: Record) -> bool:
    """Return whether `record` has a list under one of Doccano's keys for spans."""
    return "spans" not in record and any(isinstance(record.get(key), list) for key in _SPAN_KEYS)


def read_doccano(content: str) -> Iterator[Example]:
    """Yield an example per text of `content`. Raises `CorpusParseError` on an invalid record."""
    submissions = []
    for line_number, record in iterate_records(content):
        with translate_record_errors(line_number):
            submissions.append(_parse_record(record, line_number))
    # Each member of a project has a record for every text, so an empty one is not a vote.
    annotated_keys = {submission.task_key for submission in submissions if submission.spans}
    exported_keys = dict.fromkeys(key for _, _, key, *_ in submissions if isinstance(key, str))
    last_keys = [*takewhile(lambda key: key not in annotated_keys, reversed(exported_keys))]
    exclusions: dict[Any, str] = dict.fromkeys(annotated_keys, SKIPPED)
    if len(last_keys) >= _MIN_UNOPENED_COUNT:
        exclusions |= dict.fromkeys(last_keys, UNANNOTATED)
    return merge_submissions(
        (
            item if item.spans else item._replace(exclusion=exclusions.get(item.task_key))
            for item in submissions
        ),
        OffsetUnit.UTF16,
    )


def write_doccano(examples: Sequence[Example], _scheme: object) -> Iterator[str]:
    """Yield a line of JSON for each of `examples`, with offsets in UTF-16 code units."""
    for example in examples:
        offsets = map_offsets(example.text, OffsetUnit.UTF16)
        spans = [
            [bisect_left(offsets, start), bisect_left(offsets, end), label]
            for start, end, label, *_ in get_outermost_annotations(example)
        ]
        record = {"text": example.text, "label": spans, "meta": build_metadata(example)}
        yield json.dumps(record, ensure_ascii=False) + "\n"


def _parse_record(record: Record, line_number: int) -> Submission:
    key = next((key for key in _SPAN_KEYS if isinstance(record.get(key), list)), "label")
    is_exported = "id" in record
    return Submission(
        line_number,
        task_name=f"id {record['id']}" if is_exported else f"line {line_number}",
        task_key=str(record["id"]) if is_exported else line_number,
        annotator=line_number,
        text=record["text" if "text" in record or "data" not in record else "data"],
        metadata=record.get("meta"),
        spans=[*map(_parse_span, record[key])],
        has_relations=bool(record.get("relations")),
    )


def _parse_span(span: Any) -> ToolSpan:
    match span:
        case [start, end, label] | {"start_offset": start, "end_offset": end, "label": label}:
            return ToolSpan(start, end, label)
    raise ValueError(f"{json.dumps(span, ensure_ascii=False)} is not [start, end, label]")
