import textwrap

import numpy as np
import pytest

from nerlib.text import tokenize
from nerlib.text.lines import find_hard_breaks

PROSE = (
    "O relatório de Zélia Maria Quintanar foi entregue a Otávio Tarvel Brandel na Câmara Municipal "
    "de Vila Real, que o enviou ao Tribunal Central Administrativo Norte antes do fim do prazo."
)


def find_words_after_breaks(texts):
    batch = tokenize(texts)
    words = np.array(batch.words.to_pylist())[batch.word_ids]
    is_connective = np.isin(np.strings.lower(words), ["a", "ao", "de", "do", "na", "o", "que"])
    return words[find_hard_breaks(batch, is_connective)].tolist()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Redação Local\nRui Tarvel disse ontem que a obra acaba em maio.", ["Rui"]),
        ("Ana Sá\nRui Luz\nEva Paz\nIvo Gil\nLia Reis", ["Rui", "Eva", "Ivo", "Lia"]),
        ("Falou Otávio\nBrandel em Faro.", []),
        ("Banco de\nPortugal anuncia as regras do crédito para este ano", []),
        ("Uma linha.\n\nOutra linha.", []),
    ],
)
def test_breaks_after_headings_and_list_items_are_hard(text, expected):
    assert find_words_after_breaks([text]) == expected
    assert find_words_after_breaks([PROSE, text, textwrap.fill(PROSE, 20)]) == expected


@pytest.mark.parametrize("width", range(25, 100, 5))
def test_wrapped_prose_has_no_hard_break(width):
    wrapped = textwrap.fill(PROSE, width)
    assert find_words_after_breaks([wrapped, f"{PROSE}\n\n{wrapped}"]) == []
