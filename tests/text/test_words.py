from hypothesis import given
from hypothesis import strategies as st

from nerlib.text import WordTable, tokenize, words
from nerlib.utils.arrays import to_string_array
from nerlib.utils.hashing import compute_fingerprints
from nerlib.utils.packed_strings import PackedStrings

WORDS = st.lists(st.text("abÉçZ19-,中😀", max_size=4))


@given(WORDS, WORDS)
def test_word_table_returns_first_index_or_default(keys, queries):
    table, queries = WordTable.from_words(keys), queries + keys
    hashes = compute_fingerprints(to_string_array(queries))
    expected = [keys.index(word) if word in keys else -1 for word in queries]
    assert table.get_values(hashes).tolist() == expected
    assert table.contains(hashes).tolist() == [word in keys for word in queries]


@given(WORDS)
def test_word_features_match_str_methods(strings):
    flags, lengths = words.compute_word_features(PackedStrings.from_arrow(to_string_array(strings)))
    assert lengths.tolist() == [*map(len, strings)]
    for flag, predicate in [
        (words.IS_LOWER, str.islower),
        (words.IS_UPPER, str.isupper),
        (words.IS_TITLE, str.istitle),
        (words.IS_ALPHA, str.isalpha),
        (words.IS_DECIMAL, str.isdecimal),
        (words.STARTS_ALPHANUMERIC, lambda word: word[:1].isalnum()),
        (words.STARTS_WITH_DIGIT, lambda word: word[:1].isdecimal()),
        (words.HAS_DIGIT, lambda word: any(map(str.isdecimal, word))),
    ]:
        assert (flags & flag != 0).tolist() == [*map(predicate, strings)]


def test_batch_hashes_look_up_words_with_and_without_case():
    batch, table = tokenize(["Rio de rio"]), WordTable({"rio": 7}, default=0)
    assert table.get_values(batch.word_hashes).tolist() == [0, 0, 7]
    assert table.get_values(batch.lower_hashes).tolist() == [7, 0, 7]
