"""Writes an entity graph as one GEXF file, or as a table of nodes and a table of edges."""

from pathlib import PurePosixPath
from typing import IO

import pyarrow.parquet as pq
from duckdb import DuckDBPyRelation

from nerlib.analysis.csv_output import format_csv
from nerlib.analysis.entity_graph import EntityGraph
from nerlib.analysis.gexf_output import write_gexf
from nerlib.errors import NerlibError
from nerlib.utils.storage import Location

_CSV_BATCH_SIZE, _ROW_GROUP_SIZE = 4096, 1 << 17


def get_graph_format(path: str) -> str:
    """Return `gexf`, `csv` or `parquet`, from the suffix of `path`, or raise `NerlibError`."""
    graph_format = PurePosixPath(path).suffix[1:].lower()
    if graph_format not in ("gexf", "csv", "parquet"):
        raise NerlibError(f'--output must end in .gexf, .csv or .parquet; got "{path}"')
    return graph_format


def write_graph(graph: EntityGraph, path: str) -> list[str]:
    """Write `graph` in the format of `path`, and return the paths of the files.

    The tables for `graph.csv` are `graph-nodes.csv` and `graph-edges.csv`. No existing file is
    replaced until all are complete.
    """
    graph_format = get_graph_format(path)
    if graph_format == "gexf":
        with Location.from_path(path).open_atomic_writer() as file:
            write_gexf(graph, file)
        return [path]
    write_table = _write_csv if graph_format == "csv" else _write_parquet
    stem, _, suffix = path.rpartition(".")
    nodes_path, edges_path = f"{stem}-nodes.{suffix}", f"{stem}-edges.{suffix}"
    with (
        Location.from_path(nodes_path).open_atomic_writer() as nodes_file,
        Location.from_path(edges_path).open_atomic_writer() as edges_file,
    ):
        write_table(graph.nodes, nodes_file)
        write_table(graph.edges, edges_file)
    return [nodes_path, edges_path]


def _write_csv(table: DuckDBPyRelation, file: IO[bytes]) -> None:
    for chunk in format_csv(table.to_arrow_reader(_CSV_BATCH_SIZE)):
        # Gephi reads a backslash as an escape, so a single one could merge two cells.
        file.write(chunk.replace("\\", "\\\\").encode())


def _write_parquet(table: DuckDBPyRelation, file: IO[bytes]) -> None:
    rows = table.to_arrow_reader(_ROW_GROUP_SIZE)
    with pq.ParquetWriter(file, rows.schema, compression="zstd") as writer:
        for batch in rows:
            writer.write_batch(batch)
