"""The attribute codes of Second HAREM's TEMPO track, in which dashes fill unknown fields."""

from decimal import Decimal
from typing import NamedTuple

# The values of TEMPO_REF: what a time is relative to.
ABSOLUTE, DOCUMENT_RELATIVE, TEXT_RELATIVE = "ABSOLUTO", "ENUNCIACAO", "TEXTUAL"
SENTIDO_BY_DIRECTION: dict[int | None, str] = {
    -2: "ANTERIOR",
    -1: "ANTERIOR",
    0: "SIMULT",
    1: "POSTERIOR",
}

# Each unit's code letter, the unit that takes its fraction, and the conversion factor.
_DURATION_UNITS = {
    "year": ("A", "month", 12),
    "month": ("M", "day", 30),
    "week": ("S", "day", 7),
    "day": ("D", "h", 24),
    "h": ("H", "min", 60),
    "min": ("M", "s", 60),
    "s": ("S", None, 0),
}
_DURATION_TEMPLATE = "".join(f"{letter}{{}}" for letter, _, _ in _DURATION_UNITS.values())
_MAX_YEAR_DIGITS = 4


def format_duration_code(count: Decimal, unit: str | None) -> str | None:
    """Return a code such as `A0M0S0D1H0M0S0`; None if `count` < 0 or `unit` is no time unit."""
    if unit not in _DURATION_UNITS or count < 0:
        return None
    counts = dict.fromkeys(_DURATION_UNITS, 0)
    while unit and count:
        counts[unit] = int(count)
        _, unit, factor = _DURATION_UNITS[unit]
        count = (count - int(count)) * factor
    return _DURATION_TEMPLATE.format(*counts.values())


class TimePoint(NamedTuple):
    year: str = ""  # its digits, or the leading digits of a century or a decade
    month: int | None = None
    day: int | None = None
    hour: int | None = None
    minute: int | None = None
    season: str = "--"
    limit: str = "-"  # "A" for "until", "P" for "since"
    is_bc: bool = False

    def format_code(self) -> str | None:
        """Return a code such as `+20020430T----E--LM-`, or None if `year` has too many digits."""
        if len(self.year) > _MAX_YEAR_DIGITS:
            return None
        month, day, hour, minute = ["--" if field is None else f"{field:02}" for field in self[1:5]]
        era = "-" if self.is_bc else "+"
        return f"{era}{self.year:-<4}{month}{day}T{hour}{minute}E{self.season}LM{self.limit}"
