import re

import numpy as np
import pytest

from nerlib.entities import MentionGroups
from nerlib.text import tokenize

ANNOTATION = re.compile(r"\[(.+?)\|(\w+)\]")


@pytest.fixture(scope="session")
def labels():
    return "PER", "ORG", "LOC"


@pytest.fixture(scope="session")
def parse_mentions(labels):
    """Parse texts with mentions written as [text|LABEL], so that the tests need no model."""

    def parse_mentions(*texts):
        """Return the `MentionGroups` of `texts`, and one-hot label probabilities."""
        batch = tokenize([ANNOTATION.sub(r"\1", text) for text in texts])
        rows = []
        for text_index, text in enumerate(texts):
            text_start, text_end = batch.text_offsets[text_index : text_index + 2]
            start_chars = batch.start_chars[text_start:text_end]
            for match in ANNOTATION.finditer(text):
                start = len(ANNOTATION.sub(r"\1", text[: match.start()]))
                bounds = np.searchsorted(start_chars, [start, start + len(match[1])])
                rows.append([*(text_start + bounds), labels.index(match[2])])
        starts, ends, label_ids = np.array(rows).T.copy()
        return MentionGroups.from_batch(batch, starts, ends), np.eye(len(labels))[label_ids]

    return parse_mentions
