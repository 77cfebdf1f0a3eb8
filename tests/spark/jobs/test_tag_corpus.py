import json
import os
import shutil
import signal
import subprocess
import time
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, write_deltalake

from nerlib import NerlibError
from nerlib.lake import Lake
from nerlib.lake.schemas import TABLES
from nerlib.lake.sql import run_query
from nerlib.lake.state import FORMAT
from nerlib.models.artifact import MANIFEST_FILE, WEIGHTS_FILE, ModelArtifact
from nerlib.sources import Document, inputs
from nerlib.spark.jobs import maintenance
from nerlib.spark.jobs.tag_corpus import TagCorpusConfig, tag_corpus

DATA_TABLES = ["documents", "mentions", "entities", "redirects", "rejects", "files"]
NEWS = [
    {"id": "n7", "text": "Vive em Lisboa.", "date": "2023-05-03T23:30:00-03:00"},
    {"id": "n7", "text": "Vive em Lisboa.", "date": "2023-05-03T23:30:00-03:00"},
    "",
    {"id": "n8", "text": "Mora em LISBOA há anos.", "date": "1500-04-22"},
    "{broken",
    {"id": "n8", "text": "Chegou a Recife. Depois voltou a Lisboa e ficou em Lisboa."},
    {"url": "https://example.org", "text": "Nada a dizer.", "date": "ontem"},
]


def to_json_lines(records):
    return "".join(
        f"{record if isinstance(record, str) else json.dumps(record)}\n" for record in records
    )


@pytest.fixture(scope="module")
def first_run(spark, tmp_path_factory, dump_builder):
    """A lake after one run, with its config and summary."""
    directory = tmp_path_factory.mktemp("first")
    (directory / "in").mkdir()
    (directory / "in/news.jsonl").write_text(to_json_lines(NEWS))
    (directory / "in/notes.png").write_text("")
    pages = [
        dump_builder.build_page(1, "Fica no [[Rio Douro|Porto]].", revision=5),
        dump_builder.build_page(1, "Uma versão antiga.", revision=4),
        dump_builder.build_page(2, "Fica em Braga.", revision=5),
        dump_builder.build_page(3, "#REDIRECT [[Página 1]]"),
        dump_builder.build_page(4, "Conversa.", namespace=1),
    ]
    (directory / "in/wiki.xml").write_bytes(dump_builder.build_dump(*pages))
    config = TagCorpusConfig([str(directory / "in")], str(directory / "a lake"), collection="news")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(inputs, "PLAIN_SPLIT_BYTES", 100)
        return config, tag_corpus(config)


@pytest.fixture
def lake(first_run, tmp_path):
    return str(shutil.copytree(first_run[0].output, tmp_path / "lake"))


def get_table_versions(lake):
    return [DeltaTable(f"{lake}/{name}").version() for name in DATA_TABLES]


def test_every_record_is_accounted_for(first_run, read_rows):
    config, summary = first_run
    assert dict(summary.counts) == {
        "documents": 6,
        "words": 28,
        "mentions": 7,
        "unparsed_dates": 1,
        "duplicates": 1,
        "older_revisions": 1,
        "redirects": 1,
        "rejects": 1,
        "pages_that_are_not_articles": 1,
        "files_in_no_known_format": 1,
    }
    assert read_rows(config.output, "rejects", "position") == [(5,)]
    assert read_rows(config.output, "redirects") == [("ptwiki", "Página 3", "Página 1", 1)]
    assert dict(read_rows(config.output, "runs", "counts")[0][0]) == summary.counts


def test_documents_have_ids_dates_and_links(first_run, read_rows):
    rows = read_rows(
        first_run[0].output, "documents", "collection", "record_id", "published", "wiki_links"
    )
    assert rows == [
        ("news", "n7", date(2023, 5, 3), None),
        ("news", "n8", None, None),
        ("news", "n8", date(1500, 4, 22), None),
        ("news", None, None, None),
        ("ptwiki", "1", None, [{"start_char": 8, "end_char": 13, "target": "Rio Douro"}]),
        ("ptwiki", "2", None, []),
    ]


def test_entities_count_each_alias(first_run, read_rows):
    lisbon = ("LOC:lisboa", "Lisboa", "LOC", ["LISBOA", "Lisboa"], 4, 3, [1, 3])
    assert lisbon in read_rows(first_run[0].output, "entities")


