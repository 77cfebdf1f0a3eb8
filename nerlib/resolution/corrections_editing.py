"""Adds lines to a lake's corrections file or removes them, and applies the result."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from nerlib.errors import NerlibError
from nerlib.lake import Lake
from nerlib.lake.commits import append_rows
from nerlib.lake.duckdb_engine import open_duckdb_engine
from nerlib.lake.lease import WriterLease
from nerlib.lake.runs import build_run_row
from nerlib.resolution.corrections import (
    Correction,
    are_applied,
    parse_corrections,
    read_corrections_text,
)
from nerlib.resolution.publishing import plan_stored_corrections, update_stored_tables


@dataclass(frozen=True)
class CorrectionResult:
    """The lines added and removed, the number now in the file, and its unmatched names."""

    added: list[str]
    removed: list[str]
    correction_count: int
    warnings: list[str]


@dataclass(frozen=True)
class CorrectionsEdit:
    """A change to the corrections file of `lake`. `corrections` are those of `new_text`."""

    lake: Lake
    stored_text: str
    new_text: str
    corrections: list[Correction]
    added: list[Correction]
    removed: list[Correction]

    def save(self) -> None:
        """Write the file. Raises `NerlibError` if an editor or the explorer has changed it."""
        if not (self.added or self.removed):
            return
        if read_corrections_text(self.lake) != self.stored_text:
            raise NerlibError(f"{self.lake.corrections_file} has just changed; try again")
        self.lake.corrections_file.write_bytes(self.new_text.encode())


def correct_lake(
    path: str | os.PathLike[str], text: str = "", *, undo: bool = False, source_name: str = "text"
) -> CorrectionResult:
    """Add corrections to the file of a lake, and apply that file. No JVM is started.

    Args:
        path: The lake's directory or URI.
        text: Lines to add. If it is empty, the file is applied as it is.
        undo: Whether to remove the lines of `text` instead, or the last line if `text` is empty.
        source_name: The name of `text` in error messages.

    Raises:
        NerlibError: The lake has no resolution or another writer, a line is malformed, or a
            name in `text` matches no entity. Nothing has changed.
    """
    start_time, start_seconds = datetime.now(UTC), time.monotonic()
    (lake := Lake(path)).check_resolved()
    with WriterLease(lake.root) as lease:
        lake.reload_manifest()
        edit = prepare_edit(lake, text, undo, source_name)
        with open_duckdb_engine(lake, lease) as engine:
            plan = plan_stored_corrections(engine, edit.corrections)
            plan.check_matched(edit.added)
            warnings = [message for _, message in plan.unmatched]
            lease.check_held()
            edit.save()
            if not are_applied(lake, edit.corrections):
                update_stored_tables(engine, plan, edit.corrections)
                # The lines name people, and `runs` outlives their deletion, so it only has counts.
                counts = {"corrections": len(edit.corrections), "unmatched_names": len(warnings)}
                seconds = {"correct": time.monotonic() - start_seconds}
                row = build_run_row(lake, "correct", {"undo": undo}, start_time, counts, seconds)
                append_rows(lake, "runs", row.to_reader())
    added, removed = [*map(str, edit.added)], [*map(str, edit.removed)]
    return CorrectionResult(added, removed, len(edit.corrections), warnings)


def prepare_edit(lake: Lake, text: str, undo: bool, source_name: str) -> CorrectionsEdit:
    """Return the change that `correct_lake` makes to the file of `lake`. Nothing is written."""
    stored_text, file_name = read_corrections_text(lake), str(lake.corrections_file)
    stored = parse_corrections(stored_text, file_name, lake)
    requested = parse_corrections(text, source_name, lake)
    lines, added, removed = stored_text.splitlines(), [], []
    if undo:
        removed = _find_last_occurrences(stored, requested if text else stored[-1:])
        line_numbers = {correction.line_number for correction in removed}
        lines = [line for number, line in enumerate(lines, 1) if number not in line_numbers]
    elif added := requested[(overlap := _count_overlap(stored, requested)) :]:
        lines += text.splitlines()[requested[overlap - 1].line_number if overlap else 0 :]
    new_text = "".join(f"{line}\n" for line in lines)
    corrections = parse_corrections(new_text, file_name, lake) if undo else stored + added
    return CorrectionsEdit(lake, stored_text, new_text, corrections, added, removed)


def _count_overlap(stored: Sequence[Correction], requested: Sequence[Correction]) -> int:
    """Return how many of `requested` already end `stored`, as when a file is given again."""
    for count in range(min(len(stored), len(requested)), 0, -1):
        if stored[-count] == requested[0] and stored[-count:] == requested[:count]:
            return count
    return 0


def _find_last_occurrences(
    stored: Sequence[Correction], requested: Sequence[Correction]
) -> list[Correction]:
    if not requested:
        raise NerlibError("there is no correction to undo")
    remaining, occurrences = [*reversed(stored)], []
    for correction in requested:
        if correction not in remaining:
            raise NerlibError(f'{correction.location}: the lake has no correction "{correction}"')
        occurrences.append(remaining.pop(remaining.index(correction)))
    return occurrences
