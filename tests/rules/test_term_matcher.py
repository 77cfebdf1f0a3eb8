import numpy as np
import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from nerlib.lang import PORTUGUESE
from nerlib.rules.term_matcher import TermMatcher

PATTERNS = [*PORTUGUESE.get_lines("term_patterns"), "N*", "(?<!c)N", "Nx9", "N.N", "N[^c]", r"N\w"]


@pytest.mark.parametrize("pattern", PATTERNS)
@given(text=st.text("NNSAtc9xx-'.&\n", max_size=40))
def test_matches_equal_those_of_one_search(pattern, text):
    symbols = f"\n{text}x{text}{'x' * 500}\n".encode()
    expected = [match.span() for match in regex.finditer(pattern.encode(), symbols) if match[0]]
    starts, ends = TermMatcher(pattern).find_matches(np.frombuffer(symbols, np.uint8))
    assert [*zip(starts, ends, strict=True)] == expected
