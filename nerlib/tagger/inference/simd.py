"""Explicit SIMD for numba kernels: a Python function on vectors is traced into LLVM IR.

LLVM's loop vectorizer uses only half of an AVX-512 register, and gives up on many loops. Here every
vector has `LANE_COUNT` lanes, which LLVM splits across registers on a CPU with narrower ones.
"""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANE_COUNT = 16
INT8, INT16, INT32, INT64 = map(ir.IntType, (8, 16, 32, 64))
FLOAT32 = ir.FloatType()


@dataclass(frozen=True)
class Value:
    """An integer or float, scalar or vector, whose operators emit instructions to `builder`."""

    builder: ir.IRBuilder
    llvm_value: ir.Value

    __array_ufunc__ = None  # makes a NumPy scalar on the left defer to the reflected operator

    def _apply(self, operation: str, other: Any) -> Value:
        operands = self.llvm_value, self._coerce(other)
        if getattr(self.llvm_value.type, "element", None) == FLOAT32:
            result = getattr(self.builder, f"f{operation}")(*operands, flags=["contract"])
        else:
            result = getattr(self.builder, operation)(*operands)
        return Value(self.builder, result)

    def __add__(self, other: Any) -> Value:
        return self._apply("add", other)

    def __mul__(self, other: Any) -> Value:
        return self._apply("mul", other)

    def __truediv__(self, other: Any) -> Value:
        return self._apply("div", other)

    __radd__, __rmul__ = __add__, __mul__

    def maximum(self, other: Any) -> Value:
        """Return the lanewise maximum of this float vector and `other`."""
        return self._select(">", other)

    def minimum(self, other: Any) -> Value:
        """Return the lanewise minimum of this float vector and `other`."""
        return self._select("<", other)

    def to_float(self) -> Value:
        """Return this integer vector in single precision."""
        return Value(self.builder, self.builder.sitofp(self.llvm_value, get_vector_type(FLOAT32)))

    def round_to_int8(self) -> Value:
        """Return this float vector, whose lanes are from -128 to 127, rounded half to even."""
        builder, name = self.builder, f"llvm.rint.v{LANE_COUNT}f32"
        rounded = call_intrinsic(builder, name, self.llvm_value.type, self.llvm_value)
        integers = builder.fptosi(rounded, get_vector_type(INT32))
        return Value(builder, builder.trunc(integers, get_vector_type(INT8)))

    def _select(self, comparison: str, other: Any) -> Value:
        operands = self.llvm_value, self._coerce(other)
        mask = self.builder.fcmp_ordered(comparison, *operands)
        return Value(self.builder, self.builder.select(mask, *operands))

    def _coerce(self, other: Any) -> ir.Value:
        if isinstance(other, Value):
            return other.llvm_value
        llvm_type = self.llvm_value.type
        if not isinstance(llvm_type, ir.VectorType):
            return llvm_type(other)
        return fill_vector(llvm_type, float(other) if llvm_type.element == FLOAT32 else other)


