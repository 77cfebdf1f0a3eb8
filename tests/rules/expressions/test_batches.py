"""A text's expressions do not depend on the other texts of its batch."""

from datetime import date

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from nerlib.lang import PORTUGUESE
from nerlib.rules.expressions import ExpressionRecognizer
from nerlib.text import tokenize

PHRASES = [
    "",
    "3.1",
    "Faro",
    "em 2014",
    "R$ 5",
    "mil",
    "milhões",
    "ontem",
    "7 de",
    "abril",
    "13h30",
]
PHRASES += ["caiu", "na terça", "€", "\t", "\n", ".", "-", "Rua Nova, 12", "por cento", "½", "´"]
TEXTS = st.lists(st.sampled_from(PHRASES), max_size=6).map(" ".join)


@pytest.fixture(scope="module", params=["standard", "harem", "harem2"])
def recognizer(request):
    return ExpressionRecognizer(PORTUGUESE, request.param)


def find_rows(recognizer, documents):
    batch = tokenize([text for text, _ in documents])
    mentions = recognizer.find_mentions(batch, [published for _, published in documents])
    bounds = batch.start_chars[mentions.starts], batch.end_chars[mentions.ends - 1]
    columns = [column.to_pylist() for column in mentions.columns.to_arrow().values()]
    return [*zip(*bounds, *columns, strict=True)]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(documents=st.lists(st.tuples(TEXTS, st.none() | st.dates(date(1990, 1, 1))), max_size=5))
@example(documents=[("3.1", None), ("Faro", None)])
def test_batch_equals_single_texts(recognizer, documents):
    expected = [row for document in documents for row in find_rows(recognizer, [document])]
    assert find_rows(recognizer, documents) == expected