def test_other_readers_see_what_spark_sees(spark, first_run, read_rows):
    for name in [*DATA_TABLES, "runs"]:
        delta = DeltaTable(f"{first_run[0].output}/{name}")
        assert delta.protocol().min_reader_version == 1
        assert [field.name for field in delta.schema().fields] == TABLES[name].names
    in_spark = spark.read.format("delta").load(f"{first_run[0].output}/mentions").collect()
    assert sorted(map(tuple, in_spark), key=repr) == read_rows(first_run[0].output, "mentions")


def test_the_same_run_twice_changes_only_runs(first_run, lake, read_rows):
    before = get_table_versions(lake)
    summary = tag_corpus(TagCorpusConfig(first_run[0].inputs, lake, collection="news"))
    assert +summary.counts == {"files_read_before": 2, "files_in_no_known_format": 1}
    assert (get_table_versions(lake), len(read_rows(lake, "runs"))) == (before, 2)
    settings = [json.loads(text) for (text,) in read_rows(lake, "runs", "settings")]
    assert sorted((run["first_shard"], run["next_shard"]) for run in settings) == [(0, 1), (1, 1)]
    summary = tag_corpus(TagCorpusConfig(first_run[0].inputs, lake, collection="news", reread=True))
    assert (summary.counts["unchanged"], summary.counts["documents"]) == (6, 0)
    assert len(read_rows(lake, "rejects")) == 1


def test_refused_run_does_not_modify_the_lake(lake, write_jsonl, tmp_path):
    def get_modification_times():
        return {path: path.stat().st_mtime_ns for path in (tmp_path / "lake").rglob("*")}

    before = get_modification_times()
    for config, message in [
        (TagCorpusConfig(["nowhere.jsonl"], lake), "no such file"),
        (TagCorpusConfig([write_jsonl("{broken")], lake), "no documents"),
        (
            TagCorpusConfig([write_jsonl({"text": "a"}, name="b.jsonl")], lake, model="pampo"),
            "--retag",
        ),
        (TagCorpusConfig([], lake), "--input is required"),
    ]:
        with pytest.raises(NerlibError, match=message):
            tag_corpus(config)
    assert get_modification_times() == before


def test_later_runs_replace_records_and_survive_kills(
    lake, write_jsonl, tmp_path, dump_builder, read_rows, start_process
):
    pages = (
        dump_builder.build_page(1, "Ficava em Faro.", revision=3),
        dump_builder.build_page(2, "Fica em Braga.", revision=9),
    )
    (tmp_path / "wiki.xml").write_bytes(dump_builder.build_dump(*pages))
    news = write_jsonl(
        {"id": "n8", "text": "Mudou-se para Coimbra."},
        {"url": "https://example.org", "text": "Vive em Angola."},
    )
    files, clean = [news, str(tmp_path / "wiki.xml")], shutil.copytree(lake, tmp_path / "clean")
    tag_corpus(TagCorpusConfig(files, str(clean), collection="news"))
    assert set(read_rows(clean, "documents", "record_id", "text", "revision")) == {
        ("1", "Fica no Porto.", 5),
        ("2", "Fica em Braga.", 9),
        ("n7", "Vive em Lisboa.", None),
        ("n8", "Mudou-se para Coimbra.", None),
        (None, "Nada a dizer.", None),
        (None, "Vive em Angola.", None),
    }
    names = ["Angola", "Braga", "Coimbra", "Lisboa", "Porto"]
    assert read_rows(clean, "entities", "name", "mentions") == [(name, 1) for name in names]

    command = ["nerlib", "run", "--collection", "news", "--output", lake, "--input", *files]
    # tests/ingest interrupts the merge after each of its commits.
    for pattern in ["_staging/*/0*.parquet", "mentions/_delta_log/*.json"]:
        kill_on_new_file(start_process(*command), Path(lake), pattern)
        texts = dict(read_rows(lake, "documents", "doc_id", "text"))
        columns = "doc_id", "start_char", "end_char", "text"
        for doc_id, begin, end, text in read_rows(lake, "mentions", *columns):
            assert texts[doc_id][begin:end] == text
    tag_corpus(TagCorpusConfig(files, lake, collection="news"))
    for name in DATA_TABLES:
        assert read_rows(lake, name) == read_rows(clean, name)
    # At most the one commit that the manifest had not recorded is repeated.
    assert sum(get_table_versions(lake)) <= sum(get_table_versions(clean)) + 1


