import numpy as np
import pytest

import nerlib
from nerlib.lang import PORTUGUESE, Lexicon
from nerlib.models.artifact import ModelArtifact
from nerlib.pipeline.pipeline import Pipeline
from nerlib.rules.name_boundaries import NameBoundaries
from nerlib.text import tokenize


def find_constrained_words(text, field, lexicon=PORTUGUESE):
    batch = tokenize([text])
    mask = getattr(NameBoundaries(lexicon).find_constraints(batch), field)
    return " ".join(batch.words.take(batch.word_ids[np.flatnonzero(mask)]).to_pylist())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Rui Tarvel\tFaro \t Galp", "Faro Galp"),
        ("Faro\tBraga\tsim\nBeja\tViseu\tnão", "Braga sim Viseu não"),
        ("Rui Tarvel | Faro|Galp", "| Faro | Galp"),
        ("Rui\tTarvel\tvive\tem\tFaro", ""),
        ("Rui\tTarvel\tchegou.", ""),
        ("Rui Tarvel\tde\tFaro", "de Faro"),
        ("Rui\nTarvel", ""),
    ],
)
def test_name_cannot_continue_into_another_cell(text, expected):
    assert find_constrained_words(text, "cannot_continue") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Tribunal de Contas do Estado e ex-PT", "de do e -"),
        ("TRIBUNAL DE CONTAS DO", "DE DO"),
        ("GALP E EDP", "E"),
        ("Tribunal De Contas Do Estado", "De Do"),
        ("Leonardo Da Vinci", "Da"),
        ("Vitamina A, Classe E, Jornal O", ""),
        ("VITAMINA A FAZ BEM, série a também", ""),
        ("A NOS patrocina Liga NOS", ""),
        ("Globo.com, ARACAJU-SE, TARVEL S.A", "-"),
        ("Tae Kwon Do venceu", ""),
    ],
)
def test_name_cannot_end_in_function_word(text, expected):
    assert find_constrained_words(text, "cannot_end") == expected


def test_stored_lexicon_without_word_lists_allows_any_end():
    assert find_constrained_words("Banco de", "cannot_end", Lexicon({})) == ""


@pytest.mark.parametrize("model", ["standard", "harem"])
def test_models_obey_constraints(model):
    sentence = "Ouviu a Câmara de Vila Tarvel, o Tribunal de Contas do Estado e o Banco de"
    texts = [sentence, sentence.upper(), sentence.lower(), "Rui Santos\tPorto\tGalp | Faro"]
    names = nerlib.load(model, device="cpu").tag(texts)["text"].to_pylist()
    assert "Rui Santos" in names
    assert not [name for name in names if name.lower().endswith((" de", " do", " e", " o"))]
    assert not [name for name in names if {"\t", "|"} & {*name}]


def test_corrections_do_not_merge_cells():
    model = ModelArtifact.load("standard").with_config(corrections=["adjacent", "proper_nouns"])
    names = Pipeline(model, "cpu").tag("Rui Santos\tPorto\tGalp")["text"].to_pylist()
    assert names[0] == "Rui Santos"


def test_tabs_in_place_of_spaces_keep_names_whole():
    text = "Ontem, Rui Santos falou com o Banco de Portugal.".replace(" ", "\t")
    names = nerlib.load(device="cpu").tag(text)["text"].to_pylist()
    assert {"Rui\tSantos", "Banco\tde\tPortugal"} <= {*names}
