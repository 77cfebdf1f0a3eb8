import json
import os
from datetime import UTC, datetime

import pyarrow as pa
import pytest
from deltalake import write_deltalake
from lake_builder import LakeBuilder
from typer.testing import CliRunner

import nerlib
from nerlib.cli import app
from nerlib.lake.schemas import RUNS

NEW_DOCUMENT = "Choveu. [PER JOAO TARVEL] viu [PER Oculto]. [PER Tarvel=João Tarvel] saiu."
NAMES = ["joão tarvél", "João Tarvel", "Tarvel", "Brasil", "ACME nova", "org:Porto", "Oculto", "Zé"]


def run_watch(lake, *arguments):
    return CliRunner().invoke(app, ["watch", str(lake), *arguments], catch_exceptions=False)


def list_mentions(result, watched_name):
    rows = json.loads(result.stdout)
    return [(row["entity"], row["text"]) for row in rows if row["watched_name"] == watched_name]


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    builder = LakeBuilder(tmp_path_factory.mktemp("lake"))
    builder.add("[PER João Tarvel] e [PER Joca] na [ORG Acme].", published="2020-05-01")
    builder.add("[PER Rui Tarvel] chegou. [PER Tarvel=Rui Tarvel] saiu.", published="2020-04-01")
    builder.add("[ORG Banco do Brasil], ou [ORG Brasil=Banco do Brasil].", published="2020-03-01")
    builder.add(*["[LOC Brasil]."] * 10, "[ORG Porto] no [LOC Porto].", published="2020-02-01")
    builder.add(NEW_DOCUMENT, published="2019-01-01", title="=Chuva", url="u", shard=1)
    for mention in builder.rows["mentions"][-3:]:
        mention["shard"] = 1
    builder.publish({"PER:joao tarvel": ("PER:joão tarvel", "spelling")})
    nerlib.correct_lake(
        builder.path, "merge João Tarvel | Joca\nhide Oculto\nrename Acme | Acme Nova"
    )
    runs = [
        {
            "run_id": f"run{shard}",
            "started": datetime(2021, 1, shard + 1, tzinfo=UTC),
            "job": "tag_corpus",
            "settings": json.dumps(
                {"inputs": ["a"], "first_shard": shard, "next_shard": shard + 1}
            ),
        }
        for shard in range(2)
    ]
    write_deltalake(builder.path / "runs", pa.Table.from_pylist(runs, RUNS), mode="append")
    return builder.path


@pytest.fixture(scope="module")
def result(lake):
    return run_watch(lake, *NAMES, "--since", "2020", "--format", "json")


@pytest.mark.parametrize(
    ("watched_name", "expected"),
    [
        ("joão tarvél", [("João Tarvel", "João Tarvel"), ("João Tarvel", "Joca")]),
        ("João Tarvel", []),  # a duplicate of the first
        ("ACME nova", [("Acme Nova", "Acme")]),
        ("org:Porto", [("Porto", "Porto")]),
        ("Brasil", [("Banco do Brasil", "Brasil"), *[("Brasil", "Brasil")] * 10]),
    ],
)
def test_name_gives_mentions_of_its_entity(result, watched_name, expected):
    assert list_mentions(result, watched_name) == expected


def test_ambiguous_name_gives_each_frequent_entity(result):
    texts = [text for _, text in list_mentions(result, "Tarvel")]
    assert texts == ["João Tarvel", "Joca", "Rui Tarvel", "Tarvel"]


def test_ambiguous_hidden_and_unknown_names_are_warnings(result):
    assert result.exit_code == 0
    assert list_mentions(result, "Oculto") == []
    assert result.stderr.splitlines() == [
        '"Tarvel" matches 2 entities: João Tarvel (PER), Rui Tarvel (PER)',
        '"Oculto" matches no entity',
        '"Zé" matches no entity',
    ]


def test_default_is_last_run(lake, tmp_path):
    (tmp_path / "names.txt").write_text("Joca\n")
    result = run_watch(lake, "--names", str(tmp_path / "names.txt"), "--format", "csv")
    prefix = "Joca,João Tarvel,2019-01-01,'=Chuva,u"
    assert result.stdout.splitlines() == [
        "watched_name,entity,published,title,url,sentence,text,canonical_id,doc_id,start_char",
        f"{prefix},JOAO TARVEL viu Oculto.,JOAO TARVEL,PER:joão tarvel,d0014,8",
        f"{prefix},Tarvel saiu.,Tarvel,PER:joão tarvel,d0014,32",
    ]


def test_lake_without_resolution_matches_spellings_and_links(tmp_path):
    builder = LakeBuilder(tmp_path)
    markup = "[PER João Tarvel] chegou. [PER Tarvel=João Tarvel] saiu."
    builder.add(markup, published="2020-01-01", links={"PER:joão tarvel": "João B. Tarvel"}).write()
    latin_1_argument = os.fsdecode(b"jo\xe3o tarvel")
    table = run_watch(tmp_path, latin_1_argument, "joao b tarvel", "--until", "2020").stdout
    assert [line.split()[-1] for line in table.splitlines()[2:]] == ["chegou.", "saiu."] * 2
