"""The explorer's index: a DuckDB file with integer keys, whose mentions are sorted by entity.

It holds the automatic resolution and no document text, so a correction never outdates it.
"""

from functools import partial
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

import pyarrow as pa
from duckdb import ConstantExpression, DuckDBPyConnection

from nerlib.analysis.dataset import LAKE_LAYOUT, SEARCH_KEYS, Layout
from nerlib.explorer.workspace import CursorWorkspace
from nerlib.lake import Lake
from nerlib.lake.duckdb_memory import MemoryLimit
from nerlib.lake.sql import register_views
from nerlib.resolution.canonical_entities import OVERRIDES, aggregate_entities
from nerlib.resolution.publishing import UNCORRECTED_ROWS, read_overridden_ids

_SOURCE_TABLES = ("documents", "mentions", "entities", "links", "relations")
RESOLUTION_TABLES = ("resolutions", "canonical_entities")

# A lookup by entity reads whole row groups.
_ROW_GROUP_SIZE = 1 << 15
_MEMORY_LIMIT_MB = 1500

ENTITY_KEY = "md5_number_lower({})"
ENTITY_COLUMNS = f"""
    {ENTITY_KEY.format("canonical_id")} AS entity, canonical_id, name, label, mentions, documents,
    wiki_title, is_generic, is_hidden, NOT list_contains(aliases, name) AS is_renamed
"""
_KEYED_ROWS = """
    SELECT doc_id, canonical_id, entity_id, text, name_key, method,
        md5_number_lower(concat_ws(chr(0), canonical_id, entity_id, text, method)) AS spelling
    FROM automatic
"""
_KEYED_MENTIONS = """
    SELECT doc_id, spelling, sentence_start, sentence_end, start_char, end_char
    FROM mentions JOIN keyed_rows USING (doc_id, entity_id, text)
"""
_DOCUMENT_KEYS = "(SELECT doc_id AS document, document AS key FROM dated_documents)"
# In order of creation. Each replaces the relation of `LAKE_LAYOUT` with the same name.
_TABLES = {
    "dated_documents": f"""
        SELECT * REPLACE (
            row_number() OVER (ORDER BY shard, doc_id)::INT AS document,
            dense_rank() OVER (ORDER BY text_key)::INT AS text_key
        ) FROM ({LAKE_LAYOUT.relations["dated_documents"]}) ORDER BY document
    """,
    "entity_rows": f"SELECT {ENTITY_COLUMNS} FROM automatic_entities ORDER BY entity",
    "spellings": f"""
        SELECT {ENTITY_KEY.format("canonical_id")} AS entity, *
        FROM (SELECT DISTINCT * EXCLUDE (doc_id) FROM keyed_rows) ORDER BY entity
    """,
    "search_keys": SEARCH_KEYS,
    "name_mentions": """
        SELECT entity, spelling, document, sentence_start, sentence_end, start_char, end_char
        FROM keyed_mentions JOIN spellings USING (spelling) JOIN dated_documents USING (doc_id)
        ORDER BY entity, document
    """,
    **{
        name: f"""
            SELECT * EXCLUDE (key) REPLACE (key AS document)
            FROM ({LAKE_LAYOUT.relations[name]}) JOIN {_DOCUMENT_KEYS} USING (document) ORDER BY key
        """
        for name in ("amounts", "relation_rows")
    },
}
_CODE_VERSION = _TABLES, version("nerlib"), version("duckdb")
INDEX_LAYOUT = Layout(
    {
        **{name: f"FROM lake_index.{name}" for name in _TABLES},
        "name_counts": "SELECT entity, document, spelling, 1 AS mentions FROM name_mentions",
    },
    ENTITY_KEY,
)

_CORRECTED_IDS = """
    SELECT canonical_id FROM overridden_ids
    UNION SELECT unnest([canonical_id, overridden_id]) FROM resolutions
    WHERE overridden_id IS NOT NULL
"""
_ALL_IDS = "SELECT canonical_id FROM canonical_entities UNION SELECT canonical_id FROM automatic"
_AUTOMATIC_ENTITIES = """
    SELECT * FROM canonical_entities ANTI JOIN corrected_ids USING (canonical_id)
    UNION ALL BY NAME
    SELECT * FROM ({restored}) LEFT JOIN (SELECT canonical_id, wiki_title FROM canonical_entities)
        USING (canonical_id)
"""


def compute_index_name(lake: Lake) -> str:
    """Return a file name that changes with anything that the index is built from.

    The part before the hyphen changes only when an earlier index must no longer be shown: after a
    deletion, and after the first resolution, which gives the entities other ids.
    """
    deletions = lake.get_versions(["deleted"]), lake.manifest.deleting
    generation = _CODE_VERSION, deletions, lake.has_table("resolutions")
    sources = lake.get_versions(_SOURCE_TABLES), lake.manifest.resolved
    digests = (sha256(repr(value).encode()).hexdigest()[:12] for value in (generation, sources))
    return f"{'-'.join(digests)}.duckdb"


def write_index(connection: DuckDBPyConnection, lake: Lake, path: Path) -> None:
    """Write the index of `lake` to the new file `path`, using the empty `connection`."""
    versions = lake.get_versions(RESOLUTION_TABLES)
    lake.reload_manifest()
    overridden_ids = read_overridden_ids(lake) if all(versions) else set()
    register_views(connection, lake)
    if versions != lake.get_versions(RESOLUTION_TABLES):  # a writer came between the two tables
        overridden_ids = None
    run = MemoryLimit(connection, _MEMORY_LIMIT_MB, str(path.parent)).run
    workspace = CursorWorkspace(connection)
    workspace.define("automatic", UNCORRECTED_ROWS)
    entities = run(partial(_restore_entities, workspace, overridden_ids))
    workspace.define("automatic_entities", entities)
    # Stored first, because two large joins in one statement cannot both spill.
    for name, sql in {"keyed_rows": _KEYED_ROWS, "keyed_mentions": _KEYED_MENTIONS}.items():
        run(partial(workspace.materialize, name, sql))
    file = ConstantExpression(str(path))
    connection.execute(f"ATTACH {file} AS lake_index (ROW_GROUP_SIZE {_ROW_GROUP_SIZE})")
    for name, sql in _TABLES.items():
        run(partial(connection.execute, f"CREATE TABLE lake_index.{name} AS {sql}"))
        workspace.define(name, f"FROM lake_index.{name}")
    connection.execute("DETACH lake_index")


def _restore_entities(workspace: CursorWorkspace, overridden_ids: set[str] | None) -> str:
    """Return the SQL of `canonical_entities` without corrections. None aggregates every row."""
    ids = pa.array(overridden_ids or (), pa.string())
    workspace.register("overridden_ids", pa.table({"canonical_id": ids}))
    workspace.materialize("corrected_ids", _ALL_IDS if overridden_ids is None else _CORRECTED_IDS)
    workspace.materialize(
        "restored_rows", "FROM automatic SEMI JOIN corrected_ids USING (canonical_id)"
    )
    restored = aggregate_entities(workspace, "restored_rows", OVERRIDES.empty_table())
    return _AUTOMATIC_ENTITIES.format(restored=restored)
