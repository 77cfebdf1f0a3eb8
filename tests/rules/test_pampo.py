import numpy as np
import pytest

import nerlib
from nerlib.lang import PORTUGUESE
from nerlib.models.artifact import ModelArtifact
from nerlib.pipeline.pipeline import Pipeline
from nerlib.pipeline.windows import select_inference_windows
from nerlib.rules.pampo import Pampo
from nerlib.text import tokenize

POS_LABELS = ["ADP", "DET", "NOUN", "PROPN", "PUNCT", "VERB"]
PAMPO = Pampo(PORTUGUESE, POS_LABELS)


def get_texts(batch, spans):
    return batch.get_surface_forms(spans.starts, spans.ends).to_pylist()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Viu o ex-ministro Rui de Tarvel no Rio de Janeiro.",
            ["Viu", "ex-ministro Rui de Tarvel", "Rio de Janeiro"],
        ),
        ("Ele leu J. A. d'Ávila na Tarvel & Filhos.", ["J. A. d'Ávila", "Tarvel & Filhos"]),
        ("Ontem, em Março, nada houve.", []),
        ("Faro\n\nBraga - Porto", ["Faro", "Braga", "Porto"]),
    ],
)
def test_term_patterns_match_candidates(text, expected):
    batch = tokenize([text])
    assert get_texts(batch, PAMPO.find_candidates(batch)) == expected


def test_pos_patterns_clip_and_prune_candidates():
    batch = tokenize(["Segundo Otávio Brandel. Choveu. Chuva. O Banco Central"])
    tags = "ADP PROPN PROPN PUNCT VERB PUNCT NOUN PUNCT DET NOUN NOUN"
    pos_scores = np.eye(len(POS_LABELS))[[*map(POS_LABELS.index, tags.split())]]
    selected = PAMPO.filter_candidates(batch, PAMPO.find_candidates(batch), pos_scores)
    assert get_texts(batch, selected) == ["Otávio Brandel", "Banco Central"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ele vive em Faro. Ela não quis viajar. depois foi a braga.", [0, 2]),
        ("Ele vive em faro. Ela não quis viajar.", [0, 1]),
        ('Ele vive em Faro. "Ela não quis viajar." (depois foi a braga)', [0, 2]),
    ],
)
def test_sentences_without_candidates_are_skipped_only_in_cased_text(text, expected):
    batch = tokenize([text])
    windows = select_inference_windows(batch, PAMPO.find_candidates(batch), 1000)
    assert batch.get_sentence_indices(windows.starts).tolist() == expected


@pytest.mark.parametrize(
    ("include_numbers", "expected"),
    [(False, ["para Faro e Braga ontem"]), (True, ["com 35 anos", "para Faro e Braga ontem"])],
)
def test_windows_surround_candidates_and_optionally_numbers(include_numbers, expected):
    batch = tokenize(["Ele saiu com 35 anos e foi para Faro e Braga ontem."])
    candidates = PAMPO.find_candidates(batch)
    windows = select_inference_windows(batch, candidates, 1, include_numbers=include_numbers)
    assert get_texts(batch, windows) == expected


def find_names(text, **overrides):
    pipeline = Pipeline(ModelArtifact.load("pampo").with_config(**overrides), "cpu")
    return pipeline.tag(text)["text"].to_pylist()


def test_filter_removes_false_candidates_from_ocr_text():
    """As in the paper's first example: a sentence-initial verb, isolated capitals and a title."""
    text = (
        "Conhecemos os segredos da Confraria do Bairro Alto e as alas da Assembleia do Tarvel. "
        "Ficamos a saber das ligações de Rui Brandel ao aluai ministro Otávio Quintanar. "
        "K também das contas, onde. entre outros, L se votou."
    )
    expected = [
        "Confraria do Bairro Alto",
        "Assembleia do Tarvel",
        "Rui Brandel",
        "ministro Otávio Quintanar",
    ]
    candidates = find_names(text, select_candidates=False)
    assert [name for name in candidates if name not in expected] == [
        "Conhecemos",
        "Ficamos",
        "K",
        "L",
    ]
    assert find_names(text) == expected


def test_news_item_yields_every_name_in_order():
    """As in the paper's second example: repeated names, a year, a slash and a job title."""
    text = (
        "Angola levará vinte remadores aos Jogos Africanos de Maputo 2011. "
        "Com a Lei Tarvel/Brandel, a Federação Angolana de Remo treina em Lobito, Angola, "
        "disse o presidente do COA, Otávio Reis Quintanar."
    )
    assert find_names(text) == [
        "Angola",
        "Jogos Africanos de Maputo",
        "Lei Tarvel",
        "Brandel",
        "Federação Angolana de Remo",
        "Lobito",
        "Angola",
        "presidente do COA",
        "Otávio Reis Quintanar",
    ]


def test_stop_term_must_match_whole_candidate():
    batch = tokenize(["Fax, Fax Tarvel"])
    pos_scores = np.eye(len(POS_LABELS))[[POS_LABELS.index("PROPN")] * len(batch)]
    assert get_texts(
        batch, PAMPO.filter_candidates(batch, PAMPO.find_candidates(batch), pos_scores)
    ) == ["Fax Tarvel"]


def test_pampo_model_returns_unclassified_names():
    text = "Choveu muito. Confira o mapa. Segundo Otávio Brandel, a ministra Zélia Tarvel saiu."
    table = nerlib.load("pampo").tag([text]).select(["text", "label", "method"])
    assert [tuple(row.values()) for row in table.to_pylist()] == [
        ("Otávio Brandel", "NAME", "pampo"),
        ("ministra Zélia Tarvel", "NAME", "pampo"),
    ]
