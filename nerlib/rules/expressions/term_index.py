"""Indexes the word lists that the grammar uses: each entry's meaning and its classes."""

from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal

from nerlib.lang import Lexicon
from nerlib.lang.terms import Term
from nerlib.rules.expressions.shapes import classify_number_word
from nerlib.rules.expressions.subtokens import build_lookup_keys
from nerlib.text.normalization import strip_accents

Terms = dict[str, Term]

_FILES_BY_CLASS = {
    "CURRENCY": "currencies",
    "CURRENCY_SIGN": "currency_signs",
    "DURATION": "durations",
    "MAGNITUDE": "magnitudes",
    "NEAR_DAY": "near_days",
    "NUMERALS": "numerals",
    "ORDINAL": "ordinals",
    "SCALE_SYMBOL": "scale_symbols",
    "SEASON": "seasons",
    "STREET": "streets",
    "UNIT": "units",
    "WEEKDAY": "weekdays",
}
# Without their accents, "às" and "há" are other common words.
_MIN_UNACCENTED_LENGTH = 3


class TermIndex:
    """The terms of `lexicon` and the grammar's `literals`, each of which is a class of its own.

    Attributes:
        terms: Each class's terms, by the keys of `build_lookup_keys`.
        classes: Each key's class names.
    """

    def __init__(self, lexicon: Lexicon, literals: Iterable[str]) -> None:
        word_lists = {name: lexicon.get_terms(file) for name, file in _FILES_BY_CLASS.items()}
        word_lists |= _read_months(lexicon)
        word_lists |= {word: {word.replace("_", " "): Term(word)} for word in literals}
        spellings = [spelling for terms in word_lists.values() for spelling in terms]
        keys = dict(zip(spellings, build_lookup_keys(spellings), strict=True))
        self.terms = {name: _index_by_key(terms, keys) for name, terms in word_lists.items()}
        self.classes = defaultdict[str, set[str]](set)
        for class_name, terms in self.terms.items():
            for key in terms:
                self.classes[key].add(class_name)
        for key, term in self.terms["NUMERALS"].items():
            self.classes[key] |= classify_number_word(Decimal(term.meaning))

    def get_term(self, key: str, *class_names: str) -> Term:
        """Return the term for `key` in the first of `class_names` that has it. One of them must."""
        for name in class_names:
            if term := self.terms[name].get(key):
                return term
        raise KeyError(key)


def _read_months(lexicon: Lexicon) -> dict[str, Terms]:
    full_names, short_names = Terms(), Terms()
    for number, line in enumerate(lexicon.get_lines("months"), 1):
        name, *abbreviations = line.split()
        full_names[name] = Term(str(number))
        short_names |= dict.fromkeys(abbreviations, full_names[name])
    return {"MONTH": full_names, "SHORT_MONTH": short_names}


def _index_by_key(terms: Terms, keys: dict[str, str]) -> Terms:
    """Key `terms` by `keys[spelling]` and by its unaccented form. The exact form has priority."""
    exact = {keys[spelling]: term for spelling, term in terms.items()}
    unaccented = {
        strip_accents(key): term
        for key, term in exact.items()
        if len(key) >= _MIN_UNACCENTED_LENGTH
    }
    return unaccented | exact
