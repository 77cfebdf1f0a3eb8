"""CoNLL columns: a token and its tag on each line, and a blank line after each sentence."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from nerlib.corpora.alignment import build_sentence, get_tagged_words, tokenize_examples
from nerlib.corpora.example import (
    Example,
    group_by_document,
    has_document_boundaries,
    is_explicit_id,
)
from nerlib.corpora.formats.lines import CorpusParseError, iterate_blocks
from nerlib.corpora.tag_schemes import TagScheme, TagValidator, decode_tags

_DOCUMENT_START = re.compile(r"-DOCSTART-(?: \((.+)\))?|# newdoc(?:[ _]id *= *(.*\S))?")
# A line such as `# NN O` is the token "#", not a comment.
_COMMENT = re.compile(r"# (?:.* = |(?!(?:\S+ +){0,3}(?:O|[BIES]-\S+) *$)\S+ +\S)")
# Label Studio writes one document marker as a header, and two columns of placeholders.
_LABEL_STUDIO_HEADER = re.compile(r"\s*-DOCSTART- -X- O(?=\s+\S+ -X- _ )")


def read_conll(content: str) -> Iterator[Example]:
    """Yield each sentence of `content`. Raises `CorpusParseError` on an invalid line."""
    document_id, column_count, validator = None, 0, TagValidator()
    if _LABEL_STUDIO_HEADER.match(content):
        content = content.replace("-DOCSTART- -X- O", "").replace(" -X- _ ", "\t")
    for block in iterate_blocks(content):
        rows = []
        for line_number, line in block:
            if match := _DOCUMENT_START.match(line):
                document_id = match[1] or match[2] or f"line {line_number}"
            elif not _COMMENT.match(line):
                columns = _split_columns(line_number, line, column_count)
                column_count = len(columns)
                # Universal NER has a token index first, and two more columns after the tag.
                row = columns[1:3] if column_count == 5 and columns[0].isdigit() else columns
                validator.validate(row[-1], line_number)
                rows.append(row)
        if rows:
            yield _parse_sentence(document_id or f"line {block[0][0]}", rows)


def write_conll(examples: Sequence[Example], scheme: TagScheme) -> Iterator[str]:
    """Yield the lines of `examples`, with tags in `scheme` and any POS tags in between."""
    has_pos = any(example.pos for example in examples)
    examples = tokenize_examples(examples)
    has_documents = has_document_boundaries(examples)
    for sentences in group_by_document(examples):
        if has_documents:
            document_id = " ".join(sentences[0].document.split())
            has_id = is_explicit_id(document_id)
            yield f"-DOCSTART- ({document_id})\n\n" if has_id else "-DOCSTART-\tO\n\n"
        for sentence in sentences:
            for word, pos, tag in get_tagged_words(sentence, scheme):
                yield f"{word}\t{pos}\t{tag}\n" if has_pos else f"{word}\t{tag}\n"
            yield "\n"


def _split_columns(line_number: int, line: str, expected_count: int) -> list[str]:
    """Split `line` at tabs if it has any, so that a token may contain a space; else at spaces."""
    line = line.strip(" \t")
    columns = re.split(r" *\t[ \t]*" if "\t" in line else " +", line)
    if len(columns) == 1:
        raise CorpusParseError(line_number, "expected a token and a tag, separated by whitespace")
    if expected_count and len(columns) != expected_count:
        raise CorpusParseError(
            line_number, f"{len(columns)} columns, but the previous lines have {expected_count}"
        )
    return columns


def _parse_sentence(document_id: str, rows: list[list[str]]) -> Example:
    words, *middle_columns, tags = zip(*rows, strict=False)
    pos_tags = middle_columns[0] if middle_columns else ()
    sentence = build_sentence(document_id, words, decode_tags(tags), pos_tags)
    return replace(sentence, ignored_fields="further columns") if middle_columns[1:] else sentence
