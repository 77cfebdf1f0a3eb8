"""Selects the normalizer for a match's captures, and caches its results."""

from datetime import date
from functools import lru_cache
from typing import NamedTuple

from nerlib.rules.expressions.term_index import TermIndex
from nerlib.rules.expressions.values.addresses import normalize_address
from nerlib.rules.expressions.values.amounts import normalize_amount
from nerlib.rules.expressions.values.normalized import NormalizedValue
from nerlib.rules.expressions.values.relative_dates import PartialDate
from nerlib.rules.expressions.values.times import TIME_CAPTURES, TimeExpression
from nerlib.rules.string_table import encode_cells

_CACHE_SIZE = 1 << 15


class Result(NamedTuple):
    cells: str  # `normalized`, as a part of a table's row
    normalized: NormalizedValue
    partial_date: PartialDate | None  # set if the context decides the value


class Normalizer:
    """Parses each distinct set of captures once, and anchors a relative time once per date."""

    def __init__(self, term_index: TermIndex) -> None:
        self._term_index = term_index
        self._parse_cached = lru_cache(_CACHE_SIZE)(self._parse_captures)
        self._anchor_cached = lru_cache(_CACHE_SIZE)(_anchor_time)

    def normalize(self, items: str, today: date | None) -> Result:
        """Return the value of `items`, tab-separated `name=text`, in a document dated `today`."""
        parsed = self._parse_cached(items)
        return parsed if isinstance(parsed, Result) else self._anchor_cached(parsed, today)

    def _parse_captures(self, items: str) -> Result | TimeExpression:
        captures = dict([item.split("=", 1) for item in items.split("\t")]) if items else {}
        if "range" in captures or not captures:  # HAREM has spans with two values, or none
            normalized = NormalizedValue()
        elif "street" in captures or "postcode" in captures:
            normalized = normalize_address(captures, self._term_index)
        elif TIME_CAPTURES.isdisjoint(captures):
            normalized = normalize_amount(captures, self._term_index)
        else:
            expression = TimeExpression(captures, self._term_index)
            return expression if expression.depends_on_date else _anchor_time(expression, None)
        return Result(encode_cells(normalized), normalized, None)


def _anchor_time(expression: TimeExpression, today: date | None) -> Result:
    normalized, partial_date = expression.normalize(today)
    return Result(encode_cells(normalized), normalized, partial_date)
