"""`nerlib convert`: converts, counts and splits labeled corpora."""

import json
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from nerlib.cli.terminal import print_table, replace_control_characters
from nerlib.errors import NerlibError
lazy from nerlib.corpora.conversion import ConversionResult, convert_corpus
lazy from nerlib.corpora.tag_schemes import TagScheme

ToolFormat = Literal["label-studio", "doccano", "prodigy"]
OutputFormat = Literal["harem", "conll", "conllu", "wikiner", "jsonl", ToolFormat]
InputFormat = Literal[OutputFormat, "first-harem", "json", "palavras"]
SchemeName = Literal["io", "iob1", "iob2", "ioe1", "ioe2", "iobes"]


def convert(
    input_path: Annotated[
        Path, typer.Argument(metavar="IN", help="A labeled file or Delta table.")
    ],
    output_path: Annotated[
        Path | None,
        typer.Argument(
            metavar="[OUT]", help="The file to write. Omit it to print only the counts."
        ),
    ] = None,
    input_format: Annotated[
        InputFormat | None,
        typer.Option("--from", help="The format of IN. Default: detected from the content."),
    ] = None,
    output_format: Annotated[
        OutputFormat | None,
        typer.Option("--to", help="The format of OUT. Default: detected from the extension."),
    ] = None,
    scheme: Annotated[
        SchemeName | None,
        typer.Option(case_sensitive=False, help="The tag scheme. Default: iob2; iob1 for WikiNER."),
    ] = None,
    labels: Annotated[str | None, typer.Option(metavar="A,B", help="The labels to keep.")] = None,
    split: Annotated[
        str | None,
        typer.Option(metavar="80,10,10", help="Relative sizes of the train, dev and test splits."),
    ] = None,
    seed: Annotated[int, typer.Option(help="The random seed of --split.")] = 0,
    keep_omitted: Annotated[
        bool, typer.Option("--keep-omitted", help="Write omitted regions as ordinary text.")
    ] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace existing files.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the counts as JSON.")] = False,
) -> None:
    """Convert, count or split a labeled corpus, and report what the output format loses."""
    if not output_path and (output_format or scheme):
        raise NerlibError("--to and --scheme need an output file: nerlib convert IN OUT")
    result = convert_corpus(
        input_path,
        output_path,
        input_format=input_format,
        output_format=output_format,
        scheme=TagScheme(scheme) if scheme else None,
        labels=None if labels is None else _parse_labels(labels),
        shares=_parse_shares(split) if split else None,
        seed=seed,
        overwrite=overwrite,
        keep_omitted=keep_omitted,
    )
    if result.is_split_by_record:
        print("The corpus marks no documents, so each record counts as one.", file=sys.stderr)
    if as_json:
        print(
            json.dumps({**result.statistics, "lost": result.losses}, ensure_ascii=False, indent=2)
        )
    else:
        _print_result(result)


def _parse_labels(value: str) -> list[str]:
    if not (labels := value.replace(",", " ").split()):
        raise NerlibError(f"--labels needs at least one label; got {value!r}")
    return labels


def _parse_shares(value: str) -> list[float]:
    try:
        return [float(share) for share in value.replace("/", ",").split(",")]
    except ValueError:
        raise NerlibError(f"write --split as 80,10,10 or 80,20, not {value}") from None


def _print_result(result: ConversionResult) -> None:
    columns = result.statistics.values()
    row_names = dict.fromkeys(name for counts in columns for name in counts)
    rows = [(name, *(counts.get(name, 0) for counts in columns)) for name in row_names]
    print_table(["", *result.statistics], rows, _format_cell)
    for description, count in result.losses.items():
        print(replace_control_characters(f"Lost: {count:,} {description}"), file=sys.stderr)


def _format_cell(cell: object) -> str:
    return f"{cell:,}" if isinstance(cell, int) else str(cell)
