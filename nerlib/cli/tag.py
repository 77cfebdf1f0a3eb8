"""`nerlib tag`: prints the mentions in texts or files, without Spark."""

import json
import os
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from enum import StrEnum
from itertools import chain
from typing import Annotated, NamedTuple

import typer
lazy from rich.text import Text

import nerlib
from nerlib.cli.options import Device, FieldOption, LexiconFile, ModelName, build_field_names
from nerlib.cli.terminal import create_console, replace_control_characters
from nerlib.errors import NerlibError
from nerlib.utils.garbage_collection import freeze_gc
lazy from nerlib.cli.preview import list_warnings
lazy from nerlib.lang.dates import parse_publication_dates
lazy from nerlib.mentions.xml import XML_FORMATS, Mention
lazy from nerlib.pipeline.pipeline import Pipeline
lazy from nerlib.sources import Document, FieldNames, Inputs, Reject, Split, find_inputs
lazy from nerlib.sources.date_order import group_splits_by_file, read_file
lazy from nerlib.sources.inputs import check_has_documents
lazy from nerlib.sources.language import PORTUGUESE, detect_language
lazy from nerlib.sources.readers.text import parse_text
lazy from nerlib.sources.splits import MAX_RECORD_BYTES, TOO_LARGE

_BATCH_CHARACTERS = 1 << 20
# An argument that matches this is treated as a path even if it does not exist.
_PATH_PATTERN = re.compile(
    r"(~|\.{0,2})/\S*|(s3a?|gs|hdfs|abfss?|file)://\S+|\S+(/|\.(txt|jsonl?|ndjson|xml|[ct]sv|xlsx?"
    r"|ods|pdf|docx|md|wiki|sgml|parquet|html?|rss|warc|zip|tar|tgz|gz|bz2|zst|xz))",
    re.IGNORECASE,
)
_COLORS = ("cyan", "yellow", "green", "magenta", "blue", "red")


class OutputFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    LXNER = "lxner"
    HAREM = "harem"


class _InputText(NamedTuple):
    text: str
    origin: dict[str, str | None]
    published: date | None = None
    is_portuguese: bool = True


