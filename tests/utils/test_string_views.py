import pickle

import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from nerlib.utils.arrays import to_string_array
from nerlib.utils.hashing import compute_fingerprints
from nerlib.utils.string_views import NULL_VIEW, StringViews

STRINGS = st.none() | st.text()


@given(st.lists(STRINGS))
def test_reordered_strings_convert_to_valid_arrow(strings):
    array = StringViews.from_strings(strings)[np.arange(len(strings))[::-1]].to_arrow()
    array.validate(full=True)
    assert array == pa.array(strings[::-1], pa.string())


@given(st.lists(STRINGS))
def test_fingerprints_equal_those_of_arrow_strings(strings):
    expected = compute_fingerprints(to_string_array(strings))
    assert StringViews.from_strings(strings).compute_fingerprints().tolist() == expected.tolist()


@given(st.lists(st.tuples(STRINGS, st.text(), st.booleans()), min_size=1))
def test_elementwise_operations_match_python(rows):
    strings, others, mask = zip(*rows, strict=True)
    views, other_views = StringViews.from_strings(strings), StringViews.from_strings(others)
    joined = [None if string is None else string + other for string, other, _ in rows]
    assert views.append_each(other_views).to_arrow().to_pylist() == joined
    replaced = other_views.replace_where(np.array(mask), views)
    expected = [string if flag else other for string, other, flag in rows]
    assert replaced.to_arrow().to_pylist() == expected


def test_pickled_row_does_not_contain_other_rows():
    strings = StringViews.from_strings(["público", "privado"])[np.array([[0], [1]])]
    first_row, second_row = strings.to_arrow_rows()
    assert second_row.to_pylist() == ["privado"]
    assert b"privado" not in pickle.dumps(first_row)


def test_null_stays_null_after_largest_shift():
    largest_shift = ((1 << 31) - 1) << 32
    assert StringViews(np.empty(0, np.uint8), np.array([NULL_VIEW]) + largest_shift).is_null().all()
