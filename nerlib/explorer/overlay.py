"""Applies corrections over the index, in memory, by replacing the few entities that they name."""

from collections.abc import Sequence

from duckdb import DuckDBPyConnection

from nerlib.analysis.dataset import SEARCH_KEYS, Layout
from nerlib.explorer.index import ENTITY_COLUMNS, ENTITY_KEY, INDEX_LAYOUT
from nerlib.explorer.workspace import CursorWorkspace
from nerlib.resolution.canonical_entities import aggregate_entities
from nerlib.resolution.corrections import Correction
from nerlib.resolution.corrections_plan import (
    CorrectionsPlan,
    find_referenced_ids,
    plan_corrections,
)
from nerlib.resolution.publishing import MOVED_ROWS

_CREATE_REPLACED_ENTITIES = f"""
    CREATE TABLE replaced_entities AS
    SELECT {ENTITY_KEY.format("canonical_id")} AS entity FROM referenced_ids
"""
_REFERENCED_SPELLINGS = "FROM lake_index.spellings SEMI JOIN replaced_entities USING (entity)"
_REFERENCED_MENTIONS = """
    SELECT *, document AS doc_id, 1 AS mentions, NULL::DATE AS published
    FROM lake_index.name_mentions JOIN referenced_spellings USING (entity, spelling)
"""
_CORRECTED_ROWS = f"""
    SELECT r.* REPLACE (
        coalesce(corrected_id, canonical_id) AS canonical_id,
        {ENTITY_KEY.format("coalesce(corrected_id, canonical_id)")} AS entity,
        if(corrected_id IS NULL, method, 'correction') AS method
    )
    FROM {MOVED_ROWS}
"""
_TITLED_ENTITIES = f"""
    SELECT {ENTITY_COLUMNS} FROM ({{}}) LEFT JOIN (
        SELECT canonical_id, wiki_title FROM lake_index.entity_rows
        WHERE entity IN (FROM replaced_entities)
    ) USING (canonical_id)
"""
_MENTION_COLUMNS = "entity, spelling, document, sentence_start, sentence_end, start_char, end_char"


def overlay_corrections(
    connection: DuckDBPyConnection, corrections: Sequence[Correction]
) -> tuple[Layout, CorrectionsPlan]:
    """Store the corrected rows in `connection`, which has the index attached as `lake_index`.

    Returns:
        The layout of the corrected index, and the plan, which has the unmatched names.
    """
    if not corrections:
        return INDEX_LAYOUT, CorrectionsPlan([], [])
    with connection.cursor() as cursor:
        workspace = CursorWorkspace(cursor)
        find_referenced_ids(workspace, "lake_index.spellings", corrections)
        cursor.execute(_CREATE_REPLACED_ENTITIES)
        workspace.materialize("referenced_spellings", _REFERENCED_SPELLINGS)
        workspace.materialize("referenced_mentions", _REFERENCED_MENTIONS)
        plan = plan_corrections(workspace, "referenced_mentions", corrections)
        workspace.register("corrected_moves", plan.get_moves())
        workspace.materialize(
            "moved_mentions", _CORRECTED_ROWS.format(automatic="referenced_mentions")
        )
        entities = aggregate_entities(workspace, "moved_mentions", plan.get_overrides())
        relations = dict(INDEX_LAYOUT.relations)
        for name, sql in {
            "entity_rows": _TITLED_ENTITIES.format(entities),
            "spellings": _CORRECTED_ROWS.format(automatic="referenced_spellings"),
            "search_keys": SEARCH_KEYS,
            "name_mentions": f"SELECT {_MENTION_COLUMNS} FROM moved_mentions",
        }.items():
            cursor.execute(f"CREATE TABLE corrected_{name} AS {sql}")
            workspace.define(name, f"FROM corrected_{name}")
            relations[name] += (
                f" ANTI JOIN replaced_entities USING (entity) UNION ALL FROM corrected_{name}"
            )
    return INDEX_LAYOUT._replace(relations=relations), plan
