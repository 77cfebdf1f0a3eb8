from datetime import date
from functools import cache

import pytest

from nerlib.lang import PORTUGUESE
from nerlib.rules.expressions import ExpressionRecognizer
from nerlib.text import tokenize

WEDNESDAY = date(2017, 5, 10)


@cache
def get_recognizer(scheme):
    return ExpressionRecognizer(PORTUGUESE, scheme)


@pytest.fixture(scope="session")
def find_rows():
    """A function that returns one tuple per expression: its text, then its values in `columns`."""

    def find_rows(text, *columns, published=WEDNESDAY, scheme="standard"):
        batch = tokenize([text])
        mentions = get_recognizer(scheme).find_mentions(batch, [published])
        texts = batch.get_surface_forms(mentions.starts, mentions.ends).to_pylist()
        return [
            *zip(
                texts,
                *(mentions.columns[name].to_arrow().to_pylist() for name in columns),
                strict=True,
            )
        ]

    return find_rows
