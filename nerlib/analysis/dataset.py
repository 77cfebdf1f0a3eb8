"""Runs queries on the documents that filters select, in a lake's tables or in an index of them.

A query reads a few base relations, which a `Layout` defines. Their columns `entity`, `document`,
`spelling` and `text_key` are opaque keys: strings in the lake, and integers in an index.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from textwrap import dedent, indent
from typing import Any, NamedTuple

import pyarrow as pa
from duckdb import ConstantExpression, DuckDBPyConnection, DuckDBPyRelation

from nerlib.analysis.filters import Filters
from nerlib.lake.schemas import PUBLICATION_DATE

type Rows = list[dict[str, Any]]

_BATCH_SIZE = 4096
_PARAMETER = re.compile(r"\$(\w+)")
_ENTITY_PARAMETER = re.compile(r"\$\w*entity\b")
_RELATION_NAME = re.compile(r"(?:FROM|JOIN) (\w+)")


class Query(NamedTuple):
    """A statement and its bound values. `$entity` and `$other_entity` take canonical ids.

    If `page` is set, it takes the values, and `sql` joins its rows to `texts`.
    """

    sql: str
    parameters: Mapping[str, object] = {}
    page: str = ""


class Layout(NamedTuple):
    """The SQL of each base relation, and the SQL that turns a canonical id into its key."""

    relations: Mapping[str, str]
    entity_key: str = "{}"


_FOLDED = r"""array_to_string(regexp_extract_all(
        translate(lower(strip_accents({})), '''’', ''), '[\pL\pN+#&]+'
    ), ' ')"""
# Each word follows a space. A lake with no stored resolution has no name keys, and no row
# spells a name given by `rename`.
SEARCH_KEYS = f"""
    SELECT entity, ' ' || coalesce(name_key, {_FOLDED.format("text")}) AS words
    FROM spellings
    UNION ALL
    SELECT entity, ' ' || {_FOLDED.format("name")}
    FROM entity_rows WHERE is_renamed
"""
LAKE_LAYOUT = Layout(
    {
        "dated_documents": f"""
            SELECT doc_id AS document, doc_id, collection, shard, words, text_hash AS text_key,
                {PUBLICATION_DATE} AS published
            FROM documents
        """,
        "entity_rows": """
            SELECT canonical_id AS entity, *, NOT list_contains(aliases, name) AS is_renamed
            FROM canonical_entities
        """,
        "spellings": """
            SELECT DISTINCT canonical_id AS entity, text AS spelling, text, name_key
            FROM resolutions
        """,
        "search_keys": SEARCH_KEYS,
        "name_counts": """
            SELECT canonical_id AS entity, doc_id AS document, text AS spelling, mentions
            FROM resolutions
        """,
        "name_mentions": """
            SELECT canonical_id AS entity, doc_id AS document, text AS spelling,
                sentence_start, sentence_end, start_char, end_char
            FROM mentions JOIN resolutions USING (doc_id, entity_id, text)
        """,
        "amounts": """
            SELECT doc_id AS document, sentence_start, sentence_end, start_char, end_char,
                TRY_CAST(value AS DOUBLE) AS amount, unit
            FROM mentions WHERE subtype IN ('currency', 'MOEDA')
        """,
        "relation_rows": """
            SELECT doc_id AS document, relation, subject_start, object_start, object_id,
                post, is_former, score, evidence
            FROM relations
        """,
    }
)
_FILTERED_ENTITIES = """
    SELECT entity, canonical_id, name, label, wiki_title, is_generic,
        counts.mentions, counts.documents
    FROM entity_rows JOIN (
        SELECT entity, sum(mentions)::BIGINT AS mentions, count(DISTINCT document) AS documents
        FROM name_counts SEMI JOIN selected_documents USING (document) GROUP BY entity
    ) counts USING (entity)
    WHERE NOT is_hidden
"""
_ALL_ENTITIES = """
    SELECT entity, canonical_id, name, label, wiki_title, is_generic, mentions, documents
    FROM entity_rows WHERE NOT is_hidden
"""
_TEXTS = "SELECT doc_id, shard, title, url, text FROM documents"


@dataclass(frozen=True)
class Dataset:
    """Adds `selected_documents` and `selected_entities`, which follow `filters`, to `layout`.

    Each query has a cursor of its own, so threads can share a dataset.
    """

    connection: DuckDBPyConnection
    filters: Filters
    layout: Layout = LAKE_LAYOUT

    def fetch_rows(self, query: Query) -> Rows:
        """Return the result of `query`, which must be small."""
        with self.connection.cursor() as cursor:
            if query.page:
                self._execute(
                    cursor, "CREATE TEMP TABLE page AS", Query(query.page, query.parameters)
                )
                cursor.execute("SET VARIABLE doc_ids = (SELECT list(DISTINCT doc_id) FROM page)")
                # Unlike a join or IN, this filter keeps DuckDB from decoding the other texts.
                texts = f"{_TEXTS} WHERE list_position(getvariable('doc_ids'), doc_id) > 0"
                result = cursor.sql(f"WITH texts AS ({texts}) {query.sql}")
            else:
                result = self._execute(cursor, "", query)
            return result.to_arrow_table().to_pylist(maps_as_pydicts="lossy")

    def stream_rows(self, query: Query) -> pa.RecordBatchReader:
        return self._execute(self.connection.cursor(), "", query).to_arrow_reader(_BATCH_SIZE)

    def cache_entities(self, table: str) -> Dataset:
        """Return this dataset with `selected_entities` stored as the new `table`."""
        with self.connection.cursor() as cursor:
            self._execute(cursor, f"CREATE TABLE {table} AS", Query("FROM selected_entities"))
        relations = {**self.layout.relations, "selected_entities": f"FROM {table}"}
        return replace(self, layout=self.layout._replace(relations=relations))

    def _execute(self, cursor: DuckDBPyConnection, prefix: str, query: Query) -> DuckDBPyRelation:
        """Run `query` on `cursor`, after a `prefix` such as "CREATE TABLE name AS"."""
        sql = self._add_relations(query)
        sql = _ENTITY_PARAMETER.sub(lambda match: self.layout.entity_key.format(match[0]), sql)
        sql = sql.replace("$filters", self.filters.to_sql("published"))
        return cursor.sql(f"{prefix} {sql}", params=query.parameters)

    def format_sql(self, query: Query) -> str:
        """Return the statement with which `nerlib sql` gives the result of `query`."""
        values = {name: str(ConstantExpression(value)) for name, value in query.parameters.items()}
        values["filters"] = self.filters.to_sql("published")
        sql = replace(self, layout=LAKE_LAYOUT)._add_relations(query)
        return _PARAMETER.sub(lambda match: values[match[1]], sql)

    def _add_relations(self, query: Query) -> str:
        """Prepend the definitions that `query` needs. Inlined, they receive its conditions."""
        relations = {
            "selected_documents": "SELECT * FROM dated_documents WHERE $filters",
            "selected_entities": _FILTERED_ENTITIES if self.filters else _ALL_ENTITIES,
            "texts": _TEXTS,
            "page": query.page,
            **self.layout.relations,
        }
        definitions: dict[str, str] = {}

        def define_dependencies(statement: str) -> None:
            for name in _RELATION_NAME.findall(statement):
                if name in relations and name not in definitions:
                    define_dependencies(relations[name])
                    body = indent(dedent(relations[name]).strip(), "    ")
                    definitions[name] = f"{name} AS NOT MATERIALIZED (\n{body}\n)"

        define_dependencies(sql := dedent(query.sql).strip())
        if not definitions:
            return sql
        rest = f", {sql.removeprefix('WITH ')}" if sql.startswith("WITH ") else f"\n{sql}"
        return f"WITH {', '.join(definitions.values())}{rest}"
