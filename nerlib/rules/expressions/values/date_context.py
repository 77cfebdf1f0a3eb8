"""Resolves the dates whose value depends on the surrounding text: "7 de abril", "na terça", "hoje".

The value is the occurrence nearest to the document's date on the side that the tense selects. It
is None when the context refers to another year, or to a date that recurs.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import batched, groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from nerlib.rules.expressions.lexemes import Lexemes
from nerlib.rules.expressions.values.date_cues import DateCues, Tense
from nerlib.rules.expressions.values.deixis import is_deictic
from nerlib.rules.expressions.values.normalized import NormalizedValue
from nerlib.rules.expressions.values.relative_dates import PartialDate, find_occurrence
from nerlib.rules.expressions.values.tempo import SENTIDO_BY_DIRECTION

# Window sizes, in lexemes. They keep the work per date constant.
_SENTENCE_WINDOW, _ANCHOR_WINDOW, _CUE_WINDOW = 40, 80, 8
# The offsets from the document's date that each tense allows, in days.
_DATE_OFFSETS = {
    Tense.PAST: (-320, 0),
    Tense.INDIRECT_PAST: (-150, 0),
    Tense.FUTURE: (0, 320),
    Tense.INDIRECT_FUTURE: (0, 180),
    Tense.SCHEDULED: (-45, 240),
    Tense.STATIVE: (-60, 90),
    None: (-90, 60),
}
_DAY_OFFSETS = {Tense.PAST: (-20, 0), Tense.FUTURE: (0, 20), Tense.SCHEDULED: (0, 20)}
_WEEKDAY_OFFSETS = {Tense.PAST: (-6, -1), Tense.FUTURE: (1, 6), Tense.SCHEDULED: (1, 5)}
# "Lei n.º 23/2007, de 4 de julho" has its year in its number.
_ACT_NUMBER = re.compile(r"(?:\d|- [a-z]) / (?P<year>(?:19|20)\d\d|[3-9]\d)(?: / [am])?(?: ,)? de$")
_YEARS_AGO = re.compile("A[1-9]")  # a `val_delta` of a year or more
_TODAY = PartialDate()


class TimeMention(NamedTuple):
    text_index: int
    row_index: int  # among all the mentions of the batch
    start: int  # lexeme indices
    end: int
    normalized: NormalizedValue
    partial_date: PartialDate | None


class _Context(NamedTuple):
    """A mention's lexemes, and those of its sentence on each side, each joined by tabs."""

    before: str
    inside: str
    after: str


def resolve_dates(
    cues: DateCues,
    lexemes: Lexemes,
    mentions: Sequence[TimeMention],
    published: Sequence[date | None],
) -> Iterator[tuple[TimeMention, str | None]]:
    """Yield each of `mentions` that has a partial date, with its value.

    `published` has the date of each text, and `mentions` are in the order of `lexemes`.
    """
    text_indices = {mention.text_index for mention in mentions if mention.partial_date}
    if not (text_indices and cues):
        return
    mentions = [mention for mention in mentions if mention.text_index in text_indices]
    contexts, start = _get_contexts(lexemes, mentions), 0
    for text_index, (*group,) in groupby(mentions, itemgetter(0)):
        end = start + len(group)
        resolver = _DateResolver(cues, group, contexts[start:end], published[text_index])
        yield from resolver.resolve_dates()
        start = end


def _get_contexts(lexemes: Lexemes, mentions: Sequence[TimeMention]) -> list[_Context]:
    # For a mention with a final value, only the first words of "Em 2014" and "desde 2010" matter.
    windows = [
        (start, end, _SENTENCE_WINDOW, _SENTENCE_WINDOW) if partial else (start, end, 2, 0)
        for _, _, start, end, _, partial in mentions
    ]
    texts = lexemes.get_contexts(np.array(windows))
    return [*map(_Context._make, batched(texts, 3, strict=True))]


