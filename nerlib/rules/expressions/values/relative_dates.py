"""Date arithmetic relative to the document's date. Results are ISO 8601, or None if ambiguous."""

from collections.abc import Sequence
from datetime import date, timedelta
from decimal import Decimal
from functools import cache
from typing import NamedTuple

_DAYS_PER_UNIT, _MONTHS_PER_UNIT = {"day": 1, "week": 7}, {"month": 1, "year": 12}
_ISO_LENGTHS = {"month": len("2023-05"), "year": len("2023")}
# "Há 500 anos" is an approximation, and does not identify a year.
_MAX_SHIFT_YEARS = 100
# The maximum distance from the document's date, in days, for each form of expression.
_WEEKDAY_WINDOW = 2  # "nesta terça"
_WEEKDAY_AND_DAY_WINDOW = 13  # "terça (9)"
_WEEKDAY_AND_DATE_WINDOW = 150  # "terça, 9 de maio"
_DIRECTED_WINDOW = 366  # "maio passado"
_MAX_YEARS_AHEAD = 10


class PartialDate(NamedTuple):
    """A date whose value depends on its context. With no field set, it is "hoje"."""

    month: int | None = None
    day: int | None = None
    weekday: int | None = None

    def format_in_year(self, year: int) -> str | None:
        """Return the ISO 8601 day or month, or None if `year` has no such day."""
        try:
            value = date(year, self.month or 1, self.day or 1).isoformat()
        except ValueError:
            return None
        return value if self.day else value[: _ISO_LENGTHS["month"]]


def find_occurrence(
    today: date, partial: PartialDate, min_offset: int, max_offset: int
) -> str | None:
    """Return the occurrence of `partial` nearest to `today` within the offsets, given in days."""
    if partial.month is None:
        for offset in _sort_by_distance(min_offset, max_offset):
            if 0 < (ordinal := today.toordinal() + offset) <= date.max.toordinal():
                candidate = date.fromordinal(ordinal)
                if candidate.day == partial.day or candidate.weekday() == partial.weekday:
                    return candidate.isoformat()
        return None
    # A bare month is compared by its first day, so the current month has offset 0.
    origin = today if partial.day else today.replace(day=1)
    first_day = PartialDate(partial.month, partial.day or 1)
    for year in range(today.year - 1, today.year + 2):
        value = first_day.format_in_year(year)
        if value and min_offset <= (date.fromisoformat(value) - origin).days <= max_offset:
            return partial.format_in_year(year)
    return None


def shift_date(origin: date, count: Decimal, unit: str | None) -> str | None:
    """Return `origin` plus `count` units, at the precision of `unit`: 2017-05-10 - 2 years is 2015.

    Return None for a fractional `count`, another `unit` than day, week, month or year, or a shift
    of more than a century in months or years.
    """
    if count != int(count):
        return None
    if unit in _DAYS_PER_UNIT:
        return (origin + timedelta(int(count) * _DAYS_PER_UNIT[unit])).isoformat()
    if unit not in _MONTHS_PER_UNIT or abs(count) * _MONTHS_PER_UNIT[unit] > 12 * _MAX_SHIFT_YEARS:
        return None
    years, month_index = divmod(origin.month - 1 + int(count) * _MONTHS_PER_UNIT[unit], 12)
    return date(origin.year + years, month_index + 1, 1).isoformat()[: _ISO_LENGTHS[unit]]


def find_nearest_date(
    today: date, direction: int | None, month: int | None, day: int | None, weekday: int | None
) -> str | None:
    """Return the day or month nearest to `today` that has the given `month`, `day` and `weekday`.

    `direction` is -2 for the one before last, -1 for the last, 0 for this and 1 for the next.
    """
    if direction and abs(direction) > 1:  # "sexta-feira retrasada"
        if month or day:
            return None
        return find_nearest_date(today - timedelta(7), -1, None, None, weekday)
    if direction:
        offsets: Sequence[int] = range(direction, direction * _DIRECTED_WINDOW, direction)
    elif weekday is None:  # "12 deste mês"
        return today.replace(day=day).isoformat() if direction == 0 and day else None
    elif day or direction == 0:
        window = _WEEKDAY_AND_DAY_WINDOW if day else _WEEKDAY_WINDOW
        if month:
            window = _WEEKDAY_AND_DATE_WINDOW
        offsets = _sort_by_distance(-window, window)
    else:
        return None
    origin = today.toordinal()
    weekday_offset = None if weekday is None else (weekday - today.weekday()) % 7
    for offset in offsets:
        if weekday_offset not in (None, offset % 7):
            continue
        candidate = date.fromordinal(origin + offset)
        if month in (None, candidate.month) and day in (None, candidate.day):
            if day or weekday is not None:
                return candidate.isoformat()
            if (candidate.year, candidate.month) != (today.year, today.month):
                return candidate.isoformat()[: _ISO_LENGTHS["month"]]
    return None


def get_week_start(day: date) -> date:
    """Return the Monday of the week that contains `day`."""
    return day - timedelta(day.weekday())


def expand_two_digit_year(digits: int, today: date) -> int:
    """Return the latest year that ends in `digits` and is at most 10 years after `today`."""
    max_year = today.year + _MAX_YEARS_AHEAD
    return max_year - (max_year - digits) % 100


@cache
def _sort_by_distance(min_offset: int, max_offset: int) -> list[int]:
    return sorted(range(min_offset, max_offset + 1), key=abs)
