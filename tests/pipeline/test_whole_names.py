"""Boundaries and labels that the network must learn from its training data."""

import pytest


def tag_names(pipeline, text):
    mentions = pipeline.tag(text).to_pylist()
    return [(row["text"], row["label"]) for row in mentions if row["method"] != "rules"]


@pytest.mark.parametrize(
    "name",
    [
        "Prefeitura de Olinda",
        "Prefeitura do Recife",
        "Câmara de Lisboa",
        "Câmara Municipal de Braga",
        "Universidade de Coimbra",
        "Polícia Civil de Goiás",
        "Assembleia Legislativa do Paraná",
        "Secretaria de Saúde do Amazonas",
        "Tribunal de Contas do Estado",
    ],
)
def test_institution_includes_its_location(pipeline, name):
    article = "O" if name.startswith("Tribunal") else "A"
    assert tag_names(pipeline, f"{article} {name} abriu uma auditoria.") == [(name, "ORG")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A chapa Helena Tarvel-Otávio Brandel venceu.", ["Helena Tarvel", "Otávio Brandel"]),
        ("O livro de Claude Lévi-Strauss saiu.", ["Claude Lévi-Strauss"]),
        ("Pedro Tarvel\tPorto\tGalp", ["Pedro Tarvel", "Porto", "Galp"]),
        ("Helena Tarvel\nOtávio Brandel disse ontem que sai.", ["Helena Tarvel", "Otávio Brandel"]),
    ],
)
def test_adjacent_names_are_separate(pipeline, text, expected):
    assert [name for name, _ in tag_names(pipeline, text)] == expected


@pytest.mark.parametrize("name", ["Covid", "Covid-19", "COVID-19", "covid-19"])
def test_disease_has_one_label(pipeline, name):
    text = f"Os casos de {name} subiram. A {name} matou mais, e a vacina contra a {name} acabou."
    assert set(tag_names(pipeline, text)) <= {(name, "MISC")}
