"""Builds a matcher's program from fragments, as Thompson's construction builds an automaton.

Each choice is guarded by the set of symbols that it can start at, so most are never tried.
"""

from collections.abc import Iterable, Sequence
from struct import Struct
from typing import NamedTuple

import numpy as np

from nerlib.rules.expressions.matcher import CLOSE_CAPTURE, Matcher, Opcode
from nerlib.rules.expressions.symbols import FLAG_BITS, FLAG_MASK

type SymbolSet = int  # a bit per symbol, which makes one byte per type ID

_INSTRUCTION = Struct("3i")
_MAX_INSTRUCTION_COUNT = 1_000_000


class Fragment(NamedTuple):
    """A compiled pattern. Its jumps are relative, so each use of it is a plain copy."""

    code: bytes | None  # None if one of the two sets describes the pattern fully
    first_set: SymbolSet  # the symbols that a match can start with
    empty_set: SymbolSet  # the symbols before which it can match zero lexemes
    width: int | None  # in lexemes; None if it varies

    @property
    def is_terminal(self) -> bool:
        """Whether it matches exactly one lexeme, with any symbol of `first_set`."""
        return self.code is None and self.width == 1

    @property
    def guard(self) -> SymbolSet:
        """The symbols at which it can match."""
        return self.first_set | self.empty_set


