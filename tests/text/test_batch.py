import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nerlib.text import tokenize


def get_tokens(batch):
    return batch.words.take(batch.word_ids).to_pylist()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Saiu da ex-URSS.", ["Saiu", "da", "ex", "-", "URSS", "."]),
        ("R$ 1.000,50", ["R", "$", "1.000,50"]),
        ("Maceio\u0301.", ["Maceió", "."]),
        ("o\ufb01cial Lis\xadboa Coim-\r\nbra", ["oficial", "Lisboa", "Coimbra"]),
        ("Pois...", ["Pois", "..."]),
    ],
)
def test_tokenize_returns_normalized_tokens(text, expected):
    assert get_tokens(tokenize([text])) == expected


@given(st.lists(st.text() | st.text("aZé1.,- \r\n\xad\u0301🎉"), max_size=5))
def test_offsets_are_exact_and_cover_all_letters(texts):
    batch = tokenize(texts)
    indices = np.arange(len(batch))
    offsets = zip(batch.get_text_indices(indices), batch.start_chars, batch.end_chars, strict=True)
    substrings = [texts[text_index][start:end] for text_index, start, end in offsets]
    assert substrings == batch.get_surface_forms(indices, indices + 1).to_pylist()
    assert [*filter(str.isalpha, "".join(substrings))] == [*filter(str.isalpha, "".join(texts))]
    assert set(batch.text_offsets) <= set(batch.sentence_offsets)


def test_select_preserves_text_indices_and_offsets():
    batch = tokenize(["Um. Dois gatos.", "", "Três."])
    selection, token_indices = batch.select(batch.sentences[1:])
    assert get_tokens(selection) == ["Dois", "gatos", ".", "Três", "."]
    assert selection.get_text_indices(np.arange(5)).tolist() == [0, 0, 0, 2, 2]
    assert selection.start_chars.tolist() == [4, 9, 14, 0, 4]
    assert token_indices.tolist() == [2, 3, 4, 5, 6]
    compact = selection.drop_unused_words()
    assert get_tokens(compact) == get_tokens(selection)
    assert compact.words.to_pylist() == [".", "Dois", "gatos", "Três"]
