"""The lake's views and report, on a resolved lake and on one with no resolution."""

import pytest

from nerlib import correct_lake
from nerlib.analysis.report import render_report
from nerlib.lake import Lake
from nerlib.lake.views import VIEWS

DECISIONS = {
    "LOC:eua": ("LOC:estados unidos", "known_alias"),
    "ORG:governo": ("ORG:governo", "generic"),
}


@pytest.fixture
def lake(lake_builder):
    reprinted = "[PER Rita Valadão] e o [ORG Governo] nos [LOC EUA]. [PER Rui Paz] ficou."
    lake_builder.add(reprinted, reprinted, published="2020-03-01")
    return lake_builder.add(
        "[LOC Estados Unidos] e [PER Rita Valadão]",
        published="2020-04-02",
        links={"LOC:estados unidos": "Estados Unidos"},
    )


def test_rankings_use_the_resolution_and_omit_generics(lake):
    lake.publish(DECISIONS)
    country = "wiki:Estados Unidos", "Estados Unidos", "Estados Unidos", "LOC"
    assert lake.query("FROM linked_entities ORDER BY name") == [
        (*country, 3, 3, 2, 2, "LOC:estados unidos"),
        ("PER:rita valadão", "Rita Valadão", None, "PER", 3, 3, 2, 2, "PER:rita valadão"),
        ("PER:rui paz", "Rui Paz", None, "PER", 2, 2, 1, 1, "PER:rui paz"),
    ]
    assert lake.query("SELECT DISTINCT text FROM linked_mentions WHERE is_generic") == [
        ("Governo",)
    ]
    assert lake.query("SELECT name, count(*) FROM entities_by_month GROUP BY 1 ORDER BY 1") == [
        ("Estados Unidos", 2),
        ("Rita Valadão", 2),
        ("Rui Paz", 1),
    ]
    assert lake.query("SELECT name, other_name, sentences FROM cooccurrences ORDER BY 1") == [
        ("Estados Unidos", "Rita Valadão", 2),
        ("Rita Valadão", "Estados Unidos", 2),
    ]


def test_sentences_are_found_by_the_name_of_their_entity(lake):
    sql = "SELECT DISTINCT text FROM mentions_in_context WHERE canonical_name = 'Estados Unidos'"
    lake.write()
    assert lake.query(sql) == [("Estados Unidos",)]
    assert sorted(lake.publish(DECISIONS).query(sql)) == [("EUA",), ("Estados Unidos",)]


def test_cooccurrences_are_the_close_names_in_both_orders(lake_builder):
    lake_builder.add(", ".join(f"[LOC Vila {number}]" for number in range(25))).publish()
    pairs = lake_builder.query("SELECT first_id, second_id FROM close_names")
    assert len(pairs) == 15 * 10 + 45
    assert sorted(lake_builder.query("SELECT entity, other_entity FROM cooccurrences")) == sorted(
        pairs + [pair[::-1] for pair in pairs]
    )


def test_hidden_entity_leaves_every_view_and_the_report(lake):
    lake.add("[PER Rui Paz] em [LOC Faro]").publish(DECISIONS)
    assert "Valadão" in render_report(Lake(lake.path))
    correct_lake(lake.path, "hide Rita Valadão")
    for view in VIEWS:
        rows = lake.query(f"SELECT COLUMNS(lambda name: name <> 'sentence') FROM {view}")
        assert rows
        assert "valadão" not in str(rows).lower()
    assert "Valadão" not in render_report(Lake(lake.path))


def test_unresolved_lake_derives_the_tables_with_the_same_columns(lake):
    lake.write()
    names = [*VIEWS, "resolutions", "canonical_entities"]
    describe = "SELECT column_name, column_type FROM (DESCRIBE {})".format
    columns = [lake.query(describe(name)) for name in names]
    sql = """SELECT name, count(*) FROM mentions JOIN resolutions USING (doc_id, entity_id, text)
        JOIN canonical_entities USING (canonical_id) WHERE wiki_title IS NOT NULL GROUP BY 1"""
    assert lake.query(sql) == [("Estados Unidos", 1)]
    sql = "SELECT other_name FROM cooccurrences WHERE entity = 'wiki:Estados Unidos'"
    assert lake.query(sql) == [("Rita Valadão",)]
    assert "Rui Paz" in render_report(Lake(lake.path))
    lake.publish()
    assert columns == [lake.query(describe(name)) for name in names]