def test_production_settings_resume_after_a_kill_between_commits(
    tmp_path, write_jsonl, read_rows, start_process, pipeline, sample_texts
):
    texts = [
        f"{sample_texts[index % len(sample_texts)]} Edição {index}." for index in range(12_000)
    ]
    path, lake = (
        write_jsonl(*({"id": index, "text": text} for index, text in enumerate(texts))),
        tmp_path / "lake",
    )
    assert Path(path).stat().st_size > 2 << 20
    # Only the shard size is scaled down, so that this input needs several commits.
    program = (
        "from nerlib.ingest import shards; "
        "shards.SHARD_CHARACTERS = shards.MIN_SHARD_CHARACTERS = 300_000; "
        "from nerlib.cli import main; main()"
    )
    command = ["python", "-c", program, "run", "--input", path, "--output", lake]
    environment = {"PYSPARK_SUBMIT_ARGS": "--master local[2] pyspark-shell"}
    job = start_process(*command, **environment)
    while not (lake / "_nerlib.json").exists() or not Lake(lake).manifest.tagged_shards:
        assert job.poll() is None, job.stdout.read()
        time.sleep(0.05)
    os.killpg(job.pid, signal.SIGKILL)
    job.wait()
    expected = pipeline.tag(texts).select(["doc", "start_char", "text", "label"]).to_pylist()
    committed_count = len(read_rows(lake, "mentions", "text"))
    assert 0 < committed_count < len(expected)

    assert start_process(*command, **environment).wait() == 0
    statement = """SELECT record_id::INT, start_char, m.text, label
        FROM mentions m JOIN documents USING (doc_id) ORDER BY ALL"""
    assert select_rows(lake, statement) == [tuple(row.values()) for row in expected]
    assert select_rows(lake, "SELECT counts['mentions'] FROM runs") == [
        (len(expected) - committed_count,)
    ]
    totals = "SELECT count(entity_id) - (SELECT sum(mentions) FROM entities) FROM mentions"
    assert select_rows(lake, totals) == [(0,)]


def test_rereading_into_a_lake_of_format_3_adds_nothing_twice(
    spark, write_jsonl, tmp_path, read_rows
):
    body = "A feira do livro de Viseu abriu com trinta editoras e muitos leitores."
    html = f'<p class="lead" style="width: 640px"><b>{body}</b></p>'
    # What format 3 stored, and the record that it came from.
    cases = [
        (
            {"text": "Vive em Faro.", "published": date(2023, 5, 3)},
            {"text": "Vive em Faro.", "date": "2023-05-03"},
        ),
        (
            {"text": "Vive em Beja.", "published": date(1976, 5, 30)},
            {"text": "Vive em Beja.", "date": "202305031330"},
        ),
        ({"text": html}, {"text": html}),
        (
            {
                "text": "Seca",
                "title": "Seca",
                "metadata": json.dumps({"descricao": NEWS[5]["text"]}),
            },
            {"title": "Seca", "descricao": NEWS[5]["text"]},
        ),
    ]
    path, lake = write_jsonl(*(record for _, record in cases)), tmp_path / "lake"
    origin = {"source": Path(path).as_uri(), "collection": Path(path).as_uri(), "shard": 0}
    rows = [
        origin | row | {"doc_id": Document(row["text"], title=row.get("title")).content_hash}
        for row, _ in cases
    ]
    schema = pa.schema(list(TABLES["documents"])[:-2])
    write_deltalake(lake / "documents", pa.Table.from_pylist(rows, schema))
    (lake / "_nerlib.json").write_text('{"format": 3}')
    counts = tag_corpus(TagCorpusConfig([path], str(lake), tag=False)).counts
    assert (counts["unchanged"], counts["documents"], counts["replaced"]) == (1, 3, 3)
    assert (rows[0]["doc_id"],) in read_rows(lake, "documents", "doc_id")


def kill_on_new_file(process, directory, pattern):
    before = set(directory.glob(pattern))
    while not set(directory.glob(pattern)) - before:
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.005)
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def test_second_writer_stops_with_a_plain_message(lake, write_jsonl, read_rows, start_process):
    files = [write_jsonl({"text": "Vive em Angola."})]
    writer = start_process("nerlib", "run", "--output", lake, "--input", *files)
    while not any(Path(lake).glob("_claims/*.json")):
        assert writer.poll() is None
        time.sleep(0.01)
    with pytest.raises(NerlibError, match="another run is writing"):
        tag_corpus(TagCorpusConfig(files, lake))
    assert writer.wait() == 0
    assert read_rows(lake, "mentions", "text").count(("Angola",)) == 1


