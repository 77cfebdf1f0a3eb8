"""Finds the documents that a run and the later ones added.

Shards are numbered in the order of their arrival, and compaction and purges keep the numbers. A
run stores two of them in `runs.settings`: `first_shard`, the first that it could add or tag, and
`next_shard`, the first that it left untagged. An interrupted run stores nothing, so its documents
count as those of the run that completes it.
"""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from duckdb import DuckDBPyConnection

from nerlib.errors import NerlibError

_RUNS = """
SELECT run_id, job, settings, coalesce(counts['documents'], 0) FROM runs ORDER BY started
"""
# Lakes of format 1 had neither `runs` nor `language`.
_SHARDS_BEFORE_RUNS = "SELECT coalesce(max(shard) + 1, 0) FROM documents WHERE language IS NULL"
_SHARD_SIZES = "SELECT shard, count(*) FROM documents GROUP BY shard ORDER BY shard"


class _Run(NamedTuple):
    run_id: str
    job: str
    settings: dict[str, Any]
    document_count: int


def find_first_shard(connection: DuckDBPyConnection, run_id: str) -> int:
    """Return the number of the first shard that a run or a later one added.

    Args:
        connection: Has the tables of the lake.
        run_id: The start of a `run_id`, or `last` for the last run that read input.

    Raises:
        NerlibError: `run_id` denotes no single run, or one whose documents cannot be identified.
    """
    runs = [
        _Run(stored_id, job, json.loads(settings or "{}"), document_count)
        for stored_id, job, settings, document_count in connection.sql(_RUNS).fetchall()
    ]
    run_index = _find_run_index(runs, run_id.strip().lower())
    # Documents are new until a run has tagged them.
    tag_indices = [index for index in range(run_index) if runs[index].job == "tag_corpus"]
    if not tag_indices:
        return connection.sql(_SHARDS_BEFORE_RUNS).fetchall()[0][0]
    previous_index = tag_indices[-1]
    previous, new_runs = runs[previous_index], runs[previous_index + 1 :]
    # The numbers of deleted shards may be used again, so a later run can start lower.
    bounds = [run.settings["first_shard"] for run in new_runs if "first_shard" in run.settings]
    if "next_shard" in previous.settings:
        return min([previous.settings["next_shard"], *bounds])
    if "first_shard" in runs[run_index].settings:
        return min(bounds)
    if (shard := _infer_first_shard(connection, runs, previous_index + 1)) is None:
        raise NerlibError(
            f"an earlier release did not record which documents run {runs[run_index].run_id} "
            "added, and the lake's documents differ from its runs' counts: use --since DATE"
        )
    return shard


def _find_run_index(runs: Sequence[_Run], run_id: str) -> int:
    if run_id == "last":
        indices = [index for index, run in enumerate(runs) if run.settings.get("inputs")][-1:]
        if not indices:
            raise NerlibError("the lake records no run that read input: use --since DATE")
    else:
        indices = [index for index, run in enumerate(runs) if run.run_id.startswith(run_id)]
        if len(indices) != 1:
            raise NerlibError(
                f'{len(indices) or "no"} runs have an id that starts with "{run_id}"; '
                "`nerlib runs` lists the ids"
            )
    return indices[0]


def _infer_first_shard(
    connection: DuckDBPyConnection, runs: Sequence[_Run], run_index: int
) -> int | None:
    """Skip as many documents as the runs before `run_index` added, if the lake has exactly those.

    A deletion, a replacement or an interrupted run makes the counts differ, and gives None.
    """
    shard_sizes = connection.sql(_SHARD_SIZES).fetchall()
    if sum(size for _, size in shard_sizes) != sum(run.document_count for run in runs):
        return None
    first_shards, document_count = {0: 0}, 0
    for shard, size in shard_sizes:
        document_count += size
        first_shards[document_count] = shard + 1
    return first_shards.get(sum(run.document_count for run in runs[:run_index]))
