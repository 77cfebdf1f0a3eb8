"""The views of a lake, in SQL that Spark and DuckDB both run. docs/queries.md describes each."""

from nerlib.lake.lake import Lake
from nerlib.lake.unresolved_views import UNRESOLVED_VIEWS

# A sentence is truncated this far from its mention, so a long list is not copied for every name.
CONTEXT_CHARACTERS = 500
CONTEXT_START = f"greatest(sentence_start, start_char - {CONTEXT_CHARACTERS})"
CONTEXT_END = f"least(sentence_end, end_char + {CONTEXT_CHARACTERS})"
# A name is paired with this many after it, so that such a list gives a linear number of pairs.
MAX_PAIR_DISTANCE = 10
_PAIR_OFFSETS = ", ".join(f"({step + 1})" for step in range(MAX_PAIR_DISTANCE))
_ENTITY = "coalesce('wiki:' || wiki_title, canonical_id)"
# A query that joins this view cuts every sentence before it filters, so it has the entity itself.
_MENTIONS_IN_CONTEXT = f"""
    SELECT m.*, d.title, d.url, d.published,
        substr(d.text, m.context_start + 1, m.context_end - m.context_start) AS sentence
    FROM (
        SELECT *, {CONTEXT_START} AS context_start, {CONTEXT_END} AS context_end
        FROM ({{mentions}}) named
    ) m JOIN documents d ON d.doc_id = m.doc_id
"""
_RESOLVED_MENTIONS = """
    SELECT m.*, canonical_id, name AS canonical_name FROM mentions m
    LEFT JOIN (
        SELECT doc_id, entity_id, text, canonical_id, name, is_hidden
        FROM resolutions JOIN canonical_entities USING (canonical_id)
    ) r ON r.doc_id = m.doc_id AND r.entity_id = m.entity_id AND r.text = m.text
    WHERE is_hidden IS NOT TRUE
"""
_UNRESOLVED_MENTIONS = """
    SELECT m.*, coalesce('wiki:' || wiki_title, m.entity_id) AS canonical_id,
        coalesce(wiki_title, e.name) AS canonical_name
    FROM mentions m LEFT JOIN links l ON l.doc_id = m.doc_id AND l.entity_id = m.entity_id
    LEFT JOIN entities e ON e.entity_id = m.entity_id
"""