class VectorView:
    """A C-contiguous numba array in which an index addresses the vector that starts there.

    No bounds are checked.
    """

    def __init__(self, context: Any, builder: ir.IRBuilder, array_type: Any, array: Any) -> None:
        self._context, self.builder, self._array_type = context, builder, array_type
        self._array = context.make_array(array_type)(context, builder, array)
        self.shape = [Value(builder, n) for n in cgutils.unpack_tuple(builder, self._array.shape)]
        self.element_type = context.get_data_type(array_type.dtype)

    @property
    def cpu_features(self) -> set[str]:
        """The features of the compile target, such as `+avx2`. They key numba's disk cache."""
        _triple, _cpu_name, features = self._context.codegen().magic_tuple()
        return set(features.split(","))

    def __getitem__(self, indices: Any) -> Value:
        return Value(self.builder, self.load(indices, get_vector_type(self.element_type)))

    def __setitem__(self, indices: Any, vector: Value) -> None:
        pointer = self._get_pointer(indices, vector.llvm_value.type)
        self.builder.store(vector.llvm_value, pointer, align=1)

    def load(self, indices: Any, llvm_type: ir.Type) -> ir.Value:
        """Return the bytes that start at `indices` as a value of `llvm_type`."""
        return self.builder.load(self._get_pointer(indices, llvm_type), align=1, typ=llvm_type)

    def load_index(self, indices: Any) -> Value:
        """Return the non-negative integer at `indices` as a scalar, for use as an index."""
        return Value(self.builder, self.builder.zext(self.load(indices, self.element_type), INT64))

    def prefetch(self, *indices: Any) -> None:
        """Start to load the cache line at `indices` into the L2 cache."""
        read, level_2, data_cache = INT32(0), INT32(2), INT32(1)
        arguments = self._get_pointer(indices, INT8), read, level_2, data_cache
        call_intrinsic(self.builder, "llvm.prefetch.p0", ir.VoidType(), *arguments)

    def _get_pointer(self, indices: Any, llvm_type: ir.Type) -> ir.Value:
        llvm_indices = [
            index.llvm_value if isinstance(index, Value) else INT64(index)
            for index in (indices if isinstance(indices, tuple) else [indices])
        ]
        pointer = cgutils.get_item_pointer(
            self._context, self.builder, self._array_type, self._array, llvm_indices
        )
        return self.builder.bitcast(pointer, llvm_type.as_pointer())


def trace_vectors(function: Callable[..., None]) -> Any:
    """Return `function` as a numba intrinsic, which a kernel can call with arrays and integers.

    `function` runs at compile time. It gets a `VectorView` for each array and a `Value` for each
    integer. Its loops are unrolled, except those over `emit_range`.
    """

    def generate_code(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        function(
            *(
                VectorView(context, builder, numba_type, argument)
                if isinstance(numba_type, types.Array)
                else Value(builder, context.cast(builder, argument, numba_type, types.int64))
                for numba_type, argument in zip(signature.args, arguments, strict=True)
            )
        )

    def infer_types(_typing_context: Any, *argument_types: Any) -> Any:
        if all(getattr(numba_type, "layout", "C") == "C" for numba_type in argument_types):
            return types.void(*argument_types), generate_code
        return None

    # numba binds a call's arguments to the named parameters of `infer_types`.
    names = "typing_context", *inspect.signature(function).parameters
    parameters = [
        inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD) for name in names
    ]
    infer_types.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    infer_types.__name__ = function.__name__
    return intrinsic(infer_types)


def emit_range(stop: Value, step: int = 1) -> Iterator[Value]:
    """Emit a loop from 0 to `stop` by `step`. It yields the index once, to trace the loop body."""
    with cgutils.for_range_slice(stop.builder, INT64(0), stop.llvm_value, INT64(step)) as (
        index,
        _,
    ):
        yield Value(stop.builder, index)


def get_vector_type(element_type: ir.Type, lane_count: int = LANE_COUNT) -> ir.VectorType:
    """Return the type of a vector of `lane_count` values of `element_type`."""
    return ir.VectorType(element_type, lane_count)


def fill_vector(vector_type: ir.VectorType, value: float) -> ir.Constant:
    """Return the constant of `vector_type` that has `value` in every lane."""
    return vector_type([value] * vector_type.count)


def broadcast_scalar(
    builder: ir.IRBuilder, scalar: ir.Value, vector_type: ir.VectorType
) -> ir.Value:
    """Emit a vector of `vector_type` that has `scalar` in every lane, and return it."""
    vector = builder.insert_element(vector_type(ir.Undefined), scalar, INT32(0))
    first_lanes = fill_vector(get_vector_type(INT32, vector_type.count), 0)
    return builder.shuffle_vector(vector, vector, first_lanes)


def call_intrinsic(
    builder: ir.IRBuilder, name: str, result_type: ir.Type, *arguments: ir.Value
) -> ir.Value:
    """Emit a call of the LLVM intrinsic `name` on `arguments`, and return its result."""
    function_type = ir.FunctionType(result_type, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, function_type, name)
    return builder.call(function, arguments)