def tag_sources(
    sources: Annotated[
        list[str] | None,
        typer.Argument(metavar="TEXT|PATH", help="Texts or paths. Default, or -: standard input."),
    ] = None,
    model: ModelName = "standard",
    lexicon: LexiconFile = None,
    published: Annotated[
        str | None,
        typer.Option(metavar="DATE", help="Publication date of texts that have none."),
    ] = None,
    device: Device = "auto",
    text_field: FieldOption = None,
    title_field: FieldOption = None,
    id_field: FieldOption = None,
    url_field: FieldOption = None,
    date_field: FieldOption = None,
    format: Annotated[
        OutputFormat | None,
        typer.Option(case_sensitive=False, help="Output format. lxner and harem are XML."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Same as --format json.")] = False,
) -> None:
    """Print the mentions in texts or files: highlighted on a terminal, otherwise as JSON Lines."""
    field_names = build_field_names(text_field, title_field, id_field, url_field, date_field)
    texts = _read_sources(sources or ["-"], field_names)
    if format is None:
        format = OutputFormat.JSON if as_json or not sys.stdout.isatty() else OutputFormat.TEXT
    (default_date,) = parse_publication_dates(published, 1)
    with freeze_gc():
        pipeline = nerlib.load(model, device=device, lexicon=lexicon)
    results = enumerate(_tag_texts(pipeline, texts, default_date))
    if format not in (OutputFormat.TEXT, OutputFormat.JSON):
        xml_format = XML_FORMATS[format]
        print(xml_format.header)
        for index, (text, mentions) in results:
            document_id = text.origin.get("record_id") or str(index)
            print(xml_format.format_document(document_id, text.text, mentions))
        print(xml_format.footer)
        return
    for index, (text, mentions) in results:
        if format is OutputFormat.TEXT:
            _print_highlighted(text.text, mentions, pipeline.labels)
        else:
            for mention in mentions:
                print(json.dumps(mention | {"doc": index, **text.origin}, ensure_ascii=False))


def _tag_texts(
    pipeline: Pipeline, texts: Iterable[_InputText], default_date: date | None
) -> Iterator[tuple[_InputText, list[Mention]]]:
    for batch in _batch_texts(texts):
        strings = [text.text if text.is_portuguese else None for text in batch]
        dates = [text.published or default_date for text in batch]
        mentions_by_index = defaultdict(list)
        for mention in pipeline.tag(strings, dates).to_pylist():
            mentions_by_index[mention["doc"]].append(mention)
        yield from ((text, mentions_by_index[index]) for index, text in enumerate(batch))


def _read_sources(sources: list[str], field_names: FieldNames) -> Iterator[_InputText]:
    """Validate `sources` now, and read the files lazily. They must hold at least one document."""
    readers: list[Iterable[_InputText]] = []
    all_inputs: Inputs | None = None  # created for a path only, as it imports every reader
    for source in sources:
        if source == "-":
            readers.append([_read_standard_input()])
        elif os.path.exists(source) or _PATH_PATTERN.fullmatch(source):  # noqa: PTH110 (Path raises on long text)
            inputs = find_inputs([source], fields=field_names)
            if all_inputs is None:
                all_inputs = Inputs(fields=field_names)
            all_inputs.files |= inputs.files
            files = group_splits_by_file(inputs.iterate_splits())
            readers.append(chain.from_iterable(map(_read_texts, files)))
        else:
            readers.append([_InputText(source, {})])
    if all_inputs is not None:
        check_has_documents(None, all_inputs)
    return chain.from_iterable(readers)


def _read_standard_input() -> _InputText:
    content = sys.stdin.buffer.read(MAX_RECORD_BYTES + 1)
    record = TOO_LARGE if len(content) > MAX_RECORD_BYTES else parse_text(content)
    if isinstance(record, Reject):
        raise NerlibError(f"standard input: {record.reason}")
    return _InputText(record.text, {})


def _read_texts(splits: list[Split]) -> Iterator[_InputText]:
    """Yield the documents of one file. Report its rejects and warnings on standard error."""
    file, warnings = splits[0].file, Counter[str]()
    for record in read_file(splits):
        if isinstance(record, Document):
            language = detect_language(record)
            warnings.update(list_warnings(record, language))
            origin = {"source": file.name, "record_id": record.record_id}
            # A wiki page's date is that of its last edit, so it cannot anchor relative dates.
            anchor_date = record.published if record.revision is None else None
            yield _InputText(record.text, origin, anchor_date, language == PORTUGUESE)
        elif isinstance(record, Reject):
            _print_warning(f"{file}: skipped: {record.reason}")
    for warning, count in warnings.items():
        _print_warning(f"{file}: documents {warning}: {count:,}")


def _print_warning(message: str) -> None:
    print(replace_control_characters(f"nerlib: {message}"), file=sys.stderr)


def _batch_texts(texts: Iterable[_InputText]) -> Iterator[list[_InputText]]:
    batch, character_count = [], 0
    for text in texts:
        batch.append(text)
        character_count += len(text.text)
        if character_count >= _BATCH_CHARACTERS:
            yield batch
            batch, character_count = [], 0
    yield batch


def _print_highlighted(text: str, mentions: list[Mention], labels: tuple[str, ...]) -> None:
    text, highlighted, offset = replace_control_characters(text), Text(), 0
    for mention in mentions:
        start, end, label = mention["start_char"], mention["end_char"], mention["label"]
        color = _COLORS[labels.index(label) % len(_COLORS)]
        annotation = " ".join(filter(None, (label, mention["value"], mention["unit"])))
        highlighted.append(text[offset:start]).append(text[start:end], f"bold {color}")
        highlighted.append(f" [{replace_control_characters(annotation)}]", f"dim {color}")
        offset = end
    create_console().print(highlighted.append(text[offset:].rstrip()), soft_wrap=True)
