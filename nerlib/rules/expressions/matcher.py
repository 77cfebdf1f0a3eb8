"""A backtracking virtual machine that runs a compiled grammar on the symbols of the lexemes.

Every jump goes forward, so an attempt to match takes bounded time and a search takes linear time.
Most attempts fail after reading only the neighbors of their first symbol. Those trigrams are
memoized, like the dead states of a lazily built DFA.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numba import njit

from nerlib.rules.expressions.symbols import FLAG_BITS, FLAG_MASK
from nerlib.utils.arrays import Array
from nerlib.utils.jit import compile_kernel


class Opcode(IntEnum):
    """An instruction is an opcode, a set of symbols and an operand. Jumps are relative."""

    CONSUME = 0  # advance if the symbol is in the set
    ASSERT = 1  # continue if the symbol `operand` lexemes back is in the set
    SPLIT = 2  # continue if the symbol is in the set; jump if it is not, or on backtracking
    ENTER = 3  # a SPLIT that opens a lookaround or an atomic group
    COMMIT = 4  # close the group, discard its choice points and jump
    REWIND = 5  # a COMMIT that also returns to the lexeme where the group was opened
    JUMP = 6
    STEP_BACK = 7  # move back by `operand` lexemes
    MARK = 8  # open the capture `operand`, or close the innermost one
    ACCEPT = 9  # the rule `operand` has matched


CLOSE_CAPTURE = -1
_INITIAL_CAPACITY = 64
_SYMBOL_BITS = 21  # a trigram fits in 63 bits
_MEMO_BITS, _HASH_MULTIPLIER = 14, 0x2545F4914F6CDD1D


class Matches(NamedTuple):
    """Non-overlapping matches in order. All bounds are lexeme indices."""

    rows: Array  # per match: start, end, rule index, and start and end row in `captures`
    captures: Array  # per capture: start, end and index of the name


class Matcher:
    """A program that tries several rules in order.

    Args:
        instructions: A row of opcode, set ID and operand for each instruction.
        flag_masks: Bit f of `[t, s]` is set if set s has the symbol with type ID t and flags f.
        can_start_match: Whether a match can start with each symbol.
        capture_names: The names that the operands of `MARK` index.
    """

    def __init__(
        self,
        instructions: Array,
        flag_masks: Array,
        can_start_match: Array,
        capture_names: list[str],
    ) -> None:
        self._instructions, self._flag_masks = instructions, flag_masks
        self._can_start_match, self.capture_names = can_start_match, capture_names
        # A slot holds a whole trigram and is written at once, so threads share it without a lock.
        self._failures = np.zeros(1 << _MEMO_BITS, np.int64)

    def find_matches(self, symbols: Array) -> Matches:
        """Return the matches in `symbols`, whose first and last entry are text boundaries."""
        rows, captures = _search(
            self._instructions, self._flag_masks, self._can_start_match, self._failures, symbols
        )
        return Matches(rows.reshape(-1, 5), captures.reshape(-1, 3))


@compile_kernel()
def _search(
    instructions: Array, flag_masks: Array, can_start_match: Array, failures: Array, symbols: Array
) -> tuple[Array, Array]:
    # No instruction runs twice on one path, which bounds both stacks.
    choices = np.empty((len(instructions), 4), np.int32)
    marks = np.empty((len(instructions), 2), np.int32)
    rows, captures = np.empty(5 * len(symbols), np.int64), np.empty(_INITIAL_CAPACITY, np.int64)
    match_count = capture_count = end = 0
    for start in range(1, len(symbols) - 1):
        if start < end or not can_start_match[symbols[start]]:
            continue
        trigram = 0
        for index in range(start - 1, start + 2):
            trigram = trigram << _SYMBOL_BITS | symbols[index]
        slot = trigram * _HASH_MULTIPLIER >> (64 - _MEMO_BITS) & len(failures) - 1
        if failures[slot] == trigram:
            continue
        end, rule, mark_count, is_local = _match(
            instructions, flag_masks, symbols, start, choices, marks
        )
        if end <= start:
            if is_local:
                failures[slot] = trigram
            continue
        row = rows[5 * match_count :]
        row[0], row[1], row[2], row[3] = start, end, rule, capture_count
        if 3 * (capture_count + mark_count) > len(captures):
            captures = _grow(captures, 6 * (capture_count + mark_count))
        for index in range(mark_count):
            if marks[index, 0] != CLOSE_CAPTURE:
                closing, depth = index, 1
                while depth:
                    closing += 1
                    depth += -1 if marks[closing, 0] == CLOSE_CAPTURE else 1
                capture = captures[3 * capture_count :]
                capture[0], capture[1] = marks[index, 1], marks[closing, 1]
                capture[2] = marks[index, 0]
                capture_count += 1
        row[4] = capture_count
        match_count += 1
    return rows[: 5 * match_count], captures[: 3 * capture_count]


@njit(inline="always")
def _grow(values: Array, capacity: int) -> Array:
    grown = np.empty(capacity, np.int64)
    for index in range(len(values)):
        grown[index] = values[index]
    return grown


@njit(inline="always")
def _match(
    instructions: Array, flag_masks: Array, symbols: Array, start: int, choices: Array, marks: Array
) -> tuple[int, int, int, bool]:
    """Run the program at `start`.

    Return the end of the match or 0, its rule, the number of its `marks`, and whether the program
    read only the symbols from `start - 1` to `start + 1`.
    """
    is_local = True
    position, address, choice_count, mark_count = start, 0, 0, 0
    group = 0  # the index in `choices` of the innermost open group
    while True:
        opcode, operand = instructions[address, 0], instructions[address, 2]
        step, has_failed = 1, False
        if opcode <= Opcode.ENTER.value:
            index = position - operand if opcode == Opcode.ASSERT.value else position
            symbol = symbols[index]
            is_local &= abs(index - start) <= 1
            flag_mask = flag_masks[symbol >> FLAG_BITS, instructions[address, 1]]
            is_member = flag_mask >> (symbol & FLAG_MASK) & 1
            if opcode <= Opcode.ASSERT.value:
                has_failed = not is_member
                position += opcode == Opcode.CONSUME.value
            elif is_member:
                choices[choice_count, 0], choices[choice_count, 1] = address + operand, position
                choices[choice_count, 2], choices[choice_count, 3] = mark_count, group
                if opcode == Opcode.ENTER.value:
                    group = choice_count
                choice_count += 1
            else:
                step = operand
        elif opcode <= Opcode.REWIND.value:
            if opcode == Opcode.REWIND.value:
                position = choices[group, 1]
            choice_count, group, step = group, choices[group, 3], operand
        elif opcode == Opcode.JUMP.value:
            step = operand
        elif opcode == Opcode.STEP_BACK.value:
            position -= operand
            has_failed = position < 1
            is_local &= not has_failed
        elif opcode == Opcode.MARK.value:
            marks[mark_count, 0], marks[mark_count, 1] = operand, position
            mark_count += 1
        else:
            break
        if not has_failed:
            address += step
        elif choice_count:
            choice_count -= 1
            address, position = choices[choice_count, 0], choices[choice_count, 1]
            mark_count, group = choices[choice_count, 2], choices[choice_count, 3]
        else:
            position = 0
            break
    return position, operand, mark_count, is_local
