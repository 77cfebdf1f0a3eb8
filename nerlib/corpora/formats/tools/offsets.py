"""Converts an annotation tool's spans to code point offsets on word boundaries."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

lazy import regex

from nerlib.corpora.example import Annotation, Span


class OffsetUnit(Enum):
    """What offsets count. A file does not say, and it depends on the tool's version and options."""

    CODE_POINT = auto()
    UTF16 = auto()
    GRAPHEME = auto()


class ToolSpan(NamedTuple):
    """A span as a tool exports it."""

    start: int
    end: int
    label: str
    text: str | None = None


def map_offsets(text: str, unit: OffsetUnit) -> Sequence[int]:
    """Return the code point offset of each `unit` of `text`, and then the length of `text`."""
    if unit is OffsetUnit.CODE_POINT or (text.isascii() and "\r" not in text):
        return range(len(text) + 1)
    if unit is OffsetUnit.GRAPHEME:
        return [*(match.start() for match in regex.finditer(r"\X", text)), len(text)]
    surrogates = (index for index, character in enumerate(text) if character > "\uffff")
    return sorted([*range(len(text) + 1), *surrogates])


class SpanAligner:
    """Aligns spans with `text`. Their offsets are in `default_unit`, unless another fits better."""

    def __init__(self, text: str, default_unit: OffsetUnit) -> None:
        self._text = text
        self._units = dict.fromkeys([default_unit, *OffsetUnit])
        self._offsets_by_unit: dict[OffsetUnit, Sequence[int]] = {}
        words = [*regex.finditer(r"[\p{L}\p{M}--[ºª\ufe0f]]+|\d+", text, regex.VERSION1)]
        self._word_starts = [word.start() for word in words]
        self._word_ends = [word.end() for word in words]

    def align(self, span: ToolSpan) -> Annotation:
        """Return `span` in code points, without surrounding whitespace. It may then be empty.

        Raises:
            ValueError: In every unit, `span` is outside the text or differs from its own `text`.
        """
        start, end, label, _ = span
        if not (type(start) is type(end) is int and isinstance(label, str) and label.strip()):
            raise ValueError(f"a span needs two integer offsets and a label; got {[*span[:3]]}")
        candidates = []
        for unit in self._units:
            if candidate := self._convert(span, unit):
                candidates.append(candidate)
                if self._is_exact(candidate):
                    break
        if not candidates:
            reason = "is not within the text" if span.text is None else f"is not {span.text!r}"
            raise ValueError(f"span {start}:{end} {reason}")
        start, end = next(filter(self._is_exact, candidates), candidates[0])
        content = self._text[start:end]
        start += len(content) - len(content.lstrip())
        return Annotation(start, start + len(content.strip()), label.strip())

    def extend_to_words(self, span: Span) -> Span:
        """Return `span` with the rest of each word or number that it cuts."""
        start, end = span
        first, last = bisect_right(self._word_ends, start), bisect_left(self._word_starts, end) - 1
        if first > last:
            return span
        return min(start, self._word_starts[first]), max(end, self._word_ends[last])

    def _convert(self, span: ToolSpan, unit: OffsetUnit) -> Span | None:
        if unit not in self._offsets_by_unit:
            self._offsets_by_unit[unit] = map_offsets(self._text, unit)
        offsets = self._offsets_by_unit[unit]
        if not 0 <= span.start <= span.end < len(offsets):
            return None
        start, end = offsets[span.start], offsets[span.end]
        matches = span.text is None or _remove_whitespace(str(span.text)) == _remove_whitespace(
            self._text[start:end]
        )
        return (start, end) if matches else None

    def _is_exact(self, span: Span) -> bool:
        content = self._text[slice(*span)]
        return content == content.strip() and self.extend_to_words(span) == span


def _remove_whitespace(text: str) -> str:
    # Label Studio writes a line break in a span's text as a backslash and "n".
    return "".join(text.replace("\\n", "").split())
