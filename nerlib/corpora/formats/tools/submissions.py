"""Merges what a tool's annotators submitted for each text into one example."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from nerlib.corpora.example import Annotation, Example, Span
from nerlib.corpora.formats.lines import CorpusParseError
from nerlib.corpora.formats.tools.offsets import OffsetUnit, SpanAligner, ToolSpan

UNANNOTATED = "tasks with no annotation, left out"
SKIPPED = "skipped or rejected tasks, left out"
_EXTENDED = "tasks with a span that cuts a word, which is extended"
_NESTED = "tasks with nested spans, of which the outermost is kept"
_CONFLICTING = "tasks with conflicting spans, whose words are omitted"


class Submission(NamedTuple):
    """One annotator's work on one task. Of those with the same `annotator`, the last counts."""

    line_number: int
    task_name: str  # identifies the task in messages
    task_key: Hashable  # with `text`, identifies the task in the file
    annotator: Hashable
    text: str
    metadata: Any
    spans: Sequence[ToolSpan]
    exclusion: str | None = None  # why `spans` are not a complete annotation of `text`
    has_relations: bool = False


def merge_submissions(submissions: Iterable[Submission], unit: OffsetUnit) -> Iterator[Example]:
    """Yield an example per task of `submissions`, whose offsets are in `unit` by default.

    A span is kept if most annotators marked it, and is an omitted region if exactly half did.

    Raises:
        CorpusParseError: A text is not a string, or a span does not fit its text.
    """
    tasks = defaultdict[Hashable, dict[Hashable, Submission]](dict)
    for submission in submissions:
        if not isinstance(submission.text, str):
            raise CorpusParseError(submission.line_number, "the text is missing or not a string")
        tasks[submission.task_key, submission.text][submission.annotator] = submission
    for index, task in enumerate(tasks.values(), 1):
        first, *_ = task.values()
        try:
            yield _merge_task([*task.values()], unit, f"item {index}")
        except ValueError as error:
            prefix = "" if first.task_name.startswith("line") else f"{first.task_name}: "
            raise CorpusParseError(first.line_number, f"{prefix}{error}") from None


def build_metadata(example: Example) -> dict[str, Any]:
    """Return the provenance to write with `example`."""
    return {"doc_id": example.document, **example.metadata}


def is_prediction(metadata: Any) -> bool:
    """Return whether `metadata` is that of a task whose spans a model wrote."""
    return isinstance(metadata, dict) and "model" in metadata


def _merge_task(submissions: list[Submission], unit: OffsetUnit, default_id: str) -> Example:
    first = submissions[0]
    first.text.encode()  # raises on a lone surrogate, which JSON allows and UTF-8 does not
    metadata = first.metadata if isinstance(first.metadata, dict) else {}
    complete = [submission for submission in submissions if not submission.exclusion]
    warnings = [] if complete else [str(first.exclusion)]
    aligner, votes = SpanAligner(first.text, unit), Counter[Annotation]()
    for submission in complete:
        spans = {span for span in map(aligner.align, submission.spans) if span.start < span.end}
        extended = {Annotation(*aligner.extend_to_words(span[:2]), span.label) for span in spans}
        votes.update(extended)
        if extended != spans:
            warnings.append(_EXTENDED)
    annotations, omitted = [], []
    for group in _group_overlapping(span for span in votes if 2 * votes[span] >= len(complete)):
        outermost, *others = group
        extent: Span = outermost.start, max(span.end for span in group)
        is_nested = outermost[:2] == extent and all(span[:2] != extent for span in others)
        if is_nested and 2 * votes[outermost] > len(complete):
            annotations.append(outermost)
            warnings += [_NESTED] if others else []
        else:
            omitted.append(extent)
            warnings.append(_CONFLICTING)
    return Example(
        str(metadata.get("doc_id") or default_id),
        first.text,
        tuple(annotations),
        tuple(omitted),
        ignored_fields="relations" if any(item.has_relations for item in complete) else "",
        is_annotated=bool(complete),
        warnings=dict.fromkeys(warnings, first.task_name),
    )


def _group_overlapping(spans: Iterable[Annotation]) -> list[list[Annotation]]:
    """Return the connected groups of `spans`, each sorted by start and then longest first."""
    groups, group_end = list[list[Annotation]](), 0
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if span.start >= group_end:
            groups.append([])
        groups[-1].append(span)
        group_end = max(group_end, span.end)
    return groups
