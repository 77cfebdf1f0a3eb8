"""The key of a name, which is equal for spellings that differ only in orthography."""

import re
from unicodedata import combining, normalize

from nerlib.lang.lexicon import PORTUGUESE

_DROPPED_CHARACTERS = "'’‘´`°"
_NAME_SYMBOLS = "+#&"  # as in "Record+", "C#" or "AT&T"
_SPACE_BETWEEN_INITIALS = re.compile(r" (?<=(?<!\S)[a-z] )(?=[a-z](?!\S))")
# Entity ids are in NFKC, where "8.ª" is "8.a".
_ORDINAL_SUFFIX = re.compile(r"(?<=\d) ?[ao]\b")
_CONNECTORS = frozenset(["de", "da", "do", "das", "dos", "e", "&"])
_EXPANSIONS = PORTUGUESE.get_mapping("name_abbreviations")


class _FoldedCharacters(dict[int, str]):
    """A table for `str.translate` that drops case and accents, and turns punctuation to spaces."""

    def __missing__(self, code_point: int) -> str:
        character = chr(code_point)
        parts = "" if character in _DROPPED_CHARACTERS else normalize("NFKD", character).casefold()
        self[code_point] = "".join(
            part if part.isalnum() or part in _NAME_SYMBOLS else " "
            for part in parts
            if not combining(part)
        )
        return self[code_point]


_FOLDED_CHARACTERS = _FoldedCharacters()


def compute_name_key(name: str) -> str:
    """Return `name` without case, accents, punctuation, abbreviations or inner connectors.

    "JOAO D'ÁVILA JR." and "João Dávila Júnior" both give "joao davila junior".
    """
    words = _ORDINAL_SUFFIX.sub("", name.translate(_FOLDED_CHARACTERS)).split()
    if len(words) < 2:
        return words[0] if words else name
    words[1:-1] = [word for word in words[1:-1] if word not in _CONNECTORS]
    key = " ".join([_EXPANSIONS.get(word, word) for word in words])
    return _SPACE_BETWEEN_INITIALS.sub("", key)


def split_search_words(text: str) -> list[str]:
    """Return the words of the key of `text`, a name whose last word may be incomplete."""
    words = compute_name_key(text).split()
    # Once a word follows the connector in "Banco de", keys omit it.
    if len(words) > 1 and any(connector.startswith(words[-1]) for connector in _CONNECTORS):
        return words[:-1]
    return words
