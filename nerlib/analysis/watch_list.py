"""Finds the mentions of a list of names, under every spelling of their entities."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import pyarrow as pa
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from nerlib.analysis.filters import Filters
from nerlib.analysis.rows import iterate_rows
from nerlib.lake import Lake
from nerlib.lake.run_shards import find_first_shard
from nerlib.lake.schemas import PUBLICATION_DATE
from nerlib.lake.sql import connect_views
from nerlib.lake.views import CONTEXT_END, CONTEXT_START
from nerlib.resolution.name_keys import compute_name_key
from nerlib.utils.arrow import build_strings

# One document that shortens "Banco do Brasil" to "Brasil" must not bring all mentions of the bank.
_MIN_DOCUMENT_FRACTION = 0.1
_MAX_LISTED_ENTITIES = 5

# Where these are views, a copy saves computing them for every query.
_COPY_RESOLUTION_VIEWS = """
CREATE TEMPORARY TABLE resolutions AS
SELECT doc_id, entity_id, text, canonical_id, name_key FROM resolutions;
CREATE TEMPORARY TABLE canonical_entities AS
SELECT canonical_id, name, label, [name] AS aliases, mentions, wiki_title, is_generic, is_hidden
FROM canonical_entities
"""
# The names for which `resolutions` stores no key. In a lake of formats 1 to 4, that is all of them.
_UNKEYED_NAMES = """
SELECT text FROM resolutions WHERE name_key IS NULL
UNION SELECT name FROM canonical_entities WHERE NOT list_contains(aliases, name)
UNION SELECT wiki_title FROM canonical_entities WHERE wiki_title IS NOT NULL
"""
_CREATE_NAME_MATCHES = """
CREATE TEMPORARY TABLE name_matches AS
WITH spellings AS (
    SELECT doc_id, entity_id, text, canonical_id, coalesce(r.name_key, k.name_key) AS name_key
    FROM resolutions r LEFT JOIN computed_keys k USING (text)
)
SELECT watched_name, doc_id, entity_id, text, canonical_id, text = name AS is_main_name
FROM spellings JOIN watched w USING (name_key) JOIN canonical_entities e USING (canonical_id)
WHERE NOT is_hidden AND coalesce(w.label = upper(e.label), true)
"""
_CREATE_WATCHED_ENTITIES = f"""
CREATE TEMPORARY TABLE watched_entities AS
SELECT watched_name, canonical_id FROM name_matches GROUP BY watched_name, canonical_id
QUALIFY bool_or(is_main_name)
    OR count(*) >= {_MIN_DOCUMENT_FRACTION} * sum(count(*)) OVER (PARTITION BY watched_name)
UNION
SELECT watched_name, canonical_id
FROM (SELECT *, unnest([name, wiki_title]) AS text FROM canonical_entities WHERE NOT is_hidden) e
JOIN computed_keys USING (text) JOIN watched w USING (name_key)
WHERE coalesce(w.label = upper(e.label), true)
"""
_ENTITIES_BY_NAME = """
SELECT watched_name,
    list(name || ' (' || label || ')' ORDER BY mentions DESC, canonical_id)
        FILTER (is_watched AND NOT is_generic)
FROM (
    SELECT watched_name, canonical_id, true AS is_watched FROM watched_entities
    UNION SELECT watched_name, canonical_id, false FROM name_matches
) JOIN canonical_entities USING (canonical_id)
GROUP BY watched_name
"""
# The mentions are selected first, so that only their sentences are cut.
_CREATE_MENTIONS = f"""
CREATE TEMPORARY TABLE watched_mentions AS
WITH spellings AS (
    SELECT watched_name, doc_id, entity_id, text, canonical_id FROM name_matches
    UNION SELECT watched_name, doc_id, entity_id, text, canonical_id
    FROM resolutions JOIN watched_entities USING (canonical_id)
)
SELECT watched_name, name AS entity, text, canonical_id, doc_id, start_char,
    {CONTEXT_START} AS context_start, {CONTEXT_END} AS context_end
