"""Prodigy's JSON Lines, as its manual interfaces read them and `db-out` writes them."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace

from nerlib.corpora.alignment import find_words, get_word_level_entities
from nerlib.corpora.example import Example
from nerlib.corpora.formats.json_spans import Record, iterate_records
from nerlib.corpora.formats.lines import translate_record_errors
from nerlib.corpora.formats.tools.offsets import OffsetUnit, ToolSpan
from nerlib.corpora.formats.tools.submissions import (
    SKIPPED,
    UNANNOTATED,
    Submission,
    build_metadata,
    is_prediction,
    merge_submissions,
)

_ANSWERS = ("accept", "reject", "ignore")
_BINARY = "yes-or-no decisions on one span, left out"


def is_prodigy_record(record: Record) -> bool:
    """Return whether `record` has Prodigy's answer or hash, or spans that are objects."""
    match record:
        case {"spans": [dict(), *_]} | {"_input_hash": _} | {"tokens": [dict(), *_]}:
            return True
    return record.get("answer") in _ANSWERS


def read_prodigy(content: str) -> Iterator[Example]:
    """Yield an example per text of `content`. Raises `CorpusParseError` on an invalid record."""
    submissions = []
    for line_number, record in iterate_records(content):
        with translate_record_errors(line_number):
            submissions.append(_parse_record(record, line_number))
    return merge_submissions(submissions, OffsetUnit.CODE_POINT)


def write_prodigy(examples: Sequence[Example], _scheme: object) -> Iterator[str]:
    """Yield a line of JSON for each of `examples`.

    Prodigy refuses a span that does not match its tokens, so each record has its own.
    """
    for example, words in zip(examples, find_words(examples), strict=True):
        text, metadata = example.text, build_metadata(example)
        tokens = [
            {"text": text[start:end], "start": start, "end": end, "id": index}
            | {"ws": text[end : end + 1].isspace()}
            for index, (start, end) in enumerate(words)
        ]
        spans = [
            {"start": words[first][0], "end": words[end - 1][1], "label": label}
            | {"token_start": first, "token_end": end - 1}
            for first, end, label, *_ in (
                get_word_level_entities(replace(example, words=words)) if words else ()
            )
        ]
        record = {"text": text, "tokens": tokens, "spans": spans, "meta": metadata}
        answer = {} if is_prediction(metadata) else {"answer": "accept"}
        yield json.dumps(record | answer, ensure_ascii=False) + "\n"


def _parse_record(record: Record, line_number: int) -> Submission:
    annotator = record.get("_annotator_id") or record.get("_session_id")
    return Submission(
        line_number,
        task_name=f"line {line_number}",
        # In a database, the text alone identifies a task.
        task_key=None if annotator or "_input_hash" in record else line_number,
        annotator=str(annotator),
        text=record["text"],
        metadata=record.get("meta"),
        spans=[
            ToolSpan(span["start"], span["end"], span["label"], span.get("text"))
            for span in record.get("spans") or ()
            if span.get("answer", "accept") == "accept"
        ],
        exclusion=_find_exclusion(record),
        has_relations=bool(record.get("relations")),
    )


def _find_exclusion(record: Record) -> str | None:
    if "answer" not in record:
        return UNANNOTATED if is_prediction(record.get("meta")) else None
    if record["answer"] not in _ANSWERS:
        raise ValueError(f"answer must be one of {', '.join(_ANSWERS)}; got {record['answer']!r}")
    if record["answer"] != "accept":
        return SKIPPED
    # Such an answer says nothing about the rest of the text.
    return _BINARY if record.get("_view_id") == "ner" or record.get("_is_binary") else None
