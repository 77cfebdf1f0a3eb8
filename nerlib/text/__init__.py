"""Tokenization and sentence splitting, into arrays with exact offsets."""

from nerlib.text.batch import TokenBatch, tokenize
from nerlib.text.spans import Spans
from nerlib.text.words import WordTable

__all__ = ["Spans", "TokenBatch", "WordTable", "tokenize"]
