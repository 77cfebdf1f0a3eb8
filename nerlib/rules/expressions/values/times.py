"""Normalizes dates, periods and times of day. An ambiguous time has the value None."""

from collections.abc import Callable
from datetime import date
from decimal import Decimal
from typing import Any

from nerlib.rules.expressions.term_index import TermIndex
from nerlib.rules.expressions.values.amounts import normalize_amount, normalize_ordinal
from nerlib.rules.expressions.values.normalized import Captures, NormalizedValue
from nerlib.rules.expressions.values.numerals import parse_numeral, parse_roman_numeral
from nerlib.rules.expressions.values.relative_dates import (
    PartialDate,
    expand_two_digit_year,
    find_nearest_date,
    get_week_start,
    shift_date,
)
from nerlib.rules.expressions.values.tempo import (
    ABSOLUTE,
    DOCUMENT_RELATIVE,
    SENTIDO_BY_DIRECTION,
    TEXT_RELATIVE,
    TimePoint,
    format_duration_code,
)

# The keys of these tables are capture names.
_CLOCK_CAPTURES = {"hour", "noon", "midnight", "dotted_time"}
_CALENDAR_CAPTURES = {"year", "month", "day", "weekday", "dotted_date"}
# Directions from the document's date, and from another time in the text.
_DOCUMENT_DIRECTIONS = {"before_last": -2, "last": -1, "ago": -1, "this": 0, "next": 1, "ahead": 1}
_TEXT_DIRECTIONS = {"earlier": -1, "same": 0, "later": 1}
_DIRECTIONS = _DOCUMENT_DIRECTIONS | _TEXT_DIRECTIONS
_YEAR_OFFSETS = {"year_before_last": -2, "last_year": -1, "this_year": 0, "next_year": 1}
_DOTTED_FIELDS = {"dotted_date": ("day", "month", "year"), "dotted_time": ("hour", "minute")}
_CLASSES_BY_CAPTURE = {
    "month": ("MONTH", "SHORT_MONTH"),
    "end_month": ("MONTH",),
    "weekday": ("WEEKDAY",),
    "near": ("NEAR_DAY",),
    "ordinal": ("ORDINAL",),
}
TIME_CAPTURES = frozenset(
    {*_CLOCK_CAPTURES, *_CALENDAR_CAPTURES, *_DIRECTIONS, "century", "decade", "near", "term"}
)

_PERIOD_UNITS_BY_MONTH_COUNT = {6: "half-year", 3: "quarter", 2: "two-month"}
_DEFAULT_CENTURY_DIGITS = 19
_MIN_UNAMBIGUOUS_DECADE = 30  # "os anos 20" may be the 1920s or the 2020s
_LEAP_YEAR = 2000
_PARTIAL_DATE_CAPTURES = {"month", "day", "weekday", "this"}
_CALENDAR_OFFSETS = _YEAR_OFFSETS | _DIRECTIONS

type _Anchor = Callable[[date | None], NormalizedValue]  # takes the document's date


class TimeExpression:
    """The time in `captures`, parsed as far as is possible without the document's date.

    Attributes:
        depends_on_date: Whether the result of `normalize` can vary with `today`.
    """

    def __init__(self, captures: Captures, term_index: TermIndex) -> None:
        for name in captures.keys() & _DOTTED_FIELDS:
            fields = zip(_DOTTED_FIELDS[name], captures[name].split("."), strict=True)
            captures = captures | dict(fields)
        parser = _TimeParser(captures, term_index)
        try:
            self._parsed = parser.parse_time()
        except OverflowError, ValueError:  # the date does not exist
            self._parsed = NormalizedValue()
        self._partial_date, self._is_near_day = parser.parse_partial_date(), "near" in captures
        self.depends_on_date = callable(self._parsed) and len(captures.get("year", "")) != 4

    def normalize(self, today: date | None) -> tuple[NormalizedValue, PartialDate | None]:
        """Return the value in a document dated `today`, and the date if it needs its context."""
        try:
            normalized = self._parsed(today) if callable(self._parsed) else self._parsed
        except OverflowError, ValueError:
            normalized = NormalizedValue()
        is_final = normalized.value and not self._is_near_day
        return normalized, None if is_final else self._partial_date


