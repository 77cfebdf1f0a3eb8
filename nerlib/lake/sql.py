"""SQL over a lake's tables, in DuckDB."""

import glob
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import duckdb
import pyarrow as pa
from deltalake import DeltaTable
from deltalake.exceptions import DeltaError

from nerlib.errors import NerlibError
from nerlib.lake.lake import Lake
from nerlib.lake.schemas import TABLES, WIDENED_TABLES
from nerlib.lake.views import select_views
from nerlib.utils.storage import Location

_BATCH_SIZE = 4096


@contextmanager
def connect_lake(lake: Lake) -> Iterator[duckdb.DuckDBPyConnection]:
    """Yield a connection with the stored tables of `lake`, all read-only.

    Raises:
        NerlibError: `lake` does not exist, or a statement fails.
    """
    lake.check_exists()
    try:
        with duckdb.connect() as connection:
            connection.execute("SET enable_progress_bar = false")  # it would write to stdout
            register_tables(connection, lake, TABLES)
            yield connection
    except (duckdb.Error, DeltaError) as error:
        raise NerlibError(str(error)) from None


@contextmanager
def connect_views(lake: Lake) -> Iterator[duckdb.DuckDBPyConnection]:
    """Yield the connection of `connect_lake`, with the views of `lake` too."""
    with connect_lake(lake) as connection:
        _define_views(connection, lake)
        yield connection


@contextmanager
def run_query(lake: Lake, sql: str) -> Iterator[pa.RecordBatchReader]:
    """Yield the result of `sql` on `lake` as a stream. Raises `NerlibError` if it fails."""
    with connect_views(lake) as connection:
        result = connection.sql(sql)  # None for a statement that returns no rows
        yield pa.table({}).to_reader() if result is None else result.to_arrow_reader(_BATCH_SIZE)


def register_views(connection: duckdb.DuckDBPyConnection, lake: Lake) -> None:
    """Make the current tables of `lake`, and its views, available in `connection`."""
    register_tables(connection, lake, TABLES)
    _define_views(connection, lake)


def register_tables(
    connection: duckdb.DuckDBPyConnection, lake: Lake, names: Iterable[str]
) -> None:
    for name in names:
        register_table(connection, lake, name)


def register_table(connection: duckdb.DuckDBPyConnection, lake: Lake, name: str) -> None:
    """Make the current version of the table `name` of `lake` a view in `connection`."""
    table = _open_table(connection, lake, name)
    if name in WIDENED_TABLES:
        table = _add_missing_columns(connection, table, name)
    table.create_view(name)


def _define_views(connection: duckdb.DuckDBPyConnection, lake: Lake) -> None:
    for name, sql in select_views(lake).items():
        connection.execute(f"CREATE OR REPLACE VIEW {name} AS {sql}")


def _open_table(
    connection: duckdb.DuckDBPyConnection, lake: Lake, name: str
) -> duckdb.DuckDBPyRelation:
    if lake.has_table(name):
        table = DeltaTable((lake.root / name).uri)
        if not lake.root.is_local or table.protocol().min_reader_version > 1:
            return connection.from_arrow(table.to_pyarrow_dataset())
        # DuckDB's own reader is faster, and avoids the import of pandas that a dataset causes.
        if files := table.file_uris():
            paths = [glob.escape(Location.from_path(file).name) for file in files]
            return connection.read_parquet(paths, hive_partitioning=False, union_by_name=True)
    return _create_empty_table(connection, name)


def _add_missing_columns(
    connection: duckdb.DuckDBPyConnection, table: duckdb.DuckDBPyRelation, name: str
) -> duckdb.DuckDBPyRelation:
    """Add null columns for those that the files of an earlier format lack."""
    current = _create_empty_table(connection, name)
    nulls = [
        f"NULL::{column_type} AS {column}"
        for column, column_type in zip(current.columns, current.types, strict=True)
        if column not in table.columns
    ]
    return table.project(", ".join(["*", *nulls]))


def _create_empty_table(
    connection: duckdb.DuckDBPyConnection, name: str
) -> duckdb.DuckDBPyRelation:
    return connection.from_arrow(pa.Table.from_batches([], TABLES[name]))
