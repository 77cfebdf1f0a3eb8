"""Parses a lake's corrections file. docs/corrections.md describes its syntax."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cache
from hashlib import sha256
from unicodedata import normalize

from nerlib.errors import NerlibError
from nerlib.lake import Lake
from nerlib.lake.sql import run_query
from nerlib.lang.labels import HAREM_CATEGORIES, STANDARD_NAME_LABELS, VALUE_LABELS
from nerlib.resolution.name_keys import compute_name_key
from nerlib.utils.encoding import decode_bytes

_SYNTAX = {
    "merge": "merge A | B [| C ...]",
    "split": "split A | B",
    "rename": "rename A | New name",
    "relabel": "relabel A | LABEL",
    "hide": "hide A",
}
_BUILT_IN_LABELS = STANDARD_NAME_LABELS.union(HAREM_CATEGORIES).difference(VALUE_LABELS)
_MAX_LINE_LENGTH = 10_000
_COMMENT = re.compile(r"(?:^|\s)#.*")
_SEPARATOR = re.compile(r"(?<!\\)\|")
_SPECIAL = re.compile(r"\||(?<![^\s\\])#")
_ESCAPED = re.compile(r"\\([#|])")


@dataclass(frozen=True)
class Reference:
    """A name, a name with a label prefix, or a canonical id."""

    text: str
    label: str | None
    name: str

    @property
    def name_key(self) -> str:
        return compute_name_key(self.name)


@dataclass(frozen=True)
class Correction:
    """One line. `value` is the new name or label; `location` starts its error messages."""

    verb: str
    references: tuple[Reference, ...]
    value: str | None
    line_number: int = field(compare=False)
    location: str = field(compare=False)

    def __str__(self) -> str:
        operands = [reference.text for reference in self.references]
        return format_correction(self.verb, *operands, *filter(None, [self.value]))


def format_correction(verb: str, *operands: str) -> str:
    """Return the line for `verb` and its `operands`, which may contain any character."""
    escaped = (_SPECIAL.sub(r"\\\g<0>", " ".join(text.split())) for text in operands)
    return f"{verb} {' | '.join(escaped)}"


def read_corrections(lake: Lake, labels: Collection[str] = ()) -> list[Correction]:
    """Return the corrections in the file of `lake`, which need not exist.

    Args:
        lake: The lake.
        labels: Valid labels besides the built-in ones and those of the lake's entities.

    Raises:
        NerlibError: A line is malformed. The message has the file and the line number.
    """
    return parse_corrections(read_corrections_text(lake), str(lake.corrections_file), lake, labels)


def read_corrections_text(lake: Lake) -> str:
    file = lake.corrections_file
    return decode_bytes(file.read_bytes()) if file.exists() else ""


def parse_corrections(
    text: str, source_name: str, lake: Lake, labels: Collection[str] = ()
) -> list[Correction]:
    """Return the corrections in `text`, like `read_corrections`. Errors name `source_name`."""
    parser = _LineParser(lake, labels)
    corrections = []
    for line_number, line in enumerate(text.splitlines(), 1):
        location = f"{source_name}, line {line_number}"
        if statement := " ".join(normalize("NFC", _COMMENT.sub("", line)).split()):
            try:
                corrections.append(Correction(*parser.parse(statement), line_number, location))
            except ValueError as error:
                raise NerlibError(f"{location}: {error}") from None
    return corrections


def compute_digest(corrections: Iterable[Correction]) -> str:
    """Return a digest of `corrections` that ignores comments and spacing."""
    return sha256("\n".join(map(str, corrections)).encode()).hexdigest()[:16]


def are_applied(lake: Lake, corrections: Iterable[Correction]) -> bool:
    """Return whether the stored tables of `lake` follow `corrections`."""
    return compute_digest(corrections) == lake.manifest.corrections_digest


class _LineParser:
    def __init__(self, lake: Lake, labels: Collection[str]) -> None:
        self._labels = _BUILT_IN_LABELS.union(labels)
        self._get_stored_labels = cache(lambda: _query_labels(lake))

    def parse(self, statement: str) -> tuple[str, tuple[Reference, ...], str | None]:
        """Return the verb, references and value. Raises `ValueError` if they are invalid."""
        if len(statement) > _MAX_LINE_LENGTH:
            raise ValueError(f"the line is longer than {_MAX_LINE_LENGTH:,} characters")
        first_word, _, rest = statement.partition(" ")
        if (verb := first_word.lower()) not in _SYNTAX:
            raise ValueError(f'unknown verb "{first_word[:40]}"; use {", ".join(_SYNTAX)}')
        operands = [_ESCAPED.sub(r"\1", part.strip()) for part in _SEPARATOR.split(rest)]
        expected_count = {"hide": 1, "merge": max(len(operands), 2)}.get(verb, 2)
        if len(operands) != expected_count or not all(operands):
            raise ValueError(f'expected "{_SYNTAX[verb]}", got "{statement[:200]}"')
        value = operands.pop() if verb in ("rename", "relabel") else None
        references = tuple(map(self._parse_reference, operands))
        if verb == "split" and len({(item.label, item.name_key) for item in references}) == 1:
            raise ValueError(
                f'"{operands[0]}" and "{operands[1]}" are the same name; '
                'to split it by label, write "split LOC:Name | ORG:Name"'
            )
        if value and verb == "relabel":
            if not (label := self._find_label(value)):
                labels = ", ".join(sorted(self._get_stored_labels() or STANDARD_NAME_LABELS))
                raise ValueError(f'unknown label "{value}"; use {labels}')
            value = label
        return verb, references, value

    def _parse_reference(self, text: str) -> Reference:
        prefix, _, name = text.partition(":")
        if name and (label := self._find_label(prefix.strip())):
            return Reference(text, label, name.strip())
        return Reference(text, None, text)  # it may still have a colon, as in "CSI: Miami"

    def _find_label(self, text: str) -> str | None:
        if text.upper() in self._labels:
            return text.upper()
        labels = sorted(self._labels | self._get_stored_labels())
        return next((label for label in labels if label.upper() == text.upper()), None)


def _query_labels(lake: Lake) -> set[str]:
    if not lake.has_table("entities"):
        return set()
    with run_query(lake, "SELECT DISTINCT label FROM entities") as reader:
        return set(reader.read_all()["label"].to_pylist())
