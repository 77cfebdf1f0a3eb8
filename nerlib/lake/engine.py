"""Runs SQL on a leased lake. The same statements run in DuckDB, and in Spark on a cluster."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple, Protocol

import pyarrow as pa

from nerlib.lake.lake import Lake
from nerlib.lake.state import Manifest
from nerlib.utils.storage import Location

type BatchFunction = Callable[[pa.RecordBatch], pa.RecordBatch]
# Takes the values of one row, and returns any number of rows.
type RowFunction = Callable[..., Iterable[Sequence[object]]]

# Literal characters, because Spark and DuckDB read escapes differently.
_WHITESPACE = "".join(filter(str.isspace, map(chr, range(0x3001))))
NORMALIZED_TEXT = f"regexp_replace(text, '[{_WHITESPACE}]+', ' ')"


class Merge(NamedTuple):
    """What to do with the stored rows `old` whose `keys` equal those of the rows `new`."""

    keys: Sequence[str]
    updates: Mapping[str, str] | None = None  # an expression for each column; None deletes the row
    inserts: bool = False  # whether the other new rows are added

    @property
    def condition(self) -> str:
        return " AND ".join(f"old.{key} = new.{key}" for key in self.keys)


class Workspace(Protocol):
    """A namespace of relations, which starts with the lake's tables."""

    def define(self, name: str, sql: str) -> None:
        """Make `name` a view of `sql`."""

    def materialize(self, name: str, sql: str) -> None:
        """Run `sql`, which may read the previous `name`, and store its rows as `name`."""

    def register(self, name: str, rows: pa.Table) -> None:
        """Make the small table `rows` available as `name`."""

    def collect(self, sql: str) -> pa.Table:
        """Return the rows of `sql`, which must be few."""


class Engine(Workspace, Protocol):
    """A workspace that writes to a lake.

    Each write is one commit, checks the lease first, and is visible to later statements.
    """

    lake: Lake

    def map_batches(self, name: str, sql: str, function: BatchFunction, schema: pa.Schema) -> None:
        """Store as `name` what `function` returns, in `schema`, for the batches of `sql`."""

    def map_rows(self, name: str, sql: str, function: RowFunction, schema: pa.Schema) -> None:
        """Store as `name` the rows that `function` returns, in `schema`, for each row of `sql`."""
        self.map_batches(name, sql, partial(_map_rows, function, schema), schema)

    def attach(self, name: str, lake: Lake, table: str) -> None:
        """Make `name` a view of the `table` of `lake`, which may be another lake."""

    def save(self, name: str, directory: Location) -> None:
        """Replace `directory` with the rows of `name`, in Parquet."""

    def load(self, name: str, directory: Location) -> None:
        """Make `name` a view of the Parquet files in `directory`."""

    def has_rows(self, sql: str) -> bool:
        """Return whether `sql` selects any row."""
        return self.collect(f"SELECT 1 AS found FROM ({sql}) LIMIT 1").num_rows > 0

    def append(self, table: str, sql: str) -> None:
        """Add the rows of `sql`, which has every column of the lake's `table`."""

    def overwrite(self, table: str, sql: str, where: str | None = None) -> None:
        """Replace the rows of the lake's `table`, or those that match `where`, with `sql`'s."""

    def merge(self, table: str, sql: str, merge: Merge) -> None:
        """Apply `merge` to the existing `table`. The rows of `sql` have distinct keys."""

    def update_manifest(self, manifest: Manifest) -> None:
        """Write `manifest`, if the lease is still held."""


def _map_rows(function: RowFunction, schema: pa.Schema, batch: pa.RecordBatch) -> pa.RecordBatch:
    columns = (column.to_pylist() for column in batch.columns)
    rows = chain.from_iterable(map(function, *columns, strict=True))
    values = [*chain.from_iterable(rows)]  # a list of rows would keep the garbage collector busy
    return pa.record_batch([values[index :: len(schema)] for index in range(len(schema))], schema)