class _TimeParser:
    def __init__(self, captures: Captures, term_index: TermIndex) -> None:
        self._captures, self._term_index = captures, term_index
        self._direction = self._get_offset(_DIRECTIONS)
        self._year, self._month = self._parse_integer("year"), self._parse_integer("month")
        self._day, self._weekday = self._parse_integer("day"), self._parse_integer("weekday")

    def parse_time(self) -> NormalizedValue | _Anchor:
        """Return the value, or a function of the document's date that returns it."""
        captures = self._captures
        if not _CLOCK_CAPTURES.isdisjoint(captures):
            return self._normalize_time_of_day()
        if "century" in captures or "decade" in captures:
            return self._normalize_century_or_decade()
        if "term" in captures:
            return self._normalize_period_of_year
        if "year" in captures:
            return self._normalize_date_with_year
        if not _CALENDAR_CAPTURES.isdisjoint(captures):
            return self._parse_date_without_year()
        return self._parse_relative_time()

    def parse_partial_date(self) -> PartialDate | None:
        """Return the date that the context may complete, or None if there is none."""
        if "near" in self._captures:
            return None if self._parse_integer("near") else PartialDate()
        if not _PARTIAL_DATE_CAPTURES.issuperset(self._captures):
            return None
        # A weekday and a day that the document's date cannot reconcile stay unresolved.
        if (self._weekday is None) == (not self._month and not self._day):
            return None
        return PartialDate(self._month, self._day, self._weekday)

    def _normalize_time_of_day(self) -> NormalizedValue:
        """Normalize "13h30", "meio-dia" or "três e meia da tarde"."""
        captures = self._captures
        hour = 12 if "noon" in captures else self._parse_integer("hour") or 0
        if "half" in captures:
            minute = 30
        elif "quarter" in captures:
            minute = 15
        else:
            minute = self._parse_integer("minute") or 0
        if ("afternoon" in captures and hour < 12) or ("night" in captures and 6 <= hour <= 12):
            hour += 12
        is_ambiguous = 1 <= hour < 12 and not captures.keys() & {"morning", "night"}
        if "to" in captures:  # "dez para as três"
            hour, minute = divmod(60 * hour - minute, 60)
        code = self._format_code(hour=hour % 24, minute=minute)
        # Digits follow the 24-hour clock, but "às três" is as often in the afternoon.
        is_24_hour = captures.get("hour", "").isdigit() and "vague" not in captures
        if is_ambiguous and not is_24_hour:
            return NormalizedValue(val_norm=code)
        seconds = f":{captures['second']}" if "second" in captures else ""
        return NormalizedValue(f"{hour % 24:02}:{minute:02}{seconds}", val_norm=code)

    def _normalize_century_or_decade(self) -> NormalizedValue:
        """Normalize "século XX" or "década de oitenta" to its first year."""
        century, decade = self._parse_integer("century"), self._parse_integer("decade")
        if decade is None:
            hundreds = (century or 1) - 1
            first_year = 100 * hundreds + (100 if "bc" in self._captures else 1)
            value = self._format_iso_date(first_year)
            return self._build_absolute_value(value, "century", year=f"{hundreds:02}")
        if decade < _MIN_UNAMBIGUOUS_DECADE and not century:
            return NormalizedValue(None, "decade")
        if decade < 100:
            decade += 100 * (century - 1 if century else _DEFAULT_CENTURY_DIGITS)
        value = self._format_iso_date(decade)
        return self._build_absolute_value(value, "decade", year=f"{decade // 10:03}")

    def _normalize_period_of_year(self, today: date | None) -> NormalizedValue:
        """Normalize "2º trimestre de 2010" to its first month."""
        month_count = int(self._term_index.get_term(self._captures["term"], "DURATION").factor)
        ordinal = int(normalize_ordinal(self._captures, self._term_index).value or 0)
        year, unit = self._resolve_year(today), _PERIOD_UNITS_BY_MONTH_COUNT.get(month_count)
        first_month = month_count * (ordinal - 1) + 1
        value = None if year is None else self._format_iso_date(year, first_month)
        if "year" in self._captures:
            return self._build_absolute_value(value, unit, year=f"{year:04}")
        return NormalizedValue(value, unit, tempo_ref=DOCUMENT_RELATIVE)

    def _normalize_date_with_year(self, today: date | None) -> NormalizedValue:
        """Normalize "3 de maio de 2011", "3/5/11" or "verão de 2011"."""
        captures, year, month, day = (
            self._captures,
            self._resolve_year(today),
            self._month,
            self._day,
        )
        value = None if year is None else self._format_iso_date(year, month, day)
        if "season" in captures:  # its months depend on the hemisphere
            season = self._term_index.get_term(captures["season"], "SEASON").meaning
            return self._build_absolute_value(value, "season", year=f"{year:04}", season=season)
        digits = f"--{captures['year']}" if year is None else f"{year:04}"
        return self._build_absolute_value(value, None, year=digits, month=month, day=day)

    def _parse_date_without_year(self) -> _Anchor:
        """Parse "dezembro passado", "maio deste ano" or "próxima terça-feira"."""
        month, day, weekday = self._month, self._day, self._weekday
        direction = self._get_offset(_CALENDAR_OFFSETS)
        has_year_offset = self._get_offset(_YEAR_OFFSETS) is not None
        attributes = NormalizedValue(
            tempo_ref=None if direction is None and weekday is None else DOCUMENT_RELATIVE,
            sentido=SENTIDO_BY_DIRECTION.get(direction),
            val_norm=self._format_code(month=month, day=day) if month or day else None,
        )

        def anchor_date(today: date | None) -> NormalizedValue:
            if today is None:
                return attributes
            if has_year_offset and (year := self._resolve_year(today)) is not None:
                return attributes.with_value(self._format_iso_date(year, month, day))
            value = find_nearest_date(today, self._direction, month, day, weekday)
            return attributes.with_value(value)

        return anchor_date

    def _parse_relative_time(self) -> NormalizedValue | _Anchor:
        """Parse "ontem", "há dois anos", "na semana passada" or "um dia depois"."""
        captures, direction, unit = self._captures, self._direction or 0, None
        count, direction = Decimal(abs(direction)), max(direction, -1)
        if "near" in captures:
            days = self._parse_integer("near") or 0
            count, unit, direction = Decimal(abs(days)), "day", (days > 0) - (days < 0)
        elif "count" in captures:
            amount, unit, *_ = normalize_amount(captures, self._term_index)
            if amount is None:
                return NormalizedValue()
            count = Decimal(amount)
        elif "unit" in captures:
            unit = self._term_index.get_term(captures["unit"], "DURATION").meaning
        is_text_relative = bool(captures.keys() & _TEXT_DIRECTIONS)
        is_calendar_week = unit == "week" and "count" not in captures
        attributes = NormalizedValue(
            unit="week" if is_calendar_week else None,
            tempo_ref=TEXT_RELATIVE if is_text_relative else DOCUMENT_RELATIVE,
            sentido=SENTIDO_BY_DIRECTION[direction],
            val_delta=format_duration_code(count, unit),
        )

        def anchor_time(today: date | None) -> NormalizedValue:
            if today is None:
                return attributes
            origin = get_week_start(today) if is_calendar_week else today
            return attributes.with_value(shift_date(origin, direction * count, unit))

        return attributes if is_text_relative or "vague" in captures else anchor_time

    def _resolve_year(self, today: date | None) -> int | None:
        year = self._year
        # "De novembro a março de 2010" starts in 2009.
        wraps_year = (self._month or 0) > (self._parse_integer("end_month") or 12)
        if year is None:
            offset = self._get_offset(_YEAR_OFFSETS)
            return today.year + offset - wraps_year if today and offset is not None else None
        if first_year := self._parse_integer("first_year"):  # "1951/52"
            return first_year + (year - first_year) % 100
        if len(self._captures["year"]) == 2 and not self._captures.keys() & {"bc", "ad"}:
            return expand_two_digit_year(year, today) if today else None
        return year - wraps_year

    def _parse_integer(self, capture_name: str) -> int | None:
        text = self._captures.get(capture_name)
        if text is None:
            return None
        if text.isdigit():
            return int(text)
        if capture_name == "century" and not text.strip("ivxlcdm"):
            return parse_roman_numeral(text)
        if class_names := _CLASSES_BY_CAPTURE.get(
            "ordinal" if text == "primeiro" else capture_name
        ):
            return int(self._term_index.get_term(text, *class_names).meaning)
        return int(parse_numeral(text, self._term_index).value or 0)

    def _get_offset(self, offsets: dict[str, int]) -> int | None:
        """Return the value in `offsets` of the first capture that has one."""
        for name in self._captures:
            if name in offsets:
                return offsets[name]
        return None

    def _format_code(self, **point_fields: Any) -> str | None:
        captures = self._captures
        limit = "A" if "until" in captures else "P" if "since" in captures else "-"
        return TimePoint(limit=limit, is_bc="bc" in captures, **point_fields).format_code()

    def _format_iso_date(self, year: int, month: int | None = None, day: int | None = None) -> str:
        """Return an ISO 8601 date, in which 44 BC is -0043. Raise `ValueError` if it is invalid."""
        is_bc = "bc" in self._captures
        date(_LEAP_YEAR if is_bc else year, month or 1, day or 1)
        year_text = f"{'-' * (year > 1)}{year - 1:04}" if is_bc else f"{year:04}"
        return year_text + (f"-{month:02}" if month else "") + (f"-{day:02}" if day else "")

    def _build_absolute_value(
        self, value: str | None, unit: str | None, **point_fields: Any
    ) -> NormalizedValue:
        code = self._format_code(**point_fields)
        return NormalizedValue(value, unit, tempo_ref=ABSOLUTE, val_norm=code)
