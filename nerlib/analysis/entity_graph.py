"""Selects the nodes and edges of a lake's entity graph, with the column names that Gephi reads."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from duckdb import ConstantExpression, DuckDBPyConnection, DuckDBPyRelation

from nerlib.analysis.filters import Filters
from nerlib.errors import NerlibError
from nerlib.lake import Lake
from nerlib.lake.sql import connect_views
from nerlib.lake.views import MAX_PAIR_DISTANCE, VIEWS

_SYMMETRIC_RELATIONS = ("ident", "relacao_familiar")

# Documents and entities are numbered, because pairs of integers take a fraction of the memory.
_CREATE_TEXTS = f"""
CREATE TEMPORARY TABLE texts AS
WITH documents AS (FROM main.documents WHERE {{condition}})
SELECT doc_id, (row_number() OVER ())::INT AS document FROM ({VIEWS["originals"]})
"""
_CREATE_NODES = """
CREATE TEMPORARY TABLE nodes AS
SELECT (row_number() OVER (ORDER BY canonical_id))::INT AS node, canonical_id, name, label,
    wiki_title
FROM canonical_entities WHERE NOT is_generic AND NOT is_hidden
"""
# A name that is no node keeps its position, so that a label filter changes no count.
_CREATE_OCCURRENCES = """
CREATE TEMPORARY TABLE occurrences AS
SELECT * FROM (
    SELECT document, sentence_start, start_char, node,
        row_number() OVER (ORDER BY document, start_char) AS position
    FROM linked_mentions JOIN texts USING (doc_id) LEFT JOIN nodes USING (canonical_id)
) WHERE node IS NOT NULL
"""
# Equal to the view `cooccurrences`, which is made for one entity and is slow for all of them.
_COOCCURRENCES = f"""
WITH sentence_pairs AS (
    SELECT DISTINCT least(a.node, b.node) AS source, greatest(a.node, b.node) AS target,
        document, sentence_start
    FROM occurrences a JOIN occurrences b USING (document, sentence_start)
    WHERE b.position - a.position BETWEEN 1 AND {MAX_PAIR_DISTANCE}
), document_pairs AS (
    SELECT source, target, document, count(*) AS sentences FROM sentence_pairs GROUP BY ALL
)
SELECT source, target, count(*) AS documents, sum(sentences)::BIGINT AS sentences
FROM document_pairs GROUP BY ALL
"""
# Gephi merges the parallel edges of one `kind`.
_RELATIONS = f"""
WITH statements AS (
    SELECT a.node AS subject, b.node AS object, t.document, relation, score,
        relation IN {_SYMMETRIC_RELATIONS} AS is_symmetric
    FROM relations JOIN texts t USING (doc_id)
    JOIN occurrences a ON a.document = t.document AND a.start_char = subject_start
    JOIN occurrences b ON b.document = t.document AND b.start_char = object_start
)
SELECT if(is_symmetric, least(subject, object), subject) AS source,
    if(is_symmetric, greatest(subject, object), object) AS target,
    relation AS label, relation AS kind, count(DISTINCT document) AS documents,
    max(score) AS score, is_symmetric
FROM statements GROUP BY ALL
"""
_CREATE_EDGES = """
CREATE TEMPORARY TABLE edges AS
FROM ({edges}) WHERE source <> target AND documents >= {min_documents}
"""
_DELETE_ISOLATED_NODES = """
DELETE FROM nodes WHERE node NOT IN (SELECT source FROM edges UNION SELECT target FROM edges)
"""
_NODE_ROWS = """
SELECT canonical_id AS id, name AS label, nodes.label AS entity_label, documents, mentions,
    wiki_title
FROM nodes JOIN (
    SELECT node, count(DISTINCT document) AS documents, count(*) AS mentions
    FROM occurrences GROUP BY node
) USING (node)
ORDER BY node
"""
_EDGE_ROWS = """
SELECT a.canonical_id AS source, b.canonical_id AS target, '{type}' AS type, documents AS weight,
    edges.* EXCLUDE (source, target)
FROM edges JOIN nodes a ON a.node = edges.source JOIN nodes b ON b.node = edges.target
ORDER BY {order}
"""


class EntityGraph(NamedTuple):
    """Read `nodes` and `edges` one after the other: they share a connection."""

    nodes: DuckDBPyRelation
    edges: DuckDBPyRelation
    node_count: int
    edge_count: int
    is_directed: bool


@contextmanager
def open_entity_graph(
    lake: Lake,
    filters: Filters,
    *,
    use_relations: bool = False,
    labels: Sequence[str] = (),
    min_documents: int = 1,
) -> Iterator[EntityGraph]:
    """Yield the graph of the entities that have an edge. Each distinct text counts once.

    Args:
        lake: The lake to read.
        filters: Selects the documents.
        use_relations: Whether an edge is a relation, instead of a co-occurrence.
        labels: The entity labels to keep, in any case; by default, all.
        min_documents: The minimum number of documents of an edge.

    Raises:
        NerlibError: `lake` lacks a table, or a collection or a label is unknown.
    """
    lake.check_tagged()
    if use_relations and not lake.has_table("relations"):
        raise NerlibError(f"{lake.root} has no relations: first run `nerlib relate {lake.root}`")
    with connect_views(lake) as connection:
        connection.execute("SET enable_external_file_cache = false")  # saves memory
        condition = filters.match_lake(connection).to_sql()
        connection.execute(_CREATE_TEXTS.format(condition=condition))
        connection.execute(_CREATE_NODES)
        if labels:
            _keep_labels(connection, labels)
        connection.execute(_CREATE_OCCURRENCES)
        edges = _RELATIONS if use_relations else _COOCCURRENCES
        connection.execute(_CREATE_EDGES.format(edges=edges, min_documents=min_documents))
        connection.execute(_DELETE_ISOLATED_NODES)
        edge_rows = _EDGE_ROWS.format(
            type="Directed" if use_relations else "Undirected",
            order="a.node, b.node, kind" if use_relations else "a.node, b.node",
        )
        yield EntityGraph(
            connection.sql(_NODE_ROWS),
            connection.sql(edge_rows),
            node_count=len(connection.table("nodes")),
            edge_count=len(connection.table("edges")),
            is_directed=use_relations,
        )


def _keep_labels(connection: DuckDBPyConnection, labels: Sequence[str]) -> None:
    rows = connection.sql("SELECT DISTINCT upper(label) FROM nodes ORDER BY ALL").fetchall()
    stored_labels = [label for (label,) in rows]
    for label in labels:
        if label.upper() not in stored_labels:
            raise NerlibError(f'no entity has the label "{label}"; use {", ".join(stored_labels)}')
    kept_labels = ConstantExpression([label.upper() for label in labels])
    connection.execute(f"DELETE FROM nodes WHERE upper(label) NOT IN {kept_labels}")
