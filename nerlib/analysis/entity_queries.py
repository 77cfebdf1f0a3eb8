"""The queries about one entity or one document. `entity` is a canonical id."""

from nerlib.analysis.dataset import Query
from nerlib.lake.views import CONTEXT_END, CONTEXT_START, MAX_PAIR_DISTANCE

_ENTITY_MENTIONS = """entity_mentions AS (
            SELECT * FROM name_mentions JOIN selected_documents USING (document)
            WHERE entity = $entity
        )"""
_ALIAS = r"regexp_replace(text, '[\s\pZ]+', ' ', 'g')"
# The offsets count from the start of the document.
_CONTEXT_COLUMNS = f"""published, title, url,
            {CONTEXT_START} AS context_start,
            text[context_start + 1 : {CONTEXT_END}] AS sentence,
            start_char, end_char, doc_id"""


def select_entity(entity: str) -> Query:
    sql = """
        SELECT canonical_id, name, label, wiki_title, is_generic FROM entity_rows
        WHERE entity = $entity AND NOT is_hidden
    """
    return Query(sql, {"entity": entity})


def select_totals(entity: str) -> Query:
    sql = """
        SELECT coalesce(sum(mentions), 0)::BIGINT AS mentions,
            count(DISTINCT document) AS documents,
            min(published) AS first_seen, max(published) AS last_seen
        FROM name_counts JOIN selected_documents USING (document) WHERE entity = $entity
    """
    return Query(sql, {"entity": entity})


def select_aliases(entity: str, limit: int | None, offset: int = 0) -> Query:
    sql = f"""
        SELECT {_ALIAS} AS alias, sum(mentions)::BIGINT AS mentions,
            count(DISTINCT document) AS documents
        FROM name_counts JOIN spellings USING (entity, spelling)
        SEMI JOIN selected_documents USING (document)
        WHERE entity = $entity GROUP BY alias
        ORDER BY mentions DESC, alias LIMIT $limit OFFSET $offset
    """
    return Query(sql, {"entity": entity, "limit": limit, "offset": offset})


def select_months(entity: str) -> Query:
    sql = """
        SELECT year(published) AS year, month(published) AS month,
            count(DISTINCT document) AS documents, sum(mentions)::BIGINT AS mentions
        FROM name_counts JOIN selected_documents USING (document)
        WHERE entity = $entity AND published IS NOT NULL GROUP BY ALL ORDER BY ALL
    """
    return Query(sql, {"entity": entity})


def select_contexts(
    entity: str, alias: str | None, other_entity: str | None, limit: int | None, offset: int = 0
) -> Query:
    """Select the mentions of `entity`, or those spelled `alias` or beside `other_entity`."""
    conditions = {
        "alias": "spelling IN"
        f" (SELECT spelling FROM spellings WHERE entity = $entity AND {_ALIAS} = $alias)",
        "other_entity": "(document, sentence_start) IN"
        " (SELECT document, sentence_start FROM name_mentions WHERE entity = $other_entity)",
    }
    values = {"alias": alias, "other_entity": other_entity}
    values = {name: value for name, value in values.items() if value}
    order = "ORDER BY published DESC NULLS LAST, shard DESC, doc_id, start_char"
    page = f"""
        WITH {_ENTITY_MENTIONS}
        SELECT * FROM entity_mentions
        WHERE {" AND ".join(conditions[name] for name in values) or "true"}
        {order} LIMIT $limit OFFSET $offset
    """
    sql = f"""
        SELECT {_CONTEXT_COLUMNS}
        FROM page JOIN texts USING (doc_id, shard) {order}
    """
    return Query(sql, {"entity": entity, "limit": limit, "offset": offset, **values}, page)