def test_control_characters_foreign_texts_and_month_first_dates(lake, write_jsonl, read_rows):
    english = "The council met in London on Monday and voted to close the old bridge for good."
    unusual = write_jsonl(
        {"id": "a", "text": "\ud800 \0\x1b Vive em Angola.", "date": "05/03/2023"},
        {"id": "b", "text": "x" * 1_000_000, "date": "11/25/2023"},
        {"id": "c", "text": english},
    )
    counts = tag_corpus(TagCorpusConfig([unusual], lake)).counts
    assert (counts["documents"], counts["mentions"], counts["rejects"]) == (3, 1, 0)
    assert set(read_rows(lake, "documents", "record_id", "language", "published")) >= {
        ("a", "pt", date(2023, 5, 3)),
        ("b", "pt", date(2023, 11, 25)),
        ("c", "en", None),
    }


def test_deleted_documents_stay_deleted_and_can_be_purged(spark, first_run, lake, read_rows):
    assert (
        maintenance.delete_documents(lake, "text LIKE '%Recife%'", purge=True).counts["deleted"]
        == 1
    )
    for file in filter(Path.is_file, Path(lake).glob("[a-z]*/**/*")):
        content = (
            pq.read_table(file).to_pylist() if file.suffix == ".parquet" else file.read_bytes()
        )
        assert "Recife" not in str(content), file
    assert ("Lisboa", 2) in read_rows(lake, "entities", "name", "mentions")
    counts = tag_corpus(
        TagCorpusConfig(first_run[0].inputs, lake, collection="news", reread=True)
    ).counts
    assert (counts["deleted_earlier"] > 0, counts["documents"]) == (True, 0)
    # delta-rs wrote the checkpoint, which is all that remains of the log.
    assert spark.read.format("delta").load(f"{lake}/documents").count() == 5
    with pytest.raises(NerlibError, match=r"--where: .*nonsense"):
        maintenance.delete_documents(lake, "nonsense = 1")


def test_incremental_run_updates_entities_and_triggers_compaction(lake, write_jsonl, read_rows):
    edit_manifest(lake, writes_since_compaction=maintenance.WRITES_BETWEEN_COMPACTIONS - 1)
    tag_corpus(
        TagCorpusConfig([write_jsonl({"text": "Vive em Angola. Mora em LISBOA há anos."})], lake)
    )
    entities = read_rows(lake, "entities")
    assert ("LOC:lisboa", "Lisboa", "LOC", ["LISBOA", "Lisboa"], 5, 4, [2, 3]) in entities
    assert [row[1] for row in entities] == ["Angola", "Braga", "Lisboa", "Porto", "Recife"]
    assert {len(DeltaTable(f"{lake}/{name}").file_uris()) for name in DATA_TABLES} == {1}
    assert (len(read_rows(lake, "documents")), len(read_rows(lake, "mentions"))) == (7, 9)


def test_compact_merges_files_and_keeps_rows(spark, lake, read_rows):
    before = read_rows(lake, "mentions")
    mentions = spark.read.format("delta").load(f"{lake}/mentions")
    mentions.repartition(3).write.format("delta").save(f"{lake}/mentions", mode="overwrite")
    counts = maintenance.compact_lake(lake).counts
    assert counts["files_before"] - counts["files_after"] >= 2
    assert len(DeltaTable(f"{lake}/mentions").file_uris()) == 1
    assert read_rows(lake, "mentions") == before


def test_full_disk_is_a_clear_error_and_the_next_run_completes(
    first_run, write_jsonl, tmp_path, read_rows
):
    (disk := tmp_path / "disk").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "none", disk]).returncode:
        pytest.skip("needs the right to mount a small disk")
    try:
        lake = shutil.copytree(first_run[0].output, disk / "lake")
        (disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).free - 60_000))
        config = TagCorpusConfig([write_jsonl({"text": "Vive em Angola."})], str(lake))
        with pytest.raises(NerlibError, match="a disk is full"):
            tag_corpus(config)
        (disk / "filler").unlink()
        subprocess.run(["mount", "-o", "remount,ro", disk], check=True)
        with pytest.raises(NerlibError, match="cannot be written"):
            tag_corpus(config)
        subprocess.run(["mount", "-o", "remount,rw", disk], check=True)
        tag_corpus(config)
        assert (len(read_rows(lake, "documents")), len(read_rows(lake, "mentions"))) == (7, 8)
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)


