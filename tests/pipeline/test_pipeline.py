import pickle
from datetime import date
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nerlib
from nerlib.corpora import read_corpus
from nerlib.mentions.schema import MENTION_TABLE_SCHEMA
from nerlib.pipeline.pipeline import Pipeline
from nerlib.scoring.evaluation import Evaluation

FRAGMENTS = [
    "Zélia Quintanar",
    "em Lisboa",
    "a Petrobras",
    "DO",
    " ",
    ". ",
    "\n\n",
    "\r\n",
    "🎉",
    "-",
]
FRAGMENTS += ["3 de maio de 2023", "R$ 5", " mil", "ontem", "Rua do Sol, 12", "13h30"]
text_lists = st.lists(
    st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=4)).map("".join), max_size=5
)


def get_rows(table, *columns):
    return [tuple(row.values()) for row in table.select(columns).to_pylist()]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Saiu da Universidade do Tarvel e foi ao Porto.", [(8, 30, "ORG"), (40, 45, "LOC")]),
        ("ZÉLIA QUINTANAR VENCE PROVA EM SALVADOR", [(0, 15, "PER"), (31, 39, "LOC")]),
        ("Choveu muito. Confira o mapa. Segundo Otávio Brandel, tudo secou.", [(38, 52, "PER")]),
        (
            "A Dra. Quintanar mora na Av. das Tílias, a aprox. 300 metros do rio. Gosta de lá.",
            [(7, 16, "PER"), (25, 39, "LOC"), (50, 60, "MEASURE")],
        ),
        ("\u2600\ufe0f🎉 Zélia Quintanar chegou a Recife.", [(4, 19, "PER"), (29, 35, "LOC")]),
        ("Ze\u0301lia Quintanar mora em Maceio\u0301.", [(0, 16, "PER"), (25, 32, "LOC")]),
        ("Nota\r\nFalou Otávio\r\nBrandel em Faro.", [(12, 27, "PER"), (31, 35, "LOC")]),
        ("\ud83c Vive em Lisboa.", [(10, 16, "LOC")]),
    ],
    ids=ascii,
)
def test_tag_returns_character_offsets_and_labels(pipeline, text, expected):
    assert get_rows(pipeline.tag([text]), "start_char", "end_char", "label") == expected


def test_aliases_share_entity_id(pipeline):
    text = "Ana Silva dá aulas na Universidade de São Paulo (USP). Silva elogiou a USP."
    person, university = "PER:ana silva", "ORG:universidade de são paulo"
    assert pipeline.tag(text)["entity_id"].to_pylist() == [
        person,
        university,
        university,
        person,
        university,
    ]


def test_harem_returns_subtypes_and_no_entity_id_for_values():
    table = nerlib.load("harem").tag("Otávio Brandel nasceu em Lisboa em 1950 e ganhou 300 euros.")
    assert get_rows(table, "text", "label", "subtype", "entity_id") == [
        ("Otávio Brandel", "PESSOA", "INDIVIDUAL", "PESSOA:otávio brandel"),
        ("Lisboa", "LOCAL", "HUMANO", "LOCAL:lisboa"),
        ("1950", "TEMPO", "DATA", None),
        ("300 euros", "VALOR", "MOEDA", None),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Lula viajou em 3 de maio de 2023.", [("Lula", "PER"), ("3 de maio de 2023", "TIME")]),
        ("Ela mora na Rua 25 de Abril.", [("Rua 25 de Abril", "LOC")]),
        ("Ela mora na Rua 25 de Abril, 120.", [("Rua 25 de Abril, 120", "ADDRESS")]),
        ("O rei D. João VI partiu.", [("João VI", "PER")]),
        ('Ele leu "Cem Anos de Solidão".', [("Cem Anos de Solidão", "WORK")]),
    ],
)
def test_overlap_of_name_and_expression_keeps_longer_span(pipeline, text, expected):
    assert get_rows(pipeline.tag(text), "text", "label") == expected


@pytest.mark.parametrize(
    ("published", "expected"),
    [
        (None, [None, None]),
        ("2017-05-10", ["2017-05-09", "2017-05-09"]),
        ([date(2017, 5, 10), None], ["2017-05-09", None]),
        (["sem data", "01/03/2020"], [None, "2020-02-29"]),
        (pa.array([None, date(2017, 5, 10)]), [None, "2017-05-09"]),
        (pd.to_datetime(pd.Series(["2017-05-10 23:59-03:00", None])), ["2017-05-09", None]),
    ],
)
def test_published_anchors_relative_times(pipeline, published, expected):
    assert pipeline.tag(["Choveu ontem."] * 2, published)["value"].to_pylist() == expected


@pytest.mark.parametrize(("published", "message"), [("maio", "not a date"), ([], "0 published")])
def test_tag_rejects_invalid_published(pipeline, published, message):
    with pytest.raises(nerlib.NerlibError, match=message):
        pipeline.tag("Choveu ontem.", published)


def test_punctuation_is_not_a_mention():
    table = nerlib.load("harem").tag("Em 2006, lançam o disco. O reinado de Maria I (1553-1558).")
    assert all(any(map(str.isalnum, text)) for text in table["text"].to_pylist())
    assert "2006" in table["text"].to_pylist()


