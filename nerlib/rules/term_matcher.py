"""Runs PAMPO's term patterns over a string with one symbol per token."""

import re

import numpy as np
import regex

from nerlib.rules.regex_timeout import iterate_match_spans
from nerlib.utils.arrays import Array, expand_ranges, lengths_to_offsets
from nerlib.utils.hashing import encode_byte_ranges

OTHER, SENTENCE_START = b"x\n"
# A pattern of only these characters has no wildcard, negated class or anchor, so it can neither
# match nor look past `OTHER` and `SENTENCE_START`.
_LOCAL_PATTERN = re.compile(r"(?:[NSAtc'&0-9,|?*+=!<(){}\[\]-]|(?<=\(\?):|\\[.-])*")
_MIN_DEDUPLICATED_LENGTH = 500  # fewer symbols are faster to search directly


class TermMatcher:
    """Finds the matches of the regular expression `pattern`. Raises `regex.error` if invalid."""

    def __init__(self, pattern: str) -> None:
        self._pattern = regex.compile(pattern.encode())
        self._is_local = bool(_LOCAL_PATTERN.fullmatch(pattern))

    def find_matches(self, symbols: Array) -> tuple[Array, Array]:
        """Return the start and end offsets of the non-empty matches in `symbols`.

        `symbols` must start and end with `SENTENCE_START`. Raise `NerlibError` on a timeout.
        """
        if not self._is_local or len(symbols) < _MIN_DEDUPLICATED_LENGTH:
            return self._search(symbols)
        # The runs between `OTHER` symbols repeat ("N", "NcN"), so search each distinct run once.
        is_in_run = (symbols != OTHER) & (symbols != SENTENCE_START)
        starts, ends = (is_in_run[1:] != is_in_run[:-1]).nonzero()[0].reshape(-1, 2).T.copy() + 1
        symbols.flags.writeable = False  # like the tokenizer's input, so numba compiles once
        run_ids, first_runs = encode_byte_ranges(symbols, starts, ends)
        distinct_starts, distinct_ends = starts[first_runs], ends[first_runs] + 1
        match_starts, match_ends = self._search(
            symbols[expand_ranges(distinct_starts, distinct_ends)]
        )
        distinct_offsets = lengths_to_offsets(distinct_ends - distinct_starts)
        match_offsets = match_starts.searchsorted(distinct_offsets)
        first_rows, end_rows = match_offsets[run_ids], match_offsets[run_ids + 1]
        rows = expand_ranges(first_rows, end_rows)
        shifts = (starts - distinct_offsets[run_ids]).repeat(end_rows - first_rows)
        return match_starts[rows] + shifts, match_ends[rows] + shifts

    def _search(self, symbols: Array) -> tuple[Array, Array]:
        (matches,) = iterate_match_spans(self._pattern, [symbols.tobytes()])
        bounds = np.array([match for match in matches if match[0] < match[1]], np.int64)
        starts, ends = bounds.reshape(-1, 2).T
        return starts, ends
