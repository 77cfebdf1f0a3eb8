import pyarrow.compute as pc
from hypothesis import given
from hypothesis import strategies as st

from nerlib.text.normalization import lowercase_strings
from nerlib.utils.arrays import to_string_array
from nerlib.utils.packed_strings import PackedStrings


def assert_lowercase_matches_arrow(strings):
    array = to_string_array(["skipped", *strings])[1:]
    assert lowercase_strings(PackedStrings.from_arrow(array)).to_arrow() == pc.utf8_lower(array)


def test_lowercase_of_each_character_matches_arrow():
    for code in [*range(0x250), *range(0x1FF0, 0x2170)]:
        assert_lowercase_matches_arrow([f"A{chr(code)}É"])


@given(st.lists(st.text("AzÀ×Þßº—“İȺ中") | st.text()))
def test_lowercase_of_strings_matches_arrow(strings):
    assert_lowercase_matches_arrow(strings)
