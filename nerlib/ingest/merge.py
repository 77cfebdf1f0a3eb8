"""Merges staged records into `documents`, `redirects`, `rejects` and `files`.

The manifest names the staging directory until the last commit. The plan is stored beside it and
every step is idempotent, so the next run completes whatever a killed one began.
"""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from nerlib.ingest.deletion import delete_rows_of_documents, exclude_purged_redirects
from nerlib.ingest.plan import NEW, RENAMED, REPLACED, UNCHANGED, UPDATED, plan_ingest
from nerlib.ingest.rejects import POISON_DOC_IDS, append_rejects
from nerlib.ingest.shards import ShardWriter, assign_shards
from nerlib.ingest.staged import load_parts
from nerlib.ingest.statements import upsert_rows
from nerlib.lake.engine import Engine, Merge
from nerlib.sources.language import PORTUGUESE
from nerlib.utils.storage import Location

# A later revision of a page may have the same prose.
_NEEDS_UPDATE = f"status = '{UPDATED}' OR is_later_revision"
_TOTALS = f"""
SELECT status, count(*) AS record_count,
    count(*) FILTER (WHERE {_NEEDS_UPDATE}) AS update_count,
    CAST(sum(characters) AS BIGINT) AS characters,
    CAST(sum(words) AS BIGINT) AS words,
    count(*) FILTER (WHERE date_unread) AS unparsed_dates,
    count(*) FILTER (WHERE has_prose_in_metadata) AS prose_in_metadata,
    count(*) FILTER (WHERE language <> '{PORTUGUESE}') AS foreign_documents
FROM ingest_plan GROUP BY status ORDER BY status
"""
_COUNTS_OF_NEW_DOCUMENTS = ("words", "unparsed_dates", "prose_in_metadata", "foreign_documents")
_NEW_DOCUMENTS = f"SELECT * FROM ingest_plan WHERE status = '{NEW}'"
_REPLACED_IDS = f"SELECT stored_id AS doc_id FROM ingest_plan WHERE status = '{REPLACED}'"
_UPDATES = f"""
WITH first_copies AS (
    SELECT stored_id, split, ordinal FROM ingest_plan WHERE {_NEEDS_UPDATE}
    QUALIFY row_number() OVER (
        PARTITION BY stored_id ORDER BY revision DESC NULLS FIRST, split, ordinal
    ) = 1
)
SELECT stored_id AS doc_id, metadata, revision, wiki_links, published
FROM records JOIN first_copies USING (split, ordinal)
"""
# No mention depends on these columns.
_UPDATE_DOCUMENT = Merge(
    ["doc_id"],
    {
        "metadata": "new.metadata",
        "revision": "new.revision",
        "wiki_links": "new.wiki_links",
        "published": "coalesce(new.published, old.published)",
    },
)
# The staged redirects that are later than every other with their title, stored or staged.
_LATEST_REDIRECTS = """
WITH staged AS (
    SELECT collection, title, target, revision FROM parts WHERE kind = 'redirect'
), latest AS (
    SELECT * FROM (
        SELECT *, false AS is_stored FROM staged
        UNION ALL
        SELECT collection, title, target, revision, true
        FROM redirects SEMI JOIN staged USING (collection, title)
    )
    QUALIFY row_number() OVER (
        PARTITION BY collection, title
        ORDER BY revision DESC NULLS LAST, target DESC NULLS LAST, is_stored DESC
    ) = 1
)
SELECT collection, title, target, revision FROM latest WHERE NOT is_stored
"""
# An ordinal counts from the start of its split, and a position from the start of its file.
_STAGED_REJECTS = """
SELECT p.source, CAST(split_offset + ordinal AS BIGINT) AS position, reason
FROM parts p JOIN (
    SELECT split,
        sum(row_count) OVER (PARTITION BY source ORDER BY split) - row_count AS split_offset
    FROM (
        SELECT source, split, count(*) AS row_count FROM parts
        WHERE kind <> 'file' GROUP BY source, split
    )
) split_offsets USING (split)
WHERE kind = 'reject'
"""
_POISON_RECORD_COUNT = f"""
SELECT count(*) AS record_count FROM ingest_plan p
SEMI JOIN ({POISON_DOC_IDS}) poison ON poison.doc_id = p.stored_id
"""
# A file keeps no stamp, and is read again, if it failed to open or shares a stable id.
_FILES = f"""
WITH unsettled AS (
    SELECT DISTINCT source, true AS is_unsettled FROM ingest_plan WHERE passing OR is_borrowed
), renames AS (
    SELECT source, array_sort(array_agg(DISTINCT stored_source)) AS previous_sources
    FROM ingest_plan WHERE status = '{RENAMED}' GROUP BY source
)
SELECT source, CASE WHEN {{is_accepted}} AND is_unsettled IS NULL THEN stamp END AS stamp,
    previous_sources
FROM parts LEFT JOIN unsettled USING (source) LEFT JOIN renames USING (source)
WHERE kind = 'file'
"""