class _DateResolver:
    """Resolves the partial dates among one text's time `mentions`, each with one of `contexts`."""

    def __init__(
        self,
        cues: DateCues,
        mentions: Sequence[TimeMention],
        contexts: Sequence[_Context],
        today: date | None,
    ) -> None:
        self._cues, self._mentions, self._contexts, self._today = cues, mentions, contexts, today
        self._year = today.year if today else 0

    def resolve_dates(self) -> Iterator[tuple[TimeMention, str | None]]:
        """Yield each mention that has a partial date, with its value."""
        # Narration about another year lasts until a gap, or until a date of the current year.
        narration_end = -1
        for index, mention in enumerate(self._mentions):
            value = mention.normalized.value
            in_narration = mention.start < narration_end
            if mention.partial_date:
                value = self._resolve_date(index, mention.partial_date, in_narration)
                yield mention, value
            if (in_narration and value is None) or self._is_earlier_year(index):
                narration_end = mention.end + _ANCHOR_WINDOW
            elif value and mention.normalized.tempo_ref and _get_year(mention) == self._year:
                narration_end = -1

    def _resolve_date(self, index: int, partial: PartialDate, in_narration: bool) -> str | None:
        cues, mentions, context = self._cues, self._mentions, self._contexts[index]
        if partial.month and partial.day and (year := _parse_act_year(context.before)):
            return partial.format_in_year(year)
        if self._today is None:
            return None
        before, after = _split_words(context.before)[::-1], _split_words(context.after)
        if partial == _TODAY:
            return mentions[index].normalized.value if is_deictic(cues, before, after) else None
        first_word = context.inside.partition("\t")[0]
        if first_word in cues["weekday_cue"]:  # "neste domingo"
            before.insert(0, first_word)
        if self._is_unanchored(partial, before, after):
            return None
        tense = cues.find_governing_tense(before, after)
        neighbors = self._find_neighbors(index, len(before), len(after))
        if partial.month:
            if tense is Tense.PAST and (year := self._get_frame_year(neighbors, index)):
                return partial.format_in_year(year)
            offsets = _DATE_OFFSETS.get(tense)
        elif neighbors and any(_is_anchor(mentions[other]) for other in neighbors):
            return None
        else:
            offsets = (_DAY_OFFSETS if partial.day else _WEEKDAY_OFFSETS).get(
                tense or Tense.STATIVE
            )
        value = find_occurrence(self._today, partial, *offsets) if offsets else None
        if value is None or tense in (Tense.FUTURE, Tense.INDIRECT_FUTURE):
            return value
        if tense is Tense.SCHEDULED and not in_narration:
            return value
        if not (in_narration or any(map(self._is_earlier_year, neighbors))):
            return value
        # "Em 2017 houve greves. A maior foi em 7 de dezembro" agrees with a date in January 2018.
        previous_year = _get_year(mentions[index - 1]) if index else None
        return value if previous_year == int(value[:4]) != self._year else None

    def _find_neighbors(self, index: int, before_count: int, after_count: int) -> list[int]:
        """Return the other mentions, by index, within these lexeme counts of mention `index`."""
        mentions = self._mentions
        start, end = mentions[index].start - before_count, mentions[index].end + after_count
        candidates = range(max(index - _CUE_WINDOW, 0), min(index + _CUE_WINDOW, len(mentions)))
        return [
            other for other in candidates if start <= mentions[other].start < end and other != index
        ]

    def _is_unanchored(self, partial: PartialDate, before: list[str], after: list[str]) -> bool:
        """Return whether the date is a name, recurs, or counts from another date."""
        cues, previous = self._cues, before[0] if before else ""
        if partial.weekday is not None:
            is_part_of_day = previous == "de" and not cues["day_noun"].isdisjoint(before[1:2])
            if not (is_part_of_day or previous in cues["weekday_cue"]):
                return True
            if not cues["weekday_modifier"].isdisjoint(after[:1]):
                return True
        elif partial.day and previous in cues["article"]:
            return True
        if previous == "de" and not cues["commemoration"].isdisjoint(before[1:2]):
            return True
        words = [*reversed(before), *after[:_CUE_WINDOW]]
        if not cues["recurring"].isdisjoint(words):
            return True
        return not cues["anaphoric"].isdisjoint(words) and any(
            word in cues["period"]
            and not cues["anaphoric"].isdisjoint(words[max(i - 2, 0) : i + 2])
            for i, word in enumerate(words)
        )

    def _get_frame_year(self, neighbors: list[int], index: int) -> int | None:
        """Return the year of a sentence that starts with "Em 2014" and names no other."""
        mentions = self._mentions
        dated = [
            i for i in neighbors if mentions[i].normalized.value and not mentions[i].partial_date
        ]
        if (
            len(dated) != 1
            or dated[0] > index
            or self._contexts[dated[0]].before not in ("em", "no")
        ):
            return None
        value, unit = mentions[dated[0]].normalized[:2]
        return int(value) if value and value.isdigit() and not unit else None

    def _is_earlier_year(self, index: int) -> bool:
        mention = self._mentions[index]
        if (year := _get_year(mention)) is not None:
            is_earlier = year < self._year
        else:
            normalized = mention.normalized
            is_earlier = normalized.sentido == SENTIDO_BY_DIRECTION[-1] and bool(
                _YEARS_AGO.match(normalized.val_delta or "")
            )
        # "O maior desde 2010" narrates the present.
        return is_earlier and self._contexts[index].before.rpartition("\t")[2] != "desde"


def _get_year(mention: TimeMention) -> int | None:
    value = mention.normalized.value
    return int(value[:4]) if value else None


def _split_words(text: str) -> list[str]:
    return text.split("\t") if text else []


def _parse_act_year(before: str) -> int | None:
    if "/" not in before:
        return None
    if not (match := _ACT_NUMBER.search(" ".join(_split_words(before)[-_CUE_WINDOW:]))):
        return None
    year = int(match["year"])
    return year if year > 100 else 1900 + year


def _is_anchor(mention: TimeMention) -> bool:
    """Return whether `mention` can anchor a weekday or a day of the month beside it."""
    return mention.normalized.val_norm is not None