def test_retag_needs_only_the_documents_and_is_remembered(lake, write_jsonl, read_rows):
    tag_corpus(TagCorpusConfig([write_jsonl({"text": "Vive em Angola."})], lake, tag=False))
    assert len(read_rows(lake, "mentions")) == 7
    tag_corpus(TagCorpusConfig([], lake, model="pampo", retag=True))
    assert set(read_rows(lake, "mentions", "label")) == {("NAME",)}
    assert ("NAME:angola",) in read_rows(lake, "entities", "entity_id")
    assert json.loads((Path(lake) / "_nerlib.json").read_text())["model"] == "pampo"


def test_lake_of_format_1_opens_and_keeps_its_model_until_a_retag(
    spark, lake, write_jsonl, tmp_path
):
    rows = partial(select_rows, lake)
    downgrade_to_format_1(spark, lake)
    before = rows("SELECT * FROM mentions ORDER BY ALL")
    assert [len(row) for row in before] == [len(TABLES["mentions"])] * 7
    text = "Ontem, em Angola, a Xarvel pagou 2 milhões de reais."
    tag_corpus(TagCorpusConfig([write_jsonl({"text": text, "date": "2017-05-10"})], lake))
    assert Lake(lake).manifest.format == FORMAT
    assert rows("SELECT * FROM mentions WHERE shard = 0 ORDER BY ALL") == before
    assert rows("SELECT count(value) FROM mentions") == [(0,)]
    assert spark.read.format("delta").load(f"{lake}/mentions").columns == TABLES["mentions"].names

    (tmp_path / "mine.txt").write_text("[names BRAND]\nXarvel\n")
    tag_corpus(TagCorpusConfig([], lake, retag=True, lexicon=str(tmp_path / "mine.txt")))
    large = "unit = 'BRL' AND TRY_CAST(value AS DOUBLE) > 1e6"
    assert rows(f"SELECT text, number FROM mentions WHERE {large}") == [
        ("2 milhões de reais", "plural")
    ]
    assert rows("SELECT text FROM mentions WHERE value LIKE '2017-05%'") == [("Ontem",)]
    assert rows("SELECT name FROM entities WHERE label = 'BRAND'") == [("Xarvel",)]


def test_lake_of_format_2_opens_and_gains_nested_mentions(spark, lake, write_jsonl):
    for name, last in {"documents": "language", "mentions": "val_norm", "files": "stamp"}.items():
        drop_columns_after(spark, f"{lake}/{name}", last)
    edit_manifest(lake, format=2)
    assert select_rows(lake, "SELECT count(*), count(embedded[1].text) FROM mentions") == [(7, 0)]
    news = write_jsonl({"text": "O presidente de Angola chegou."})
    tag_corpus(TagCorpusConfig([news], lake, model="harem", retag=True))
    assert Lake(lake).manifest.format == FORMAT
    inner = "SELECT embedded[1].text, embedded[1].subtipo FROM mentions WHERE embedded IS NOT NULL"
    assert select_rows(lake, inner) == [("Angola", "PAIS")]


def select_rows(lake, sql):
    with run_query(Lake(lake), sql) as result:
        return [tuple(row.values()) for row in result.read_all().to_pylist()]


def drop_columns_after(spark, path, last_column):
    rows = spark.read.format("delta").load(path)
    writer = rows.select(rows.columns[: rows.columns.index(last_column) + 1]).write.format("delta")
    writer.option("overwriteSchema", True).save(path, mode="overwrite")


def edit_manifest(path, **changes):
    lake = Lake(path)
    lake.update_manifest(replace(lake.manifest, **changes))


def downgrade_to_format_1(spark, path):
    """Format 1 had fewer columns and no `files`, and its model had no expressions."""
    for name, last in {"documents": "shard", "mentions": "shard", "entities": "documents"}.items():
        drop_columns_after(spark, f"{path}/{name}", last)
    shutil.rmtree(f"{path}/files")
    lake, manifest = Lake(path), {"format": 1, "name": "standard", "head": "standard"}
    lists = "abbreviations connectors generations honorifics institutions pos_patterns"
    lists += " states stop_words term_patterns titles"
    files = ModelArtifact.load("standard").files
    file_names = [WEIGHTS_FILE, *(f"lexicons/{name}.txt" for name in lists.split())]
    model = ModelArtifact(
        {name: files[name] for name in file_names} | {MANIFEST_FILE: json.dumps(manifest).encode()}
    )
    model.save(lake.get_model_directory(model.digest))
    edit_manifest(path, format=1, model_digest=model.digest)