class Assembler:
    """Combines fragments over `type_count` types. Invalid patterns raise `ValueError`."""

    def __init__(self, type_count: int) -> None:
        self._type_count = type_count
        self._all_symbols = (1 << (type_count << FLAG_BITS)) - 1
        self._set_ids: dict[SymbolSet, int] = {}
        self._capture_ids: dict[str, int] = {}
        self._fail = self._encode(Opcode.ASSERT)

    def build_terminal(self, type_ids: Iterable[int]) -> Fragment:
        """Match one lexeme that has one of the distinct `type_ids`."""
        return Fragment(None, sum(0xFF << (type_id << FLAG_BITS) for type_id in type_ids), 0, 1)

    def build_flag_assertion(self, flag: int) -> Fragment:
        """Assert that the next lexeme has `flag`."""
        flag_mask = sum(1 << flags for flags in range(FLAG_MASK + 1) if flags & flag)
        return Fragment(None, 0, int.from_bytes(bytes([flag_mask]) * self._type_count), 0)

    def build_sequence(self, fragments: Sequence[Fragment]) -> Fragment:
        """Match `fragments` one after another."""
        if len(fragments) == 1:
            return fragments[0]
        widths = [fragment.width for fragment in fragments]
        width = None if None in widths else sum(filter(None, widths))
        is_plain = not any(widths[:-1]) and all(fragment.code is None for fragment in fragments)
        first_set, empty_set, parts = 0, self._all_symbols, []
        for fragment in reversed(fragments):
            first_set = fragment.first_set | fragment.empty_set & first_set
            empty_set &= fragment.empty_set
            if not is_plain:
                parts.append(self._get_code(fragment))
            # What must follow an assertion or an option is cheaper to test than they are.
            if fragment.code and fragment.empty_set & ~(first_set | empty_set):
                parts.append(self._encode(Opcode.ASSERT, first_set | empty_set))
        code = None if is_plain else _join_code(reversed(parts))
        return Fragment(code, first_set, empty_set, width)

    def build_alternation(self, fragments: Sequence[Fragment]) -> Fragment:
        """Match the first of `fragments` with which the rest of the rule matches."""
        *earlier, result = fragments
        for fragment in reversed(earlier):
            code = None
            if not (fragment.is_terminal and result.is_terminal):
                body, rest = self._get_code(fragment), self._get_code(result)
                split = self._encode(Opcode.SPLIT, fragment.guard, _count_instructions(body) + 2)
                jump = self._encode(Opcode.JUMP, 0, _count_instructions(rest) + 1)
                code = _join_code([split, body, jump, rest])
            result = Fragment(
                code,
                fragment.first_set | result.first_set,
                fragment.empty_set | result.empty_set,
                result.width if fragment.width == result.width else None,
            )
        return result

    def build_repetition(self, fragment: Fragment, min_count: int, max_count: int) -> Fragment:
        """Match `fragment` from `min_count` to `max_count` times, greedily."""
        if min_count > max_count:
            raise ValueError(f"the repetition {{{min_count},{max_count}}} is empty")
        parts = [fragment] * min_count
        if optional_count := max_count - min_count:
            body = self._get_code(fragment)
            stride = _count_instructions(body) + 1
            code = _join_code(
                part
                for count in range(optional_count, 0, -1)
                for part in (self._encode(Opcode.SPLIT, fragment.guard, count * stride), body)
            )
            width = 0 if fragment.width == 0 else None
            parts.append(Fragment(code, fragment.first_set, self._all_symbols, width))
        return self.build_sequence(parts)

    def build_capture(self, name: str, fragment: Fragment) -> Fragment:
        """Match `fragment`, and record its bounds under `name`."""
        capture_id = self._capture_ids.setdefault(name, len(self._capture_ids))
        opening, closing = (self._encode(Opcode.MARK, 0, i) for i in (capture_id, CLOSE_CAPTURE))
        return fragment._replace(code=opening + self._get_code(fragment) + closing)

    def build_atomic_group(self, fragment: Fragment) -> Fragment:
        """Match `fragment` in its first way only."""
        return fragment._replace(code=self._enclose(fragment, Opcode.COMMIT, is_negative=False))

    def build_lookahead(self, fragment: Fragment, is_negative: bool) -> Fragment:
        """Assert that `fragment` matches here or, if `is_negative`, that it does not."""
        if fragment.code is None:
            symbols = self._all_symbols ^ fragment.guard if is_negative else fragment.guard
            return Fragment(None, 0, symbols, 0)
        code = self._enclose(fragment, Opcode.REWIND, is_negative)
        return Fragment(code, 0, self._all_symbols if is_negative else fragment.guard, 0)

    def build_lookbehind(self, alternatives: Sequence[Fragment], is_negative: bool) -> Fragment:
        """Assert that one of `alternatives` ends here or, if `is_negative`, that none does."""
        if all(fragment.is_terminal for fragment in alternatives):
            symbols = self.build_lookahead(self.build_alternation(alternatives), is_negative).guard
            return Fragment(self._encode(Opcode.ASSERT, symbols, 1), 0, self._all_symbols, 0)
        shifted = []
        for fragment in alternatives:
            if fragment.width is None:
                raise ValueError("each alternative of a lookbehind must have a fixed width")
            code = self._encode(Opcode.STEP_BACK, 0, fragment.width) + self._get_code(fragment)
            shifted.append(Fragment(code, 0, self._all_symbols, 0))
        return self.build_lookahead(self.build_alternation(shifted), is_negative)

    def build_acceptance(self, rule_index: int) -> Fragment:
        """End the match, as one of the rule `rule_index`."""
        return Fragment(self._encode(Opcode.ACCEPT, 0, rule_index), 0, self._all_symbols, 0)

    def build_matcher(self, fragment: Fragment) -> Matcher:
        """Return the program of `fragment`, each path of which ends in an acceptance."""
        instructions = np.frombuffer(self._get_code(fragment), np.int32).reshape(-1, 3)
        tables = [symbols.to_bytes(self._type_count, "little") for symbols in self._set_ids]
        flag_masks = np.frombuffer(b"".join(tables), np.uint8).reshape(len(tables), -1).T.copy()
        starts = np.frombuffer(fragment.first_set.to_bytes(self._type_count, "little"), np.uint8)
        can_start_match = np.unpackbits(starts, bitorder="little")
        return Matcher(instructions, flag_masks, can_start_match, [*self._capture_ids])

    def _enclose(self, fragment: Fragment, closing: Opcode, is_negative: bool) -> bytes:
        """Return `fragment` as a group. Its success or else its failure skips a final failure."""
        body = self._get_code(fragment)
        opening = self._encode(
            Opcode.ENTER, fragment.guard, _count_instructions(body) + 2 + is_negative
        )
        return opening + body + self._encode(closing, 0, 2 - is_negative) + self._fail

    def _get_code(self, fragment: Fragment) -> bytes:
        if fragment.code is not None:
            return fragment.code
        return self._encode(Opcode.CONSUME if fragment.width else Opcode.ASSERT, fragment.guard)

    def _encode(self, opcode: Opcode, symbols: SymbolSet = 0, operand: int = 0) -> bytes:
        set_id = self._set_ids.setdefault(symbols, len(self._set_ids))
        return _INSTRUCTION.pack(opcode, set_id, operand)


def _count_instructions(code: bytes) -> int:
    return len(code) // _INSTRUCTION.size


def _join_code(parts: Iterable[bytes]) -> bytes:
    parts = [*parts]
    # Repetitions are unrolled, so nested ones could exhaust the memory.
    if sum(map(len, parts)) > _MAX_INSTRUCTION_COUNT * _INSTRUCTION.size:
        raise ValueError(f"it compiles to more than {_MAX_INSTRUCTION_COUNT:,} instructions")
    return b"".join(parts)
