"""A `Workspace` in the temporary schema of one DuckDB cursor."""

import pyarrow as pa
from duckdb import DuckDBPyConnection

from nerlib.lake.duckdb_engine import SPARK_FUNCTIONS
from nerlib.lake.engine import Workspace


class CursorWorkspace(Workspace):
    """Its relations are invisible to other cursors, and are dropped with `cursor`."""

    def __init__(self, cursor: DuckDBPyConnection) -> None:
        self._cursor = cursor.execute(SPARK_FUNCTIONS)

    def define(self, name: str, sql: str) -> None:
        self._cursor.execute(f"CREATE OR REPLACE TEMP VIEW {name} AS {sql}")

    def materialize(self, name: str, sql: str) -> None:
        self._cursor.execute(f"CREATE OR REPLACE TEMP TABLE {name} AS {sql}")

    def register(self, name: str, rows: pa.Table) -> None:
        self._cursor.register("registered_rows", rows)
        self.materialize(name, "FROM registered_rows")

    def collect(self, sql: str) -> pa.Table:
        return self._cursor.sql(sql).to_arrow_table()
