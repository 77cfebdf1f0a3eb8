"""Runs one scheme's rules on a batch and normalizes the matches."""

from collections.abc import Sequence
from datetime import date
from itertools import zip_longest
from operator import add

import numpy as np

from nerlib.errors import NerlibError
from nerlib.lang import Lexicon
from nerlib.mentions.batch import MentionBatch
from nerlib.rules.expressions.grammar import Compiler, collect_literals, parse_statements
from nerlib.rules.expressions.lexemes import Lexemes
from nerlib.rules.expressions.lexer import Lexer
from nerlib.rules.expressions.term_index import TermIndex
from nerlib.rules.expressions.values.addresses import VERBATIM_CAPTURES
from nerlib.rules.expressions.values.date_context import TimeMention, resolve_dates
from nerlib.rules.expressions.values.date_cues import DateCues
from nerlib.rules.expressions.values.normalized import NormalizedValue
from nerlib.rules.expressions.values.normalizer import Normalizer
from nerlib.rules.string_table import build_string_table, encode_cells
from nerlib.text import TokenBatch
from nerlib.utils.arrays import Array
from nerlib.utils.jit import compile_kernel

_IGNORED_LABEL = "-"  # a rule with this label consumes text and yields no mention
_LABEL_COLUMNS = ("label", "subtype", "subtipo")  # a rule's name has them joined by slashes


class ExpressionRecognizer:
    """Finds the expressions that `grammar.txt` and `scheme_{scheme}.txt` of `lexicon` define.

    Raises:
        NerlibError: The scheme does not exist, or its grammar is invalid.
    """

    def __init__(self, lexicon: Lexicon, scheme: str) -> None:
        if f"scheme_{scheme}" not in lexicon.files:
            raise NerlibError(
                f'unknown expression scheme "{scheme}": the lexicon has no scheme_{scheme}.txt'
            )
        lines = [*lexicon.get_lines("grammar"), *lexicon.get_lines(f"scheme_{scheme}")]
        statements = parse_statements(lines)
        definitions = {name: tokens for name, tokens in statements if name.isidentifier()}
        rule_names, rules = zip(
            *((name, tokens) for name, tokens in statements if name not in definitions), strict=True
        )
        name_parts = zip_longest(*(name.split("/") for name in rule_names))
        columns = dict(zip(_LABEL_COLUMNS, name_parts, strict=False))
        labels = columns["label"]
        self.labels = tuple(label for label in dict.fromkeys(labels) if label != _IGNORED_LABEL)
        self._rule_cells = [*map(encode_cells, zip(*columns.values(), strict=True))]
        self._column_names = [*columns, *NormalizedValue._fields]
        self._yields_mention = np.not_equal(labels, _IGNORED_LABEL)

        term_index = TermIndex(lexicon, collect_literals(tokens for _, tokens in statements))
        self._cues = DateCues(lexicon)
        self._lexer = Lexer(term_index)
        compiler = Compiler(definitions, self._lexer.group_type_ids_by_class())
        self._numeral_matcher = compiler.compile_matcher([["LONG_NUMERAL"]])
        self._rule_matcher = compiler.compile_matcher(rules, unless=["NO_START"])
        capture_names = self._rule_matcher.capture_names
        self._capture_prefixes = np.array([f"{name}=" for name in capture_names], object)
        self._is_verbatim = np.array([name in VERBATIM_CAPTURES for name in capture_names], bool)
        self._normalizer = Normalizer(term_index)
        self._no_mentions = MentionBatch.from_ranges(*np.empty((2, 0), np.int64))

    def find_mentions(self, batch: TokenBatch, published: Sequence[date | None]) -> MentionBatch:
        """Return the expressions in `batch`, given each text's publication date in `published`."""
        lexemes = self._lexer.split_lexemes(batch, self._numeral_matcher)
        matches, captures = self._rule_matcher.find_matches(lexemes.symbols)
        if not len(matches):
            return self._no_mentions
        starts, ends, mentions = _select_mentions(
            matches,
            captures,
            self._yields_mention,
            lexemes.offsets,
            lexemes.subtokens.token_indices,
            batch.text_offsets,
        )
        items, normalize = (
            self._format_captures(batch, lexemes, captures),
            self._normalizer.normalize,
        )
        *columns, rule_indices = mentions.T.tolist()
        rows: list[str] = []
        time_mentions: list[TimeMention] = []
        for text_index, start, end, first_item, end_item in zip(*columns, strict=True):
            today = published[text_index]
            cells, normalized, partial_date = normalize(
                "\t".join(items[first_item:end_item]), today
            )
            if partial_date or (normalized.tempo_ref and today):
                time_mentions.append(
                    TimeMention(text_index, len(rows), start, end, normalized, partial_date)
                )
            rows.append(cells)
        for mention, value in resolve_dates(self._cues, lexemes, time_mentions, published):
            rows[mention.row_index] = encode_cells(mention.normalized.with_value(value))
        rows = [*map(add, map(self._rule_cells.__getitem__, rule_indices), rows, strict=True)]
        return MentionBatch.from_ranges(starts, ends, build_string_table(rows, self._column_names))

    def _format_captures(self, batch: TokenBatch, lexemes: Lexemes, captures: Array) -> list[str]:
        """Return each of `captures` as `name=text`."""
        texts, name_ids = lexemes.get_texts(captures), captures[:, 2]
        for index in self._is_verbatim[name_ids].nonzero()[0]:
            texts[index] = _get_verbatim_text(batch, *lexemes.get_token_range(*captures[index, :2]))
        return [*map(add, self._capture_prefixes[name_ids].tolist(), texts, strict=True)]


def _get_verbatim_text(batch: TokenBatch, start: int, end: int) -> str:
    """Return the source text of the tokens `start:end`, on one line."""
    content = batch.data[batch.start_bytes[start] : batch.end_bytes[end - 1]]
    return " ".join(content.tobytes().decode().split())


@compile_kernel()
def _select_mentions(
    matches: Array,
    captures: Array,
    yields_mention: Array,
    subtoken_offsets: Array,
    token_indices: Array,
    text_offsets: Array,
) -> tuple[Array, Array, Array]:
    """Select the `matches` whose rule yields a mention, and that split no token.

    Return their start tokens, their end tokens, and a row for each: its text, the lexemes from its
    first capture to its end, its range of `captures`, and its rule.
    """
    starts, ends = np.empty(len(matches), np.int64), np.empty(len(matches), np.int64)
    rows, count, text_index = np.empty((len(matches), 6), np.int64), 0, 0
    for match in range(len(matches)):
        start, end = subtoken_offsets[matches[match, 0]], subtoken_offsets[matches[match, 1]]
        rule, first_capture, end_capture = matches[match, 2], matches[match, 3], matches[match, 4]
        starts[count], ends[count] = token_indices[start], token_indices[end]
        splits_token = (
            token_indices[start - 1] == starts[count] or token_indices[end - 1] == ends[count]
        )
        if splits_token or start == end or not yields_mention[rule]:
            continue
        while text_offsets[text_index + 1] <= starts[count]:
            text_index += 1
        # A Second HAREM span includes the preposition, which is context for a date.
        first_lexeme = matches[match, 1]
        for capture in range(first_capture, end_capture):
            if captures[capture, 0] < first_lexeme:
                first_lexeme = captures[capture, 0]
        rows[count, 0], rows[count, 1], rows[count, 2] = text_index, first_lexeme, matches[match, 1]
        rows[count, 3], rows[count, 4], rows[count, 5] = first_capture, end_capture, rule
        count += 1
    return starts[:count], ends[:count], rows[:count]
