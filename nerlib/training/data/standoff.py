"""Stand-off annotations: labels for sentences whose text cannot be redistributed with them.

A file has a line per sentence: a hash of its text, a tab, and a JSON list of [start, end, label].
"""

import gzip
import hashlib
import json
import logging
from collections.abc import Iterable, Iterator
from itertools import batched
from pathlib import Path

from nerlib.corpora import Annotation, Example
from nerlib.text import tokenize

_DOCUMENT_BATCH_SIZE = 4000

logger = logging.getLogger(__name__)


def hash_sentence(text: str) -> str:
    """Return the key of the sentence `text` in a stand-off file."""
    return hashlib.blake2b(text.encode(), digest_size=6).hexdigest()


def read_standoff(path: Path) -> dict[str, tuple[Annotation, ...]]:
    """Return the annotations in the file at `path`, by sentence key."""
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        rows = (line.split("\t") for line in lines)
        return {key: tuple(Annotation(*span) for span in json.loads(spans)) for key, spans in rows}


def restore_examples(path: Path, texts: Iterable[str]) -> list[Example]:
    """Return an example for each sentence of `texts` that the file at `path` annotates."""
    annotations = read_standoff(path)
    sentences = {
        key: sentence
        for sentence in _iterate_sentences(texts)
        if (key := hash_sentence(sentence)) in annotations
    }
    logger.info("%s: found %d of %d sentences", path.name, len(sentences), len(annotations))
    return [
        Example(key, sentences[key], annotations[key]) for key in annotations if key in sentences
    ]


def _iterate_sentences(texts: Iterable[str]) -> Iterator[str]:
    for documents in batched(texts, _DOCUMENT_BATCH_SIZE, strict=False):
        batch = tokenize(documents)
        yield from batch.get_surface_forms(batch.sentences.starts, batch.sentences.ends).to_pylist()
