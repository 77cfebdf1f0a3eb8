"""Dates that depend on their context. The document's date is Wednesday 2017-05-10."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nerlib.lang import PORTUGUESE, Lexicon
from nerlib.rules.expressions import ExpressionRecognizer
from nerlib.text import tokenize

MONTHS = [line.split()[0] for line in PORTUGUESE.get_lines("months")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A ponte caiu em 2 de abril.", "2017-04-02"),
        ("A ponte caiu em 20 de novembro.", "2016-11-20"),
        ("A ponte reabrirá em 3 de fevereiro.", "2018-02-03"),
        ("Em 12 de março, a ponte caiu.", "2017-03-12"),
        ("A audiência foi marcada para 8 de agosto.", "2017-08-08"),
        ("As inscrições terminam em 30/06.", "2017-06-30"),
        ("Fechada desde 2012, a ponte reabrirá em 3 de junho.", "2017-06-03"),
        ("Em 2009, a ponte caiu em 2 de abril.", "2009-04-02"),
        ("Vale a Lei 23/2007, de 4 de julho.", "2007-07-04"),
        ("Vai depor o homem preso em 7 de janeiro.", "2017-01-07"),
        ("O juiz vai rever a decisão de março.", "2017-03"),
        ("A ponte caiu em março.", "2017-03"),
        ("A ponte reabre em setembro.", "2017-09"),
        ("A ponte caiu na segunda-feira.", "2017-05-08"),
        ("A ponte reabrirá neste domingo.", "2017-05-14"),
        ("A ponte caiu na noite de 3 de janeiro.", "2017-01-03"),
        ("A ponte caiu no dia 28.", "2017-04-28"),
    ],
)
def test_partial_date_is_resolved(find_rows, text, expected):
    assert find_rows(text, "value")[-1][1] == expected


@pytest.mark.parametrize(
    "text",
    [
        "A ponte caiu em 20 de maio.",
        "A ponte reabrirá em 2 de maio.",
        "Prometeu reabrir a ponte em 20 de setembro.",
        "A guerra começou em 1914. A cidade caiu em 2 de abril.",
        "Foi há 30 anos. A cidade caiu em 2 de abril. O rei fugiu em 5 de abril.",
        "A cidade caiu em 2 de abril daquele ano.",
        "O poeta nasceu em 2 de abril.",
        "A festa ocorre todos os anos em 2 de junho.",
        "Defendeu as conquistas de Abril.",
        "Voltou a ser candidato na eleição de outubro.",
        "Lembrou o 25 de Abril.",
        "A ponte caiu em 29 de fevereiro.",
        "A loja abre de segunda-feira a sábado.",
        "A ponte caiu em 2 de março e o rio subiu na segunda-feira.",
    ],
)
def test_partial_date_is_null_when_context_has_another_anchor(find_rows, text):
    assert find_rows(text, "label", "value")[-1][1:] == ("TIME", None)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A ministra disse hoje que sai.", "2017-05-10"),
        ("Hoje, a ministra assinou o decreto.", "2017-05-10"),
        ("O Senado vota hoje a reforma.", "2017-05-10"),
        ("A sessão de hoje foi curta.", "2017-05-10"),
        ("A prova é hoje.", "2017-05-10"),
        ("Hoje, quase todos usam celular.", None),
        ("O bairro é hoje o mais caro.", None),
        ("A filha, hoje com saúde, já viajou.", None),
        ("Quer manter a regra como é hoje.", None),
        ("Ninguém explicou até hoje.", None),
        ("Os jovens de hoje leem pouco.", None),
        ("Nasceu em Lourenço Marques, hoje Maputo.", None),
    ],
)
def test_hoje_has_value_only_when_deictic(find_rows, text, expected):
    assert [value for _, value in find_rows(text, "value")] == [expected]


@given(st.dates(date(1990, 1, 1), date(2040, 1, 1)), st.integers(0, 300), st.booleans())
def test_tense_selects_the_year(find_rows, published, day_count, is_past):
    expected = date.fromordinal(published.toordinal() + (-day_count if is_past else day_count))
    text = f"{'Saiu' if is_past else 'Sairá'} em {expected.day} de {MONTHS[expected.month - 1]}."
    assert find_rows(text, "value", published=published)[0][1] == expected.isoformat()


def test_context_does_not_cross_texts():
    batch = tokenize(["A guerra começou em 1914", "A ponte caiu em 2 de abril"])
    mentions = ExpressionRecognizer(PORTUGUESE, "standard").find_mentions(
        batch, [date(2017, 5, 10)] * 2
    )
    assert mentions.columns["value"].to_arrow().to_pylist() == ["1914", "2017-04-02"]


def test_lexicon_without_cues_leaves_partial_dates_null():
    files = {name: text for name, text in PORTUGUESE.files.items() if name != "date_cues"}
    batch = tokenize(["Hoje se sabe que caiu em 2 de abril."])
    mentions = ExpressionRecognizer(Lexicon(files), "standard").find_mentions(
        batch, [date(2017, 5, 10)]
    )
    assert mentions.columns["value"].to_arrow().to_pylist() == ["2017-05-10", None]
