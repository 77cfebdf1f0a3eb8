import csv
import io
import random

import duckdb
import networkx as nx
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from lake_builder import LakeBuilder
from typer.testing import CliRunner

import nerlib
from nerlib.analysis.entity_graph import EntityGraph
from nerlib.analysis.gexf_output import write_gexf
from nerlib.analysis.graph_export import write_graph
from nerlib.cli import app
from nerlib.errors import NerlibError

ANA, RUI, ACME = "PER:ana tarvel", "PER:rui tarvel", "ORG:acme"
REPRINTED = "[PER Ana Tarvel] e [PER Rui Tarvel] na [ORG Acme]. [PER Rui Tarvel] e [PER Aninha]."
# Each is a document's index, the indices of two of its mentions, and their relation.
STATEMENTS = [
    *[(index, 0, 1, "relacao_familiar") for index in (0, 1, 2)],
    (0, 0, 2, "vinculo_inst"),
    (0, 0, 2, "outrarel"),
    (0, 0, 4, "ident"),
    (2, 0, 2, "vinculo_inst"),
    (2, 0, 3, "relacao_familiar"),
]


def build_long_lists():
    """Return sentences with more names than the pair distance, some repeated, generic or hidden."""
    names = [f"[LOC Vila {number}]" for number in range(25)] + ["[ORG Governo]", "[PER Oculto]"]
    generator = random.Random(0)
    sentences = [", ".join(generator.choices(names, k=18)) for _ in range(6)]
    return ". ".join(sentences[:3]), ". ".join(sentences[3:])


@pytest.fixture(scope="module")
def builder(tmp_path_factory):
    builder = LakeBuilder(tmp_path_factory.mktemp("lake"))
    builder.add(REPRINTED, published="2020-01-01")
    builder.add(REPRINTED, published="2021-01-01", collection="blog")
    builder.add("[PER Rui Tarvel], [PER Aninha], [ORG Governo] e [PER Oculto].", collection="blog")
    builder.add(*build_long_lists(), "[PER Sozinho] saiu.")
    for index, subject, object_, relation in STATEMENTS:
        builder.relate(index, subject, relation, object_, score=0.5 + index / 8)
    builder.publish({"ORG:governo": ("ORG:governo", "generic")})
    nerlib.correct_lake(builder.path, "merge Ana Tarvel | Aninha\nhide Oculto\nrename Acme | =A\\")
    return builder


def run_export(builder, output, *options):
    arguments = ["export", str(builder.path), "--output", str(output), *options]
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


def list_counts(builder):
    return builder.query(
        """SELECT canonical_id, other_canonical_id, sentences, documents FROM cooccurrences
        WHERE canonical_id < other_canonical_id ORDER BY ALL"""
    )


def test_gexf_has_each_pair_of_cooccurrences_view_once(builder, tmp_path):
    stdout = run_export(builder, tmp_path / "graph.gexf")
    graph = nx.read_gexf(tmp_path / "graph.gexf")
    edges = [
        (*sorted(pair), data["sentences"], data["documents"])
        for *pair, data in graph.edges(data=True)
    ]
    assert type(graph) is nx.Graph
    assert sorted(edges) == list_counts(builder)
    assert stdout.startswith(f"{len(graph)} nodes and {len(edges)} edges")
    assert graph.edges[ANA, RUI] | {"id": 0} == {
        "id": 0,
        "weight": 2,
        "documents": 2,
        "sentences": 3,
    }
    assert graph.nodes[ANA] == {
        "label": "Ana Tarvel",
        "entity_label": "PER",
        "documents": 2,
        "mentions": 3,
        "wiki_title": "",
    }
    assert not {"ORG:governo", "PER:oculto", "PER:sozinho"} & {*graph}


def test_lake_without_resolution_equals_its_view(tmp_path):
    builder = LakeBuilder(tmp_path / "lake").add(REPRINTED, REPRINTED, links={ANA: "Ana"})
    builder.write()
    run_export(builder, tmp_path / "graph.PARQUET")
    columns = ["source", "target", "sentences", "documents"]
    edges = pq.read_table(tmp_path / "graph-edges.PARQUET", columns=columns).to_pylist()
    assert [(*edge.values(),) for edge in edges] == list_counts(builder)
    node_ids = pq.read_table(tmp_path / "graph-nodes.PARQUET")["id"].to_pylist()
    assert node_ids == [ACME, "PER:aninha", RUI, "wiki:Ana"]
    with pytest.raises(NerlibError, match="nerlib relate"):
        run_export(builder, tmp_path / "graph.gexf", "--edges", "relations")


