"""The start and the end of every job."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime

from pyspark.sql import SparkSession

from nerlib.errors import NerlibError
from nerlib.ingest.merge import get_next_shard
from nerlib.lake.commits import has_plain_tables, has_supported_path
from nerlib.lake.lake import Lake, measure_table
from nerlib.lake.lease import WriterLease
from nerlib.spark.engine import open_engine
from nerlib.spark.migration import migrate_lake
from nerlib.spark.runtime.errors import translate_spark_errors
from nerlib.spark.runtime.executors import check_shared_directory, prepare_executors
from nerlib.spark.runtime.progress import Progress
from nerlib.spark.session import apply_small_input_config, is_connect_mode, start_session
from nerlib.spark.summary import Summary, record_run
from nerlib.spark.tables import Tables
from nerlib.utils.storage import Location

# Up to this much compressed text, about 100 million words, SQL runs in DuckDB on the driver.
MAX_SMALL_LAKE_BYTES = 512 << 20


@dataclass(frozen=True)
class Job:
    """A running job. Stages add their results to `summary.counts`."""

    spark: SparkSession
    progress: Progress
    summary: Summary
    start_time: datetime

    @contextmanager
    def write_lake(
        self,
        lake: Lake,
        name: str,
        settings: Mapping[str, object] | None = None,
        *,
        input_bytes: int = 0,
        resumes_ingest: bool = False,
    ) -> Iterator[Tables]:
        """Lease and migrate `lake`, yield its tables, and add a row to `runs` on success.

        Args:
            lake: The lake to write.
            name: The value of `runs.job`.
            settings: The options to store in `runs.settings`.
            input_bytes: The size of what the job reads besides `lake`.
            resumes_ingest: Whether the job completes an interrupted ingest.

        Raises:
            NerlibError: Another run holds the lease, or an interrupted ingest is pending.
        """
        stored_bytes = input_bytes + _measure_lake(lake)
        with apply_small_input_config(self.spark, stored_bytes), WriterLease(lake.root) as lease:
            lake.reload_manifest()
            check_shared_directory(self.spark, lake.root)
            if lake.manifest.staged and not resumes_ingest:
                raise NerlibError(f"a run on {lake.root} was interrupted: repeat it first")
            tables = Tables(self.spark, lake, lease, is_small_lake(lake, input_bytes))
            migrate_lake(tables, self.progress)
            first_shard = _find_first_new_shard(tables)
            yield tables
            lake.staging.delete()
            # `nerlib.lake.run_shards` reads these.
            shards = {"first_shard": first_shard, "next_shard": lake.manifest.tagged_shards}
            record_run(tables, name, {**(settings or {}), **shards}, self.start_time, self.summary)


@contextmanager
def open_job(verbose: bool = False) -> Iterator[Job]:
    """Start Spark, send the package to the executors, and translate errors until the block ends.

    Args:
        verbose: Whether to show Spark's own log.

    Raises:
        NerlibError: Spark cannot start, or fails with a cause that the user can fix.
    """
    if is_connect_mode():
        raise NerlibError(
            "jobs cannot run on Spark Connect: use spark-submit, without --remote or SPARK_REMOTE"
        )
    start_time, progress = datetime.now(UTC), Progress()
    with progress.run_stage("start", "starting Spark"):
        spark = start_session(verbose=verbose)
        prepare_executors(spark)
    with translate_spark_errors():
        yield Job(spark, progress, Summary(Counter(), progress.seconds), start_time)


def is_small_lake(lake: Lake, input_bytes: int = 0) -> bool:
    """Return whether the driver can process `lake`, with `input_bytes` more, without Spark SQL."""
    is_local = lake.root.is_local and "://" not in (lake.manifest.dump_lake or "")
    fits_driver = is_local and input_bytes + _measure_lake(lake) <= MAX_SMALL_LAKE_BYTES
    return fits_driver and has_supported_path(lake) and has_plain_tables(lake)


def _find_first_new_shard(tables: Tables) -> int:
    """During an interrupted retag, `tagged_shards` omits shards that are not new."""
    if tables.manifest.retagging:
        with open_engine(tables) as engine:
            return get_next_shard(engine)
    return tables.manifest.tagged_shards


def _measure_lake(lake: Lake) -> int:
    """Return the bytes of stored text that a job may read, including the dump used for links."""
    dump_lake = lake.manifest.dump_lake
    dump_bytes = measure_table(Location.from_path(dump_lake), "documents") if dump_lake else 0
    return measure_table(lake.root, "documents") + dump_bytes
