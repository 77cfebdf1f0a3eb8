"""Parses the notation of `grammar.txt` and the schemes, and compiles it to matchers."""

import re
from collections import deque
from collections.abc import Iterable, Mapping, Sequence

from nerlib.errors import NerlibError
from nerlib.rules.expressions.assembler import Assembler, Fragment
from nerlib.rules.expressions.matcher import Matcher
from nerlib.rules.expressions.symbols import CAPITALIZED, NO_SPACE_BEFORE, UPPERCASE

_TOKEN = re.compile(r'"[^"]+"|\(\?(?:<?[=!]|>)|[()|?~]|\^\^?|\{\d,\d\d?\}|\w+:|[^\s()|?{~^"]+|\S')
_NON_LITERAL = re.compile(r"[()|?~^{].*|\w+:|[A-Z][A-Z_\d]+")
_STATEMENT = re.compile(r"(\S+) = (.*)")
_MODIFIER_FLAGS = {"~": NO_SPACE_BEFORE, "^": CAPITALIZED, "^^": UPPERCASE}


def parse_statements(lines: Iterable[str]) -> list[tuple[str, list[str]]]:
    """Return the name and the pattern tokens of each `name = pattern` statement in `lines`.

    Any other line continues the previous statement. Raise `NerlibError` if there is none.
    """
    statements: list[tuple[str, list[str]]] = []
    for line in lines:
        if match := _STATEMENT.fullmatch(line):
            statements.append((match[1], _TOKEN.findall(match[2])))
        elif statements:
            statements[-1][1].extend(_TOKEN.findall(line))
        else:
            raise NerlibError(f'the grammar must start with "NAME = pattern"; got "{line}"')
    return statements


def collect_literals(patterns: Iterable[list[str]]) -> list[str]:
    """Return the distinct literal words in the tokenized `patterns`, without quotes."""
    tokens = dict.fromkeys(token for pattern in patterns for token in pattern)
    return [token.strip('"') for token in tokens if not _NON_LITERAL.fullmatch(token)]


class Compiler:
    """A recursive descent compiler.

    Args:
        definitions: The tokens of each named pattern.
        type_ids_by_class: The lexeme types that belong to each class or literal.
    """

    def __init__(
        self, definitions: Mapping[str, list[str]], type_ids_by_class: Mapping[str, list[int]]
    ) -> None:
        self._definitions, self._type_ids_by_class = definitions, type_ids_by_class
        self._assembler = assembler = Assembler(max(map(max, type_ids_by_class.values())) + 1)
        self._modifiers = {
            token: assembler.build_flag_assertion(flag) for token, flag in _MODIFIER_FLAGS.items()
        }
        self._fragments: dict[str, Fragment] = {}  # by definition, class or literal

    def compile_matcher(self, rules: Iterable[list[str]], unless: Sequence[str] = ()) -> Matcher:
        """Return a matcher for the first of `rules` to match where the pattern `unless` does not.

        Raises:
            NerlibError: A pattern is invalid.
        """
        assembler = self._assembler
        exclusion = [self._parse_rule(["(?!", *unless, ")"])] if unless else []
        try:
            alternatives = [
                assembler.build_sequence(
                    [self._parse_rule(rule), assembler.build_acceptance(index)]
                )
                for index, rule in enumerate(rules)
            ]
            fragment = assembler.build_alternation(alternatives)
            return assembler.build_matcher(assembler.build_sequence([*exclusion, fragment]))
        except ValueError as error:
            raise NerlibError(f"invalid grammar: {error}") from None

    def _parse_rule(self, tokens: list[str]) -> Fragment:
        try:
            return self._parse_pattern(tokens)
        except (IndexError, KeyError, RecursionError, ValueError) as error:
            raise NerlibError(f'invalid grammar pattern "{" ".join(tokens)}": {error!r}') from None

    def _parse_pattern(self, tokens: list[str]) -> Fragment:
        remaining = deque([*tokens, ")"])
        fragment = self._assembler.build_alternation(self._parse_alternatives(remaining))
        if remaining:
            raise ValueError("unmatched closing parenthesis")
        return fragment

    def _parse_alternatives(self, tokens: deque[str]) -> list[Fragment]:
        """Consume `tokens` up to and including the closing parenthesis."""
        sequences: list[list[Fragment]] = [[]]
        while tokens[0] != ")":
            if tokens[0] == "|":
                tokens.popleft()
                sequences.append([])
            else:
                sequences[-1].append(self._parse_quantified_atom(tokens))
        tokens.popleft()
        return [*map(self._assembler.build_sequence, sequences)]

    def _parse_quantified_atom(self, tokens: deque[str]) -> Fragment:
        fragment = self._parse_atom(tokens)
        if tokens[0][0] not in "?{":
            return fragment
        min_count, max_count = map(int, re.findall(r"\d+", tokens.popleft()) or (0, 1))
        return self._assembler.build_repetition(fragment, min_count, max_count)

    def _parse_atom(self, tokens: deque[str]) -> Fragment:
        token, assembler = tokens.popleft(), self._assembler
        if fragment := self._fragments.get(token):
            return fragment
        if modifier := self._modifiers.get(token):
            return assembler.build_sequence([modifier, self._parse_atom(tokens)])
        if token.endswith(":") and len(token) > 1:
            return assembler.build_capture(token[:-1], self._parse_atom(tokens))
        if token.startswith("("):
            return self._parse_group(token, tokens)
        if token in self._definitions:
            fragment = self._parse_pattern(self._definitions[token])
        else:
            fragment = assembler.build_terminal(self._type_ids_by_class[token.strip('"')])
        self._fragments[token] = fragment
        return fragment

    def _parse_group(self, prefix: str, tokens: deque[str]) -> Fragment:
        assembler, alternatives = self._assembler, self._parse_alternatives(tokens)
        if prefix.startswith("(?<"):
            return assembler.build_lookbehind(alternatives, is_negative=prefix == "(?<!")
        fragment = assembler.build_alternation(alternatives)
        if prefix == "(":
            return fragment
        if prefix == "(?>":
            return assembler.build_atomic_group(fragment)
        return assembler.build_lookahead(fragment, is_negative=prefix == "(?!")
