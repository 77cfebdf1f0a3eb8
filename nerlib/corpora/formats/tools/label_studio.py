"""Label Studio's JSON and JSON-MIN, for a project with `Text` and `Labels` tags."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from nerlib.corpora.example import Example, get_outermost_annotations
from nerlib.corpora.formats.json_spans import Record, iterate_records
from nerlib.corpora.formats.lines import CorpusParseError, translate_record_errors
from nerlib.corpora.formats.tools.offsets import OffsetUnit, ToolSpan
from nerlib.corpora.formats.tools.submissions import (
    SKIPPED,
    UNANNOTATED,
    Submission,
    build_metadata,
    is_prediction,
    merge_submissions,
)

_LABELS_TAG, _TEXT_TAG = "label", "text"
# JSON-MIN adds these strings to a task's data.
_ANNOTATION_FIELDS = frozenset({"annotator", "created_at", "updated_at"})


def is_label_studio_record(record: Record) -> bool:
    """Return whether `record` is a task of the JSON format, or a row of JSON-MIN."""
    if _find_regions(record):
        return True
    return "spans" not in record and (_is_task(record) or "annotation_id" in record)


def read_label_studio(content: str) -> Iterator[Example]:
    """Yield an example per task of `content`. Raises `CorpusParseError` on an invalid task."""
    submissions: list[Submission] = []
    for index, (line_number, record) in enumerate(iterate_records(content), 1):
        with translate_record_errors(line_number):
            task_id = record.get("id", index)
            data = record["data"] if _is_task(record) else record
            task = Submission(line_number, f"task {task_id}", str(task_id), None, "", {**data}, ())
            parse = _parse_task if _is_task(record) else _parse_row
            submissions += parse(record, task)
    key = _find_text_key(submissions)
    return merge_submissions(
        (
            submission._replace(text=submission.metadata.get(key), annotator=index)
            for index, submission in enumerate(submissions)
        ),
        OffsetUnit.CODE_POINT,
    )


def write_label_studio(examples: Sequence[Example], _scheme: object) -> Iterator[str]:
    """Yield a JSON array with a task for each of `examples`."""
    tasks = (json.dumps(_build_task(example), ensure_ascii=False) for example in examples)
    yield "[\n" + ",\n".join(tasks) + "\n]\n"


def build_labeling_config(labels: Iterable[str]) -> str:
    """Return the XML of a project that offers `labels` on the tasks of `write_label_studio`."""
    view = Element("View")
    control = SubElement(view, "Labels", name=_LABELS_TAG, toName=_TEXT_TAG)
    for label in labels:
        SubElement(control, "Label", value=label)
    SubElement(view, "Text", name=_TEXT_TAG, value="$text")
    indent(view)
    return tostring(view, encoding="unicode") + "\n"


def _build_task(example: Example) -> Record:
    metadata = build_metadata(example)
    result = [
        {
            "id": f"{start}-{end}",
            "from_name": _LABELS_TAG,
            "to_name": _TEXT_TAG,
            "type": "labels",
            "value": {
                "start": start,
                "end": end,
                "text": example.text[start:end],
                "labels": [label],
            },
        }
        for start, end, label, *_ in get_outermost_annotations(example)
    ]
    # The Data Manager and JSON-MIN show only `data`.
    task = {"data": {"text": example.text, **metadata}, "meta": metadata}
    if is_prediction(metadata):
        return task | {"predictions": [{"model_version": metadata["model"], "result": result}]}
    return task | {"annotations": [{"result": result}]}


def _is_task(record: Record) -> bool:
    return isinstance(record.get("data"), dict) and "annotation_id" not in record


def _parse_task(record: Record, task: Submission) -> Iterator[Submission]:
    annotations = record.get("annotations", record.get("completions")) or []
    submitted = [
        item for item in annotations if not (item.get("was_cancelled") or item.get("skipped"))
    ]
    if not submitted:
        yield task._replace(exclusion=SKIPPED if annotations else UNANNOTATED)
    for annotation in [item for item in submitted if item.get("ground_truth")] or submitted:
        results = annotation["result"] or []
        regions = [result["value"] for result in results if result["type"].endswith("labels")]
        has_relations = any(result["type"] == "relation" for result in results)
        yield task._replace(spans=_parse_regions(regions), has_relations=has_relations)


def _parse_row(record: Record, task: Submission) -> Iterator[Submission]:
    """JSON-MIN has a row per annotation, and one with a null `annotation_id` if there is none."""
    spans = _parse_regions(_find_regions(record))
    is_annotated = spans or record.get("annotation_id")
    yield task._replace(spans=spans, exclusion=None if is_annotated else UNANNOTATED)


def _find_regions(record: Record) -> list[Record]:
    """Return the regions of a JSON-MIN row, which lists them under the name of their tag."""
    items = (item for value in record.values() if isinstance(value, list) for item in value)
    return [item for item in items if isinstance(item, dict) and "labels" in item]


def _parse_regions(regions: list[Record]) -> list[ToolSpan]:
    if any("labels" not in region or "startOffset" in region for region in regions):
        raise ValueError("only the regions of a Labels tag on a Text tag are supported")
    return [
        ToolSpan(region["start"], region["end"], label, region.get("text"))
        for region in regions
        for label in region["labels"]
    ]


def _find_text_key(submissions: list[Submission]) -> str:
    """Return the key of the annotated text in the tasks' data, which an export does not name."""
    match_counts = Counter[str]()
    for submission in submissions:
        for key, value in submission.metadata.items():
            if isinstance(value, str) and key not in _ANNOTATION_FIELDS:
                match_counts[key] += sum(
                    type(start) is type(end) is int and value[start:end] == text
                    for start, end, _, text in submission.spans
                )
    max_count = max(match_counts.values(), default=0)
    keys = [key for key, count in match_counts.items() if count == max_count]
    if len(keys) > 1 and "text" not in keys:
        raise CorpusParseError(
            1, f'cannot tell which data field was annotated ({", ".join(keys)}): name it "text"'
        )
    return keys[0] if len(keys) == 1 else "text"
