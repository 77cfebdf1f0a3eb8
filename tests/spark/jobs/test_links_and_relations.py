"""Links, relations and views, on one lake."""

import re
import shutil
from datetime import date

import pytest
from deltalake import DeltaTable
from typer.testing import CliRunner

import nerlib
import nerlib.spark
from nerlib import NerlibError
from nerlib.cli import app
from nerlib.lake import Lake
from nerlib.lake.lease import WriterLease
from nerlib.lake.views import VIEWS
from nerlib.spark.engine import SparkEngine
from nerlib.spark.jobs.extract_relations import extract_relations
from nerlib.spark.jobs.link_entities import link_entities
from nerlib.spark.jobs.maintenance import delete_documents
from nerlib.spark.jobs.tag_corpus import TagCorpusConfig, tag_corpus
from nerlib.spark.runtime.progress import Progress
from nerlib.spark.session import apply_small_input_config
from nerlib.spark.stages.linking.link_index import load_link_index
from nerlib.spark.stages.linking.linker import link_pending_shards
from nerlib.spark.tables import Tables


def query_rows(lake, sql):
    return {tuple(row.values()) for row in nerlib.sql(lake, sql).to_pylist()}


def get_linked_titles(lake, record_id):
    joined = "links JOIN documents USING (doc_id)"
    return {*query_rows(lake, f"SELECT wiki_title FROM {joined} WHERE record_id = '{record_id}'")}


def test_context_disambiguates_city_and_club(linked_lake):
    assert get_linked_titles(linked_lake, "club") == {("Futebol Clube do Porto",)}
    # Braga has no page and few links, so it is not linked.
    assert get_linked_titles(linked_lake, "city") == {("Porto",)}


def test_missing_pages_and_redirects_are_inferred_from_links(linked_lake):
    assert get_linked_titles(linked_lake, "part") == {("Alemanha",)}


def test_links_are_equal_in_spark_and_duckdb(spark, linked_lake, tmp_path):
    lake, session = Lake(shutil.copytree(linked_lake, tmp_path / "lake")), spark.newSession()
    shutil.rmtree(tmp_path / "lake/_links")
    with WriterLease(lake.root) as lease, apply_small_input_config(session, 0):
        engine = SparkEngine(Tables(session, lake, lease, is_small=False))
        assert link_pending_shards(engine, Progress()) > 0
        candidate_count = session.table("candidates").count()
        load_link_index(engine)
        assert session.table("candidates").count() == candidate_count
    assert query_rows(lake.root.name, "FROM links") == query_rows(linked_lake, "FROM links")


def test_views_merge_names_of_one_page_and_count_reprints_once(linked_lake):
    sql = "SELECT name, wiki_title, documents, original_documents FROM linked_entities"
    assert query_rows(linked_lake, sql) >= {
        ("Estados Unidos", "Estados Unidos", 3, 2),
        ("Ana Silva", None, 2, 1),
    }
    sql = "SELECT month, documents FROM entities_by_month WHERE name = 'Ana Silva'"
    assert query_rows(linked_lake, sql) == {(date(2026, 1, 1), 1)}


def test_relations_have_mention_offsets_and_evidence(linked_lake):
    query = """SELECT subject_id, relation, object_id, text[subject_start + 1 : subject_end],
        text[object_start + 1 : object_end], contains(text, evidence)
        FROM relations JOIN documents USING (doc_id)"""
    family_relation, birth_relation = (
        ("PER:zélia quintanar", "relacao_familiar"),
        ("PER:machado de assis", "data_nascimento"),
    )
    assert query_rows(linked_lake, query) >= {
        (*family_relation, "PER:otávio brandel", "Zélia Quintanar", "Otávio Brandel", True),
        (*birth_relation, "TIME:1839-06-21", "Machado de Assis", "21 de junho de 1839", True),
    }


@pytest.mark.parametrize("view", VIEWS)
def test_views_are_equal_in_spark_and_duckdb(spark, linked_lake, view):
    if view == next(iter(VIEWS)):
        nerlib.spark.open_lake(spark, linked_lake)
    spark_rows = [tuple(row) for row in spark.sql(f"SELECT * FROM {view}").collect()]
    assert spark_rows
    assert set(spark_rows) == query_rows(linked_lake, f"FROM {view}")
    assert len(spark_rows) == len(set(spark_rows))


