"""Reads and writes a lake's Delta tables as DataFrames."""

import uuid
from dataclasses import dataclass

import pyarrow as pa
from delta.tables import DeltaTable
from pyspark.sql import Column, DataFrame, Observation, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType

from nerlib.lake import Lake, commits
from nerlib.lake.lease import WriterLease
from nerlib.lake.schemas import TABLE_PROPERTIES, TABLES
from nerlib.lake.state import FORMAT, Manifest
from nerlib.sources.language import PORTUGUESE
from nerlib.utils.storage import Location


@dataclass(frozen=True)
class Tables:
    """The tables of a leased lake. Each write first checks that the lease is still held.

    If the lake `is_small`, the driver reads and writes the Delta logs itself: in the JVM, each
    commit costs seconds.
    """

    spark: SparkSession
    lake: Lake
    lease: WriterLease
    is_small: bool

    @property
    def manifest(self) -> Manifest:
        return self.lake.manifest

    def update_manifest(self, manifest: Manifest) -> None:
        self.lease.check_held()
        self.lake.update_manifest(manifest)

    def list_names(self) -> list[str]:
        """Return the names of the tables that exist."""
        return [*filter(self.lake.has_table, TABLES)]

    def get_path(self, name: str) -> str:
        return to_hadoop_path(self.lake.root / name)

    def get_delta_table(self, name: str) -> DeltaTable:
        """Return the table `name`, for a change that is about to be committed."""
        self.lease.check_held()
        return DeltaTable.forPath(self.spark, self.get_path(name))

    def read(self, name: str) -> DataFrame:
        if not (self.is_small and self.lake.has_table(name)):
            return read_table(self.spark, self.lake, name)
        files = map(Location.from_path, commits.list_data_files(self.lake, name))
        return read_parquet(self.spark, *files, schema=from_arrow_schema(TABLES[name]))

    def append(self, name: str, rows: DataFrame) -> None:
        if self.is_small:
            commits.append_from_directory(self.lake, name, self._stage_table_rows(name, rows))
        else:
            self._write(name, rows, "append")

    def append_arrow(self, name: str, rows: pa.Table) -> None:
        if self.is_small:
            self.lease.check_held()
            commits.append_rows(self.lake, name, rows.to_reader())
        else:
            self.append(name, self.spark.createDataFrame(rows))

    def overwrite(self, name: str, rows: DataFrame, where: str | None = None) -> int:
        """Replace the table's rows, or those that match `where`, and return the new row count."""
        observation, options = Observation(), {"replaceWhere": where} if where else {}
        observed = rows.observe(observation, F.count("*").alias("row_count"))
        if self.is_small:
            directory = self._stage_table_rows(name, observed)
            commits.overwrite_from_directory(self.lake, name, directory, where)
        else:
            self._write(name, observed, "overwrite", **options)
        return observation.get.get("row_count", 0)

    def commit_schema(self, name: str) -> None:
        """Commit no rows, which creates the table `name` or adds its missing columns."""
        if self.is_small:
            self.append_arrow(name, pa.Table.from_batches([], TABLES[name]))
        else:
            self._write(name, _create_empty_frame(self.spark, name), "append", mergeSchema="true")

    def create_if_missing(self, name: str) -> None:
        if not self.lake.has_table(name):
            self.commit_schema(name)

    def materialize(self, rows: DataFrame) -> DataFrame:
        """Return a copy of `rows` on disk, which survives table changes and lost executors."""
        return read_parquet(self.spark, self._stage(rows), schema=rows.schema)

    def _stage(self, rows: DataFrame) -> Location:
        directory = self.lake.staging / f"materialized-{uuid.uuid4().hex}"
        rows.write.parquet(to_hadoop_path(directory))
        return directory

    def _stage_table_rows(self, name: str, rows: DataFrame) -> Location:
        directory = self._stage(rows.to(from_arrow_schema(TABLES[name])))
        self.lease.check_held()
        return directory

    def _write(self, name: str, rows: DataFrame, mode: str, **options: str) -> None:
        self.lease.check_held()
        if not self.lake.has_table(name):
            options |= TABLE_PROPERTIES
        writer = rows.to(from_arrow_schema(TABLES[name])).write.format("delta")
        writer.mode(mode).options(**options).save(self.get_path(name))


def read_table(spark: SparkSession, lake: Lake, name: str) -> DataFrame:
    """Return the table `name` with this format's columns. A missing table reads as empty."""
    if not lake.has_table(name):
        return _create_empty_frame(spark, name)
    table = spark.read.format("delta").load(to_hadoop_path(lake.root / name))
    if lake.manifest.format == FORMAT:
        return table
    missing = [
        field for field in from_arrow_schema(TABLES[name]) if field.name not in table.columns
    ]
    return table.withColumns({field.name: F.lit(None).cast(field.dataType) for field in missing})


def read_parquet(
    spark: SparkSession, *locations: Location, schema: StructType | None = None
) -> DataFrame:
    """Read the Parquet files at `locations`, whose paths may contain glob characters."""
    reader = spark.read.option("__globPaths__", "false")
    return (reader.schema(schema) if schema else reader).parquet(*map(to_hadoop_path, locations))


def is_portuguese() -> Column:
    """Return whether a document is tagged. Those of lake format 1 have no `language`."""
    return F.coalesce("language", F.lit(PORTUGUESE)) == PORTUGUESE


def to_hadoop_path(location: Location) -> str:
    """Return an unescaped URI. Hadoop would resolve a bare path on the cluster's file system."""
    return f"file:{location}" if location.is_local else location.name.replace("s3://", "s3a://", 1)


def _create_empty_frame(spark: SparkSession, name: str) -> DataFrame:
    # createDataFrame would start a Python worker.
    fields = from_arrow_schema(TABLES[name])
    nulls = [F.lit(None).cast(field.dataType).alias(field.name) for field in fields]
    return spark.range(1).select(*nulls).limit(0)
