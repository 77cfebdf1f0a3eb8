"""The compiled grammar, with `re` as the reference. The lexeme types are the letters a, b and c."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nerlib.errors import NerlibError
from nerlib.rules.expressions.grammar import Compiler, parse_statements
from nerlib.rules.expressions.symbols import BOUNDARY_TYPE_ID, CAPITALIZED, FLAG_BITS

TYPE_IDS = {"a": 2, "b": 3, "c": 4}


def compile_rules(*patterns, definitions=()):
    rules = [tokens for _, tokens in parse_statements(f"RULE = {rule}" for rule in patterns)]
    classes = {letter: [type_id] for letter, type_id in TYPE_IDS.items()}
    return Compiler(dict(parse_statements(definitions)), classes).compile_matcher(rules)


def encode_symbols(text):
    symbols = [TYPE_IDS[x.lower()] << FLAG_BITS | CAPITALIZED * x.isupper() for x in text]
    return np.array([BOUNDARY_TYPE_ID, *symbols, BOUNDARY_TYPE_ID], np.int32)


def translate_to_regex(pattern):
    letters = re.sub(r"[abc]", lambda match: f"[{match[0]}{match[0].upper()}]", pattern)
    return letters.replace("^", "(?=[A-Z])").replace(" ", "")


def combine_patterns(patterns):
    return st.one_of(
        st.builds("{} {}".format, patterns, patterns),
        st.builds("({} | {})".format, patterns, patterns),
        st.builds("({})?".format, patterns),
        st.builds("({} {}){{{},3}}".format, TERMINALS, patterns, st.integers(0, 2)),
        st.builds("({} {})".format, st.sampled_from(["?=", "?!", "?>"]), patterns),
    )


TERMINALS = st.sampled_from(["a", "b", "c", "^a", "(a | b)", "^(b | c)"])
LOOKBEHINDS = st.builds(
    "(?<{} {})".format,
    st.sampled_from("=!"),
    st.lists(TERMINALS, min_size=1, max_size=3).map(" ".join),
)
PATTERNS = st.recursive(TERMINALS | LOOKBEHINDS, combine_patterns, max_leaves=6)
RULES = st.lists(st.tuples(PATTERNS, TERMINALS, PATTERNS).map(" ".join), min_size=1, max_size=3)


@settings(max_examples=200, deadline=None, derandomize=True)
@given(RULES, st.lists(st.text("aabbcABC", min_size=5, max_size=30), min_size=2, max_size=4))
def test_matches_equal_those_of_re(rules, texts):
    matcher = compile_rules(*rules)
    regex = re.compile(
        "|".join(f"(?P<r{index}>{translate_to_regex(rule)})" for index, rule in enumerate(rules))
    )
    for text in texts:  # the later ones meet the failures that the earlier ones memoized
        expected = [
            [m.start() + 1, m.end() + 1, int(m.lastgroup[1:])] for m in regex.finditer(text)
        ]
        assert matcher.find_matches(encode_symbols(text)).rows[:, :3].tolist() == expected


def test_failure_that_depends_on_distant_lexemes_is_not_memoized():
    matcher = compile_rules("(?<= b b) a", "a c c")
    assert not len(matcher.find_matches(encode_symbols("cbacb")).rows)
    assert matcher.find_matches(encode_symbols("bbacb")).rows[:, :3].tolist() == [[3, 4, 0]]
    assert matcher.find_matches(encode_symbols("cbacc")).rows[:, :3].tolist() == [[3, 6, 1]]


def test_captures_come_only_from_the_path_that_matched():
    matcher = compile_rules(
        "(?<= before:c) (failed:a c | (?! negated:c) outer:(a INNER)) (?= after:a)",
        definitions=["INNER = inner:(b b?)"],
    )
    captures = matcher.find_matches(encode_symbols("cabba")).captures.tolist()
    assert [(matcher.capture_names[name_id], start, end) for start, end, name_id in captures] == [
        ("before", 1, 2),
        ("outer", 2, 5),
        ("inner", 3, 5),
        ("after", 5, 6),
    ]


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("(a b", "IndexError"),
        ("a b)", "unmatched closing parenthesis"),
        ("UNDEFINED", "UNDEFINED"),
        ("LOOP", "RecursionError"),
        ("(?<= a b?) c", "fixed width"),
        ("a{3,2}", "is empty"),
        ("(((a{1,99}){1,99}){1,99}){1,99}", "more than 1,000,000 instructions"),
    ],
)
def test_invalid_pattern_is_rejected(pattern, message):
    with pytest.raises(NerlibError, match=message):
        compile_rules(pattern, definitions=["LOOP = a LOOP?"])
