"""A lake's directory and manifest file."""

import json
import os
import re
from collections.abc import Iterable
from dataclasses import asdict

from nerlib.errors import NerlibError
from nerlib.lake.state import FORMAT, RETIRED_FIELDS, Manifest
from nerlib.utils.storage import Location

_CORRECTIONS_FILE = "corrections.txt"
_COMMIT_FILE = re.compile(r"\d+\.json")
# A directory that holds only such entries counts as empty.
_IGNORED_PREFIXES = (".", "_claims", "lost+found", _CORRECTIONS_FILE)


class Lake:
    """A directory of Delta tables, which need not exist yet."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        """Read the manifest at `path`, a directory or URI. Nothing is written.

        Raises:
            NerlibError: `path` holds something other than a lake that this release can read.
        """
        self.root = Location.from_path(path)
        self.staging = self.root / "_staging"
        self.explorer_directory = self.root / "_explorer"
        self.corrections_file = self.root / _CORRECTIONS_FILE
        self._manifest_file = self.root / "_nerlib.json"
        self.manifest = self._read_manifest()

    def exists(self) -> bool:
        return self._manifest_file.exists()

    def check_exists(self) -> None:
        """Raise `NerlibError` unless the lake exists."""
        if not self.exists():
            raise NerlibError(f"{self.root} is not a lake; `nerlib run --output` creates one")

    def check_tagged(self) -> None:
        """Raise `NerlibError` unless the lake has a `mentions` table."""
        self.check_exists()
        if not self.has_table("mentions"):
            raise NerlibError(
                f"{self.root} has no mentions: first run `nerlib run --output {self.root} --retag`"
            )

    def check_resolved(self) -> None:
        """Raise `NerlibError` unless the lake has a `resolutions` table."""
        self.check_tagged()
        if not self.has_table("resolutions"):
            raise NerlibError(
                f"{self.root} has no resolved entities: first repeat "
                f"`nerlib run --output {self.root} --input PATH`, which tags nothing again"
            )

    def has_table(self, name: str) -> bool:
        """Return whether the table `name` has a commit. A killed first write leaves none."""
        return self._get_version(name) is not None

    def get_versions(self, names: Iterable[str]) -> tuple[str | None, ...]:
        """Return, for each table, a value that each commit changes, or None if it has no commit."""
        return tuple(map(self._get_version, names))

    def get_model_directory(self, digest: str) -> Location:
        return self.root / "_models" / digest

    def reload_manifest(self) -> None:
        self.manifest = self._read_manifest()

    def update_manifest(self, manifest: Manifest) -> None:
        """Write `manifest` atomically. The caller must hold the `WriterLease`."""
        self._manifest_file.write_bytes(json.dumps(asdict(manifest), indent=2).encode())
        self.manifest = manifest

    def _get_version(self, name: str) -> str | None:
        files = (self.root / name / "_delta_log").list_children()
        last_commit = max(filter(_COMMIT_FILE.fullmatch, files), default=None)
        return last_commit and f"{last_commit} {files[last_commit].mtime_ns}"

    def _read_manifest(self) -> Manifest:
        if self.root.get_info().is_file:
            raise NerlibError(f"{self.root} is a file; a lake is a directory")
        if not self.exists():
            entries = [
                name for name in self.root.list_children() if not name.startswith(_IGNORED_PREFIXES)
            ]
            if entries and not self.exists():  # a concurrent first run may have just created it
                raise NerlibError(
                    f'{self.root} is not a lake, and already holds "{entries[0]}": '
                    "use a new or empty directory"
                )
            return Manifest()
        try:
            fields = json.loads(self._manifest_file.read_bytes())
            if fields["format"] > FORMAT:
                raise NerlibError(
                    f"{self.root} is in lake format {fields['format']}, from a later release; "
                    f"this one reads up to {FORMAT}: upgrade nerlib"
                )
            return Manifest(**{key: fields[key] for key in fields if key not in RETIRED_FIELDS})
        except (ValueError, KeyError, TypeError) as error:
            raise NerlibError(f"{self._manifest_file} is corrupt: {error!r}") from None


def measure_table(root: Location, name: str) -> int:
    """Return the bytes in the table `name` of the lake at `root`, or 0 if there is none."""
    return sum(file.size or 0 for file in (root / name).list_children().values())
