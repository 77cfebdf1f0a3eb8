"""The `nerlib` command. Its modules import lazily, so that every command starts quickly."""

from typing import Annotated
lazy from importlib.metadata import version

import typer

from nerlib.cli import (
    convert,
    correct,
    evaluate,
    explore,
    export,
    gpu,
    jobs,
    maintenance,
    models,
    passages,
    report,
    sql,
    tag,
    train,
    watch,
)
from nerlib.cli.command import NerlibCommand
from nerlib.cli.launch import run_app

_COMMANDS = {
    "run": jobs.tag_corpus,
    "tag": tag.tag_sources,
    "link": jobs.link_entities,
    "relate": jobs.extract_relations,
    "explore": explore.explore_lake,
    "correct": correct.correct_entities,
    "sql": sql.query_lake,
    "report": report.write_report,
    "export": export.export_graph,
    "watch": watch.watch_names,
    "runs": maintenance.list_runs,
    "compact": maintenance.compact_lake,
    "delete": maintenance.delete_documents,
    "passages": passages.write_passages,
    "convert": convert.convert,
    "evaluate": evaluate.evaluate,
    "check-gpu": gpu.check_gpu,
    "jars": jobs.download_jars,
}

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for name, function in _COMMANDS.items():
    app.command(name, cls=NerlibCommand)(function)  # type: ignore[type-var]
app.add_typer(train.app, name="train")
app.add_typer(models.app, name="models")


def _print_version(is_requested: bool) -> None:
    if is_requested:
        print(f"nerlib {version('nerlib')}")
        raise typer.Exit


@app.callback()
def _declare_global_options(
    show_version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Show the version and exit."
        ),
    ] = False,
) -> None:
    """Extract tables of named entities from Portuguese text."""


def main() -> None:
    """Run the `nerlib` command with the arguments of this process."""
    run_app(app)
