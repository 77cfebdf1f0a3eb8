"""Arguments and options that several commands share."""

import os
from importlib.util import find_spec
from typing import Annotated

import typer

from nerlib.errors import NerlibError
lazy from nerlib.sources import FieldNames

CPU_COUNT = os.process_cpu_count() or 1

# `NerlibCommand` provides the `--lake` spelling.
LakePath = Annotated[
    str,
    typer.Argument(metavar="LAKE", help="Directory or URI of the lake. Same as --lake LAKE."),
]
ModelName = Annotated[str, typer.Option(help="Name of a shipped model, or a model directory.")]
LexiconFile = Annotated[
    str | None,
    typer.Option(metavar="FILE", help="Lexicon file with additional names, units and patterns."),
]
Device = Annotated[str, typer.Option(help="Device to run on: auto, cpu, cuda or cuda:N.")]
FieldOption = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="Record field to read instead of the default fields."),
]
Collections = Annotated[
    list[str] | None,
    typer.Option("--collection", metavar="NAME", help="Use only this collection. Repeatable."),
]
ExcludedCollections = Annotated[
    list[str] | None,
    typer.Option("--exclude-collection", metavar="NAME", help="Omit this collection. Repeatable."),
]
Since = Annotated[
    str | None, typer.Option(metavar="DATE", help="First year, month or day of publication.")
]
Until = Annotated[
    str | None, typer.Option(metavar="DATE", help="Last year, month or day of publication.")
]
Verbose = Annotated[bool, typer.Option("--verbose", help="Show Spark's log.")]


def build_field_names(*options: list[str] | None) -> FieldNames:
    """Return the field names in the text, title, id, URL and date `options`, in that order."""
    return FieldNames(*(tuple(names or ()) for names in options))


def check_installed(*packages: str) -> None:
    """Raise `NerlibError` unless all of `packages`, from the `train` extra, are installed."""
    if missing := [name for name in packages if not find_spec(name)]:
        raise NerlibError(f"this command needs {', '.join(missing)}: pip install 'nerlib[train]'")
