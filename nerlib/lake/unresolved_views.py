"""The views that differ in a lake with no stored resolution, such as one of formats 1 to 4.

There an entity is a linked page or an `entity_id`, and none is generic or hidden.
"""

from nerlib.lake.schemas import PUBLICATION_DATE

_DATES = f"""(
    SELECT doc_id, {PUBLICATION_DATE} AS published FROM documents
) dates"""

UNRESOLVED_VIEWS = {
    "visible_mentions": "SELECT * FROM mentions",
    "linked_mentions": """
        SELECT m.doc_id, m.start_char, m.end_char, m.sentence_start, m.text, m.label, m.entity_id,
            l.wiki_title, coalesce('wiki:' || l.wiki_title, m.entity_id) AS entity,
            coalesce(l.wiki_title, e.name, m.text) AS name,
            coalesce('wiki:' || l.wiki_title, m.entity_id) AS canonical_id, false AS is_generic
        FROM mentions m
        LEFT JOIN links l ON l.doc_id = m.doc_id AND l.entity_id = m.entity_id
        LEFT JOIN entities e ON e.entity_id = m.entity_id
        WHERE m.entity_id IS NOT NULL
    """,
    "linked_entities": """
        SELECT entity, min(name) AS name, min(wiki_title) AS wiki_title, mode(label) AS label,
            count(*) AS mentions, count(DISTINCT m.doc_id) AS documents,
            count(o.doc_id) AS original_mentions, count(DISTINCT o.doc_id) AS original_documents,
            entity AS canonical_id
        FROM linked_mentions m LEFT JOIN originals o ON o.doc_id = m.doc_id
        GROUP BY entity
    """,
    "resolutions": f"""
        SELECT doc_id, entity_id, text, coalesce('wiki:' || wiki_title, entity_id) AS canonical_id,
            coalesce(score, 1) AS score, if(wiki_title IS NULL, 'name', 'link') AS method,
            mentions, published, CAST(NULL AS STRING) AS name_key,
            CAST(NULL AS STRING) AS overridden_id, CAST(NULL AS DOUBLE) AS overridden_score,
            CAST(NULL AS STRING) AS overridden_method
        FROM (
            SELECT doc_id, entity_id, text, CAST(count(*) AS INT) AS mentions
            FROM mentions WHERE entity_id IS NOT NULL GROUP BY doc_id, entity_id, text
        ) spellings JOIN {_DATES} USING (doc_id) LEFT JOIN links USING (doc_id, entity_id)
    """,
    "canonical_entities": f"""
        SELECT canonical_id, min(name) AS name, mode(label) AS label,
            array_sort(array_agg(DISTINCT text)) AS aliases,
            count(*) AS mentions, count(DISTINCT doc_id) AS documents,
            min(published) AS first_seen, max(published) AS last_seen,
            min(wiki_title) AS wiki_title, false AS is_generic, false AS is_hidden
        FROM linked_mentions JOIN {_DATES} USING (doc_id) GROUP BY canonical_id
    """,
}
