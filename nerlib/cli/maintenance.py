"""The commands that inspect and maintain a lake."""

from typing import Annotated

import typer

from nerlib.cli.options import LakePath
from nerlib.cli.terminal import print_table
lazy from nerlib.lake import Lake
lazy from nerlib.lake.counts import describe_count
lazy from nerlib.lake.sql import run_query
lazy from nerlib.spark.jobs import maintenance

Purge = Annotated[
    bool, typer.Option("--purge", help="Also erase all earlier versions of the tables immediately.")
]

_RUNS_QUERY = """
SELECT left(run_id, 8) AS id,
    strftime(started AT TIME ZONE 'UTC', '%Y-%m-%d %H:%M') AS "started (UTC)", job, model,
    round(list_sum(map_values(seconds)))::INT AS seconds, counts
FROM runs ORDER BY started
"""


def delete_documents(
    lake: LakePath,
    where: Annotated[str, typer.Option(help="Spark SQL condition on the table `documents`.")],
    purge: Purge = False,
) -> None:
    """Delete documents and their derived rows. Later runs do not add them again."""
    counts = maintenance.delete_documents(lake, where, purge).counts
    print(f"{counts['deleted']:,} documents deleted")


def compact_lake(lake: LakePath, purge: Purge = False) -> None:
    """Merge small files, and delete the files that have been unused for a week."""
    counts = maintenance.compact_lake(lake, purge).counts
    print(f"The tables had {counts['files_before']:,} files, and have {counts['files_after']:,}")


def list_runs(lake: LakePath) -> None:
    """List the runs on a lake, with their ids, times and counts."""
    with run_query(Lake(lake), _RUNS_QUERY) as result:
        runs = result.read_all().to_pylist(maps_as_pydicts="lossy")
        print_table(result.schema.names, [[*run.values()] for run in runs], _format_cell)


def _format_cell(value: object) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{count:,} {describe_count(key)}" for key, count in value.items())
    return "" if value is None else str(value)
