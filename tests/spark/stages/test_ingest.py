"""Ingest on the Spark engine. tests/ingest has the cases, which run on DuckDB."""

import json
import re
import shutil
from pathlib import Path

import pyarrow.parquet as pq
from deltalake import DeltaTable
from ingest_samples import BRIDGE, FERRY, HARVEST, MARKET, NOTICE, SCHOOL, add_ids, write_files

from nerlib.ingest import shards
from nerlib.spark import job
from nerlib.spark.jobs import maintenance
from nerlib.spark.jobs.tag_corpus import TagCorpusConfig, tag_corpus
from nerlib.spark.session import override_settings


def edit_word(text):
    return text.replace(text.split()[3], "então", 1)


def test_spark_and_duckdb_write_the_same_tables(
    spark, tmp_path, dump_builder, read_rows, monkeypatch
):
    def build_dump(*pages):
        return dump_builder.build_dump(*(dump_builder.build_page(*page) for page in pages)).decode()

    first_files = {
        "old/news.jsonl": [{"text": text} for text in (FERRY, HARVEST, SCHOOL)],
        "market.jsonl": add_ids(MARKET, section="desporto"),
        "dates.jsonl": [{"text": NOTICE, "date": date} for date in ("05/03/2023", "11/25/2023")],
        "broken.jsonl": f"{json.dumps({'text': BRIDGE, 'date': '1500-04-22'})}\n\n{{broken",
        "wiki.xml": build_dump((1, "Fica em Faro."), (2, "É [[Beja]]."), (3, "#REDIRECT [[Faro]]")),
    }
    second_files = {
        "new/news.jsonl": [{"text": text} for text in (FERRY, edit_word(HARVEST), SCHOOL, SCHOOL)],
        "market.jsonl": add_ids(MARKET, section="local"),
        "broken.jsonl": first_files["broken.jsonl"] + "\n{broken again",
        "wiki.xml": build_dump(
            (1, "Fica em Olhão.", 2),
            (2, "É [[Beja (cidade)|Beja]].", 2),
            (3, "#REDIRECT [[Beja]]", 2),
        ),
    }
    monkeypatch.setattr(shards, "SHARD_CHARACTERS", 200)
    monkeypatch.setattr(shards, "MIN_SHARD_CHARACTERS", 200)
    for files in (first_files, second_files):
        shutil.rmtree(tmp_path / "in", ignore_errors=True)
        write_files(tmp_path / "in", files)
        counts = {}
        for engine, max_bytes in {"duckdb": 1 << 30, "spark": 0}.items():
            monkeypatch.setattr(job, "MAX_SMALL_LAKE_BYTES", max_bytes)
            config = TagCorpusConfig([str(tmp_path / "in")], str(tmp_path / engine), tag=False)
            counts[engine] = tag_corpus(config).counts
        assert counts["spark"] == counts["duckdb"]
        for table in ("documents", "redirects", "rejects", "files"):
            assert read_rows(tmp_path / "spark", table) == read_rows(tmp_path / "duckdb", table)
        if files is first_files:
            data_files = DeltaTable(tmp_path / "spark/documents").file_uris()
            file_shards = [set(pq.read_table(file)["shard"].to_pylist()) for file in data_files]
            assert sorted(file_shards, key=min) == [{0}, {1}]
    expected = {"documents": 2, "replaced": 2, "updated": 1, "duplicates": 1, "rejects": 2}
    assert expected.items() <= counts["spark"].items()


def get_settings(spark):
    # Delta itself sets these on its first write.
    items = spark.conf.getAll.items()
    return {key: value for key, value in items if not re.search("lastCommit|fieldId", key)}


def read_all_files(lake):
    for path in filter(Path.is_file, lake.rglob("*")):
        is_parquet = path.suffix == ".parquet"
        yield path, str(pq.read_table(path).to_pylist() if is_parquet else path.read_bytes())


def test_purge_leaves_no_trace_and_blocks_only_versions(
    spark, tmp_path, dump_builder, read_rows, monkeypatch
):
    url, title = "https://example.org/quintanar", "Quintanar investigada"
    content = {"title": title, "text": f"Zélia Quintanar nega tudo. {FERRY}"}
    secret = content | {"id": url, "url": url, "date": "2024-03-01"}
    lines = [
        json.dumps(secret),
        *map(json.dumps, add_ids(HARVEST, SCHOOL)),
        json.dumps(secret)[:70],
    ]
    pages = (
        dump_builder.build_page(1, "É ela."),
        dump_builder.build_page(2, "#REDIRECT [[Página 1]]"),
    )
    files = {
        "export.jsonl": "\n".join(lines),
        "note.txt": f"Quintanar escreveu: {BRIDGE}",
        "wiki.xml": dump_builder.build_dump(*pages).decode().replace("Página 1", "Quintanar"),
    }
    write_files(tmp_path / "in", files)
    lake, defaults = tmp_path / "lake", "spark.databricks.delta.properties.defaults"
    features = {
        f"{defaults}.{name}": "true" for name in ("enableDeletionVectors", "enableChangeDataFeed")
    }
    with override_settings(spark, features):
        settings_before = get_settings(spark)
        tag_corpus(TagCorpusConfig([str(tmp_path / "in")], str(lake)))
        assert DeltaTable(lake / "mentions").protocol().min_reader_version == 1
        spark.sql(
            f"ALTER TABLE delta.`{lake}/documents` "
            "SET TBLPROPERTIES (delta.enableDeletionVectors = true)"
        )
        where = "concat_ws(' ', title, text) LIKE '%Quintanar%' OR record_id = '1'"
        assert maintenance.delete_documents(str(lake), where, purge=True).counts["deleted"] == 4
        assert get_settings(spark) == settings_before
    assert [path for path, content in read_all_files(lake) if "quintanar" in content.lower()] == []

    lines[0] = json.dumps(secret | {"text": edit_word(secret["text"])})
    shutil.rmtree(tmp_path / "in")
    write_files(tmp_path / "in", {"export.jsonl": add_ids(MARKET, NOTICE)})
    renamed = {
        "a.jsonl": f"{lines[0]}\n{lines[-1]}",
        "b.txt": edit_word(files["note.txt"]),
        "c.xml": files["wiki.xml"],
        "d.txt": files["note.txt"],
        "e.jsonl": json.dumps(content | {"text": f"{content['text']} Fim."}),
    }
    write_files(tmp_path / "in/renamed", renamed)
    # The slowest stage on Spark, which the deletion above and test_resolution.py already run.
    monkeypatch.setattr("nerlib.spark.jobs.tag_corpus.resolve_entities", lambda *_: None)
    counts = tag_corpus(TagCorpusConfig([str(tmp_path / "in")], str(lake))).counts
    assert (counts["documents"], counts["deleted_earlier"]) == (2, 5)
    assert [path for path, content in read_all_files(lake) if "quintanar" in content.lower()] == []
    assert read_rows(lake, "rejects", "reason") == [("not valid JSON",)] * 2
