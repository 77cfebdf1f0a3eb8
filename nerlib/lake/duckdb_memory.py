"""Keeps DuckDB's memory low. It spills to disk past its limit, but some operators cannot."""

from collections.abc import Callable

import duckdb

_MAX_LIMIT_MB = 1 << 14
# Each thread has buffers that it cannot spill.
_MAX_THREADS = 4


class MemoryLimit:
    """Limits `connection` to `limit_mb`, and spills the rest to `directory`."""

    def __init__(
        self, connection: duckdb.DuckDBPyConnection, limit_mb: int, directory: str
    ) -> None:
        self._connection, self._limit_mb = connection, limit_mb
        [(thread_count,)] = connection.sql("SELECT current_setting('threads')").fetchall()
        connection.execute(f"SET threads = {min(thread_count, _MAX_THREADS)}")
        connection.execute(f"SET temp_directory = {duckdb.ConstantExpression(directory)}")
        self._set_limit(limit_mb)

    def run[T](self, statement: Callable[[], T]) -> T:
        """Call `statement`, and again with a doubled limit each time that it runs out of memory."""
        limit_mb = self._limit_mb
        try:
            while True:
                try:
                    return statement()
                except duckdb.OutOfMemoryException:
                    if (limit_mb := 2 * limit_mb) > _MAX_LIMIT_MB:
                        raise
                self._set_limit(limit_mb)
        finally:
            if limit_mb != self._limit_mb:
                self._set_limit(self._limit_mb)

    def _set_limit(self, limit_mb: int) -> None:
        self._connection.execute(f"SET memory_limit = '{limit_mb}MB'")
