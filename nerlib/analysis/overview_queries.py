"""The queries about a whole selection of documents, which the report and the explorer share."""

from nerlib.analysis.dataset import Query
from nerlib.errors import NerlibError
from nerlib.resolution.name_keys import split_search_words

# An exact match ranks like a partial one in this many times the documents.
_EXACT_MATCH_WEIGHT = 20
_MAX_SEARCH_LENGTH = 1000

MONTHS = Query("""
    SELECT year(published) AS year, month(published) AS month, count(*) AS documents
    FROM selected_documents WHERE published IS NOT NULL GROUP BY ALL ORDER BY ALL
""")
RANKINGS = Query("""
    WITH cutoffs AS (
        SELECT label, list_min(max(documents, 10)) AS min_documents, sum(documents) AS label_total
        FROM selected_entities WHERE NOT is_generic GROUP BY label
    )
    SELECT label, name, documents, mentions, canonical_id
    FROM selected_entities JOIN cutoffs USING (label)
    WHERE NOT is_generic AND documents >= min_documents
    QUALIFY row_number() OVER (PARTITION BY label ORDER BY documents DESC, canonical_id) <= 10
    ORDER BY label_total DESC, label, documents DESC, canonical_id
""")
REJECTS = Query(r"""
    SELECT count(*) AS records, min(source) AS source, arg_min(reason, source) AS reason
    FROM rejects GROUP BY regexp_replace(reason, '"[^"]*"|\d+|[:(].*', '', 'gs')
    ORDER BY records DESC, reason LIMIT 10
""")


def select_collections(limit: int | None, offset: int = 0) -> Query:
    sql = """
        SELECT collection, count(*) AS documents, sum(words)::BIGINT AS words,
            min(published) AS first_published, max(published) AS last_published
        FROM selected_documents GROUP BY collection
        ORDER BY documents DESC, collection LIMIT $limit OFFSET $offset
    """
    return Query(sql, {"limit": limit, "offset": offset})


def select_runs(limit: int | None, offset: int = 0) -> Query:
    sql = """
        SELECT strftime(timezone('UTC', started), '%Y-%m-%d %H:%M') AS started_utc, job, model,
            round(coalesce(list_sum(map_values(seconds)), 0))::INT AS seconds, counts, run_id
        FROM runs ORDER BY started DESC LIMIT $limit OFFSET $offset
    """
    return Query(sql, {"limit": limit, "offset": offset})


def select_rejected_records(limit: int | None, offset: int = 0) -> Query:
    sql = "SELECT source, position, reason FROM rejects ORDER BY ALL LIMIT $limit OFFSET $offset"
    return Query(sql, {"limit": limit, "offset": offset})


def select_documents(limit: int | None, offset: int = 0) -> Query:
    order = "ORDER BY published DESC NULLS LAST, shard DESC, doc_id"
    sql = f"""
        SELECT published, title, left(text, 120) AS opening, url, collection, words, doc_id
        FROM page JOIN texts USING (doc_id, shard) {order}
    """
    page = f"SELECT * FROM selected_documents {order} LIMIT $limit OFFSET $offset"
    return Query(sql, {"limit": limit, "offset": offset}, page)


def search_entities(
    text: str | None, label: str | None, limit: int | None, offset: int = 0
) -> Query:
    """Rank the entities with an alias in which each word of `text` starts a word.

    If `text` has no word, rank all the entities that are not generic.
    """
    if text and len(text) > _MAX_SEARCH_LENGTH:
        raise NerlibError(f"the search is longer than {_MAX_SEARCH_LENGTH} characters")
    parameters = {"label": label, "limit": limit, "offset": offset}
    columns = "name, label, documents, mentions, is_generic, canonical_id"
    if not (words := split_search_words(text or "")):
        sql = f"""
            SELECT {columns} FROM selected_entities
            WHERE NOT is_generic AND ($label IS NULL OR label = $label)
            ORDER BY documents DESC, canonical_id LIMIT $limit OFFSET $offset
        """
        return Query(sql, parameters)
    prefixes = {f"word{index}": f" {word}" for index, word in enumerate(words)}
    conditions = (f"contains(words, ${key})" for key in prefixes)
    sql = f"""
        WITH matches AS (
            SELECT entity, max(if(words = $words, {_EXACT_MATCH_WEIGHT}, 1)) AS weight
            FROM search_keys WHERE {" AND ".join(conditions)} GROUP BY entity
        )
        SELECT {columns} FROM selected_entities JOIN matches USING (entity)
        WHERE $label IS NULL OR label = $label
        ORDER BY documents * weight DESC, canonical_id LIMIT $limit OFFSET $offset
    """
    return Query(sql, parameters | prefixes | {"words": "".join(prefixes.values())})
