import json
from pathlib import Path

import pytest
from lake_builder import LakeBuilder

from nerlib.corpora import read_names

DOUBTFUL = [f"O barco {verb} ao largo de [LOC Tarvel] sem ninguém a bordo." for verb in "abcd"]
OTHER = "😀 A deputada [PER Ana Reis] não comentou a decisão."
CERTAIN = "O comboio chegou a [LOC Faro] com uma hora de atraso."
SCORES = {"Tarvel": 0.3, "Ana Reis": 0.5, "Rui Sá": 0.1, "Faro": 0.99}


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    builder = LakeBuilder(tmp_path_factory.mktemp("passages") / "lake")
    builder.add(*DOUBTFUL, f"Chovia muito naquela manhã de inverno. {OTHER}", OTHER)
    builder.add("A testemunha [PER Rui Sá] voltou a [LOC Faro] no mesmo dia.")
    builder.add(CERTAIN, collection="trains", published="2020-05-01")
    for mention in builder.rows["mentions"]:
        mention["score"] = SCORES[mention["text"]]
    (builder.write().root / "corrections.txt").write_bytes(b"hide PER:rui s\xc3\xa1\n")
    return builder.publish().path


@pytest.fixture
def select(invoke_nerlib, tmp_path, monkeypatch):
    """Runs `nerlib passages`, and returns the Label Studio tasks that it writes."""
    monkeypatch.chdir(tmp_path)

    def select_tasks(*arguments):
        invoke_nerlib("passages", *arguments, "--overwrite")
        return json.loads(Path("passages.json").read_bytes())

    return select_tasks


def list_names(tasks):
    return [[span["value"]["text"] for span in task["predictions"][0]["result"]] for task in tasks]


def test_passages_are_uncertain_diverse_distinct_and_not_hidden(select, lake):
    tasks = select(lake, "--label", "SHIP")
    assert list_names(tasks) == [["Tarvel"], ["Ana Reis"], *[["Tarvel"]] * 3, ["Faro"]]
    assert (tasks[1]["meta"]["doc_id"], tasks[1]["meta"]["offset"]) == ("d0004", 39)
    (span,) = (result["value"] for result in tasks[1]["predictions"][0]["result"])
    assert tasks[1]["data"]["text"][span["start"] : span["end"]] == "Ana Reis"
    assert '<Label value="SHIP" />' in Path("passages-config.xml").read_text()


def test_skip_omits_texts_of_earlier_tasks(select, lake):
    select(lake, "--count", 5)
    earlier_tasks = Path("passages.json").rename("first.json")
    assert list_names(select(lake, "--skip", earlier_tasks)) == [["Faro"]]


def test_filters_and_model_apply_to_lake(select, lake):
    (task,) = select("--lake", lake, "--since", "2020", "--model", "harem")
    assert task["predictions"][0]["result"][0]["value"]["labels"] == ["LOCAL"]


def test_random_sample_has_sentences_without_names_and_no_hidden_entity(select, lake):
    names = list_names(select(lake, "--random", "--exclude-collection", "trains"))
    assert sorted(names) == [[], ["Ana Reis"], *[["Tarvel"]] * 4]


def test_prodigy_tasks_from_files_are_a_corpus_once_answered(invoke_nerlib, write_jsonl, tmp_path):
    text = "Em 2020, Ana Reis mudou-se para Vila Real com a família."
    source, output = write_jsonl(*[{"id": "n1", "text": text}] * 2), tmp_path / "tasks.jsonl"
    invoke_nerlib("passages", source, "--format", "prodigy", "--output", output)
    assert "no labeled text" in invoke_nerlib("convert", output, check=False).error
    task = json.loads(output.read_bytes())
    assert [(span["token_start"], span["token_end"]) for span in task["spans"]][:1] == [(3, 4)]
    assert (task["meta"]["source"], task["meta"]["record_id"]) == ("news.jsonl", "n1")
    output.write_text(json.dumps(task | {"answer": "accept"}))
    assert [span[:3] for span in read_names(output)[0].annotations] == [
        (9, 17, "PER"),
        (32, 41, "LOC"),
    ]
    error = invoke_nerlib("passages", source, "--output", output, check=False).error
    assert "add --overwrite" in error


def test_empty_selection_is_an_error(invoke_nerlib, lake, tmp_path):
    arguments = "passages", lake, "--until", "1990", "--output", tmp_path / "tasks.json"
    assert "no passage to select" in invoke_nerlib(*arguments, check=False).error
    assert not (tmp_path / "tasks.json").exists()
