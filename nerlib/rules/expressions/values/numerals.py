"""Parses numerals that are written in digits, in words or in both."""

import re
from decimal import Context, Decimal, localcontext
from functools import lru_cache
from typing import NamedTuple

from nerlib.rules.expressions.term_index import TermIndex

# Precise enough that no sum or product of numerals is rounded.
EXACT_CONTEXT = Context(prec=120)
HALF = Decimal("0.5")
_MIN_SCALE = 1000
_SPELLED_DECIMAL_COMMA = re.compile(" v[ií]rgula ")
_SPACED_DECIMAL_COMMA = re.compile(r"(?<=\d) , (?=\d)")
_PORTUGUESE_FORMAT = re.compile(r"(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?")
_ENGLISH_FORMAT = re.compile(r"(?:\d+|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d+)?")
_ROMAN_DIGITS = {"i": 1, "v": 5, "x": 10, "l": 50, "c": 100, "d": 500, "m": 1000}


class Numeral(NamedTuple):
    value: Decimal | None  # None for malformed digits such as "1.2.3"
    scale: Decimal = Decimal(1)  # 10**6 for "3 milhões"
    gender: str | None = None


@lru_cache(maxsize=1 << 14)
def parse_numeral(text: str, term_index: TermIndex) -> Numeral:
    """Return the numeral in `text`: lowercase words that the grammar matched, joined by spaces."""
    if text[0].isdigit() and " " not in text:
        return Numeral(_parse_digits(text))
    terms = term_index.terms["NUMERALS"]
    groups: list[Decimal] = []  # completed by a scale word, in decreasing order of scale
    pending: list[Decimal] = []  # the values since the last scale word
    scale, gender = Decimal(1), None
    with localcontext(EXACT_CONTEXT):
        if "," in text:
            text = _SPACED_DECIMAL_COMMA.sub(",", text)
        text = _convert_spelled_decimals(text, term_index)
        for word in text.split():
            if word[0].isdigit():
                if (number := _parse_digits(word)) is None:
                    return Numeral(None)
                pending, gender = [1000 * sum(pending) + number], None  # "16 000"
            elif term := terms.get(word):
                value, gender = Decimal(term.meaning), term.gender or gender
                if value == HALF and groups and not pending:
                    groups[-1] += HALF * scale
                elif value < _MIN_SCALE:
                    pending.append(value)
                else:
                    scale = scale * value if groups and scale < value else value  # "mil milhões"
                    while groups and groups[-1] < value:
                        pending.append(groups.pop())
                    groups.append(value * sum(pending) if pending else value)
                    pending = []
        total = sum([*groups, *pending], Decimal(0))
        if not groups:
            return Numeral(total, gender=gender)
        has_one_scale = len(groups) == 1 and not pending
        return Numeral(total.normalize(), scale if has_one_scale else Decimal(1), gender)


def parse_roman_numeral(letters: str) -> int:
    """Return the value of the lowercase Roman numeral `letters`."""
    values = [_ROMAN_DIGITS[letter] for letter in letters]
    pairs = zip(values, [*values[1:], 0], strict=True)
    return sum(-value if value < next_value else value for value, next_value in pairs)


def _parse_digits(digits: str) -> Decimal | None:
    if _PORTUGUESE_FORMAT.fullmatch(digits):
        return Decimal(digits.replace(".", "").replace(",", "."))
    return Decimal(digits.replace(",", "")) if _ENGLISH_FORMAT.fullmatch(digits) else None


def _convert_spelled_decimals(text: str, term_index: TermIndex) -> str:
    """Rewrite "três vírgula zero vinte e cinco mil" as "3,025 mil"."""
    before, *after = _SPELLED_DECIMAL_COMMA.split(text, maxsplit=1)
    if not after:
        return text
    terms = term_index.terms["NUMERALS"]

    def is_unscaled(word: str) -> bool:
        return word == "e" or (word in terms and Decimal(terms[word].meaning) < _MIN_SCALE)

    head, tail = before.split(), after[0].split()
    integer_part, decimals = 0, list[int]()
    while head and is_unscaled(head[-1]):
        integer_part += int(Decimal(terms[word].meaning)) if (word := head.pop()) != "e" else 0
    follows_conjunction = False
    while tail and is_unscaled(tail[0]):
        if (word := tail.pop(0)) != "e":
            addend = decimals.pop() if follows_conjunction else 0
            decimals.append(int(Decimal(terms[word].meaning)) + addend)
        follows_conjunction = word == "e"
    digits = f"{integer_part},{''.join(map(str, decimals))}"
    return " ".join([*head, digits, _convert_spelled_decimals(" ".join(tail), term_index)])
