"""The corpus formats, their detection by content or extension, and the functions that read them."""

import logging
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from nerlib.corpora.example import Example
from nerlib.corpora.formats.conll import read_conll, write_conll
from nerlib.corpora.formats.conllu import read_conllu, write_conllu
from nerlib.corpora.formats.first_harem import read_first_harem
from nerlib.corpora.formats.harem import read_harem_xml
from nerlib.corpora.formats.harem_writer import write_harem_xml
from nerlib.corpora.formats.json_spans import (
    is_span_record,
    iterate_records,
    read_json_array,
    read_json_lines,
    write_json_lines,
)
from nerlib.corpora.formats.lines import CorpusParseError
from nerlib.corpora.formats.palavras import read_palavras
from nerlib.corpora.formats.palavras_words import CONSTRAINT_GRAMMAR_LINE, TREE_LEAF_LINE
from nerlib.corpora.formats.tools import doccano, label_studio, prodigy
from nerlib.corpora.formats.wikiner import read_wikiner, write_wikiner
from nerlib.corpora.tag_schemes import TagScheme
from nerlib.errors import NerlibError
from nerlib.sources.compression import (
    COMPRESSION_EXTENSION,
    DECOMPRESSION_ERRORS,
    DecompressionBudget,
    DecompressionLimitError,
    decompress,
)
from nerlib.utils.encoding import decode_bytes
lazy from nerlib.corpora.formats.delta import read_delta_table

logger = logging.getLogger(__name__)


class CorpusFormat(NamedTuple):
    """A file format. Its reader raises `CorpusParseError` on invalid content."""

    read: Callable[[str], Iterator[Example]]
    signature: str | None  # a regular expression that matches near the start of a file
    extensions: tuple[str, ...] = ()
    write: Callable[[Sequence[Example], TagScheme], Iterator[str]] | None = None
    default_scheme: TagScheme | None = None  # None if the format has no tags


# Signatures are tried in this order.
FORMATS = {
    "jsonl": CorpusFormat(read_json_lines, r'\A\s*\{ *"', (".jsonl", ".ndjson"), write_json_lines),
    "json": CorpusFormat(read_json_array, r"\A\s*\[\s*\{\s*\"", (".json",)),
    "first-harem": CorpusFormat(read_first_harem, r"\A\s*<DOC>\s*<DOCID>"),
    "palavras": CorpusFormat(
        read_palavras,
        rf"^<(?:s|ext)(?: .*)?>\s*$|^(?=\S+\s+\[\S+\] ){CONSTRAINT_GRAMMAR_LINE.pattern}"
        rf"|^{TREE_LEAF_LINE.pattern}",
        (".ad", ".cg"),
    ),
    "harem": CorpusFormat(
        read_harem_xml, r"\A\s*<(?:\?xml|!|colHAREM|DOC )", (".xml",), write_harem_xml
    ),
    "conllu": CorpusFormat(
        read_conllu, r"^1(?:\t[^\t\n]+){9}$", (".conllu",), write_conllu, TagScheme.IOB2
    ),
    "wikiner": CorpusFormat(
        read_wikiner,
        r"\A\s*\S+\|[^\s|]+\|[\w-]+(?!\S)",
        (".wikiner",),
        write_wikiner,
        TagScheme.IOB1,
    ),
    "conll": CorpusFormat(
        read_conll,
        r"\S[ \t]+(?:O|[BIES]-\w+)\s*$",
        (".conll", ".iob2", ".iob", ".bio", ".tsv", ".txt"),
        write_conll,
        TagScheme.IOB2,
    ),
    "label-studio": CorpusFormat(
        label_studio.read_label_studio, None, (".json",), label_studio.write_label_studio
    ),
    "doccano": CorpusFormat(doccano.read_doccano, None, (".jsonl",), doccano.write_doccano),
    "prodigy": CorpusFormat(prodigy.read_prodigy, None, (".jsonl",), prodigy.write_prodigy),
}
# The tools share the signatures of "json" and "jsonl", so their records tell them apart.
_RECORD_TESTS = {
    "label-studio": label_studio.is_label_studio_record,
    "prodigy": prodigy.is_prodigy_record,
    "doccano": doccano.is_doccano_record,
}
_SIGNATURE_SEARCH_LENGTH = 1 << 13
# An encrypted member, or one with an unknown compression, raises a `RuntimeError`.
_ARCHIVE_ERRORS = (zipfile.BadZipFile, DecompressionLimitError, RuntimeError)


