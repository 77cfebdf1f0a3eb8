import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from nerlib.text.phrase_matcher import PhraseMatcher
from nerlib.utils.hashing import compute_fingerprints


@given(st.lists(st.text("abc", min_size=1, max_size=3), unique=True), st.text("abcd"))
def test_matches_are_leftmost_longest(phrases, text):
    expected, offset = [], 0
    while offset < len(text):
        candidates = [phrase for phrase in phrases if text.startswith(phrase, offset)]
        longest = max(candidates, key=len, default="")
        if longest:
            expected.append((offset, offset + len(longest), phrases.index(longest)))
        offset += len(longest) or 1
    hashes = compute_fingerprints(pa.array([*"abcd"], pa.large_string()))
    word_ids = np.array(["abcd".index(word) for word in text], int)
    matches = PhraseMatcher(phrases).find_matches(hashes, word_ids, np.zeros(len(text), bool))
    assert [*zip(matches.starts, matches.ends, matches.labels, strict=True)] == expected
