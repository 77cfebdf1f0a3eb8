"""The grammar classes that a word has by its shape or numeric value, without a word list."""

import re
from decimal import Decimal

Classes = frozenset[str]

_ROMAN = r"(?=.)m{0,3}(?:c[md]|d?c{0,3})(?:x[cl]|l?x{0,3})(?:i[xv]|v?i{0,3})"
_GROUPED = r"[1-9]\d{0,2}(?:\.\d{3})+"
# The first pattern that matches a word determines its classes.
_CLASSES_BY_PATTERN = {
    r"\d{3}": "ARABIC THREE_DIGITS",
    r"(?:1\d|20)\d0": "ARABIC FOUR_DIGITS YEAR ROUND",
    r"(?:1\d|20)\d\d": "ARABIC FOUR_DIGITS YEAR",
    r"0\d{3}": "ARABIC FOUR_DIGITS ZERO_PADDED",
    r"0\d{4}": "ARABIC FIVE_DIGITS ZERO_PADDED",
    r"0\d{7}": "ARABIC EIGHT_DIGITS ZERO_PADDED",
    r"0\d{5,}": "ARABIC ZERO_PADDED",
    r"\d{4}": "ARABIC FOUR_DIGITS",
    r"\d{5}": "ARABIC FIVE_DIGITS",
    r"\d{8}": "ARABIC EIGHT_DIGITS",
    r"[1-9]\d\.\d{3}": "ARABIC DOTTED_FIVE",
    r"0\d\.\d{3}": "IRREGULAR DOTTED_FIVE",
    rf"\d+|{_GROUPED}": "ARABIC",
    r"\d{3},\d+": "DECIMAL LAST_GROUP",
    rf"(?:\d+|{_GROUPED}),\d+": "DECIMAL",
    r"(?:[01]?\d|2[0-3])\.[0-5]\d": "IRREGULAR DOTTED_TIME",
    r"(?:[0-2]?\d|3[01])\.(?:0?[1-9]|1[0-2])\.(?:(?:1\d|20)\d\d|(?<=\d\d\.\d\d\.)\d\d)": (
        "IRREGULAR DOTTED_DATE"
    ),
    r"\d[\d.,]+": "IRREGULAR",
    r"[ivxlcdm]": "WORD LETTER ROMAN",
    r"[a-z]": "WORD LETTER",
    # Short numerals with letters other than I, V and X are nearly always acronyms: CD, MC, DC.
    rf"(?=[ivx]+$|....){_ROMAN}": "WORD ROMAN PLAIN_ROMAN",
    _ROMAN: "WORD ROMAN",
    r"[a-z]+": "WORD",
}
_SHAPE = re.compile("|".join(f"({pattern})" for pattern in _CLASSES_BY_PATTERN))
_CLASSES_BY_GROUP = [frozenset(classes.split()) for classes in _CLASSES_BY_PATTERN.values()]
_VALUE_RANGES = {
    "DAY": range(1, 32),
    "MONTH_NUMBER": range(1, 13),
    "HOUR": range(25),
    "MINUTE": range(60),
    "ROUND": range(10, 100, 10),
    "YEAR": range(1001, 2100),
}
_NUMBER_WORD_CLASSES = {
    **dict.fromkeys(range(10), "ONES"),
    **dict.fromkeys(range(10, 20), "TEENS"),
    **dict.fromkeys(range(20, 100, 10), "TENS"),
    **dict.fromkeys(range(100, 1000, 100), "HUNDREDS"),
    1000: "THOUSAND",
}
_SCALE_CLASSES = {10**6: "MILLION", 10**9: "BILLION", 10**12: "TRILLION"}

NO_CLASSES, WORD, PLURAL, BREAK, SCALED, ARABIC, DECIMAL = (
    frozenset(classes.split())
    for classes in ("", "WORD", "WORD PLURAL", "BREAK", "SCALED", "ARABIC", "DECIMAL")
)


def classify_shape(word: str) -> Classes:
    """Return the classes of `word`: a figure, one letter, or a run of Roman digits."""
    if word.isdigit() and len(word) == 1:
        return _classify_value(int(word)) - {"MINUTE"} | {"ARABIC", "ONE_DIGIT"}
    if word.isdigit() and len(word) == 2:
        return _classify_value(int(word)) | {"ARABIC", "TWO_DIGITS"}
    match = _SHAPE.fullmatch(word)
    return _CLASSES_BY_GROUP[(match.lastindex or 0) - 1] if match else NO_CLASSES


def classify_spelled_numeral(value: Decimal) -> Classes:
    """Return the classes of a numeral that spells out `value`."""
    return frozenset({"SPELT", *(_classify_value(int(value)) if value == int(value) else ())})


def classify_number_word(value: Decimal) -> Classes:
    """Return the classes of one word with that `value`. "Milhões" or "meio" alone is no numeral."""
    if value >= min(_SCALE_CLASSES):
        return frozenset({_SCALE_CLASSES.get(int(value), "BEYOND")})
    if value != int(value) or int(value) not in _NUMBER_WORD_CLASSES:
        return NO_CLASSES
    return classify_spelled_numeral(value) | {_NUMBER_WORD_CLASSES[int(value)]}


def list_class_sets() -> list[Classes]:
    """Return every set of classes that a shape or a spelled numeral can have, with duplicates."""
    digit_strings = [*map(str, range(10)), *(f"{number:02}" for number in range(100))]
    values = map(Decimal, (*range(101), 2000))
    return [
        SCALED,
        *_CLASSES_BY_GROUP,
        *map(classify_shape, digit_strings),
        *map(classify_spelled_numeral, values),
    ]


def _classify_value(value: int) -> Classes:
    return frozenset(name for name, values in _VALUE_RANGES.items() if value in values)
