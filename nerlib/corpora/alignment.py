"""Conversion between tokenized sentences and texts with character offsets."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from nerlib.corpora.example import (
    Annotation,
    Example,
    Span,
    get_outermost_annotations,
    group_by_document,
    shift_annotations,
)
from nerlib.corpora.tag_schemes import TagScheme, encode_tags
lazy from nerlib.text import tokenize

NO_POS = "_"
_NO_SPACE_BEFORE = frozenset(".,;:!?)]»”")
_NO_SPACE_AFTER = frozenset("([«“")
_NON_WHITESPACE = re.compile(r"\S+")


def build_sentence(
    document_id: str,
    words: Sequence[str],
    entities: Iterable[Annotation],
    pos_tags: Sequence[str] = (),
    space_after: Sequence[bool] | None = None,
) -> Example:
    """Detokenize a sentence.

    Args:
        document_id: The id of the sentence's document.
        words: The tokens.
        entities: Annotations whose offsets are indices into `words`.
        pos_tags: One tag per word, or none.
        space_after: Whether a space follows each word. By default, inferred from punctuation.

    Returns:
        An example with character offsets.
    """
    if space_after is None:
        space_after = [
            word[-1] not in _NO_SPACE_AFTER and next_word not in _NO_SPACE_BEFORE
            for word, next_word in pairwise([*words, ""])
        ]
    chunks, word_spans, offset = [], [], 0
    for word, has_space in zip(words, [*space_after[:-1], False], strict=True):
        chunks.append(f"{word} " if has_space else word)
        word_spans.append((offset, offset + len(word)))
        offset += len(chunks[-1])
    tagged_spans = zip(word_spans, pos_tags, strict=True) if {*pos_tags} - {NO_POS} else ()
    return Example(
        document_id,
        "".join(chunks),
        tuple(
            entity._replace(start=word_spans[entity.start][0], end=word_spans[entity.end - 1][1])
            for entity in entities
        ),
        pos=tuple(Annotation(*span, tag) for span, tag in tagged_spans),
        words=tuple(word_spans),
    )


def get_word_level_entities(sentence: Example) -> list[Annotation]:
    """Return the outermost entities of a tokenized `sentence`, with word indices as offsets."""
    starts, ends = zip(*sentence.words, strict=True)
    entities = (
        entity._replace(start=bisect_right(ends, entity.start), end=bisect_left(starts, entity.end))
        for entity in get_outermost_annotations(sentence)
    )
    return [entity for entity in entities if entity.start < entity.end]


def get_tagged_words(sentence: Example, scheme: TagScheme) -> list[tuple[str, str, str]]:
    """Return each word of `sentence` with its POS tag and its entity tag in `scheme`."""
    pos_by_span = {(word.start, word.end): word.label for word in sentence.pos}
    tags = encode_tags(get_word_level_entities(sentence), len(sentence.words), scheme)
    return [
        (re.sub(r"[\t\r\n]", " ", sentence.text[slice(*span)]), pos_by_span.get(span, NO_POS), tag)
        for span, tag in zip(sentence.words, tags, strict=True)
    ]


def tokenize_examples(examples: Sequence[Example]) -> list[Example]:
    """Return `examples` as tokenized sentences. An example that has `words` is unchanged."""
    if all(example.words for example in examples):
        return list(examples)
    batch = tokenize(None if example.words else example.text for example in examples)
    tokens = list(zip(batch.start_chars.tolist(), batch.end_chars.tolist(), strict=True))
    first_token_indices = set(batch.sentence_offsets.tolist())
    # A corpus with several records per document is already split into sentences.
    is_segmented = len(group_by_document(examples)) < len(examples)
    sentences: list[Example] = []
    for example, (start, end) in zip(examples, pairwise(batch.text_offsets), strict=True):
        if example.words:
            sentences.append(example)
            continue
        is_one_sentence = is_segmented and "\n" not in example.text
        indices = () if is_one_sentence else range(start, end)
        sentence_starts = {tokens[index][0] for index in indices if index in first_token_indices}
        sentences += _split_sentences(example, tokens[start:end], sentence_starts)
    return sentences


def find_words(examples: Sequence[Example]) -> list[tuple[Span, ...]]:
    """Return the `words` of each of `examples`, or else its tokens, split at entity boundaries."""
    batch = tokenize(None if example.words else example.text for example in examples)
    tokens = list(zip(batch.start_chars.tolist(), batch.end_chars.tolist(), strict=True))
    return [
        example.words or tuple(_split_tokens(example, tokens[start:end]))
        for example, (start, end) in zip(examples, pairwise(batch.text_offsets), strict=True)
    ]


def _split_tokens(example: Example, tokens: list[Span]) -> list[Span]:
    spans = [*tokens, *(entity[:2] for entity in get_outermost_annotations(example))]
    return [
        match.span()
        for start, end in pairwise(sorted({offset for span in spans for offset in span}))
        for match in _NON_WHITESPACE.finditer(example.text, start, end)
    ]


def _split_sentences(
    example: Example, tokens: list[Span], sentence_starts: set[int]
) -> Iterator[Example]:
    """Split `example` at `sentence_starts` outside entities. Entity boundaries split tokens."""
    entities, words = get_outermost_annotations(example), _split_tokens(example, tokens)
    sentence_starts -= {offset for start, end, *_ in entities for offset in range(start + 1, end)}
    start_indices = [
        index for index, (start, _) in enumerate(words) if index == 0 or start in sentence_starts
    ]
    entity_ends = [entity.end for entity in entities]
    for start_index, end_index in pairwise([*start_indices, len(words)]):
        sentence_words = words[start_index:end_index]
        start, end = sentence_words[0][0], sentence_words[-1][1]
        next_start = words[end_index][0] if end_index < len(words) else len(example.text)
        in_sentence = slice(bisect_right(entity_ends, start), bisect_right(entity_ends, next_start))
        clipped = (
            entity._replace(start=max(entity.start, start)) for entity in entities[in_sentence]
        )
        yield Example(
            example.document,
            example.text[start:end],
            shift_annotations(clipped, -start),
            words=tuple((left - start, right - start) for left, right in sentence_words),
            id=example.id if len(start_indices) == 1 else "",
        )
