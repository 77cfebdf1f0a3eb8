"""Classifies the words around a date with the lists of `date_cues.txt`."""

import re
from collections.abc import Sequence
from enum import StrEnum
from functools import lru_cache
from itertools import compress, count, dropwhile

from nerlib.lang import Lexicon

_MIN_STEM_LENGTH = 2
_PREPOSITION_WINDOW, _MAX_VERB_DISTANCE = 3, 6  # in words
_INFINITIVE = re.compile(r"\w*[aei]r")
_PARTICIPLE = re.compile(r"(?:\w{2,}[aií]d|pres|mort|eleit|feit|abert|solt|escrit|pag)[oa]s?")


class Tense(StrEnum):
    PAST = "past"
    IMPERFECT = "imperfect"
    FUTURE = "future"
    SCHEDULED = "scheduled"  # the present tense of a planned event
    STATIVE = "stative"
    # The date may belong to another event than the verb's: "prometeu voltar em maio".
    INDIRECT_PAST = "indirect_past"
    INDIRECT_FUTURE = "indirect_future"


_VERB_CLASSES = (*Tense, "other")


class DateCues(dict[str, frozenset[str]]):
    """Word classes by name. It is empty for a model saved without `date_cues.txt`."""

    def __init__(self, lexicon: Lexicon) -> None:
        for class_name, words in lexicon.get_pairs("date_cues"):
            if words:
                self[class_name] = self[class_name].union(words.split())
        self._tenses = {
            word: None if class_name == "other" else Tense(class_name)
            for class_name in _VERB_CLASSES
            for word in self[class_name]
        }
        self._tenses_by_suffix = {
            key[1:]: tense for key, tense in self._tenses.items() if key[0] == "*"
        }
        self._suffixes = tuple(self._tenses_by_suffix)
        self._get_tense = lru_cache(maxsize=1 << 14)(self._classify_verb)

    def __missing__(self, class_name: str) -> frozenset[str]:
        return frozenset()

    def find_tense(self, words: Sequence[str]) -> Tense | None:
        """Return the tense of the first finite verb in `words`, or None if there is none."""
        return next(filter(None, map(self._get_tense, words)), None)

    def find_governing_tense(self, before: list[str], after: list[str]) -> Tense | None:
        """Return the tense of the event that a date belongs to, or None if no word shows it.

        `before` and `after` are the words of its sentence on each side, nearest first.
        """
        prepositions = before[:_PREPOSITION_WINDOW]
        if "para" in prepositions and not self["planned"].isdisjoint(before):
            # "Estava marcado para" is a plan that may already have lapsed.
            return None if self.find_tense(before) is Tense.IMPERFECT else Tense.SCHEDULED
        if before[:1] == ["de"] and self._modifies_noun(before[1:2]):
            return None  # "vai rever a decisão de março" dates the noun
        distance = next(compress(count(), map(self._get_tense, before)), len(before))
        between = before[:distance]
        tense = (
            self._get_tense(before[distance]) if distance < len(before) else self.find_tense(after)
        )
        if tense in (Tense.PAST, Tense.IMPERFECT):
            is_indirect = not self["prospective"].isdisjoint(between) or any(
                map(_INFINITIVE.fullmatch, between)
            )
            return Tense.INDIRECT_PAST if is_indirect else Tense.PAST
        if self._follows_past_participle(before):
            return Tense.PAST
        if tense is Tense.STATIVE and "até" in prepositions:
            return Tense.SCHEDULED
        if tense is Tense.FUTURE and distance > _MAX_VERB_DISTANCE:
            return Tense.INDIRECT_FUTURE
        return tense

    def _modifies_noun(self, head: list[str]) -> bool:
        """Return whether `head`, the word before "de", is a noun that names no part of a date."""
        is_date_part = any(word in self["date_part"] or word in self["day_part"] for word in head)
        return not (is_date_part or self.find_tense(head))

    def _follows_past_participle(self, before: list[str]) -> bool:
        """Return True for "a lei, aprovada em", and False for "será aprovada em"."""
        words = [*dropwhile(self["date_part"].__contains__, before)][:_PREPOSITION_WINDOW]
        return (
            bool(words and _PARTICIPLE.fullmatch(words[0]))
            and self["auxiliary"].isdisjoint(words)
            and self["prospective"].isdisjoint(before[:_PREPOSITION_WINDOW])
        )

    def _classify_verb(self, word: str) -> Tense | None:
        if word in self._tenses:
            return self._tenses[word]
        if not word.endswith(self._suffixes):
            return None
        for suffix, tense in self._tenses_by_suffix.items():
            if word.endswith(suffix) and len(word) >= len(suffix) + _MIN_STEM_LENGTH:
                return tense
        return None
