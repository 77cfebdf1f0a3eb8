from datetime import UTC, datetime

import pyarrow as pa
from deltalake import write_deltalake

from nerlib.lake.schemas import RUNS


def test_runs_prints_current_and_legacy_count_keys_as_prose(invoke_nerlib, untagged_lake):
    rows = [
        {
            "run_id": str(day) * 32,
            "started": datetime(2026, 1, day, tzinfo=UTC),
            "job": "tag_corpus",
            "counts": [("documents", 1200), (key, day)],
            "seconds": [("tag", 2.0)],
        }
        for day, key in [(1, "files read before"), (2, "files_read_before")]
    ]
    write_deltalake(untagged_lake / "runs", pa.Table.from_pylist(rows, RUNS))
    *_, first_line, second_line = invoke_nerlib("runs", untagged_lake).stdout.splitlines()
    assert first_line.split()[0] == "11111111"
    assert "1,200 documents; 1 files read before" in first_line
    assert "1,200 documents; 2 files read before" in second_line