def test_relations_are_directed_and_symmetric_ones_are_one_edge(builder, tmp_path):
    run_export(builder, tmp_path / "graph.gexf", "--edges", "relations")
    graph = nx.read_gexf(tmp_path / "graph.gexf")
    assert type(graph) is nx.MultiDiGraph
    assert [
        (*pair, data["label"], data["documents"], data["score"], data["is_symmetric"])
        for *pair, data in graph.edges(data=True)
    ] == [
        (ANA, ACME, "outrarel", 1, 0.5, False),
        (ANA, ACME, "vinculo_inst", 1, 0.5, False),
        (ANA, RUI, "relacao_familiar", 2, 0.75, True),
    ]


def test_csv_counts_reprint_whose_original_is_filtered_out(builder, tmp_path):
    run_export(builder, tmp_path / "graph.csv", "--since", "2021")
    assert (tmp_path / "graph-edges.csv").read_text().splitlines() == [
        "source,target,type,weight,documents,sentences",
        f"{ACME},{ANA},Undirected,1,1,1",
        f"{ACME},{RUI},Undirected,1,1,1",
        f"{ANA},{RUI},Undirected,1,1,2",
    ]
    with (tmp_path / "graph-nodes.csv").open(newline="") as file:
        labels = [row["label"] for row in csv.DictReader(file, escapechar="\\")]  # as in Gephi
    assert labels == ["'=A\\", "Ana Tarvel", "Rui Tarvel"]


@pytest.mark.parametrize(
    "options", [["--label", "per"], ["--collection", "BLOG", "--min-documents", "2"]]
)
def test_options_remove_edges_and_their_nodes(builder, tmp_path, options):
    run_export(builder, tmp_path / "graph.gexf", *options)
    graph = nx.read_gexf(tmp_path / "graph.gexf")
    assert [*graph] == [ANA, RUI]
    assert [*graph.edges(data="sentences")] == [(ANA, RUI, 3)]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [("graph.xml", [], "must end in"), ("graph.csv", ["--label", "PESSOA"], "use LOC, ORG, PER")],
)
def test_invalid_option_writes_nothing(builder, tmp_path, name, options, message):
    with pytest.raises(NerlibError, match=message):
        run_export(builder, tmp_path / name, *options)
    assert [*tmp_path.iterdir()] == []


def test_failed_write_keeps_both_earlier_tables(tmp_path):
    paths = [tmp_path / "graph-edges.csv", tmp_path / "graph-nodes.csv"]
    for path in paths:
        path.write_text("earlier")
    graph = EntityGraph(duckdb.sql("SELECT 1"), duckdb.sql("SELECT error('full')"), 1, 1, False)
    with pytest.raises((duckdb.Error, OSError), match="full"):
        write_graph(graph, str(tmp_path / "graph.csv"))
    assert {path: path.read_text() for path in tmp_path.iterdir()} == dict.fromkeys(
        paths, "earlier"
    )


@settings(max_examples=15)
@given(
    st.lists(st.text('aã u01\\<&"\n\t\x00\x01\x85\uffff😀', min_size=1), min_size=1, unique=True)
)
@example(["\x01", "\x02", "\\u0001", "\ufffe", "\x00", "a\nb", "a b", "<\"AT&T'>"])
def test_gexf_keeps_any_ids_distinct(ids):
    nodes = duckdb.from_arrow(pa.table({"id": ids, "label": ids}))
    edges = nodes.project("id AS source, id AS target, '' AS type")
    file = io.BytesIO()
    write_gexf(EntityGraph(nodes, edges, len(ids), len(ids), False), file)
    graph = nx.read_gexf(io.BytesIO(file.getvalue()))
    assert len(graph) == graph.number_of_edges() == len(ids)
    assert {text for text in ids if text.isprintable() and "\\u" not in text} <= {*graph}
