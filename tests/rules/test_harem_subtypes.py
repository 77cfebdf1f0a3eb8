"""HAREM's subtypes, and the optional columns for vague labels and nested mentions."""

import pytest

import nerlib
from nerlib.models.artifact import MANIFEST_FILE, ModelArtifact
from nerlib.pipeline.pipeline import Pipeline
from nerlib.utils.storage import Location

NESTED_TEXT = "Estudou na Universidade Nova de Lisboa."
VAGUE_TEXT = "O Brasil venceu a França."


@pytest.fixture(scope="module")
def harem2():
    return nerlib.load("harem2", device="cpu")


def get_rows(table, *columns):
    return [tuple(row.values()) for row in table.select(columns).to_pylist()]


def test_location_subtype_is_looked_up_by_name_or_head_word(harem2):
    texts = ["Mora na Rua Augusta, em Évora.", "Viajou para a Polônia.", "Nadou no rio Zêzere."]
    assert get_rows(harem2.tag(texts), "text", "subtype", "subtipo") == [
        ("Rua Augusta", "HUMANO", "RUA"),
        ("Évora", "HUMANO", "DIVISAO"),
        ("Polônia", "HUMANO", "PAIS"),
        ("Zêzere", "FISICO", "AGUACURSO"),
    ]


def test_time_types_depend_on_edition(harem2):
    text = "Saiu às 15h20, em pleno Verão, depois da guerra (1640-1656)."
    subtypes = ["HORA", "DATA", "INTERVALO"]
    assert get_rows(harem2.tag(text), "subtype", "subtipo") == [
        ("TEMPO_CALEND", subtype) for subtype in subtypes
    ]
    first_edition = nerlib.load("harem", device="cpu").tag(text)
    assert first_edition["subtipo"].to_pylist() == subtypes
    assert first_edition["subtype"][0].as_py() == "HORA"


def test_nested_mention_offsets_match_their_text(harem2):
    texts = [
        "",
        "🎉 O presidente de Angola saiu.",
        "Eça de Queirós viu o Rio de Janeiro.",
        NESTED_TEXT,
    ]
    nested_mentions = [
        (
            texts[row["doc"]][nested["start_char"] : nested["end_char"]],
            nested["text"],
            nested["label"],
        )
        for row in harem2.tag(texts).to_pylist()
        for nested in row["embedded"] or ()
    ]
    assert nested_mentions == [
        ("Angola", "Angola", "LOCAL"),
        ("Universidade Nova", "Universidade Nova", "ORGANIZACAO"),
        ("Lisboa", "Lisboa", "LOCAL"),
    ]


def test_optional_columns_do_not_change_other_columns(harem2):
    overrides = dict.fromkeys(["harem_edition", "vague_above", "embedded_above"])
    optional_columns = ["subtipo", "vague_label", "vague_subtype", "embedded"]
    enabled = harem2.tag([NESTED_TEXT, VAGUE_TEXT])
    disabled = Pipeline(harem2.model.with_config(**overrides), "cpu").tag([NESTED_TEXT, VAGUE_TEXT])
    assert ("França", "ORGANIZACAO", "ADMINISTRACAO") in get_rows(
        enabled, "text", *optional_columns[1:3]
    )
    assert disabled.drop_columns(optional_columns) == enabled.drop_columns(optional_columns)
    assert set(get_rows(disabled, *optional_columns)) == {(None,) * 4}


def test_stored_model_of_format_2_has_no_subtipo(harem2, tmp_path):
    files = dict(harem2.model.files)
    del files["lexicons/subtypes.txt"]
    manifest = b'{"format": 2, "name": "harem", "head": "harem"}'
    ModelArtifact(files | {MANIFEST_FILE: manifest}).save(directory := Location.from_path(tmp_path))
    table = Pipeline(ModelArtifact.load_stored(directory), "cpu").tag("Mora em Évora.")
    assert get_rows(table, "text", "subtype", "subtipo") == [("Évora", "HUMANO", None)]


@pytest.mark.parametrize(
    "overrides", [{"harem_edition": 3}, {"vague_above": 2}, {"embedded_above": 0.5}]
)
def test_invalid_config_raises(overrides):
    with pytest.raises(ValueError, match=r"harem_edition|vague_above|embedded_above"):
        _ = ModelArtifact.load("standard").with_config(**overrides).config
