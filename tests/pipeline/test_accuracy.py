"""Exact-span F1 on a small model-labeled sample. It detects regressions; it is not a benchmark."""

import re
from pathlib import Path

import pytest

import nerlib

SAMPLE_PATH = Path(__file__).with_name("accuracy_sample.txt")
MENTION_PATTERN = re.compile(r"\[(?P<text>[^|]+)\|(?P<standard>[^|]+)\|(?P<harem>[^]]+)]")
NAME_LABELS = {"PER", "ORG", "LOC", "EVENT", "WORK", "MISC"}
VALUE_LABELS = {"NUMBER", "MEASURE", "TIME", "ADDRESS", "IDENTIFIER"}


def strip_markup(line):
    return MENTION_PATTERN.sub(r"\g<text>", line)


def read_sample(model):
    """Return the texts, and the gold (doc, start_char, end_char, label) tuples for `model`."""
    lines = SAMPLE_PATH.read_text(encoding="utf-8").splitlines()
    lines = [line for line in lines if line and not line.startswith("#")]
    gold = set()
    for index, line in enumerate(lines):
        for match in MENTION_PATTERN.finditer(line):
            start = len(strip_markup(line[: match.start()]))
            if match[model] != "-":
                gold.add((index, start, start + len(match["text"]), match[model]))
    return [strip_markup(line) for line in lines], gold


@pytest.mark.parametrize(
    ("model", "labels", "min_f1"),
    [
        pytest.param("standard", NAME_LABELS, 0.96, id="standard-names"),
        pytest.param("standard", VALUE_LABELS, 0.95, id="standard-values"),
        pytest.param("harem", None, 0.97, id="harem"),
    ],
)
def test_exact_span_f1_is_above_floor(model, labels, min_f1):
    texts, gold = read_sample(model)
    table = nerlib.load(model, device="cpu").tag(texts)
    rows = table.select(["doc", "start_char", "end_char", "label"]).to_pylist()
    predicted = {tuple(row.values()) for row in rows}
    if labels:
        gold = {mention for mention in gold if mention[-1] in labels}
        predicted = {mention for mention in predicted if mention[-1] in labels}

    f1 = 2 * len(predicted & gold) / (len(predicted) + len(gold))

    def describe(mentions):
        return [(texts[doc][start:end], label) for doc, start, end, label in sorted(mentions)]

    assert f1 >= min_f1, (
        f"F1 is {f1:.4f} on {len(gold)} mentions; missed {describe(gold - predicted)}, "
        f"spurious {describe(predicted - gold)}"
    )