def test_minimum_score_filters_only_its_label(pipeline):
    strict = Pipeline(pipeline.model.with_config(least_scores={"LOC": 1}), "cpu")
    assert get_rows(strict.tag("Ana Silva vive em Lisboa."), "label") == [("PER",)]


def test_economic_indicator_is_not_labeled_work(pipeline):
    assert "WORK" not in pipeline.tag("A projeção de crescimento do PIB caiu.")["label"].to_pylist()


def test_long_document_is_tagged_completely(pipeline):
    table = pipeline.tag(["Zélia Quintanar chegou a Recife. " * 40_000])
    assert table["text"].to_pylist() == ["Zélia Quintanar", "Recife"] * 40_000
    assert table["start_char"][-1].as_py() == 1_319_992


@pytest.mark.parametrize(
    "create_column", [list, iter, pd.Series, lambda texts: pa.chunked_array([texts])]
)
def test_empty_texts_count_toward_doc_index(pipeline, create_column):
    table = pipeline.tag(create_column(["", None, "Vive em Lisboa.", " \n"]))
    assert get_rows(table, "doc", "text", "sentence_start", "sentence_end") == [
        (2, "Lisboa", 0, 15)
    ]


def test_empty_input_returns_full_schema(pipeline):
    assert pipeline.tag([]).schema == MENTION_TABLE_SCHEMA


def test_non_string_item_raises_type_error(pipeline):
    with pytest.raises(TypeError, match="must be a string"):
        pipeline.tag(["Lisboa", 3])


def test_entity_id_ignores_case_whitespace_and_hyphenation(pipeline):
    names = ["São Paulo", "Sa\u0303o\r\nPaulo", "SÃO\xa0 PAULO", "São Pau-\nlo"]
    table = pipeline.tag([f"Ela mora em {name} há anos." for name in names])
    assert table["entity_id"].to_pylist() == ["LOC:são paulo"] * 4


@given(text_lists)
def test_mentions_are_non_overlapping_substrings(pipeline, texts):
    mentions = pipeline.tag(texts).to_pylist()
    for mention in mentions:
        assert texts[mention["doc"]][mention["start_char"] : mention["end_char"]] == mention["text"]
        assert (
            mention["sentence_start"]
            <= mention["start_char"]
            < mention["end_char"]
            <= mention["sentence_end"]
        )
        assert "\n\n" not in mention["text"]
        assert 0 <= mention["score"] <= 1
    for first, second in pairwise(mentions):
        assert (first["doc"], first["end_char"]) <= (second["doc"], second["start_char"])


@given(text_lists)
def test_mentions_do_not_depend_on_other_texts_in_batch(pipeline, sample_texts, texts):
    texts = [*texts, *sample_texts]
    expected = [
        row | {"doc": index}
        for index, text in enumerate(texts)
        for row in pipeline.tag(text).to_pylist()
    ]
    assert pipeline.tag(texts).to_pylist() == expected


def test_rule_precedence_does_not_depend_on_other_texts_in_batch():
    harem, text = nerlib.load("harem2", device="cpu"), "Abril 25% Dr. &»– "
    batch_rows = harem.tag([text, "Foi em 3 de maio de 2023."]).to_pylist()
    assert harem.tag(text).to_pylist() == [row for row in batch_rows if row["doc"] == 0]


def test_mentions_do_not_depend_on_batch_size(pipeline, sample_texts, monkeypatch):
    expected = pipeline.tag(sample_texts)
    monkeypatch.setattr("nerlib.pipeline.pipeline._BATCH_SIZE_BYTES", 500)
    monkeypatch.setattr("nerlib.pipeline.recognizers.TOKEN_BATCH_SIZE", 20)
    assert pipeline.tag(sample_texts).equals(expected)


def test_text_after_2_gib_of_arrow_buffer_has_same_mentions(pipeline):
    content, start = "Rui Faro pagou R$ 5 em Évora.".encode(), 1 << 31
    data = np.zeros(start + len(content), np.uint8)  # untouched pages use no memory
    data[start:] = np.frombuffer(content, np.uint8)
    buffers = map(pa.py_buffer, (np.array([start, len(data)]), data))
    table = pipeline.tag(pa.LargeStringArray.from_buffers(1, *buffers))
    assert table["text"].to_pylist() == ["Rui Faro", "R$ 5", "Évora"]


def test_unpickled_pipeline_has_same_model_device_and_mentions(sample_texts, tmp_path):
    (lexicon := tmp_path / "lexicon.txt").write_text("[names SHIP]\nNau Tarvel\n")
    pipeline = nerlib.load("harem2", device="cpu", lexicon=lexicon)
    content = pickle.dumps(pipeline)
    lexicon.unlink()
    copy, texts = pickle.loads(content), ["A Nau Tarvel saiu ontem.", *sample_texts]
    assert (copy.model.digest, copy.device) == (pipeline.model.digest, "cpu")
    assert copy.tag(texts).equals(pipeline.tag(texts))
    assert copy.tag(texts)["label"][0].as_py() == "SHIP"


def test_f1_on_bosque_development_set(pipeline, data_directory):
    examples = read_corpus(data_directory / "labelled/uner-bosque/dev.jsonl")
    mentions = pipeline.tag(example.text for example in examples)
    assert Evaluation(examples, mentions, ["PER", "ORG", "LOC"]).counts.f1 > 0.8
