"""Runs a lake's SQL in this process, with DuckDB and delta-rs."""

import glob
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pyarrow as pa

from nerlib.lake import commits
from nerlib.lake.duckdb_memory import MemoryLimit
from nerlib.lake.engine import BatchFunction, Engine, Merge
from nerlib.lake.lake import Lake
from nerlib.lake.lease import WriterLease
from nerlib.lake.schemas import TABLES
from nerlib.lake.sql import connect_lake, register_table
from nerlib.lake.state import Manifest
from nerlib.utils.storage import Location

# A row may hold a whole document.
_BATCH_SIZE = 2048
_MEMORY_LIMIT_MB = 384
_SETTINGS = {
    "preserve_insertion_order": False,
    "enable_external_file_cache": False,
    "force_compression": "uncompressed",
    "checkpoint_threshold": "1TB",
    "fsync_mode": "none",
    "allocator_flush_threshold": "16MB",
    "allocator_bulk_deallocation_flush_threshold": "16MB",
}
# `xxhash64` has other values than in Spark. DuckDB's own `hash` collides on similar strings.
# For a short `b` with no duplicates, this intersection takes half the time of DuckDB's own, which
# builds a hash set for each row.
SPARK_FUNCTIONS = """
CREATE TEMP MACRO explode(a) AS unnest(a);
CREATE TEMP MACRO regexp_replace(text, a, b) AS system.main.regexp_replace(text, a, b, 'g');
CREATE TEMP MACRO xxhash64(a) AS CAST(md5_number(a) >> 65 AS BIGINT), (a, b) AS
    CAST(md5_number(a || chr(0) || b) >> 65 AS BIGINT);
CREATE TEMP MACRO array_repeat(item, size) AS repeat([item], size);
CREATE TEMP MACRO array_size(a) AS len(a);
CREATE TEMP MACRO array_intersect(a, b) AS
    CASE WHEN a IS NOT NULL THEN list_filter(b, lambda item: list_contains(a, item)) END;
CREATE TEMP MACRO sha2(text, bit_count) AS sha256(text);
"""


class DuckDbEngine(Engine):
    """The `Engine` that needs no JVM. `open_duckdb_engine` creates one."""

    def __init__(
        self, connection: duckdb.DuckDBPyConnection, lake: Lake, lease: WriterLease, directory: Path
    ) -> None:
        self.lake = lake
        self._connection, self._lease = connection, lease
        self._memory_limit = MemoryLimit(connection, _MEMORY_LIMIT_MB, str(directory))
        self._spool_path = directory / "spool.arrow"

    def define(self, name: str, sql: str) -> None:
        self._connection.execute(f"CREATE OR REPLACE VIEW {name} AS {sql}")

    def materialize(self, name: str, sql: str) -> None:
        self._memory_limit.run(
            lambda: self._connection.execute(f"CREATE OR REPLACE TABLE scratch.{name} AS {sql}")
        )

    def map_batches(self, name: str, sql: str, function: BatchFunction, schema: pa.Schema) -> None:
        # One bulk load from a file is faster than an insert for each batch.
        with self._read(sql) as batches, pa.ipc.new_stream(self._spool_path, schema) as writer:
            for batch in batches:
                writer.write_batch(function(batch).cast(schema))
        with pa.OSFile(str(self._spool_path)) as file:
            self._store(name, pa.ipc.open_stream(file))

    def register(self, name: str, rows: pa.Table) -> None:
        self._store(name, rows)

    def attach(self, name: str, lake: Lake, table: str) -> None:
        register_table(self._connection, lake, table)
        self._connection.execute(f"ALTER VIEW {table} RENAME TO {name}")
        register_table(self._connection, self.lake, table)

    def save(self, name: str, directory: Location) -> None:
        self._lease.check_held()
        directory.delete()
        filesystem, path = directory.get_filesystem()
        filesystem.create_dir(path)
        self._connection.table(name).to_parquet(f"{path}/part-0.parquet")

    def load(self, name: str, directory: Location) -> None:
        names = (file for file in directory.list_children() if not file.startswith((".", "_")))
        paths = [glob.escape((directory / file).name) for file in names]
        self._connection.read_parquet(paths, hive_partitioning=False).create_view(name)

    def collect(self, sql: str) -> pa.Table:
        return self._memory_limit.run(lambda: self._connection.sql(sql).to_arrow_table())

    def append(self, table: str, sql: str) -> None:
        self._commit(commits.append_rows, table, _select_columns(table, sql))

    def overwrite(self, table: str, sql: str, where: str | None = None) -> None:
        self._commit(
            partial(commits.overwrite_rows, where=where), table, _select_columns(table, sql)
        )

    def merge(self, table: str, sql: str, merge: Merge) -> None:
        self._commit(partial(commits.merge_rows, merge=merge), table, sql)

    def update_manifest(self, manifest: Manifest) -> None:
        self._lease.check_held()
        self.lake.update_manifest(manifest)

    def _commit(
        self, commit: Callable[[Lake, str, pa.RecordBatchReader], None], table: str, sql: str
    ) -> None:
        self._lease.check_held()
        with self._read(sql) as batches:
            commit(self.lake, table, batches)
        register_table(self._connection, self.lake, table)

    def _store(self, name: str, rows: pa.Table | pa.RecordBatchReader) -> None:
        self._connection.execute(f"DROP TABLE IF EXISTS scratch.{name}")
        self._connection.from_arrow(rows).create(f"scratch.{name}")

    @contextmanager
    def _read(self, sql: str) -> Iterator[pa.RecordBatchReader]:
        """Run `sql` to its end first, so that it can be retried and its memory is free again."""
        self.materialize("query_result", sql)
        self._connection.execute("SET preserve_insertion_order = true")
        with self._connection.table("query_result").to_arrow_reader(_BATCH_SIZE) as batches:
            yield batches
        self._connection.execute("SET preserve_insertion_order = false; DROP TABLE query_result")


@contextmanager
def open_duckdb_engine(lake: Lake, lease: WriterLease) -> Iterator[Engine]:
    """Yield an engine on `lake`. Only its writes need `lease` to be held.

    Raises:
        NerlibError: A statement or a commit fails.
    """
    with TemporaryDirectory(prefix="nerlib-") as directory, connect_lake(lake) as connection:
        for name, value in _SETTINGS.items():
            connection.execute(f"SET {name} = {duckdb.ConstantExpression(value)}")
        # Relations in a database file leave memory without being written again.
        database = duckdb.ConstantExpression(f"{directory}/scratch.duckdb")
        connection.execute(f"ATTACH {database} AS scratch (RECOVERY_MODE no_wal_writes)")
        connection.execute("PRAGMA disable_checkpoint_on_shutdown")
        connection.execute("SET search_path = 'memory.main,scratch.main'")
        connection.execute(SPARK_FUNCTIONS)
        yield DuckDbEngine(connection, lake, lease, Path(directory))


def _select_columns(table: str, sql: str) -> str:
    return f"SELECT {', '.join(TABLES[table].names)} FROM ({sql})"
