"""The steps of a pipeline. Each updates a `DocumentBatch`, as spaCy's components update a `Doc`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date

import pyarrow as pa

from nerlib.entities import compute_name_keys, format_entity_ids
from nerlib.lang.labels import STANDARD_NAME_LABELS
from nerlib.mentions.batch import MentionBatch
from nerlib.pipeline.nested import NestedEntityRecognizer
from nerlib.rules.expressions import ExpressionRecognizer
from nerlib.rules.gazetteer import GazetteerMatcher, RegexMatcher
from nerlib.rules.harem_subtypes import HaremSubtypeClassifier
from nerlib.rules.identifiers import IdentifierRecognizer
from nerlib.text import TokenBatch


@dataclass
class DocumentBatch:
    """Tokenized texts and their annotations so far.

    Attributes:
        tokens: The texts.
        publication_dates: The anchor of each text's relative times.
        mentions: The result, with no overlaps. `add_names` initializes it.
        nested_entities: The lists that `nested_ids` of `mentions` index, if there are any.
        identifiers: Identifiers that are not yet in `mentions`.
        codes: Spans whose digits are not values: identifiers and other document numbers.
        lexicon_matches: Matches of the user's lexicon that are not yet in `mentions`, in
            increasing priority.
    """

    tokens: TokenBatch
    publication_dates: list[date | None]
    mentions: MentionBatch = field(init=False)
    nested_entities: pa.ListArray | None = None
    identifiers: MentionBatch | None = None
    codes: MentionBatch | None = None
    lexicon_matches: list[MentionBatch] = field(default_factory=list)


type Step = Callable[[DocumentBatch], None]


def add_names(find_names: Callable[[TokenBatch], MentionBatch], batch: DocumentBatch) -> None:
    """Set the mentions of `batch` to the result of `find_names`."""
    batch.mentions = find_names(batch.tokens)


def add_nested_entities(recognizer: NestedEntityRecognizer, batch: DocumentBatch) -> None:
    """Annotate the names of `batch` with the names that `recognizer` finds inside them."""
    batch.mentions, batch.nested_entities = recognizer.split_names(batch.tokens, batch.mentions)


def match_identifiers(recognizer: IdentifierRecognizer, batch: DocumentBatch) -> None:
    """Store the identifiers and codes that `recognizer` finds in `batch`."""
    batch.identifiers, batch.codes = recognizer.find_mentions(batch.tokens)


def add_expressions(
    recognizer: ExpressionRecognizer,
    subtype_classifier: HaremSubtypeClassifier | None,
    score: float | None,
    batch: DocumentBatch,
) -> None:
    """Merge the values that `recognizer` finds outside codes into `batch`, with a fixed `score`."""
    expressions = recognizer.find_mentions(batch.tokens, batch.publication_dates)
    if not len(expressions.starts):
        return
    if subtype_classifier:
        expressions = subtype_classifier.add_subtypes(batch.tokens, expressions)
    if batch.codes is not None:
        expressions = expressions.drop_overlapping(batch.codes, exempt_labels=("ADDRESS",))
    expressions = expressions.with_method("rules", score)
    batch.mentions = batch.mentions.merge_resolving_overlaps(expressions, recognizer.labels)


def match_gazetteer(matcher: GazetteerMatcher, batch: DocumentBatch) -> None:
    """Store the user's names that `matcher` finds in `batch`, with their entity IDs."""
    names = matcher.find_mentions(batch.tokens)
    keys = compute_name_keys(batch.tokens, names.starts, names.ends)
    entity_ids = format_entity_ids(matcher.labels, names.get_ids("label", matcher.labels), keys)
    batch.lexicon_matches.append(names.with_columns(entity_id=entity_ids))


def match_patterns(matcher: RegexMatcher, batch: DocumentBatch) -> None:
    """Store the matches of the user's regular expressions that `matcher` finds in `batch`."""
    batch.lexicon_matches += matcher.iterate_mentions(batch.tokens)


def add_identifiers(name_labels: Sequence[str], score: float | None, batch: DocumentBatch) -> None:
    """Merge the stored identifiers into `batch` with a fixed `score`, replacing what they overlap.

    The user's annotations take precedence: lexicon matches, and names with one of the
    `name_labels` that fine-tuning added, such as LEGISLACAO.
    """
    identifiers, mentions = batch.identifiers, batch.mentions
    if identifiers is None or not len(identifiers.starts):
        return
    for matches in batch.lexicon_matches:
        identifiers = identifiers.drop_overlapping(matches)
    if len(mentions.starts) and (custom_labels := {*name_labels} - STANDARD_NAME_LABELS):
        custom_names = mentions.filter(mentions.is_in("label", tuple(custom_labels)))
        identifiers = identifiers.drop_overlapping(custom_names)
    identifiers = identifiers.with_method("rules", score)
    batch.mentions = mentions.drop_overlapping(identifiers).merge_resolving_overlaps(identifiers)


def add_lexicon_matches(batch: DocumentBatch) -> None:
    """Merge the stored lexicon matches into `batch`, with a score of 1."""
    for matches in batch.lexicon_matches:
        scored_matches = matches.with_method("lexicon", 1.0)
        batch.mentions = scored_matches.merge_resolving_overlaps(batch.mentions)