def read_corpus(path: Path) -> list[Example]:
    """Return the examples of the labeled file or Delta table at `path`.

    The annotations of a CoNLL-U file are its POS tags; use `read_names` for its entities.
    Raises `NerlibError` if the corpus is missing, malformed or empty.
    """
    format_name, examples = read_with_format(path)
    if format_name == "conllu":
        return [replace(example, annotations=example.pos) for example in examples]
    return examples


def read_names(path: Path) -> list[Example]:
    """Return the examples at `path`, with entities as the annotations in every format.

    Raises `NerlibError` if the corpus is missing, malformed or empty.
    """
    return read_with_format(path)[1]


def read_with_format(path: Path, format_name: str | None = None) -> tuple[str, list[Example]]:
    """Read a corpus, with entities as the annotations.

    Args:
        path: A labeled file, which may be compressed, or a Delta table.
        format_name: A key of `FORMATS`. By default, detected from the content, then the extension.

    Returns:
        The name of the format, and the annotated examples. What the reader changed or left out is
        logged as warnings.

    Raises:
        NerlibError: The corpus is missing, malformed, empty or in an unknown format.
    """
    format_name, examples = _read_examples(path, format_name)
    _log_warnings(path, examples)
    if not (annotated := [example for example in examples if example.is_annotated]):
        raise NerlibError(f"{path} contains no labeled text")
    return format_name, annotated


def read_texts(path: Path) -> list[str]:
    """Return every text of the corpus at `path`, with those of tasks that nobody completed.

    Raises `NerlibError` if the corpus is missing or malformed.
    """
    return [example.text for example in _read_examples(path, None)[1]]


def detect_format_from_name(path: Path) -> str | None:
    """Return the name of the format that the extension of `path` indicates, if any."""
    extension = "." + get_extensions(path).lower()[1:].partition(".")[0]
    return next((name for name, format in FORMATS.items() if extension in format.extensions), None)


def get_extensions(path: Path) -> str:
    """Return the format extension of `path` and any compression extension, as in `.conll.gz`."""
    is_compressed = COMPRESSION_EXTENSION.search(path.suffix.lower())
    return "".join(path.suffixes[-2 if is_compressed else -1 :])


def _read_examples(path: Path, format_name: str | None) -> tuple[str, list[Example]]:
    if (path / "_delta_log").is_dir():
        return "delta", list(read_delta_table(path))
    content = _read_text(path)
    try:
        format_name = format_name or _detect_format(path, content)
        if format_name not in FORMATS:
            raise NerlibError(f"{path}: not in one of the formats {', '.join(FORMATS)}")
        return format_name, list(FORMATS[format_name].read(content))
    except CorpusParseError as error:
        raise NerlibError(f"{path}: {error}") from None
    except RecursionError:
        raise NerlibError(f"{path}: its records are nested too deeply") from None


def _log_warnings(path: Path, examples: list[Example]) -> None:
    record_names = defaultdict(list)
    for example in examples:
        for warning, record_name in example.warnings.items():
            record_names[warning].append(record_name)
    for warning, names in record_names.items():
        logger.warning("%s: %s: %d (first: %r)", path, warning, len(names), names[0])


def _detect_format(path: Path, content: str) -> str | None:
    head = content[:_SIGNATURE_SEARCH_LENGTH]
    names = (
        name
        for name, format in FORMATS.items()
        if format.signature and re.search(format.signature, head, re.M)
    )
    name = next(names, None) or detect_format_from_name(path)
    if name in ("json", "jsonl"):
        for _, record in iterate_records(content):
            if not isinstance(record, dict) or is_span_record(record):
                break
            if tool := next((tool for tool, test in _RECORD_TESTS.items() if test(record)), None):
                return tool
    return name


def _read_text(path: Path) -> str:
    if not path.is_file():
        raise NerlibError(f"{path}: {'not a Delta table' if path.is_dir() else 'no such file'}")
    try:
        if path.suffix.lower() == ".zip":
            return _read_archive(path)
        return decode_bytes(decompress(path.read_bytes(), path.name))
    except (*DECOMPRESSION_ERRORS, *_ARCHIVE_ERRORS) as error:
        raise NerlibError(f"{path}: {error}") from None


def _read_archive(path: Path) -> str:
    """Concatenate the JSON Lines files of a zip archive. Doccano exports one per annotator."""
    with zipfile.ZipFile(path) as archive:
        members = [
            member
            for member in archive.infolist()
            if member.filename.lower().endswith(".jsonl")
            and not Path(member.filename).name.startswith(".")
        ]
        if not members:
            raise NerlibError(f"{path}: the archive has no .jsonl file: extract the corpus first")
        size = sum(member.file_size for member in members)
        DecompressionBudget(path.stat().st_size).consume(size)
        return "\n".join(decode_bytes(archive.read(member)).rstrip() for member in members)
