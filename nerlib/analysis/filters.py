"""The selection of documents, by collection and date, that every view and export shares."""

import calendar
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from datetime import date

from duckdb import ConstantExpression, DuckDBPyConnection

from nerlib.errors import NerlibError
from nerlib.lake.schemas import PUBLICATION_DATE

_YEAR_FIRST = re.compile(r"(?P<year>\d{4})(?:[-/.](?P<month>\d\d?)(?:[-/.](?P<day>\d\d?))?)?")
_DAY_FIRST = re.compile(r"(?:(?P<day>\d\d?)[-/.])?(?P<month>\d\d?)[-/.](?P<year>\d{4})")
_MAX_LISTED_COLLECTIONS = 10


@dataclass(frozen=True)
class Filters:
    """Both dates are inclusive, and either one excludes the undated documents."""

    collections: tuple[str, ...] = ()
    excluded_collections: tuple[str, ...] = ()
    since: date | None = None
    until: date | None = None

    @classmethod
    def parse(
        cls,
        collections: Iterable[str] | None = None,
        excluded_collections: Iterable[str] | None = None,
        since: str | None = None,
        until: str | None = None,
    ) -> Filters:
        """Return the filters for a user's values. A date may be a whole year or month.

        Raises:
            NerlibError: A date is invalid, or `since` is after `until`.
        """
        first_day = _parse_period(since)[0] if since else None
        last_day = _parse_period(until)[1] if until else None
        if first_day and last_day and first_day > last_day:
            raise NerlibError(f"since ({first_day}) is after until ({last_day})")
        return cls(tuple(collections or ()), tuple(excluded_collections or ()), first_day, last_day)

    def __bool__(self) -> bool:
        return self != Filters()

    def match_collections(self, stored: Collection[str]) -> Filters:
        """Return these filters with the `stored` collections that their names denote.

        Raises:
            NerlibError: A name denotes no collection.
        """
        return replace(
            self,
            collections=_match_names(self.collections, stored),
            excluded_collections=_match_names(self.excluded_collections, stored),
        )

    def match_lake(self, connection: DuckDBPyConnection) -> Filters:
        """Like `match_collections`, for those of the table `documents` in `connection`."""
        rows = connection.sql("SELECT DISTINCT collection FROM documents").fetchall()
        return self.match_collections([collection for (collection,) in rows])

    def to_sql(self, published: str = PUBLICATION_DATE) -> str:
        """Return the condition on `documents`, whose date is the expression `published`."""
        conditions = {
            "collection IN {}": [*self.collections],
            "collection NOT IN {}": [*self.excluded_collections],
            f"{published} >= {{}}": self.since,
            f"{published} <= {{}}": self.until,
        }
        parts = [
            sql.format(ConstantExpression(value)) for sql, value in conditions.items() if value
        ]
        return " AND ".join(parts) or "true"


def get_collection_name(collection: str) -> str:
    """Return the file name of a collection that is a URI, and any other collection as it is."""
    return collection.rpartition("/")[2] if ":/" in collection else collection


def _match_names(names: Iterable[str], stored: Collection[str]) -> tuple[str, ...]:
    matches = []
    for name in names:
        similar = (item for item in stored if get_collection_name(item).lower() == name.lower())
        if not (collections := [name] if name in stored else [*similar]):
            examples = sorted(map(get_collection_name, stored))[:_MAX_LISTED_COLLECTIONS]
            raise NerlibError(f'no collection is named "{name}"; use {", ".join(examples)}')
        matches += collections
    return tuple(matches)


def _parse_period(text: str) -> tuple[date, date]:
    """Return the first and the last day of a year, a month or a day."""
    try:
        if match := _YEAR_FIRST.fullmatch(text.strip()) or _DAY_FIRST.fullmatch(text.strip()):
            year, month, day = match.group("year", "month", "day")
            first_day = date(int(year), int(month or 1), int(day or 1))
            last_month = first_day.replace(month=int(month or 12))
            day_count = calendar.monthrange(last_month.year, last_month.month)[1]
            return first_day, last_month.replace(day=int(day or day_count))
    except ValueError:
        pass
    raise NerlibError(f'"{text}" is not a date; use 2023, 2023-05, 2023-05-31 or 31/05/2023')
