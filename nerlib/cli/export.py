"""`nerlib export`: writes the entity graph of a lake for Gephi, networkx and other tools."""

from enum import StrEnum
from typing import Annotated

import typer

from nerlib.cli.options import Collections, ExcludedCollections, LakePath, Since, Until
lazy from nerlib.analysis.entity_graph import open_entity_graph
lazy from nerlib.analysis.filters import Filters
lazy from nerlib.analysis.graph_export import get_graph_format, write_graph
lazy from nerlib.lake import Lake


class EdgeType(StrEnum):
    COOCCURRENCES = "cooccurrences"
    RELATIONS = "relations"


def export_graph(
    lake: LakePath,
    output: Annotated[
        str, typer.Option(metavar="PATH", help="File to write: .gexf, .csv or .parquet.")
    ] = "graph.gexf",
    edges: Annotated[
        EdgeType, typer.Option(case_sensitive=False, help="What connects two entities.")
    ] = EdgeType.COOCCURRENCES,
    min_documents: Annotated[
        int, typer.Option(min=1, metavar="N", help="Minimum number of documents of an edge.")
    ] = 1,
    labels: Annotated[
        list[str] | None,
        typer.Option("--label", metavar="LABEL", help="Keep only this label. Repeatable."),
    ] = None,
    collections: Collections = None,
    excluded_collections: ExcludedCollections = None,
    since: Since = None,
    until: Until = None,
) -> None:
    """Write the entity graph as GEXF, or as tables of nodes and edges."""
    get_graph_format(output)  # fails before the slow queries
    with open_entity_graph(
        Lake(lake),
        Filters.parse(collections, excluded_collections, since, until),
        use_relations=edges == EdgeType.RELATIONS,
        labels=labels or (),
        min_documents=min_documents,
    ) as graph:
        paths = write_graph(graph, output)
    print(f"{graph.node_count:,} nodes and {graph.edge_count:,} edges: {', '.join(paths)}")