def select_neighbors(entity: str, limit: int | None, offset: int = 0) -> Query:
    """Count the pairs of the view `cooccurrences`, with each selected text counted once."""
    sql = f"""
        WITH {_ENTITY_MENTIONS}, same_document AS (
            SELECT * FROM name_mentions SEMI JOIN entity_mentions USING (document)
        ), neighbors AS (
            SELECT entity, text_key, sentence_start FROM same_document
            JOIN (SELECT DISTINCT document, sentence_start, text_key FROM entity_mentions)
                USING (document, sentence_start)
            ANTI JOIN (SELECT entity FROM entity_rows WHERE is_hidden) USING (entity)
            QUALIFY count(*) FILTER (entity = $entity) OVER (
                PARTITION BY document, sentence_start ORDER BY start_char
                ROWS BETWEEN {MAX_PAIR_DISTANCE} PRECEDING AND {MAX_PAIR_DISTANCE} FOLLOWING
            ) > 0
        ), counts AS (
            SELECT entity, count(*) AS sentences, count(DISTINCT text_key) AS documents
            FROM (SELECT DISTINCT * FROM neighbors WHERE entity <> $entity) GROUP BY entity
        )
        SELECT name, label, counts.documents, sentences, canonical_id
        FROM counts JOIN entity_rows USING (entity) WHERE NOT is_generic
        ORDER BY counts.documents DESC, sentences DESC, canonical_id LIMIT $limit OFFSET $offset
    """
    return Query(sql, {"entity": entity, "limit": limit, "offset": offset})


def select_relations(entity: str, limit: int | None, offset: int = 0) -> Query:
    """Select the relations of `entity`, each with its most probable evidence."""
    sql = f"""
        WITH {_ENTITY_MENTIONS}, entity_relations AS (
            SELECT *, start_char = subject_start AS is_subject,
                if(is_subject, object_start, subject_start) AS other_start
            FROM relation_rows JOIN entity_mentions USING (document)
            WHERE start_char IN (subject_start, object_start)
        ), same_document AS MATERIALIZED (
            SELECT entity, document, start_char AS other_start
            FROM name_mentions SEMI JOIN entity_relations USING (document)
        ), other_names AS (
            SELECT document, other_start, canonical_id, name, is_hidden FROM entity_rows
            JOIN (
                FROM same_document SEMI JOIN entity_relations USING (document, other_start)
            ) USING (entity)
        )
        SELECT relation, is_subject, coalesce(name, regexp_extract(object_id, ':(.*)', 1)) AS other,
            count(DISTINCT document) AS documents, max(score) AS best_score,
            unnest(arg_min(
                {{'post': post, 'is_former': is_former, 'evidence': evidence, 'doc_id': doc_id}},
                (-score, doc_id, start_char)
            )),
            canonical_id
        FROM entity_relations LEFT JOIN other_names USING (document, other_start)
        WHERE is_hidden IS NOT TRUE AND canonical_id IS DISTINCT FROM $canonical_id
        GROUP BY relation, is_subject, other, canonical_id
        ORDER BY documents DESC, best_score DESC, relation, is_subject, other, canonical_id
        LIMIT $limit OFFSET $offset
    """
    return Query(sql, {"entity": entity, "canonical_id": entity, "limit": limit, "offset": offset})


def select_amounts(entity: str, limit: int | None, offset: int = 0) -> Query:
    """Select the sums of money in the sentences of `entity`, largest first."""
    order = "ORDER BY amount DESC NULLS LAST, doc_id, start_char"
    page = f"""
        WITH {_ENTITY_MENTIONS}
        SELECT * FROM amounts JOIN (
            SELECT DISTINCT document, sentence_start, doc_id, shard, published FROM entity_mentions
        ) USING (document, sentence_start)
        {order} LIMIT $limit OFFSET $offset
    """
    sql = f"""
        SELECT amount, unit, {_CONTEXT_COLUMNS}
        FROM page JOIN texts USING (doc_id, shard) {order}
    """
    return Query(sql, {"entity": entity, "limit": limit, "offset": offset}, page)


def select_document(doc_id: str) -> Query:
    sql = """
        SELECT doc_id, title, url, published, collection, text FROM documents
        WHERE doc_id = $doc_id
    """
    return Query(sql, {"doc_id": doc_id})


def select_document_mentions(doc_id: str) -> Query:
    """Select the mentions of a document, except those of hidden entities."""
    sql = """
        WITH names AS (
            SELECT start_char, canonical_id, name, label, is_hidden FROM entity_rows JOIN (
                SELECT entity, start_char FROM name_mentions
                SEMI JOIN (FROM dated_documents WHERE doc_id = $doc_id) USING (document)
            ) USING (entity)
        )
        SELECT start_char, end_char, text, coalesce(names.label, m.label) AS label, value, unit,
            score, name, canonical_id
        FROM mentions m LEFT JOIN names USING (start_char)
        WHERE doc_id = $doc_id AND is_hidden IS NOT TRUE
            AND shard = (SELECT shard FROM dated_documents WHERE doc_id = $doc_id)
        ORDER BY start_char
    """
    return Query(sql, {"doc_id": doc_id})
