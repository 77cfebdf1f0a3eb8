"""Keeps the index of a lake current, in a background thread."""

import logging
import os
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from nerlib.explorer.index import compute_index_name, write_index
from nerlib.lake import Lake
from nerlib.utils.storage import Location

_logger = logging.getLogger(__name__)


class Indexer:
    """Stores the index in the lake, where a purge erases it, or else only until it is closed."""

    def __init__(self, lake: Lake) -> None:
        self._temporary_directory = TemporaryDirectory(prefix="nerlib-")
        is_writable = lake.root.is_local and os.access(lake.root.name, os.W_OK)
        self._directory = Path(
            lake.explorer_directory.name if is_writable else self._temporary_directory.name
        )
        self.is_outdated = False
        self._executor = ThreadPoolExecutor(1)
        self._build: Future[None] | None = None
        self._build_name: str | None = None
        self._connection: duckdb.DuckDBPyConnection | None = None

    @property
    def is_building(self) -> bool:
        return self._build is not None and not self._build.done()

    def find_index(self, lake: Lake, name: str) -> Path | None:
        """Return the index to query, if there is one, and start to replace an outdated one.

        `name` is the result of `compute_index_name`. An outdated index stays in use until the new
        one is ready, unless documents have been deleted.
        """
        path = self._directory / name
        self.is_outdated = not path.exists()
        if not self.is_outdated:
            return path
        earlier_path = next(self._directory.glob(f"{name.partition('-')[0]}-*.duckdb"), None)
        is_job_unfinished = lake.has_table("resolutions") and not lake.manifest.resolved
        has_failed = self._build_name == name
        if not (self.is_building or has_failed or (earlier_path and is_job_unfinished)):
            self._build_name = name
            self._build = self._executor.submit(self._build_index, Lake(lake.root.name), path)
        return earlier_path

    def wait_for_build(self, timeout: float | None = None) -> None:
        wait([self._build] if self._build else [], timeout)

    def close(self) -> None:
        """Interrupt a build, repeatedly because DuckDB ignores that between two statements."""
        while self.is_building:
            if self._connection:
                with suppress(duckdb.ConnectionException):
                    self._connection.interrupt()
            self.wait_for_build(timeout=0.05)
        self._executor.shutdown()
        self._temporary_directory.cleanup()

    def _build_index(self, lake: Lake, path: Path) -> None:
        try:
            self._directory.mkdir(exist_ok=True)
            with TemporaryDirectory(dir=self._directory, ignore_cleanup_errors=True) as scratch:
                with duckdb.connect() as self._connection:
                    write_index(self._connection, lake, Path(scratch, path.name))
                lake.reload_manifest()
                if compute_index_name(lake) == path.name:  # otherwise it may hold purged names
                    Path(scratch, path.name).replace(path)
                    self._delete_other_files(path)
            self._build_name = None
        except duckdb.InterruptException:
            pass
        except Exception as error:
            _logger.warning(
                "The index of %s was not built, so pages are slow: %s", lake.root, error
            )

    def _delete_other_files(self, path: Path) -> None:
        """Delete earlier indexes, and what a killed build left."""
        for other_path in self._directory.iterdir():
            if other_path != path:
                Location.from_path(other_path).delete()
