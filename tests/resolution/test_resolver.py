"""One corpus of invented names holds every case, because a resolution takes about a second."""

from collections import defaultdict

import pytest
from lake_builder import LakeBuilder

from nerlib.resolution.resolver import update_resolution

MEAT = "[ORG Frigotal] e [LOC Goiânia] e [MISC Carne Forte]."
OIL = "[ORG Petrovar] e [LOC Macaé] e [MISC Poço Fundo]."
CAPITAL = "[LOC Brasília] e [ORG Partido Lilás] e [EVENT Cúpula Sul]."
TOPICS = {
    MEAT: [
        *["[PER Joel Bastiva]"] * 6,
        "meat: [PER Bastiva]",
        *["[EVENT Operação Rio Seco]", "[ORG Rio-Seco]", "[MISC Rio Seco]", "[MISC Rio Seco]"],
        *["[PER Nestor Caldeirim]"] * 3,
        "[PER Nestor Caldeirim Filho]",
    ],
    OIL: [
        *["[PER Erik Bastiva]"] * 6,
        "oil: [PER Bastiva]",
        *["[ORG Agência Nacional do Xisto] ([ORG ANX=Agência Nacional do Xisto])"] * 2,
        "alone: [ORG ANX]",
        *["[LOC Estados Unidos]", "[LOC EUA]", "[ORG Petrovar Ambiental]"],
    ],
    CAPITAL: [
        *["[PER Otávio Brandel da Silveira] [PER Brandel=Otávio Brandel da Silveira]"] * 8,
        *["alone: [PER Brandel]"] * 8,
        *["[PER OTAVIO BRANDEL DA SILVEIRA]", "[PER Otávio Brandell da Silveira]"],
        *["[PER Otávio Bradnel da Silveira]", "[PER Brandel da Silveira]"],
        "relative: [PER Fábio Brandel] e [PER Brandel=Fábio Brandel]",
        *["[ORG PDT]", "[ORG PDT-CE]", "[ORG TRE]", "[ORG TRE-CE]"],
        *["[ORG Governo]", "[LOC Governo]", "[ORG Governo de Goiás]"],
    ],
    "": ["no context: [PER Bastiva]", *(f"[PER Ninguém{n} Alheio{n}]" for n in range(30))],
}


def resolve(builder):
    builder.write()
    with builder.open_engine() as engine:
        update_resolution(engine)


def read_ids(builder):
    """Return the canonical ids of each text, and of each text after its document's `tag:`."""
    ids = defaultdict(set)
    for document, text, canonical_id in builder.query(
        "SELECT d.text, r.text, canonical_id FROM resolutions r JOIN documents d USING (doc_id)"
    ):
        ids[text].add(canonical_id)
        if ":" in document:
            ids[f"{document.partition(':')[0]}: {text}"].add(canonical_id)
    return dict(ids)


def add_topics(builder):
    for context, documents in TOPICS.items():
        builder.add(*(f"{names} {context}" for names in documents), published="2026-03-01")
    return builder


@pytest.fixture(scope="module")
def resolved(tmp_path_factory):
    builder = add_topics(LakeBuilder(tmp_path_factory.mktemp("resolved")))
    resolve(builder)
    return builder


@pytest.fixture(scope="module")
def ids(resolved):
    return read_ids(resolved)