def test_documented_queries_return_rows(linked_lake, repository_root):
    queries = re.findall(
        r"```sql\n(.*?)```", (repository_root / "docs/queries.md").read_text(), re.S
    )
    assert len(queries) >= 8
    assert [query for query in queries if not query_rows(linked_lake, query)] == []


def test_later_runs_update_links_and_relations_and_keep_min_score(
    linked_lake, tmp_path, write_jsonl
):
    lake = str(shutil.copytree(linked_lake, tmp_path / "lake"))
    version = DeltaTable(f"{lake}/relations").version()
    assert extract_relations(lake).counts["relations"] == 0
    assert DeltaTable(f"{lake}/relations").version() == version

    relations_query = "SELECT doc_id, subject_start, relation, object_start, score FROM relations"
    default_relations = query_rows(lake, relations_query)
    result = CliRunner().invoke(app, ["relate", "--lake", lake, "--min-score", "0.1"])
    assert result.exit_code == 0, result.exception
    all_relations = query_rows(lake, relations_query)
    assert all_relations > default_relations
    assert all(0.1 <= score < 0.8 for *_, score in all_relations - default_relations)
    assert f" {len(all_relations):,}  relations" in result.stdout

    changed = write_jsonl({"id": "usa", "text": "Zélia Quintanar nasceu em Portugal."})
    counts = tag_corpus(TagCorpusConfig([changed], lake, collection="news")).counts
    assert (counts["relations"], counts["links"]) == (1, 1)
    assert Lake(lake).manifest.resolved
    subject_query = "SELECT relation FROM relations WHERE subject_id LIKE '%quintanar'"
    assert query_rows(lake, subject_query) == {("natural_de",)}
    assert get_linked_titles(lake, "usa") == {("Portugal",)}

    tag_corpus(TagCorpusConfig([], lake, model="harem", retag=True))
    referenced_ids = "SELECT entity_id FROM links UNION SELECT subject_id FROM relations"
    assert query_rows(lake, referenced_ids) <= query_rows(lake, "SELECT entity_id FROM entities")
    assert query_rows(lake, subject_query) == {("natural_de",)}
    assert get_linked_titles(lake, "first") == {("Estados Unidos",)}
    assert 0.1 <= min(score for *_, score in query_rows(lake, relations_query)) < 0.8


def test_dump_can_be_in_another_lake(linked_lake, tmp_path, write_jsonl):
    lake, names = str(tmp_path / "lake"), ", ".join(f"Ana Silva{n} Brandel" for n in range(2000))
    news = write_jsonl({"id": "usa", "text": "Vive nos EUA."}, {"text": f"Assinam: {names}."})
    tag_corpus(TagCorpusConfig([news], lake, tag=False))
    for job in (link_entities, extract_relations):
        with pytest.raises(NerlibError, match="has no mentions: first run `nerlib run"):
            job(lake)
    tag_corpus(TagCorpusConfig([], lake, retag=True))
    with pytest.raises(NerlibError, match=r"holds no Wikipedia dump: first run .* --dump"):
        link_entities(lake)
    dump = shutil.copytree(linked_lake, tmp_path / "dump")
    link_entities(lake, dump=str(dump))
    dump.rename(tmp_path / "moved")
    tag_corpus(TagCorpusConfig([], lake, retag=True))
    assert get_linked_titles(lake, "usa") == {("Estados Unidos",)}
    ((pair_count, max_length),) = query_rows(
        lake, "SELECT count(*), max(length(sentence)) FROM mention_pairs"
    )
    assert 2000 < pair_count <= 10 * len(nerlib.sql(lake, "FROM mentions"))
    assert max_length < 1500

    assert (tmp_path / "lake/_links").exists()
    (Lake(lake).explorer_directory / "index.duckdb").write_bytes(b"Estados Unidos")
    delete_documents(lake, "record_id = 'usa'", purge=True)
    assert not (tmp_path / "lake/_links").exists()
    assert not Lake(lake).explorer_directory.exists()
    assert Lake(lake).manifest.resolved
