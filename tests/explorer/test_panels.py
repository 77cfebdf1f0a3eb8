from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nerlib.analysis.filters import Filters
from nerlib.explorer.web.panels import PANEL_TYPES, load_panels
from nerlib.lake import Lake
from nerlib.lake.sql import connect_views

ANA = "PER:ana tarvel"


@pytest.fixture
def fetch(readonly_session):
    def fetch_columns(panel_name, columns, filters=None, **arguments):
        snapshot = readonly_session.get_snapshot()
        rows = load_panels(snapshot, filters or Filters(), arguments, panel_name)[panel_name].rows
        return [tuple(row[column] for column in columns.split()) for row in rows]

    return fetch_columns


@pytest.mark.parametrize("filters", [Filters(), Filters((), ("ptwiki",), date(2023, 2, 1))])
def test_shown_sql_gives_the_shown_rows_on_the_lake(readonly_session, original_lake, filters):
    snapshot = readonly_session.get_snapshot()
    panels = [
        *load_panels(snapshot, filters, {"id": ANA, "q": "tarv"}, *PANEL_TYPES).values(),
        *load_panels(snapshot, filters, {"id": "d0002"}, "mentions").values(),
    ]
    with connect_views(Lake(original_lake.path)) as connection:
        for panel in panels:
            assert connection.sql(panel.sql).to_arrow_table().to_pylist() == panel.rows, panel.name
    assert sum(bool(panel.rows) for panel in panels) >= 13


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("SAO JO", "São João"),
        ("joão são", "São João"),
        ("tarvel", "Ana Tarvel"),
        ("banco d", "Banco de Évora"),
        ("Banco de e", "Banco de Évora"),
        ("banco de evo", "Banco de Évora"),
        ("governo", "Governo"),
        ("andel", None),
        ("' OR true --", None),
        ("%", None),
    ],
)
def test_search_matches_the_starts_of_words_in_any_alias(fetch, text, expected):
    assert fetch("entities", "name", q=text) == ([(expected,)] if expected else [])


@given(st.sampled_from(["Banco de Évora", "São João", "Ana Tarvel"]), st.integers(1, 14))
def test_entity_stays_in_the_results_while_its_name_is_typed(fetch, name, length):
    assert (name,) in fetch("entities", "name", q=name[:length])


def test_rankings_follow_filters_and_omit_generic_names(fetch):
    def rank(filters):
        return fetch("entities", "name documents", filters, label="ORG")

    assert rank(Filters()) == [("Brandel", 2), ("@1+<b>x</b> | #2", 1), ("Banco de Évora", 1)]
    assert rank(Filters.parse(since="2023-03", until="2023")) == [
        ("Banco de Évora", 1),
        ("Brandel", 1),
    ]
    assert rank(Filters(("ptwiki",))) == []


def test_wiki_page_is_undated(fetch):
    assert fetch("timeline", "month documents", id=ANA) == [(1, 1), (3, 2)]
    assert fetch("totals", "documents", id=ANA) == [(4,)]
    assert fetch("totals", "documents", Filters.parse(since="2000"), id=ANA) == [(3,)]


def test_neighbors_equal_the_cooccurrences_view(fetch, original_lake):
    sql = f"""SELECT other_name, documents, sentences FROM cooccurrences
        WHERE canonical_id = '{ANA}' ORDER BY other_name"""
    expected = [("Brandel", 1, 1), ("Rui Valadão", 1, 1), ("São João", 1, 1)]
    assert sorted(fetch("neighbors", "name documents sentences", id=ANA)) == expected
    assert original_lake.query(sql) == expected


def test_reprint_counts_when_its_original_is_filtered_out(fetch):
    filters = Filters(("file:///data/Agência.jsonl",))
    assert fetch("neighbors", "name documents", filters, id=ANA) == [("Brandel", 1)]


def test_contexts_can_be_narrowed_and_paged(fetch):
    assert fetch("contexts", "doc_id", id=ANA) == [("d0002",), ("d0001",), ("d0000",), ("d0004",)]
    assert fetch("contexts", "doc_id", id=ANA, contexts_offset="3") == [("d0004",)]
    assert fetch("contexts", "doc_id", id=ANA, **{"with": "LOC:são joão"}) == [("d0004",)]
    assert fetch("contexts", "sentence", id=ANA, alias="Tarvel") == [
        ("😀 Tarvel pagou 5 mil euros a Rui Valadão.",)
    ]


def test_amounts_are_those_of_the_same_sentence(fetch):
    assert fetch("amounts", "amount unit", id=ANA) == [(5000, "EUR")]


def test_relations_have_their_direction_and_post(fetch):
    assert fetch("relations", "relation is_subject other post", id="ORG:brandel") == [
        ("ocorre_em", True, "São João", None),
        ("vinculo_inst", False, "Ana Tarvel", "presidente"),
    ]


def test_duplicates_pair_similar_spellings(fetch):
    assert fetch("duplicates", "name other_name reason") == [
        ("Rui Valadão", "Rui Valadao", "similar spelling")
    ]
