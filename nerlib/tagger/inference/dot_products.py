"""The multiply-add instruction of a matmul, for each instruction set.

Each function emits `sums + inputs * weights` on vectors of 32-bit lanes. An integer lane holds
four uint8 values in `inputs` and four int8 values in `weights`, and the four products are added.
With weights of 7 bits nothing saturates, so every instruction set gives the same sums.
"""

from collections.abc import Callable
from typing import NamedTuple

from llvmlite import ir

from nerlib.tagger.inference.simd import INT8, INT16, call_intrinsic, fill_vector

type MultiplyAdd = Callable[[ir.IRBuilder, ir.Value, ir.Value, ir.Value], ir.Value]


class InstructionSet(NamedTuple):
    """The integer multiply-add of a CPU, and the registers that a matmul tile can occupy."""

    name: str
    required_features: set[str]
    multiply_add: MultiplyAdd
    lane_count: int  # the 32-bit lanes of a vector
    vectors_per_row: int  # the accumulators of a tile row: a quarter of the tile's registers


def select_instruction_set(cpu_features: set[str]) -> InstructionSet:
    """Return the fastest instruction set that the LLVM `cpu_features` allow."""
    return next(isa for isa in _INSTRUCTION_SETS if isa.required_features <= cpu_features)


def multiply_add_floats(
    builder: ir.IRBuilder, sums: ir.Value, inputs: ir.Value, weights: ir.Value
) -> ir.Value:
    """Emit the single-precision multiply-add, which is fused if the CPU can."""
    name = f"llvm.fmuladd.v{sums.type.count}f32"
    return call_intrinsic(builder, name, sums.type, inputs, weights, sums)


def _multiply_add_vnni(
    builder: ir.IRBuilder, sums: ir.Value, inputs: ir.Value, weights: ir.Value
) -> ir.Value:
    # AVX-VNNI shares the name of the AVX-512 intrinsic. The unsigned operand comes first.
    name = f"llvm.x86.avx512.vpdpbusd.{32 * sums.type.count}"
    return call_intrinsic(builder, name, sums.type, sums, inputs, weights)


def _multiply_add_avx(
    builder: ir.IRBuilder, sums: ir.Value, inputs: ir.Value, weights: ir.Value
) -> ir.Value:
    lane_count = sums.type.count
    template = "llvm.x86.avx512.{}.512" if lane_count == 16 else "llvm.x86.avx2.{}"
    names = ("pmaddubs.w", "pmaddw.d") if lane_count == 16 else ("pmadd.ub.sw", "pmadd.wd")
    multiply_bytes, multiply_words = map(template.format, names)
    byte_type, word_type = ir.VectorType(INT8, 4 * lane_count), ir.VectorType(INT16, 2 * lane_count)
    operands = builder.bitcast(inputs, byte_type), builder.bitcast(weights, byte_type)
    pair_sums = call_intrinsic(builder, multiply_bytes, word_type, *operands)
    ones = fill_vector(word_type, 1)
    return builder.add(sums, call_intrinsic(builder, multiply_words, sums.type, pair_sums, ones))


def _multiply_add_portable(
    builder: ir.IRBuilder, sums: ir.Value, inputs: ir.Value, weights: ir.Value
) -> ir.Value:
    word_type = ir.VectorType(INT16, 2 * sums.type.count)
    inputs, weights = builder.bitcast(inputs, word_type), builder.bitcast(weights, word_type)
    byte_bits = fill_vector(word_type, 8)

    def multiply_high_bytes(unsigned: ir.Value, signed: ir.Value) -> ir.Value:
        return builder.mul(builder.lshr(unsigned, byte_bits), builder.ashr(signed, byte_bits))

    pair_sums = builder.add(
        multiply_high_bytes(inputs, weights),
        multiply_high_bytes(builder.shl(inputs, byte_bits), builder.shl(weights, byte_bits)),
    )
    even_sums, odd_sums = (
        builder.sext(builder.shuffle_vector(pair_sums, pair_sums, sums.type(lanes)), sums.type)
        for lanes in ([*range(start, word_type.count, 2)] for start in (0, 1))
    )
    return builder.add(sums, builder.add(even_sums, odd_sums))


_INSTRUCTION_SETS = (
    InstructionSet("AVX-512 VNNI", {"+avx512bw", "+avx512vnni"}, _multiply_add_vnni, 16, 4),
    InstructionSet("AVX-VNNI", {"+avx2", "+avxvnni"}, _multiply_add_vnni, 8, 2),
    InstructionSet("AVX-512", {"+avx512bw"}, _multiply_add_avx, 16, 4),
    InstructionSet("AVX2", {"+avx2"}, _multiply_add_avx, 8, 2),
    InstructionSet("portable", set(), _multiply_add_portable, 4, 4),
)
