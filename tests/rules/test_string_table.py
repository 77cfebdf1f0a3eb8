from hypothesis import given, settings
from hypothesis import strategies as st

from nerlib.rules.string_table import build_string_table, encode_cells

CELLS = st.none() | st.text("a€ç \n", min_size=1)


@settings(deadline=None, derandomize=True)
@given(st.lists(st.tuples(CELLS, CELLS, CELLS)))
def test_table_has_the_encoded_rows(rows):
    names = ["value", "label", "unit"]
    table = build_string_table([*map(encode_cells, rows)], names)
    assert [*zip(*(table[name].to_arrow().to_pylist() for name in names), strict=True)] == rows