class MergeOptions(NamedTuple):
    """What a merge needs from the job that runs it."""

    write_shards: ShardWriter
    core_count: int
    # Takes the counts of the merge. If true, no file is marked as read, so a retry fails too.
    has_too_many_rejects: Callable[[Counter[str]], bool]


def merge_staged_records(engine: Engine, name: str, options: MergeOptions) -> Counter[str]:
    """Merge the staging directory `name`, and return the number of records with each status."""
    lake = engine.lake
    plan_directory = lake.staging / "plan"
    if lake.manifest.staged != name:
        plan_directory.delete()
        engine.update_manifest(lake.manifest.begin_ingest(name, get_next_shard(engine)))
    load_parts(engine, lake.staging / name)
    if not (plan_directory / "complete").exists():
        plan_ingest(engine)
        engine.save("new_plan", plan_directory / "rows")
        (plan_directory / "complete").write_bytes(b"")
    engine.load("ingest_plan", plan_directory / "rows")

    counts = _merge_documents(engine, lake.staging / name, options)
    if counts["redirects"]:
        _merge_redirects(engine)
    if counts["rejects"]:
        append_rejects(engine, _STAGED_REJECTS)
    if not lake.has_table("rejects"):
        engine.append("rejects", "SELECT * FROM rejects")  # creates the table
    if counts[UNCHANGED]:
        counts["rejects"] += _get_value(engine, _POISON_RECORD_COUNT)
    is_accepted = not options.has_too_many_rejects(counts)
    upsert_rows(engine, "files", _FILES.format(is_accepted=is_accepted), ["source"])
    engine.update_manifest(lake.manifest.finish_ingest())
    lake.staging.delete()
    return counts


def get_next_shard(engine: Engine) -> int:
    """Return one more than the highest `shard` in `documents`, or 0 if it has no rows."""
    return _get_value(engine, "SELECT coalesce(max(shard) + 1, 0) AS next_shard FROM documents")


def _merge_documents(engine: Engine, directory: Location, options: MergeOptions) -> Counter[str]:
    """Append, then delete, so that a crash in between loses no document."""
    totals = {row["status"]: row for row in engine.collect(_TOTALS).to_pylist()}
    counts = Counter({status: row["record_count"] for status, row in totals.items()})
    del counts[RENAMED]
    if new := totals.get(NEW):
        counts.update({name: new[name] for name in _COUNTS_OF_NEW_DOCUMENTS})
        is_appended = get_next_shard(engine) > engine.lake.manifest.first_staged_shard
        if not is_appended:
            engine.define("new_documents", _NEW_DOCUMENTS)
            reader = assign_shards(engine, directory, new["characters"], options.core_count)
            options.write_shards(engine, reader)
    if counts[REPLACED]:
        delete_rows_of_documents(engine, _REPLACED_IDS)
    if any(row["update_count"] for row in totals.values()):
        engine.merge("documents", _UPDATES, _UPDATE_DOCUMENT)
    return counts


def _merge_redirects(engine: Engine) -> None:
    engine.materialize("new_redirects", exclude_purged_redirects(f"({_LATEST_REDIRECTS})"))
    if engine.has_rows("SELECT * FROM new_redirects"):
        upsert_rows(engine, "redirects", "SELECT * FROM new_redirects", ["collection", "title"])


def _get_value(engine: Engine, sql: str) -> int:
    return engine.collect(sql)[0][0].as_py()
