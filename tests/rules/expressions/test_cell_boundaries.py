from nerlib.rules.expressions.cell_boundaries import BreakFinder
from nerlib.text import tokenize


def test_breaks_after_empty_word_do_not_depend_on_next_text():
    text = "Ana \U000e0067\nAna"  # a tag character, as in the emoji of a regional flag
    breaks = BreakFinder().find_breaks(tokenize([text, "12"]))
    assert breaks.tolist() == [True, False, False, True]
