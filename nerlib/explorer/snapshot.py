"""One version of a lake and its corrections, which concurrent requests query."""

import threading
import uuid
import weakref
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import duckdb

from nerlib.analysis.dataset import LAKE_LAYOUT, Dataset, Query
from nerlib.analysis.filters import Filters
from nerlib.analysis.overview_queries import select_collections
from nerlib.explorer.overlay import overlay_corrections
from nerlib.lake import Lake
from nerlib.lake.sql import register_tables, register_views
from nerlib.lang.labels import STANDARD_NAME_LABELS
from nerlib.resolution.corrections import Correction
from nerlib.resolution.corrections_plan import CorrectionsPlan

# Reading a relation twice, each time for few columns, is faster than storing all of it once.
_SETTINGS = "SET GLOBAL parquet_metadata_cache = true; SET disabled_optimizers = 'common_subplan'"


class Snapshot:
    """Reads `index` with `corrections` applied or, more slowly, the lake's own tables."""

    def __init__(self, lake: Lake, index: Path | None, corrections: Sequence[Correction]) -> None:
        self.lake, self.corrections, self.is_indexed = lake, corrections, index is not None
        self._connection = duckdb.connect().execute(_SETTINGS)
        if index:
            register_tables(self._connection, lake, ["documents", "mentions"])
            path = duckdb.ConstantExpression(str(index))
            self._connection.execute(f"ATTACH {path} AS lake_index (READ_ONLY)")
            self._layout, self.plan = overlay_corrections(self._connection, corrections)
        else:
            register_views(self._connection, lake)
            self._layout, self.plan = LAKE_LAYOUT, CorrectionsPlan([], [])
        self._counted: Dataset | None = None
        self._counted_lock = threading.Lock()

    @cached_property
    def collections(self) -> dict[str, int]:
        """The number of documents in each collection, largest first."""
        rows = self.select(Filters()).fetch_rows(select_collections(limit=None))
        return {row["collection"]: row["documents"] for row in rows}

    @cached_property
    def labels(self) -> list[str]:
        """The labels that an entity may have."""
        rows = self.select(Filters()).fetch_rows(Query("SELECT DISTINCT label FROM entity_rows"))
        labels = {row["label"] for row in rows}
        return sorted(labels | STANDARD_NAME_LABELS if labels & STANDARD_NAME_LABELS else labels)

    def select(self, filters: Filters) -> Dataset:
        return Dataset(self._connection, filters, self._layout)

    def select_counted(self, filters: Filters) -> Dataset:
        """Like `select`, but keep the entities' counts until other `filters` are counted."""
        if not filters:
            return self.select(filters)
        with self._counted_lock:
            if self._counted is None or self._counted.filters != filters:
                table = f"counted_{uuid.uuid4().hex}"
                self._counted = self.select(filters).cache_entities(table)
                # Another request may still be using the dataset that this one replaces.
                cursor = self._connection.cursor()
                weakref.finalize(self._counted, cursor.execute, f"DROP TABLE {table}")
            return self._counted

    def select_logs(self, filters: Filters) -> Dataset:
        """Return the current `runs` and `rejects`, whose changes outdate no snapshot."""
        connection = duckdb.connect()
        register_tables(connection, self.lake, ["runs", "rejects"])
        return Dataset(connection, filters)
