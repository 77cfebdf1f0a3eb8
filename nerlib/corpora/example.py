"""`Example`, the record that every corpus format is read into."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import accumulate, chain, groupby
from typing import Any, NamedTuple

type Span = tuple[int, int]  # start and end offsets, end excluded


class Classification(NamedTuple):
    """The CATEG, TIPO and SUBTIPO of a HAREM entity."""

    category: str
    type: str | None = None
    subtype: str | None = None


class Annotation(NamedTuple):
    """A labeled span. Offsets count code points, and `end` is excluded."""

    start: int
    end: int
    label: str
    subtype: str | None = None  # HAREM's TIPO
    value: str | None = None  # HAREM's VAL_NORM, for an absolute date or a time of day
    id: str = ""  # HAREM's ID, which relations refer to
    classifications: tuple[Classification, ...] = ()  # a vague HAREM entity has several
    attributes: tuple[tuple[str, str], ...] = ()  # a HAREM entity's other XML attributes

    @property
    def categories(self) -> tuple[str, ...]:
        return tuple(classification.category for classification in self.classifications)


class Alternatives(NamedTuple):
    """A span with several valid segmentations into entities: HAREM's ALT."""

    start: int
    end: int
    segmentations: tuple[tuple[Annotation, ...], ...]

    @property
    def annotations(self) -> list[Annotation]:
        """The annotations of all segmentations."""
        return list(chain.from_iterable(self.segmentations))


@dataclass(frozen=True)
class Example:
    """A text and its annotations."""

    document: str  # the document id, shared by all examples of a document
    text: str
    annotations: tuple[Annotation, ...] = ()  # includes the default segmentation of each ALT
    omitted: tuple[Span, ...] = ()  # regions that were not annotated
    genre: str | None = None
    variety: str | None = None  # the variety of Portuguese, as a country code
    alternatives: tuple[Alternatives, ...] = ()
    pos: tuple[Annotation, ...] = ()  # one per word, labeled with its part of speech
    words: tuple[Span, ...] = ()  # the tokens, if the corpus is tokenized
    id: str = ""
    unclassified: tuple[Annotation, ...] = ()  # HAREM entities with no CATEG; also in `omitted`
    conllu_lines: tuple[str, ...] = ()  # the sentence's CoNLL-U lines, without entity tags
    ignored_fields: str = ""  # describes the fields that the reader dropped
    is_annotated: bool = True  # false for an annotation tool's task that nobody completed
    # What the reader changed or left out, and the name of the record.
    warnings: dict[str, str] = field(default_factory=dict, compare=False)
    # The provenance to write for an annotation tool. With a `model`, annotations are predictions.
    metadata: dict[str, Any] = field(default_factory=dict, compare=False)

    @property
    def unambiguous_annotations(self) -> list[Annotation]:
        """The annotations outside `alternatives`."""
        ambiguous = {annotation for alt in self.alternatives for annotation in alt.annotations}
        return [annotation for annotation in self.annotations if annotation not in ambiguous]

    @property
    def all_annotations(self) -> list[Annotation]:
        """The unambiguous annotations, then those of every segmentation in `alternatives`."""
        ambiguous = (annotation for alt in self.alternatives for annotation in alt.annotations)
        return [*self.unambiguous_annotations, *ambiguous]


def group_by_document(examples: Iterable[Example]) -> list[list[Example]]:
    """Return the groups of consecutive `examples` that share a document id."""
    return [list(group) for _, group in groupby(examples, lambda example: example.document)]


def join_documents(examples: Iterable[Example]) -> list[Example]:
    """Return one example per document, with its consecutive `examples` as paragraphs."""
    return [_join_examples(group) for group in group_by_document(examples)]


def is_explicit_id(document_id: str) -> bool:
    """Return whether `document_id` comes from the file. Readers generate ids such as `line 7`."""
    return not re.fullmatch(r"(line|item) \d+", document_id)


def has_document_boundaries(examples: Iterable[Example]) -> bool:
    """Return whether any document in `examples` has an explicit id or several examples."""
    return any(
        len(group) > 1 or is_explicit_id(group[0].document) for group in group_by_document(examples)
    )


def shift_annotations(annotations: Iterable[Annotation], offset: int) -> tuple[Annotation, ...]:
    """Return `annotations` with `offset` added to each start and end."""
    return tuple(
        annotation._replace(start=annotation.start + offset, end=annotation.end + offset)
        for annotation in annotations
    )


def get_outermost_annotations(example: Example) -> list[Annotation]:
    """Return the annotations of `example` in text order, without blank or overlapping ones."""
    outermost: list[Annotation] = []
    for annotation in sorted(example.annotations, key=lambda span: (span.start, -span.end)):
        overlaps_previous = outermost and annotation.start < outermost[-1].end
        if not overlaps_previous and example.text[annotation.start : annotation.end].strip():
            outermost.append(annotation)
    return outermost


def _join_examples(examples: list[Example]) -> Example:
    texts = [f"{example.text}\n\n" for example in examples]
    parts = list(zip(examples, accumulate(map(len, texts), initial=0), strict=False))

    def join_annotations(name: str) -> tuple[Annotation, ...]:
        shifted = (shift_annotations(getattr(part, name), offset) for part, offset in parts)
        return tuple(chain.from_iterable(shifted))

    def join_spans(name: str) -> tuple[Span, ...]:
        return tuple(
            (start + offset, end + offset)
            for part, offset in parts
            for start, end in getattr(part, name)
        )

    return Example(
        document=examples[0].document,
        text="".join(texts),
        annotations=join_annotations("annotations"),
        omitted=join_spans("omitted"),
        genre=examples[0].genre,
        variety=examples[0].variety,
        alternatives=tuple(
            _shift_alternatives(alt, offset) for part, offset in parts for alt in part.alternatives
        ),
        pos=join_annotations("pos"),
        words=join_spans("words"),
        unclassified=join_annotations("unclassified"),
    )


def _shift_alternatives(alt: Alternatives, offset: int) -> Alternatives:
    segmentations = (shift_annotations(segmentation, offset) for segmentation in alt.segmentations)
    return Alternatives(alt.start + offset, alt.end + offset, tuple(segmentations))