FROM mentions JOIN spellings USING (doc_id, entity_id, text)
JOIN canonical_entities USING (canonical_id)
WHERE shard >= {{first_shard}} AND doc_id IN (SELECT doc_id FROM documents WHERE {{condition}})
"""
_MENTION_ROWS = f"""
SELECT watched_name, entity, {PUBLICATION_DATE} AS published, title, url,
    substr(d.text, context_start + 1, context_end - context_start) AS sentence,
    m.text, canonical_id, doc_id, start_char
FROM watched_mentions m JOIN documents d USING (doc_id)
WHERE shard >= {{first_shard}}
ORDER BY watched_name, published DESC NULLS LAST, doc_id, start_char
"""


class WatchResult(NamedTuple):
    """`warnings` reports the names that match no entity, or several."""

    mentions: DuckDBPyRelation
    mention_count: int
    warnings: list[str]


@contextmanager
def find_watched_mentions(
    lake: Lake, names: Sequence[str], filters: Filters, run_id: str | None = None
) -> Iterator[WatchResult]:
    """Yield the mentions of `names`, by name and from the newest.

    Args:
        lake: The lake to read.
        names: Any aliases, each with an optional label prefix, as in `ORG:Porto`.
        filters: Selects the documents.
        run_id: Selects only the documents that this run and later ones added; may be `last`.

    Raises:
        NerlibError: `lake` has no mentions, or `run_id` or a collection is unknown.
    """
    lake.check_tagged()
    with connect_views(lake) as connection:
        first_shard = find_first_shard(connection, run_id) if run_id else 0
        condition = filters.match_lake(connection).to_sql()
        if not lake.has_table("resolutions"):
            connection.execute(_COPY_RESOLUTION_VIEWS)
        unique_names = _remove_duplicates(names)
        _match_names(connection, unique_names)
        warnings = [*_describe_matches(connection, unique_names)]
        connection.execute(_CREATE_MENTIONS.format(first_shard=first_shard, condition=condition))
        mentions = connection.sql(_MENTION_ROWS.format(first_shard=first_shard))
        yield WatchResult(mentions, len(connection.table("watched_mentions")), warnings)


def _remove_duplicates(names: Iterable[str]) -> list[str]:
    names_by_key: dict[str, str] = {}
    for name in names:
        names_by_key.setdefault(compute_name_key(name), " ".join(name.split()))
    return [*names_by_key.values()]


def _match_names(connection: DuckDBPyConnection, names: Iterable[str]) -> None:
    """Create `name_matches`, the spellings equal to one of `names`, and `watched_entities`."""
    watched: list[tuple[str, str, str | None]] = []
    for name in names:
        watched.append((name, compute_name_key(name), None))
        prefix, colon, unprefixed_name = name.partition(":")
        if colon:  # a prefix that is no label matches nothing
            watched.append((name, compute_name_key(unprefixed_name), prefix.strip().upper()))
    watched_keys = {key for _, key, _ in watched}
    texts = iterate_rows(connection.sql(_UNKEYED_NAMES).to_arrow_reader())
    keys = [(text, key) for (text,) in texts if (key := compute_name_key(text)) in watched_keys]
    connection.register("watched", _build_table(watched, "watched_name", "name_key", "label"))
    connection.register("computed_keys", _build_table(keys, "text", "name_key"))
    connection.execute(_CREATE_NAME_MATCHES)
    connection.execute(_CREATE_WATCHED_ENTITIES)


def _build_table(rows: Sequence[Sequence[str | None]], *column_names: str) -> pa.Table:
    columns = [build_strings(row[index] for row in rows) for index in range(len(column_names))]
    return pa.Table.from_arrays(columns, column_names)


def _describe_matches(connection: DuckDBPyConnection, names: Iterable[str]) -> Iterator[str]:
    entities_by_name = dict(connection.sql(_ENTITIES_BY_NAME).fetchall())
    for name in names:
        if name not in entities_by_name:
            yield f'"{name}" matches no entity'
        elif len(entities := entities_by_name[name] or []) > 1:
            examples = ", ".join(entities[:_MAX_LISTED_ENTITIES])
            yield f'"{name}" matches {len(entities)} entities: {examples}'
