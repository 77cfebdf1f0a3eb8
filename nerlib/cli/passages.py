"""`nerlib passages`: writes pre-annotated passages for an annotation tool."""

from pathlib import Path
from typing import Annotated

import typer

import nerlib
from nerlib.cli.convert import ToolFormat
from nerlib.cli.options import (
    Collections,
    Device,
    ExcludedCollections,
    FieldOption,
    Since,
    Until,
    build_field_names,
)
from nerlib.errors import NerlibError
lazy from nerlib.analysis.filters import Filters
lazy from nerlib.analysis.passage_pool import open_file_pool, open_lake_pool
lazy from nerlib.analysis.passage_selection import select_passages
lazy from nerlib.corpora.conversion import check_can_write, write_corpora
lazy from nerlib.corpora.formats.tools.label_studio import build_labeling_config
lazy from nerlib.corpora.registry import FORMATS, get_extensions, read_texts
lazy from nerlib.lake import Lake
lazy from nerlib.sources import find_inputs
lazy from nerlib.sources.inputs import LAKE_MANIFEST
lazy from nerlib.utils.storage import Location


def write_passages(
    lake: Annotated[
        str, typer.Argument(metavar="LAKE|PATH", help="A lake, or an input file or directory.")
    ],
    paths: Annotated[list[str] | None, typer.Argument(help="More inputs.")] = None,
    format: Annotated[
        ToolFormat, typer.Option(case_sensitive=False, help="The annotation tool.")
    ] = "label-studio",
    count: Annotated[int, typer.Option(min=1, help="The number of passages.")] = 100,
    output: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Default: passages.json, or passages.jsonl."),
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(help="The model to tag with. Default: a lake's mentions, or standard."),
    ] = None,
    skip: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Omit the texts of this corpus or export. Repeatable."),
    ] = None,
    random: Annotated[
        bool, typer.Option("--random", help="Sample at random, as for a test set.")
    ] = False,
    seed: Annotated[int, typer.Option(help="The random seed of --random.")] = 0,
    new_labels: Annotated[
        list[str] | None,
        typer.Option("--label", metavar="NAME", help="A new label to offer. Repeatable."),
    ] = None,
    collections: Collections = None,
    excluded_collections: ExcludedCollections = None,
    since: Since = None,
    until: Until = None,
    text_field: FieldOption = None,
    device: Device = "auto",
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace existing files.")] = False,
) -> None:
    """Select the passages that the model is least sure of, and pre-annotate them for labeling."""
    output = output or Path(f"passages{FORMATS[format].extensions[0]}")
    config_path = output.with_name(f"{output.name.removesuffix(get_extensions(output))}-config.xml")
    has_config = format == "label-studio"
    for path in [output, config_path] if has_config else [output]:
        check_can_write(path, overwrite)
    filters = Filters.parse(collections, excluded_collections, since, until)
    skipped_texts = [text for path in skip or () for text in read_texts(path)]

    sources = [lake, *(paths or ())]
    if any((Location.from_path(source) / LAKE_MANIFEST).exists() for source in sources):
        if paths or text_field:
            raise NerlibError("a lake cannot be combined with other inputs or with --text-field")
        pipeline = nerlib.load(model, device=device) if model else None
        pool_context = open_lake_pool(Lake(lake), filters, pipeline)
    elif filters:
        raise NerlibError("the filters by collection and date need a lake, not input files")
    else:
        inputs = find_inputs(sources, fields=build_field_names(text_field))
        pool_context = open_file_pool(inputs, nerlib.load(model or "standard", device=device))
    with pool_context as pool:
        passages = select_passages(
            pool, count, skipped_texts=skipped_texts, seed=seed if random else None
        )

    write_corpora({output: passages}, format, overwrite=overwrite)
    labels = dict.fromkeys([*pool.labels, *(new_labels or ())])
    print(f"{output}: {len(passages):,} passages, to label with {','.join(labels)}")
    if has_config:
        Location.from_path(config_path).write_bytes(build_labeling_config(labels).encode())
        print(f"{config_path}: the labeling configuration")
