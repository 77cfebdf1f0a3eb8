"""Conversion of a corpus to another format, optionally split by document."""

import math
import random
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

from nerlib.corpora.conversion_losses import count_losses
from nerlib.corpora.example import Example, has_document_boundaries
from nerlib.corpora.formats.lines import CorpusParseError
from nerlib.corpora.labels import check_labels_exist, only_labels
from nerlib.corpora.registry import (
    FORMATS,
    detect_format_from_name,
    get_extensions,
    read_with_format,
)
from nerlib.corpora.statistics import compute_statistics
from nerlib.corpora.tag_schemes import TagScheme
from nerlib.errors import NerlibError
from nerlib.sources.compression import compress
from nerlib.utils.storage import Location

_SPLIT_NAMES = {2: ("train", "test"), 3: ("train", "dev", "test")}


class ConversionResult(NamedTuple):
    """The outcome of `convert_corpus`."""

    statistics: dict[str, dict[str, int]]  # by split name, or under "all"
    losses: Counter[str]
    is_split_by_record: bool  # a split was requested, and the corpus has no document boundaries


def convert_corpus(
    input_path: Path,
    output_path: Path | None = None,
    *,
    input_format: str | None = None,
    output_format: str | None = None,
    scheme: TagScheme | None = None,
    labels: Sequence[str] | None = None,
    shares: Sequence[float] | None = None,
    seed: int = 0,
    overwrite: bool = False,
    keep_omitted: bool = False,
) -> ConversionResult:
    """Read a corpus, filter its labels, split it and write it.

    Args:
        input_path: A labeled file or Delta table.
        output_path: The file to write, or None to compute statistics only. The name of each
            split is inserted before the extension.
        input_format: A key of `FORMATS`. By default, detected from the content.
        output_format: A key of `FORMATS`. By default, detected from the extension.
        scheme: See `write_corpora`.
        labels: The labels to keep. By default, all.
        shares: See `split_by_document`. By default, the corpus is not split.
        seed: See `split_by_document`.
        overwrite: See `write_corpora`.
        keep_omitted: See `write_corpora`.

    Returns:
        The statistics of each split, and what the output format could not represent.

    Raises:
        NerlibError: The corpus lacks one of `labels`, or cannot be read, split or written.
    """
    _, examples = read_with_format(input_path, input_format)
    if labels is not None:
        check_labels_exist(examples, labels)
        examples = only_labels(examples, labels)
    splits = split_by_document(examples, shares, seed) if shares else {"all": examples}
    losses = Counter[str]()
    if output_path:
        corpora = {
            get_split_path(output_path, name) if shares else output_path: split
            for name, split in splits.items()
        }
        losses = write_corpora(corpora, output_format, scheme, overwrite, keep_omitted)
    return ConversionResult(
        statistics={name: compute_statistics(split) for name, split in splits.items()},
        losses=losses,
        is_split_by_record=bool(shares) and not has_document_boundaries(examples),
    )


def split_by_document(
    examples: Sequence[Example], shares: Sequence[float], seed: int
) -> dict[str, list[Example]]:
    """Assign whole documents to splits at random.

    Args:
        examples: The corpus.
        shares: The relative sizes of train and test, or of train, dev and test.
        seed: The random seed.

    Returns:
        The examples of each split, by its name, in corpus order.

    Raises:
        NerlibError: `shares` is not two or three positive numbers, or a split would be empty.
    """
    if len(shares) not in _SPLIT_NAMES or not all(0 < share < math.inf for share in shares):
        raise NerlibError(
            f"a split needs two or three positive shares, such as 80,10,10; got {list(shares)}"
        )
    document_ids = sorted({example.document for example in examples})
    random.Random(seed).shuffle(document_ids)
    boundaries = (
        round(len(document_ids) * share / sum(shares)) for share in accumulate(shares, initial=0)
    )
    splits = {}
    for name, (start, end) in zip(_SPLIT_NAMES[len(shares)], pairwise(boundaries), strict=True):
        if not (split_ids := set(document_ids[start:end])):
            raise NerlibError(
                f"too few documents ({len(document_ids):,}): the {name} split would be empty"
            )
        splits[name] = [example for example in examples if example.document in split_ids]
    return splits


