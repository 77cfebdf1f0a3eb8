import json
from datetime import UTC, datetime

import duckdb
import pyarrow as pa
import pytest

from nerlib.errors import NerlibError
from nerlib.lake.run_shards import find_first_shard
from nerlib.lake.schemas import DOCUMENTS, RUNS


def build_run(documents=0, shards=(), job="tag_corpus", inputs=("news",)):
    """`shards` is the first and the next shard. An earlier release recorded neither."""
    settings = dict(zip(["first_shard", "next_shard"], shards, strict=False), inputs=inputs)
    return {"job": job, "settings": json.dumps(settings), "counts": [("documents", documents)]}


def find_shard(run_id, runs, shards=(0, 0, 1, 2), language="pt"):
    """`shards` has the shard of each document. The ids of `runs` are `a0f`, `a1f` and so on."""
    run_rows = [
        {"run_id": f"a{index}f", "started": datetime(2026, 1, index + 1, tzinfo=UTC), **run}
        for index, run in enumerate(runs)
    ]
    documents = [{"shard": shard, "language": "pt" if shard else language} for shard in shards]
    cursor = duckdb.cursor()
    cursor.register("runs", pa.Table.from_pylist(run_rows[::-1], RUNS))
    cursor.register("documents", pa.Table.from_pylist(documents, DOCUMENTS))
    return find_first_shard(cursor, run_id)


FIRST = build_run(2, (0, 1))
COMPACTION = build_run(0, (2, 2), "compact", ())
SHARDING = build_run(2, (1, 1), "shard_corpus")
CASES = {
    "first run completes an interrupted one": ("last", [build_run(0, (2, 3))], 0),
    "later run completes one": ("last", [FIRST, COMPACTION, build_run(0, (2, 3))], 1),
    "run adds nothing": ("last", [FIRST, build_run(2, (1, 3)), build_run(0, (3, 3))], 3),
    "retag reads no input": ("last", [FIRST, build_run(2, (1, 3)), build_run(inputs=())], 1),
    "id prefix": ("A1", [FIRST, build_run(1, (1, 2)), build_run(1, (2, 3))], 1),
    "untagged documents": ("last", [FIRST, SHARDING, build_run(0, (1, 3))], 1),
    "reused numbers": (
        "a1f",
        [build_run(9, (0, 5)), build_run(0, (5, 2)), build_run(1, (2, 3))],
        2,
    ),
    "after an earlier release": ("last", [build_run(9), build_run(1, (2, 3))], 2),
    "earlier release": ("a1", [build_run(2), build_run(1), build_run(1)], 1),
    "earlier release adds nothing": ("last", [build_run(4), build_run(0)], 3),
}


@pytest.mark.parametrize(("run_id", "runs", "expected"), CASES.values(), ids=CASES)
def test_first_shard_follows_previous_tagging_run(run_id, runs, expected):
    assert find_shard(run_id, runs) == expected


def test_documents_of_format_1_precede_first_recorded_run():
    assert find_shard("last", [build_run(2)], language=None) == 1


@pytest.mark.parametrize(
    ("run_id", "runs", "message"),
    [
        ("last", [build_run(3), build_run(2)], "did not record"),
        ("last", [], "no run that read input"),
        ("b", [FIRST], "no runs have"),
        ("a", [FIRST, FIRST], "2 runs have"),
    ],
)
def test_unknown_documents_raise_error(run_id, runs, message):
    with pytest.raises(NerlibError, match=message):
        find_shard(run_id, runs)
