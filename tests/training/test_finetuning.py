import re

import pytest

import nerlib
from nerlib.corpora import Annotation, Example
from nerlib.tagger.heads import Head
from nerlib.training.data.replay import build_replay_passages
from nerlib.training.data.tag_costs import ALLOWED, FORBIDDEN
from nerlib.training.finetuning import _extend_to_tokens, finetune_model


def tag_text(model_directory, text):
    mentions = nerlib.load(model_directory).tag(text).to_pylist()
    return [(mention["text"], mention["label"]) for mention in mentions]


def test_finetune_adds_label_keeps_others_and_reports_progress(
    run_command, annotate_text, write_jsonl, tmp_path
):
    records = [
        annotate_text(f"{prefix} {law}.", LAW=law)
        for prefix in ("O juiz citou a", "Isso viola a", "Em Braga ninguém cumpre a")
        for law in ("Lei 101", "Lei 457", "Lei 902")
    ]
    result = run_command("train", "finetune", write_jsonl(*records), "--output", tmp_path / "model")
    assert tag_text(tmp_path / "model", "Otávio Brandel critica a Lei 333.") == [
        ("Otávio Brandel", "PER"),
        ("Lei 333", "LAW"),
    ]
    assert re.search(r"^training: (\d+) of \1 steps \(100%\), 00:00 left$", result.stderr, re.M)


def test_finetune_disables_rules_that_hide_new_label(
    run_command, annotate_text, write_jsonl, tmp_path
):
    records = [annotate_text(f"Saiu em {year}.", YEAR=str(year)) for year in range(1990, 1999)]
    result = run_command("train", "finetune", write_jsonl(*records), "--output", tmp_path / "model")
    assert "The rules for TIME are disabled: they would hide YEAR." in result.stdout
    text = "Saiu em 1971. Rui Sá pagou R$ 30 pelo livro que saiu em 1988."
    assert tag_text(tmp_path / "model", text) == [
        ("1971", "YEAR"),
        ("Rui Sá", "PER"),
        ("R$ 30", "MEASURE"),
        ("1988", "YEAR"),
    ]


def test_replay_omits_names_with_new_label_and_forbids_that_label():
    head = Head(("ORG", "CLUB"), spans=True)
    examples = [Example("a", "O Benfica ganhou.", (Annotation(2, 9, "CLUB"),))]
    passages = build_replay_passages(examples, "names", head, ["ORG"])
    text = " ".join(passage.text for passage in passages)
    assert "Sporting" in text
    assert "Benfica" not in text
    assert (passages[0].gold_costs["names"] == [ALLOWED] * 3 + [FORBIDDEN] * 2).all()


def test_annotation_that_starts_inside_token_covers_it():
    example = Example("a", "Vive emFaro.", (Annotation(7, 11, "LOC"),))
    assert _extend_to_tokens([example])[0].annotations == (Annotation(5, 11, "LOC"),)


@pytest.mark.parametrize("output", [".", "notes.txt"])
def test_finetune_rejects_nonempty_output(tmp_path, output):
    (tmp_path / "notes.txt").write_text("notes")
    with pytest.raises(nerlib.NerlibError, match="is not empty"):
        finetune_model(tmp_path / "gold.jsonl", str(tmp_path / output))
