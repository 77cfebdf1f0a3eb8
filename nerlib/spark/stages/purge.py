"""Erases what a lake still holds of its deleted documents."""

from nerlib.ingest.deletion import erase_quotations
from nerlib.lake.history import delete_earlier_log_entries, erase_history
from nerlib.lake.schemas import TABLE_PROPERTIES
from nerlib.spark.engine import open_engine
from nerlib.spark.runtime.jvm import write_delta_checkpoint
from nerlib.spark.runtime.progress import Progress
from nerlib.spark.session import override_settings
from nerlib.spark.tables import Tables
lazy from nerlib.spark.stages.linking.link_index import delete_link_index  # it imports DuckDB

_RETENTION_CHECK = "spark.databricks.delta.retentionDurationCheck.enabled"


def purge_lake(tables: Tables, progress: Progress) -> None:
    """Remove quotations of deleted documents, then every earlier version of every table."""
    with progress.run_stage("purge", "erasing the tables' history"):
        delete_link_index(tables)
        tables.lake.explorer_directory.delete()
        if tables.lake.has_table("deleted"):
            with open_engine(tables) as engine:
                erase_quotations(engine)
        for name in tables.list_names():
            if tables.is_small:
                tables.lease.check_held()
                erase_history(tables.lake, name)
            else:
                _erase_history_in_spark(tables, name)


def _erase_history_in_spark(tables: Tables, name: str) -> None:
    _rewrite_deletion_vectors(tables, name)
    with override_settings(tables.spark, {_RETENTION_CHECK: "false"}):
        tables.get_delta_table(name).vacuum(0)
    tables.commit_schema(name)  # the only commit that remains must quote no row
    write_delta_checkpoint(tables.spark, tables.get_path(name))
    delete_earlier_log_entries(tables.lake, name)


def _rewrite_deletion_vectors(tables: Tables, name: str) -> None:
    """A table that was created or altered without the pinned properties may only mask its rows."""
    table = tables.get_delta_table(name)
    if "deletionVectors" in table.detail().collect()[0]["tableFeatures"]:
        identifier = "delta.`{}`".format(tables.get_path(name).replace("`", "``"))
        key = "delta.enableDeletionVectors"
        tables.spark.sql(
            f"ALTER TABLE {identifier} SET TBLPROPERTIES ({key} = {TABLE_PROPERTIES[key]})"
        )
        tables.spark.sql(f"REORG TABLE {identifier} APPLY (PURGE)")
