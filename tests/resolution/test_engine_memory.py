"""The DuckDB engine under its memory limit."""

import pytest

from nerlib import NerlibError
from nerlib.lake import duckdb_engine, duckdb_memory

# One list of 32 MB, which cannot be spilled.
LONG_LIST = "SELECT array_size(array_agg(range)) AS size FROM range(4000000)"


@pytest.fixture
def lake(lake_builder, monkeypatch):
    monkeypatch.setattr(duckdb_engine, "_MEMORY_LIMIT_MB", 8)
    lake_builder.add("[LOC Faro]").write()
    return lake_builder


def test_statement_that_exceeds_the_limit_is_retried_with_a_larger_one(lake):
    with lake.open_engine() as engine:
        engine.materialize("sizes", LONG_LIST)
        assert engine.collect("SELECT size FROM sizes").to_pylist() == [{"size": 4_000_000}]


def test_retries_end_at_the_maximum_limit(lake, monkeypatch):
    monkeypatch.setattr(duckdb_memory, "_MAX_LIMIT_MB", 16)
    with pytest.raises(NerlibError, match="Out of Memory"), lake.open_engine() as engine:
        engine.materialize("sizes", LONG_LIST)
