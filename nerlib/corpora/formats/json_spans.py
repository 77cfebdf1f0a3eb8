"""Texts with character offsets, as JSON Lines or a JSON array."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from nerlib.corpora.example import Annotation, Example, get_outermost_annotations
from nerlib.corpora.formats.lines import CorpusParseError, enumerate_lines, translate_record_errors
from nerlib.corpora.origins import get_bosque_origin, get_harem_origin

type Record = dict[str, Any]

_ITEM_SEPARATOR = re.compile(r"\s*[\[,]?\s*")


def iterate_records(content: str) -> Iterator[tuple[int, Any]]:
    """Yield each item of a JSON array or of JSON Lines, with the number of its first line.

    Raises `CorpusParseError` on invalid JSON.
    """
    is_array = re.match(r"\s*\[", content)
    return _iterate_array_items(content) if is_array else _iterate_json_lines(content)


def is_span_record(record: Record) -> bool:
    """Return whether `record` has spans in this module's notation, or is BERTimbau's."""
    match record:
        case {"spans": [list(), *_]} | {"doc_text": _}:
            return True
    return False


def read_json_lines(content: str) -> Iterator[Example]:
    """Yield an example per line of `content`. Raises `CorpusParseError` on an invalid record."""
    for line_number, record in _iterate_json_lines(content):
        with translate_record_errors(line_number):
            yield _parse_record(record, f"line {line_number}")


def write_json_lines(examples: Sequence[Example], _scheme: object) -> Iterator[str]:
    """Yield a line of JSON for each of `examples`."""
    for example in examples:
        entities = get_outermost_annotations(example)
        types = [entity.subtype for entity in entities]
        id_has_origin = (example.genre, example.variety) == get_bosque_origin(example.document)
        optional_fields = {
            "types": any(types) and types,
            "omitted": example.omitted,
            "words": not example.pos and example.words,
            "pos": [word[:3] for word in example.pos],
            "genre": not id_has_origin and example.genre,
            "variety": not id_has_origin and example.variety,
        }
        spans = [entity[:3] for entity in entities]
        record: Record = {"id": example.id} if example.id else {}
        record |= {"doc": example.document, "text": example.text, "spans": spans}
        record |= {key: value for key, value in optional_fields.items() if value}
        yield json.dumps(record, ensure_ascii=False) + "\n"


def read_json_array(content: str) -> Iterator[Example]:
    """Yield an example per item of `content`. Raises `CorpusParseError` on an invalid record."""
    for item_number, (line_number, record) in enumerate(_iterate_array_items(content), 1):
        with translate_record_errors(line_number):
            if "doc_text" in record:
                yield _parse_bertimbau_record(record)
            else:
                yield _parse_record(record, f"item {item_number}")


def _parse_json(content: str, first_line_number: int) -> Any:
    try:
        return json.loads(content)
    except json.JSONDecodeError as error:
        reason = f"invalid JSON at column {error.colno}: {error.msg}"
        raise CorpusParseError(first_line_number + error.lineno - 1, reason) from None


def _iterate_json_lines(content: str) -> Iterator[tuple[int, Any]]:
    lines = enumerate_lines(content)
    return ((number, _parse_json(line, number)) for number, line in lines if line.strip())


def _iterate_array_items(array: str) -> Iterator[tuple[int, Any]]:
    if not isinstance(_parse_json(array, 1), list):
        raise CorpusParseError(1, "expected an array of documents")
    decoder, line_number, start, end = json.JSONDecoder(), 1, 0, 0
    while (separator := _ITEM_SEPARATOR.match(array, end)) and array[separator.end()] != "]":
        line_number += array.count("\n", start, separator.end())
        start = separator.end()
        item, end = decoder.raw_decode(array, start)
        yield line_number, item


def _parse_bertimbau_record(record: Record) -> Example:
    """Parse a document of the JSON version of HAREM that BERTimbau was evaluated on."""
    spans = [
        [entity["start_offset"], entity["end_offset"], entity["label"]]
        for entity in record["entities"]
    ]
    document_id, text = str(record["doc_id"]), record["doc_text"]
    genre, variety = get_harem_origin(document_id)
    return Example(document_id, text, _parse_spans(spans, text), genre=genre, variety=variety)


def _parse_record(record: Record, default_document_id: str) -> Example:
    if not isinstance(record, dict):
        raise TypeError('a record must be an object with "text" and "spans"')
    text, spans = record["text"], record["spans"]
    if types := record.get("types"):
        spans = [[*span[:3], entity_type] for span, entity_type in zip(spans, types, strict=True)]
    document_id = str(record.get("doc", default_document_id))
    genre, variety = get_bosque_origin(document_id)
    pos = _parse_spans(record.get("pos", []), text)
    words = _parse_spans([[*span, "word"] for span in record.get("words", [])], text) or pos
    omitted = (_parse_span([*span, "omitted"], text) for span in record.get("omitted", []))
    return Example(
        document_id,
        text,
        annotations=_parse_spans(spans, text),
        omitted=tuple(region[:2] for region in omitted),
        genre=record.get("genre", genre),
        variety=record.get("variety", variety),
        pos=pos,
        words=tuple(word[:2] for word in words),
        id=str(record.get("id", "")),
    )


def _parse_spans(spans: list[Any], text: str) -> tuple[Annotation, ...]:
    if not isinstance(text, str) or not isinstance(spans, list):
        raise TypeError("the text must be a string, and its spans a list")
    text.encode()  # raises on a lone surrogate, which JSON allows and UTF-8 does not
    annotations = sorted((_parse_span(span, text) for span in spans), key=lambda span: span.start)
    for first, second in pairwise(annotations):
        if first.end > second.start:
            raise ValueError(f"the spans at {first.start} and {second.start} overlap")
    return tuple(annotations)


def _parse_span(span: Any, text: str) -> Annotation:
    match span:
        case [int(start), int(end), str(label), *extra] if label and len(extra) <= 2:
            if not 0 <= start < end <= len(text):
                raise ValueError(f"span {start}:{end} is not within the text")
            return Annotation(start, end, label, *extra)
    raise ValueError(f"{json.dumps(span, ensure_ascii=False)} is not [start, end, label]")
