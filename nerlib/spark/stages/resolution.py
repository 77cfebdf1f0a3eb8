"""Resolves entities across documents, and applies the lake's corrections."""

from nerlib.resolution.corrections import are_applied, read_corrections
from nerlib.resolution.resolver import update_resolution
from nerlib.spark.engine import open_engine
from nerlib.spark.runtime.progress import Progress
from nerlib.spark.tables import Tables


def resolve_entities(tables: Tables, progress: Progress) -> None:
    """Bring `resolutions` and `canonical_entities` up to date, as a stage of `progress`."""
    corrections = read_corrections(tables.lake)
    if not (tables.manifest.resolved and are_applied(tables.lake, corrections)):
        with progress.run_stage("resolve", "resolving entities"), open_engine(tables) as engine:
            update_resolution(engine)