def get_split_path(path: Path, split_name: str) -> Path:
    """Return `path` with `split_name` before its extensions, as in `corpus-train.conll.gz`."""
    extensions = get_extensions(path)
    return path.with_name(f"{path.name.removesuffix(extensions)}-{split_name}{extensions}")


def write_corpora(
    corpora: Mapping[Path, Sequence[Example]],
    format: str | None = None,
    scheme: TagScheme | None = None,
    overwrite: bool = False,
    keep_omitted: bool = False,
) -> Counter[str]:
    """Write corpora atomically, once all of them have been serialized and parsed back.

    Args:
        corpora: The examples to write to each path.
        format: A key of `FORMATS`. By default, detected from each path's extension.
        scheme: The tag scheme. By default, the format's usual one.
        overwrite: Whether to replace existing files.
        keep_omitted: Whether to write omitted regions as ordinary text instead of removing them.

    Returns:
        The number of items that the format could not represent, by description.

    Raises:
        NerlibError: A path exists, or the format is not writable, has no tags for `scheme`, or
            cannot represent the corpus.
    """
    contents, losses = {}, Counter[str]()
    for path, examples in corpora.items():
        check_can_write(path, overwrite)
        format_name = format or detect_format_from_name(path)
        if format_name not in FORMATS or not (write := FORMATS[format_name].write):
            raise NerlibError(f"{path}: the writable formats are {_list_writable_formats()}")
        default_scheme = FORMATS[format_name].default_scheme
        if scheme and not default_scheme:
            raise NerlibError(f"{path}: {format_name} has no tags, so it takes no scheme")
        filtered = examples
        if format_name != "harem" and not keep_omitted:
            keep_text = format_name == "jsonl"
            filtered = [_remove_omitted_regions(example, keep_text) for example in examples]
            losses += _count_omitted(examples) - _count_omitted(filtered)
        content = "".join(write(filtered, scheme or default_scheme or TagScheme.IOB2))
        try:
            losses += count_losses(filtered, list(FORMATS[format_name].read(content)))
        except CorpusParseError as error:
            raise NerlibError(
                f"{path}: {format_name} cannot represent this corpus: {error.reason}"
            ) from None
        contents[path] = compress(content.encode(), path.name)
    for path, encoded_content in contents.items():
        Location.from_path(path).write_bytes(encoded_content)
    return losses


def check_can_write(path: Path, overwrite: bool) -> None:
    """Raise `NerlibError` if `path` is a directory, or exists and `overwrite` is false."""
    if path.is_dir():
        raise NerlibError(f"{path} is a directory")
    if path.exists() and not overwrite:
        raise NerlibError(f"{path} exists: choose another name, or add --overwrite")


def _list_writable_formats() -> str:
    return ", ".join(
        f"{name} ({format.extensions[0] if format.signature else f'--to {name}'})"
        for name, format in FORMATS.items()
        if format.write
    )


def _remove_omitted_regions(example: Example, keep_text: bool) -> Example:
    """Drop the entities in omitted regions and, unless `keep_text`, blank out their words.

    In a format that cannot mark these regions, their words would read as negative examples.
    """
    if not example.omitted:
        return example
    characters = list(example.text)
    for start, end in example.omitted:
        characters[start:end] = re.sub(r"\S", " ", example.text[start:end])
    blanked_text = "".join(characters)

    def filter_spans[T: tuple](spans: Sequence[T]) -> tuple[T, ...]:
        return tuple(
            span
            for span in spans
            if blanked_text[span[0] : span[1]] == example.text[span[0] : span[1]]
        )

    example = replace(example, annotations=filter_spans(example.annotations))
    if keep_text:
        return example
    return replace(
        example, text=blanked_text, words=filter_spans(example.words), pos=filter_spans(example.pos)
    )


def _count_omitted(examples: Sequence[Example]) -> Counter[str]:
    """Count all entities and words of the `examples` that have omitted regions."""
    counts = Counter[str]()
    for example in examples:
        if example.omitted:
            counts["entities in omitted regions"] += len(example.annotations)
            counts["words in omitted regions"] += len(example.text.split())
    return counts
