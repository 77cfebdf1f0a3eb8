"""An overview of a lake, as one HTML page with no script and no external resource."""

from random import Random

from nerlib.analysis import charts, overview_queries
from nerlib.analysis.dataset import Dataset, Query
from nerlib.analysis.filters import Filters
from nerlib.analysis.templating import create_environment
from nerlib.lake import Lake
from nerlib.lake.sql import connect_views

_TOTALS = Query("""
    WITH ids AS (SELECT doc_id, words FROM selected_documents)
    SELECT count(*) AS documents, coalesce(sum(words), 0)::BIGINT AS words,
        (SELECT count(*) FROM mentions SEMI JOIN ids USING (doc_id)) AS mentions,
        (SELECT count(*) FROM selected_entities WHERE NOT is_generic) AS entities,
        (SELECT count(*) FROM links SEMI JOIN ids USING (doc_id)) AS links,
        (SELECT count(*) FROM relations SEMI JOIN ids USING (doc_id)) AS relations,
        (SELECT count(*) FROM rejects) AS rejects
    FROM ids
""")
_EDGES = Query("""
    WITH names AS (
        SELECT document, start_char, {'entity': entity, 'name': name, 'label': label} AS node
        FROM name_mentions JOIN selected_entities USING (entity)
        WHERE NOT is_generic AND document IN (SELECT document FROM relation_rows)
    ), edges AS (
        SELECT a.node AS subject, b.node AS object, mode(relation ORDER BY relation) AS relation,
            count(DISTINCT r.document) AS documents
        FROM relation_rows r SEMI JOIN selected_documents USING (document)
        JOIN names a ON a.document = r.document AND a.start_char = subject_start
        JOIN names b ON b.document = r.document AND b.start_char = object_start
        WHERE relation <> 'ident' AND subject <> object GROUP BY subject, object
    )
    SELECT * FROM edges
    QUALIFY row_number() OVER (PARTITION BY relation ORDER BY documents DESC, subject, object) <= 8
    ORDER BY documents DESC, subject, object LIMIT 30
""")
# Ids are hashes, so the smallest of a shard are a random sample.
_SAMPLE_PAGE = """
    WITH hidden AS (
        SELECT doc_id FROM resolutions JOIN canonical_entities USING (canonical_id) WHERE is_hidden
    )
    SELECT doc_id, shard, published FROM selected_documents ANTI JOIN hidden USING (doc_id)
    WHERE doc_id IN (SELECT doc_id FROM mentions)
    ORDER BY shard DESC, doc_id LIMIT $limit
"""
_SAMPLE = """
    SELECT coalesce(title, left(text, 80)) AS title, published, left(text, 3000) AS text,
        length(text) > 3000 AS is_truncated, coalesce(mentions, []) AS mentions
    FROM page JOIN texts USING (doc_id, shard) LEFT JOIN (
        SELECT doc_id, list(m) AS mentions FROM (
            SELECT doc_id, start_char, end_char, text, label, value, entity_id
            FROM mentions SEMI JOIN page USING (doc_id, shard) WHERE end_char <= 3000
        ) m GROUP BY doc_id
    ) USING (doc_id)
    ORDER BY doc_id
"""
SAMPLE_SIZE = 12
_CLOUD_SIZE, _RUN_COUNT = 80, 10


def render_report(lake: Lake, filters: Filters | None = None) -> str:
    """Return the HTML report on the documents of `lake` that `filters` select.

    Raises:
        NerlibError: `lake` is not tagged, or `filters` name a collection that it lacks.
    """
    lake.check_tagged()
    with connect_views(lake) as connection:
        filters = (filters or Filters()).match_lake(connection)
        fetch_rows = Dataset(connection, filters).cache_entities("counted_entities").fetch_rows
        top_entities = fetch_rows(overview_queries.search_entities("", None, _CLOUD_SIZE))
        Random(0).shuffle(top_entities)
        context = {
            "name": lake.root.name.rpartition("/")[2],
            "filters": filters,
            "totals": fetch_rows(_TOTALS)[0],
            "runs": fetch_rows(overview_queries.select_runs(_RUN_COUNT)),
            "rejects": fetch_rows(overview_queries.REJECTS),
            "rankings": fetch_rows(overview_queries.RANKINGS),
            "cloud": charts.add_sizes(top_entities),
            "months": fetch_rows(overview_queries.MONTHS),
            "graph": charts.build_graph(fetch_rows(_EDGES)),
            "documents": fetch_rows(Query(_SAMPLE, {"limit": SAMPLE_SIZE}, _SAMPLE_PAGE)),
        }
    return create_environment(__package__).get_template("report.html").render(context)
