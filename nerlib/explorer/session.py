"""The explorer's view of a lake that jobs, editors and its own corrections keep changing."""

import threading
from collections.abc import Hashable
from pathlib import Path

from nerlib.errors import NerlibError
from nerlib.explorer.index import RESOLUTION_TABLES, compute_index_name
from nerlib.explorer.indexer import Indexer
from nerlib.explorer.publisher import Publisher
from nerlib.explorer.snapshot import Snapshot
from nerlib.lake import Lake
from nerlib.resolution.corrections import are_applied, read_corrections, read_corrections_text
from nerlib.resolution.corrections_editing import prepare_edit


class Session:
    """A context manager. Its methods may be called from any thread."""

    def __init__(self, lake_path: str) -> None:
        """Raises `NerlibError` unless `lake_path` is a tagged lake."""
        (lake := Lake(lake_path)).check_tagged()
        self._lake_path = lake_path
        self.indexer, self.publisher = Indexer(lake), Publisher(lake_path)
        self._lock = threading.Lock()
        self._key: Hashable = None
        self._snapshot: Snapshot

    def __enter__(self) -> Session:
        return self

    def __exit__(self, *_: object) -> None:
        self.indexer.close()
        self.publisher.close()

    def get_snapshot(self) -> Snapshot:
        """Return the current state. Raises `NerlibError` if the corrections file is malformed."""
        with self._lock:
            lake = Lake(self._lake_path)
            index, version = self._find_index(lake)
            key = version, read_corrections_text(lake)
            if key != self._key:
                corrections = read_corrections(lake) if lake.has_table("resolutions") else []
                self._snapshot, self._key = Snapshot(lake, index, corrections), key
            return self._snapshot

    def correct(self, line: str, *, undo: bool = False) -> str | None:
        """Add `line` to the corrections file, or remove it. The next snapshot has the change.

        Returns:
            The line as the file has it, if it was added.

        Raises:
            NerlibError: The lake has no resolution, or `line` is malformed or matches no entity.
        """
        if not self.get_snapshot().is_indexed:
            self.indexer.wait_for_build()
        with self._lock:
            (lake := Lake(self._lake_path)).check_resolved()
            index, version = self._find_index(lake)
            if not index:
                raise NerlibError("the lake has no index yet; try again, or use `nerlib correct`")
            edit = prepare_edit(lake, line, undo, "correction")
            snapshot = Snapshot(lake, index, edit.corrections)
            snapshot.plan.check_matched(edit.added)
            edit.save()
            self._snapshot, self._key = snapshot, (version, edit.new_text)
        self.publisher.schedule()
        return str(edit.added[0]) if edit.added else None

    def has_unpublished_corrections(self) -> bool:
        """Return whether the lake's tables lag behind the corrections of the last snapshot."""
        lake = Lake(self._lake_path)
        return lake.has_table("resolutions") and not are_applied(lake, self._snapshot.corrections)

    def _find_index(self, lake: Lake) -> tuple[Path | None, Hashable]:
        """Return the index, and a value that changes with each table that a snapshot reads."""
        name = compute_index_name(lake)
        index = self.indexer.find_index(lake, name)
        return index, (name, index or lake.get_versions(RESOLUTION_TABLES))
