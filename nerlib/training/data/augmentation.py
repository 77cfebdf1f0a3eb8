"""Augments training text with the case, accent, hyphen and line-wrap variants of real input."""

import re
import textwrap
from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nerlib.text import TokenBatch, tokenize
from nerlib.text.normalization import strip_accents
from nerlib.text.spans import OUTSIDE
from nerlib.text.tokenizer import Separator
from nerlib.utils.arrays import Array

_LOWERCASE_WORD = re.compile(r"\b[a-zà-ÿ]{3,}")
_HYPHENATION_PROBABILITY = 0.05


def _to_title_case(text: str) -> str:
    return _LOWERCASE_WORD.sub(lambda match: match[0].capitalize(), text)


def _wrap_lines(text: str) -> str:
    width = 25 + len(text) % 50
    return "\n\n".join(
        textwrap.fill(paragraph, width, break_long_words=False, break_on_hyphens=False)
        for paragraph in text.split("\n\n")
    )


_TRANSFORM_PROBABILITIES: dict[Callable[[str], str], float] = {
    str.lower: 0.07,
    str.upper: 0.08,
    _to_title_case: 0.03,
    strip_accents: 0.02,
    lambda text: strip_accents(text).lower(): 0.02,
    _wrap_lines: 0.07,
    lambda text: text: 0.71,
}


def augment_texts(texts: Sequence[str], rng: np.random.Generator) -> TokenBatch:
    """Tokenize `texts` after applying a transform drawn from `rng` to each.

    A transform that would change a text's token count is skipped, so token labels stay aligned.
    """
    transforms = [*_TRANSFORM_PROBABILITIES]
    choices = rng.choice(len(transforms), len(texts), p=[*_TRANSFORM_PROBABILITIES.values()])
    variants = [transforms[choice](text) for choice, text in zip(choices, texts, strict=True)]
    is_aligned = np.diff(tokenize(variants).text_offsets) == np.diff(tokenize(texts).text_offsets)
    rows = zip(variants, texts, is_aligned, strict=True)
    return tokenize([variant if aligned else text for variant, text, aligned in rows])


def hyphenate_name_pairs(
    words: pa.Array, word_ids: Array, separators: Array, tags: Array, rng: np.random.Generator
) -> None:
    """Replace a few "e" and "," between two long names by a hyphen: "Santa Cruz-São Paulo".

    Args:
        words: The distinct words.
        word_ids: Each token's index in `words`. It is modified in place.
        separators: The separator before each token. It is modified in place.
        tags: Each token's IOB2 tag.
        rng: Selects the pairs.
    """
    hyphen_id, *conjunction_ids = (pc.index(words, word).as_py() for word in "-e,")
    before, between, first, second = tags[:-3], tags[1:-2], tags[2:-1], tags[3:]
    is_pair = (between == OUTSIDE) & (before % 2 == 0) & (before == first + 1) & (before == second)
    indices = np.flatnonzero(is_pair & np.isin(word_ids[1:-2], conjunction_ids)) + 1
    if hyphen_id >= 0:
        indices = indices[rng.random(len(indices)) < _HYPHENATION_PROBABILITY]
        word_ids[indices] = hyphen_id
        separators[indices] = separators[indices + 1] = Separator.NONE