# A view may use those above it.
VIEWS = {
    "visible_mentions": """
        SELECT m.* FROM mentions m ANTI JOIN (
            SELECT doc_id, entity_id, text
            FROM resolutions JOIN canonical_entities USING (canonical_id) WHERE is_hidden
        ) h ON h.doc_id = m.doc_id AND h.entity_id = m.entity_id AND h.text = m.text
    """,
    "mentions_in_context": _MENTIONS_IN_CONTEXT.format(mentions=_RESOLVED_MENTIONS),
    "originals": """
        SELECT doc_id, published, copies FROM (
            SELECT doc_id, published, count(*) OVER (PARTITION BY text_hash) AS copies,
                row_number() OVER (
                    PARTITION BY text_hash ORDER BY published NULLS LAST, doc_id
                ) AS position
            FROM documents
        ) ranked WHERE position = 1
    """,
    "linked_mentions": f"""
        SELECT doc_id, start_char, end_char, sentence_start, text, m.label, entity_id,
            wiki_title, {_ENTITY} AS entity, name, canonical_id, is_generic
        FROM mentions m JOIN resolutions USING (doc_id, entity_id, text)
        JOIN canonical_entities USING (canonical_id)
        WHERE NOT is_hidden
    """,
    # Reprints are few, so subtracting them is faster than counting the originals.
    "linked_entities": f"""
        SELECT {_ENTITY} AS entity, name, wiki_title, label, mentions, documents,
            mentions - coalesce(reprinted_mentions, 0) AS original_mentions,
            documents - coalesce(reprints, 0) AS original_documents, canonical_id
        FROM canonical_entities LEFT JOIN (
            SELECT canonical_id, CAST(sum(mentions) AS BIGINT) AS reprinted_mentions,
                count(DISTINCT doc_id) AS reprints
            FROM resolutions JOIN (
                SELECT doc_id FROM documents ANTI JOIN originals USING (doc_id)
            ) reprint_ids USING (doc_id)
            GROUP BY canonical_id
        ) reprinted USING (canonical_id)
        WHERE NOT is_generic AND NOT is_hidden
    """,
    "entities_by_month": """
        SELECT entity, name, CAST(date_trunc('month', published) AS DATE) AS month,
            count(*) AS mentions, count(DISTINCT doc_id) AS documents, canonical_id
        FROM linked_mentions JOIN originals USING (doc_id)
        WHERE published IS NOT NULL AND NOT is_generic
        GROUP BY entity, name, canonical_id, CAST(date_trunc('month', published) AS DATE)
    """,
    "close_names": f"""
        WITH numbered AS (
            SELECT doc_id, sentence_start, sentence_end, start_char, end_char, text, label,
                entity_id, row_number() OVER (PARTITION BY doc_id ORDER BY start_char) AS position
            FROM visible_mentions WHERE entity_id IS NOT NULL
        ), shifted AS (
            SELECT numbered.*, position + step AS partner_position
            FROM numbered CROSS JOIN (VALUES {_PAIR_OFFSETS}) steps(step)
        )
        SELECT a.doc_id, a.sentence_start, a.sentence_end,
            a.entity_id AS first_id, a.text AS first_text, a.label AS first_label,
            a.start_char AS first_start, a.end_char AS first_end,
            b.entity_id AS second_id, b.text AS second_text, b.label AS second_label,
            b.start_char AS second_start, b.end_char AS second_end
        FROM shifted a JOIN numbered b
            ON b.doc_id = a.doc_id AND b.position = a.partner_position
                AND b.sentence_start = a.sentence_start
        WHERE a.entity_id <> b.entity_id
    """,
    "mention_pairs": f"""
        SELECT p.*, substr(d.text, context_start + 1, context_end - context_start) AS sentence
        FROM (
            SELECT *, greatest(sentence_start, first_start - {CONTEXT_CHARACTERS}) AS context_start,
                least(sentence_end, second_end + {CONTEXT_CHARACTERS}) AS context_end
            FROM close_names
        ) p JOIN documents d ON d.doc_id = p.doc_id
    """,
    # Every grouping and window has all three columns of the first entity, so a filter on one of
    # them reaches the scan. The tagger limits a sentence's length, and with it the self-join.
    "cooccurrences": f"""
        WITH anchors AS (
            SELECT * FROM (
                SELECT DISTINCT entity, name, canonical_id, doc_id, sentence_start, start_char
                FROM linked_mentions WHERE NOT is_generic
            ) named SEMI JOIN originals USING (doc_id)
        ), neighbors AS (
            SELECT a.*, b.entity AS other_entity, b.name AS other_name,
                b.canonical_id AS other_canonical_id, b.is_generic,
                row_number() OVER (
                    PARTITION BY a.doc_id, a.start_char, sign(b.start_char - a.start_char),
                        a.entity, a.name, a.canonical_id
                    ORDER BY abs(b.start_char - a.start_char)
                ) AS distance
            FROM anchors a JOIN linked_mentions b
                ON b.doc_id = a.doc_id AND b.sentence_start = a.sentence_start
        ), sentence_pairs AS (
            SELECT DISTINCT entity, name, canonical_id, other_entity, other_name,
                other_canonical_id, doc_id, sentence_start
            FROM neighbors
            WHERE distance <= {MAX_PAIR_DISTANCE} AND entity <> other_entity AND NOT is_generic
        )
        SELECT entity, name, other_entity, other_name, count(*) AS sentences,
            count(DISTINCT doc_id) AS documents, canonical_id, other_canonical_id
        FROM sentence_pairs
        GROUP BY entity, name, canonical_id, other_entity, other_name, other_canonical_id
    """,
}


def select_views(lake: Lake) -> dict[str, str]:
    """Return the SQL of each view of `lake`, in order of definition. Some may replace a table."""
    if lake.has_table("resolutions") and lake.has_table("canonical_entities"):
        return VIEWS
    contexts = _MENTIONS_IN_CONTEXT.format(mentions=_UNRESOLVED_MENTIONS)
    return VIEWS | UNRESOLVED_VIEWS | {"mentions_in_context": contexts}