@pytest.mark.parametrize(
    ("alias", "name"),
    [
        ("OTAVIO BRANDEL DA SILVEIRA", "Otávio Brandel da Silveira"),
        ("Otávio Brandell da Silveira", "Otávio Brandel da Silveira"),
        ("Otávio Bradnel da Silveira", "Otávio Brandel da Silveira"),
        ("Brandel da Silveira", "Otávio Brandel da Silveira"),
        ("alone: Brandel", "Otávio Brandel da Silveira"),
        ("relative: Brandel", "Otávio Brandel da Silveira"),
        ("meat: Bastiva", "Joel Bastiva"),
        ("oil: Bastiva", "Erik Bastiva"),
        ("alone: ANX", "Agência Nacional do Xisto"),
        ("Rio-Seco", "Rio Seco"),
        ("Operação Rio Seco", "Rio Seco"),
        ("EUA", "Estados Unidos"),
        ("PDT-CE", "PDT"),
    ],
)
def test_an_alias_joins_its_entity(ids, alias, name):
    assert ids[alias] == ids[name]
    assert len(ids[name]) == 1


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("Joel Bastiva", "Erik Bastiva"),
        ("no context: Bastiva", "Joel Bastiva"),
        ("no context: Bastiva", "Erik Bastiva"),
        ("Fábio Brandel", "Otávio Brandel da Silveira"),
        ("Nestor Caldeirim Filho", "Nestor Caldeirim"),
        ("Petrovar Ambiental", "Petrovar"),
        ("TRE-CE", "TRE"),
        ("Governo", "Governo de Goiás"),
    ],
)
def test_relatives_and_undecided_names_stay_apart(ids, name, other):
    assert ids[name].isdisjoint(ids[other])


def test_generic_and_undecided_names_are_marked(resolved):
    query = "SELECT name, documents FROM canonical_entities WHERE is_generic ORDER BY name"
    assert resolved.query(query) == [("Bastiva", 1), ("Governo", 2)]


def test_an_acronym_takes_its_full_name(resolved):
    query = "SELECT name, documents FROM canonical_entities WHERE list_contains(aliases, 'ANX')"
    assert resolved.query(query) == [("Agência Nacional do Xisto", 3)]


def test_each_mention_has_one_resolution(resolved):
    [(mention_count,)] = resolved.query("SELECT count(*) FROM mentions")
    assert resolved.query("""
        SELECT count(*), count(canonical_id), (SELECT sum(mentions) FROM canonical_entities)
        FROM mentions LEFT JOIN resolutions USING (doc_id, entity_id, text)
    """) == [(mention_count,) * 3]


def test_a_name_in_most_documents_joins_its_short_form(lake_builder):
    """Its contexts are those of the whole corpus, so they are no evidence."""
    defined = "[EVENT Operação Rio Seco] e [EVENT Rio Seco=Operação Rio Seco]"
    resolve(lake_builder.add(*[defined, "[EVENT Rio Seco]"] * 5))
    assert read_ids(lake_builder)["Rio Seco"] == {"EVENT:operação rio seco"}


def test_an_id_survives_the_arrival_of_a_fuller_or_more_frequent_name(lake_builder):
    resolve(lake_builder.add(f"[PER Brandel] e [LOC EUA] e [ORG Rio-Seco] {CAPITAL}"))
    first_ids = read_ids(lake_builder)
    resolve(add_topics(lake_builder))
    ids = read_ids(lake_builder)
    assert {text: ids[text] for text in first_ids} == first_ids
    assert ids["Otávio Brandel da Silveira"] == {"PER:brandel"}


def test_an_id_does_not_quote_a_deleted_document(lake_builder):
    resolve(lake_builder.add(*["[PER Zélia Segredo Quintanar]"] * 2, "[PER Zélia Quintanar]"))
    assert read_ids(lake_builder)["Zélia Quintanar"] == {"PER:zélia segredo quintanar"}
    for rows in lake_builder.rows.values():
        del rows[:2]
    resolve(lake_builder)
    assert read_ids(lake_builder) == {"Zélia Quintanar": {"PER:zélia quintanar"}}


def test_hyperlinks_merge_names_and_keep_homonyms_apart(lake_builder):
    pages = {"Veneza Verde": "Tarvelândia", "Tarvelândia": "Tarvelândia", "Tarvellândia": "Outra"}
    for text, target in pages.items():
        links = [{"start_char": 0, "end_char": len(text), "target": target}]
        lake_builder.add(f"[LOC {text}]", revision=1, wiki_links=links)
    resolve(lake_builder)
    ids = read_ids(lake_builder)
    assert ids["Veneza Verde"] == ids["Tarvelândia"] != ids["Tarvellândia"]


def test_a_lake_without_names_has_empty_tables(lake_builder):
    resolve(lake_builder.add("Nada a declarar."))
    assert lake_builder.query("SELECT * FROM canonical_entities") == []
