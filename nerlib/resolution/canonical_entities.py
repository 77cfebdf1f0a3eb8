"""Aggregates `resolutions` and `links` into the rows of `canonical_entities`."""

import pyarrow as pa

from nerlib.lake.engine import NORMALIZED_TEXT, Engine, Workspace
from nerlib.lang.labels import PERSON_LABELS

# What a user has set for an entity. A null keeps the computed value.
OVERRIDES = pa.schema(
    [
        ("canonical_id", pa.string()),
        ("name", pa.string()),
        ("label", pa.string()),
        ("is_generic", pa.bool_()),
        ("is_hidden", pa.bool_()),
    ]
)
# The share of an entity's documents that must link to a title for it to name the entity.
_MIN_LINKED_SHARE = 0.25
_MAX_ACRONYM_LENGTH = 5

_MENTION_LABEL = "substr(entity_id, 1, instr(entity_id, ':') - 1)"
_ID_LABEL = "substr(canonical_id, 1, instr(canonical_id, ':') - 1)"
_SPELLINGS = f"""
    SELECT canonical_id, {_MENTION_LABEL} AS label, {NORMALIZED_TEXT} AS spelling, mentions,
        first_seen, last_seen, has_generic, has_specific, CASE
            WHEN is_main THEN 0
            WHEN lower(text) = substr(entity_id, instr(entity_id, ':') + 1) THEN 1
            ELSE 2
        END AS form_rank
    FROM (
        SELECT canonical_id, entity_id, text, CAST(sum(mentions) AS BIGINT) AS mentions,
            min(published) AS first_seen, max(published) AS last_seen,
            bool_or(method = 'name') AS is_main,
            bool_or(method IN ('generic', 'ambiguous')) AS has_generic,
            bool_or(method NOT IN ('generic', 'ambiguous', 'document', 'correction'))
                AS has_specific
        FROM {{resolutions}} GROUP BY canonical_id, entity_id, text
    ) grouped
"""
_COUNTS = """
    SELECT * FROM (
        SELECT canonical_id, CAST(sum(mentions) AS BIGINT) AS mentions, count(*) AS spelling_count,
            min(first_seen) AS first_seen, max(last_seen) AS last_seen,
            bool_or(has_generic) AND NOT bool_or(has_specific) AS is_generic
        FROM entity_spellings GROUP BY canonical_id
    ) totals JOIN (
        SELECT canonical_id, count(*) AS documents
        FROM (SELECT DISTINCT canonical_id, doc_id FROM {resolutions}) pairs GROUP BY canonical_id
    ) document_counts USING (canonical_id)
"""
# Lists cannot be spilled to disk, so only the entities with several spellings are aggregated.
_NAMES = f"""
    WITH varied AS (
        SELECT canonical_id FROM entity_counts WHERE spelling_count > 1
    ), ranked AS (
        SELECT canonical_id, spelling, sum(mentions) AS mentions, min(form_rank) AS form_rank
        FROM entity_spellings SEMI JOIN varied USING (canonical_id) GROUP BY canonical_id, spelling
    )
    SELECT canonical_id, array_sort(array_agg(spelling)) AS aliases,
        min_by(spelling, (form_rank, CASE
            WHEN spelling = lower(spelling) THEN 2
            WHEN spelling <> upper(spelling) THEN 0
            WHEN length(spelling) <= {_MAX_ACRONYM_LENGTH}
                AND {_ID_LABEL} NOT IN {PERSON_LABELS} THEN 0
            ELSE 1
        END, -mentions, spelling)) AS name
    FROM ranked GROUP BY canonical_id
    UNION ALL
    SELECT canonical_id, array_repeat(spelling, 1), spelling
    FROM entity_spellings ANTI JOIN varied USING (canonical_id)
"""
# Few rows have a label other than that of their canonical id, so only those are grouped by label.
_ENTITY_ROWS = f"""
    WITH other_labels AS (
        SELECT canonical_id, min_by(label, (-mentions, label)) AS top_label,
            max(mentions) AS top_count, sum(mentions) AS other_count
        FROM (
            SELECT canonical_id, label, sum(mentions) AS mentions FROM entity_spellings
            WHERE label <> {_ID_LABEL} GROUP BY canonical_id, label
        ) label_counts GROUP BY canonical_id
    )
    SELECT canonical_id, coalesce(o.name, names.name) AS name,
        coalesce(
            o.label, if(top_count > mentions - other_count, top_label, {_ID_LABEL})
        ) AS label,
        aliases, mentions, documents,
        first_seen, last_seen, coalesce(o.is_generic, counts.is_generic) AS is_generic,
        coalesce(o.is_hidden, false) AS is_hidden
    FROM entity_counts counts JOIN entity_names names USING (canonical_id)
    LEFT JOIN other_labels USING (canonical_id)
    LEFT JOIN entity_overrides o USING (canonical_id)
"""
_UNCHANGED_ROWS = """
    SELECT canonical_id, name, label, aliases, mentions, documents, first_seen, last_seen,
        is_generic, is_hidden
    FROM canonical_entities ANTI JOIN changed_entities USING (canonical_id)
"""
_TITLED_ROWS = f"""
    WITH votes AS (
        SELECT canonical_id, wiki_title, count(DISTINCT doc_id) AS votes
        FROM links JOIN resolutions USING (doc_id, entity_id) GROUP BY canonical_id, wiki_title
    ), pluralities AS (
        SELECT canonical_id, min_by(wiki_title, (-votes, wiki_title)) AS wiki_title,
            max(votes) AS votes
        FROM votes GROUP BY canonical_id
    ), titles AS (
        SELECT wiki_title, min_by(canonical_id, (-votes, canonical_id)) AS canonical_id
        FROM pluralities JOIN untitled_entities USING (canonical_id)
        WHERE NOT is_generic AND votes >= {_MIN_LINKED_SHARE} * documents GROUP BY wiki_title
    )
    SELECT * FROM untitled_entities LEFT JOIN titles USING (canonical_id)
"""


def write_canonical_entities(
    engine: Engine, overrides: pa.Table, changed_ids: set[str] | None = None
) -> None:
    """Overwrite `canonical_entities` with the aggregates of `resolutions`.

    Args:
        engine: The engine on the lake.
        overrides: The user's values, in the schema `OVERRIDES`.
        changed_ids: The only entities whose stored rows are outdated, or None for all.
    """
    if changed_ids is None:
        rows = aggregate_entities(engine, "resolutions", overrides)
    else:
        ids = pa.array(sorted(changed_ids), pa.string())
        engine.register("changed_entities", pa.table({"canonical_id": ids}))
        engine.materialize(
            "changed_resolutions",
            "SELECT * FROM resolutions SEMI JOIN changed_entities USING (canonical_id)",
        )
        changed_rows = aggregate_entities(engine, "changed_resolutions", overrides)
        rows = f"SELECT * FROM ({changed_rows}) changed UNION ALL {_UNCHANGED_ROWS}"
    engine.materialize("untitled_entities", rows)
    engine.overwrite("canonical_entities", _TITLED_ROWS)


def aggregate_entities(workspace: Workspace, resolutions: str, overrides: pa.Table) -> str:
    """Return the SQL of the entities in the relation `resolutions`, without `wiki_title`."""
    workspace.register("entity_overrides", overrides)
    workspace.materialize("entity_spellings", _SPELLINGS.format(resolutions=resolutions))
    workspace.materialize("entity_counts", _COUNTS.format(resolutions=resolutions))
    workspace.materialize("entity_names", _NAMES)
    return _ENTITY_ROWS
