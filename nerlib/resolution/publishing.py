"""Writes `resolutions` and `canonical_entities`, with the lake's corrections applied."""

import json
from collections.abc import Sequence

from nerlib.lake import Lake
from nerlib.lake.engine import Engine
from nerlib.resolution.canonical_entities import write_canonical_entities
from nerlib.resolution.corrections import Correction, are_applied, compute_digest, read_corrections
from nerlib.resolution.corrections_plan import CorrectionsPlan, plan_corrections

# The entities whose stored values a correction overrides, which an undo must compute again.
_OVERRIDDEN_IDS_FILE = "_overridden_ids.json"

UNCORRECTED_ROWS = """
    SELECT doc_id, entity_id, text, coalesce(overridden_id, canonical_id) AS canonical_id,
        coalesce(overridden_score, score) AS score, coalesce(overridden_method, method) AS method,
        mentions, published, name_key, canonical_id AS stored_id
    FROM resolutions
"""
MOVED_ROWS = """
    {automatic} r LEFT JOIN corrected_moves m
        ON m.automatic_id = r.canonical_id AND m.entity_id = r.entity_id AND m.name_key = r.name_key
"""
_CORRECTED_ROWS = f"""
    SELECT doc_id, r.entity_id, text, coalesce(corrected_id, canonical_id) AS canonical_id,
        if(corrected_id IS NULL, score, 1) AS score,
        if(corrected_id IS NULL, method, 'correction') AS method,
        mentions, published, r.name_key, automatic_id AS overridden_id,
        if(corrected_id IS NULL, NULL, score) AS overridden_score,
        if(corrected_id IS NULL, NULL, method) AS overridden_method
    FROM {MOVED_ROWS}
"""
_CHANGED_IDS = f"""
    SELECT DISTINCT stored_id, coalesce(corrected_id, canonical_id) AS new_id
    FROM {MOVED_ROWS} WHERE stored_id <> coalesce(corrected_id, canonical_id)
"""


def publish_resolutions(engine: Engine, automatic: str) -> None:
    """Apply the lake's corrections to a new resolution, and overwrite both tables.

    Args:
        engine: The engine on the lake.
        automatic: The name of a relation with the first nine columns of `resolutions`.

    Raises:
        NerlibError: The corrections file has a malformed line. Nothing is written.
    """
    corrections = read_corrections(engine.lake)
    plan = plan_corrections(engine, automatic, corrections)
    engine.register("corrected_moves", plan.get_moves())
    engine.update_manifest(engine.lake.manifest.set_corrections_digest(None))
    engine.overwrite("resolutions", _CORRECTED_ROWS.format(automatic=automatic))
    _commit_entities(engine, plan, corrections, changed_ids=None)


def apply_corrections(engine: Engine) -> bool:
    """Update the stored tables if the corrections have changed, and return whether they had.

    Raises:
        NerlibError: The corrections file has a malformed line. Nothing is written.
    """
    lake, corrections = engine.lake, read_corrections(engine.lake)
    if are_applied(lake, corrections) or not lake.has_table("resolutions"):
        return False
    update_stored_tables(engine, plan_stored_corrections(engine, corrections), corrections)
    return True


def plan_stored_corrections(engine: Engine, corrections: Sequence[Correction]) -> CorrectionsPlan:
    """Return the effect of `corrections` on the automatic values in the stored `resolutions`."""
    engine.define("uncorrected", UNCORRECTED_ROWS)
    return plan_corrections(engine, "uncorrected", corrections)


def update_stored_tables(
    engine: Engine, plan: CorrectionsPlan, corrections: Sequence[Correction]
) -> None:
    """Write the result of `plan_stored_corrections`, aggregating only the entities that change."""
    manifest = engine.lake.manifest
    engine.register("corrected_moves", plan.get_moves())
    moves = engine.collect(_CHANGED_IDS.format(automatic="uncorrected"))
    if (changed_ids := read_overridden_ids(engine.lake)) is not None:
        changed_ids.update(plan.overrides, *moves.to_pydict().values())
    engine.update_manifest(manifest.set_corrections_digest(None))
    if moves.num_rows:
        engine.overwrite("resolutions", _CORRECTED_ROWS.format(automatic="uncorrected"))
    _commit_entities(engine, plan, corrections, changed_ids)


def read_overridden_ids(lake: Lake) -> set[str] | None:
    """Return the entities with a user's value, or None if the stored tables may disagree."""
    manifest, file = lake.manifest, lake.root / _OVERRIDDEN_IDS_FILE
    is_current = manifest.resolved and manifest.corrections_digest is not None and file.exists()
    return set(json.loads(file.read_bytes())) if is_current else None


def _commit_entities(
    engine: Engine,
    plan: CorrectionsPlan,
    corrections: Sequence[Correction],
    changed_ids: set[str] | None,
) -> None:
    lake = engine.lake
    write_canonical_entities(engine, plan.get_overrides(), changed_ids)
    (lake.root / _OVERRIDDEN_IDS_FILE).write_bytes(json.dumps(sorted(plan.overrides)).encode())
    engine.update_manifest(lake.manifest.set_corrections_digest(compute_digest(corrections)))
