"""Eight floats at a time, for kernels.

A row of tag scores is too short for the compiler to vectorise a loop over it. So rows are padded to
a multiple of `LANES`, and kernels step through them with `load`, `store` and ordinary arithmetic.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model
from numpy.typing import NDArray

from ensemble_tagger.engine.jit import Floats, Ints, inlined

LANES = 8

_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTS = ir.VectorType(ir.IntType(32), LANES)


def padded_width(columns: int) -> int:
    return -(-columns // LANES) * LANES


def padded(rows: NDArray[Any]) -> Floats:
    """Copy a matrix into the padded layout."""
    result = np.zeros((len(rows), padded_width(rows.shape[1])), np.float32)
    result[:, : rows.shape[1]] = rows
    return result


def aligned(rows: Floats) -> Floats:
    """Copy a padded matrix to the start of a cache line, so that a row spans as few lines as it can."""
    memory = np.empty(rows.size + 16, np.float32)
    start = -memory.ctypes.data % 64 // 4
    result = memory[start : start + rows.size].reshape(rows.shape)
    result[:] = rows
    return result


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_lanes = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind = signature.args[0]
    matrix = context.make_array(kind)(context, builder, arguments[0])
    index = [context.cast(builder, arguments[i], signature.args[i], types.intp) for i in (1, 2)]
    return builder.bitcast(
        cgutils.get_item_pointer(context, builder, kind, matrix, index), _FLOATS.as_pointer()
    )


def _load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return (_lanes(matrix, row, column), emit) if _is_padded(matrix) else None


def _store(_: Any, matrix: Any, row: Any, column: Any, values: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, signature, arguments), align=4)

    return (types.void(matrix, row, column, values), emit) if _is_padded(matrix) else None


def _prefetch(_: Any, array: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        view = context.make_array(array)(context, builder, arguments[0])
        index = [context.cast(builder, arguments[1], row, types.intp)]
        index += [context.get_constant(types.intp, 0)] * (array.ndim - 1)
        address = builder.bitcast(
            cgutils.get_item_pointer(context, builder, array, view, index), cgutils.voidptr_t
        )
        number = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, number(0), number(3), number(1)])  # to read, to keep, as data

    return types.void(array, row), emit


def _is_padded(matrix: Any) -> bool:
    return (matrix.dtype, matrix.ndim, matrix.layout) == (types.float32, 2, "C")


def _operation(build: Callable[..., Any], operands: int, result: Any = _lanes) -> Any:
    """Make a kernel function from `build(builder, *vectors)`; a plain number stands for eight of itself."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vectors = []
        for value, kind in zip(arguments, signature.args, strict=True):
            if kind != _lanes:
                number = context.cast(builder, value, kind, types.float32)
                first = builder.insert_element(_FLOATS(None), number, ir.IntType(32)(0))
                value = builder.shuffle_vector(first, first, _INTS(None))
            vectors.append(value)
        return build(builder, *vectors)

    typers = {
        1: lambda _, a: (result(a), emit),
        2: lambda _, a, b: (result(a, b), emit),
        3: lambda _, a, b, c: (result(a, b, c), emit),
    }
    return intrinsic(typers[operands])


def _arithmetic(symbols: tuple[Any, Any], instruction: str) -> None:
    apply = _operation(lambda builder, a, b: getattr(builder, instruction)(a, b, flags=["contract"]), 2)
    for symbol in symbols:
        overload(symbol)(lambda a, b: (lambda a, b: apply(a, b)) if _lanes in (a, b) else None)


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _reduce(builder: Any, combine: Any, values: Any) -> Any:
    for step in (4, 2, 1):
        swapped = builder.shuffle_vector(values, values, _INTS([lane ^ step for lane in range(LANES)]))
        values = combine(builder, values, swapped)
    return builder.extract_element(values, ir.IntType(32)(0))


def _call(builder: Any, name: str, values: Any) -> Any:
    kind = ir.FunctionType(_FLOATS, [_FLOATS])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v8f32"), [values])


def _comparison_bits(builder: Any, a: Any, b: Any) -> Any:
    return builder.zext(builder.bitcast(builder.fcmp_ordered(">", a, b), ir.IntType(LANES)), ir.IntType(64))


def _two_to_the(builder: Any, exponents: Any) -> Any:
    biased = builder.add(builder.fptosi(exponents, _INTS), _INTS(127))
    return builder.bitcast(builder.shl(biased, _INTS(23)), _FLOATS)


def _exponent_of(builder: Any, values: Any) -> Any:
    biased = builder.lshr(builder.bitcast(values, _INTS), _INTS(23))
    return builder.sitofp(builder.sub(biased, _INTS(127)), _FLOATS)


_arithmetic((operator.add, operator.iadd), "fadd")
_arithmetic((operator.sub, operator.isub), "fsub")
_arithmetic((operator.mul, operator.imul), "fmul")
_arithmetic((operator.truediv, operator.itruediv), "fdiv")

load = intrinsic(_load)
store = intrinsic(_store)
prefetch = intrinsic(_prefetch)  # starts to fetch a row that will be needed soon
spread = _operation(lambda _, a: a, 1)
larger = _operation(_larger, 2)
sqrt = _operation(lambda builder, a: _call(builder, "sqrt", a), 1)
lane_sum = _operation(lambda builder, a: _reduce(builder, ir.IRBuilder.fadd, a), 1, types.float32)
lane_max = _operation(lambda builder, a: _reduce(builder, _larger, a), 1, types.float32)
# if_above(a, b, c) is c in the lanes where a > b, and 0 elsewhere.
if_above = _operation(
    lambda builder, a, b, c: builder.select(builder.fcmp_ordered(">", a, b), c, _FLOATS(None)), 3
)
# lanes_above(a, b) has bit i set where a > b in lane i.
lanes_above = _operation(_comparison_bits, 2, types.int64)
_floor = _operation(lambda builder, a: _call(builder, "floor", a), 1)
_power_of_two = _operation(_two_to_the, 1)
_exponent = _operation(_exponent_of, 1)

_LN2 = 0.6931471805599453


@inlined
def exp(x: Any) -> Any:
    """e to the x, for x up to 80; exactly 0 below -40, so that products never turn slow and denormal."""
    whole = _floor(larger(x, -41.0) * (1 / _LN2) + 0.5)
    rest = larger(x, -41.0) - whole * _LN2
    series = 1.0 + rest * (1.0 + rest * (1 / 2 + rest * (1 / 6 + rest * (1 / 24 + rest * (1 / 120)))))
    return if_above(x, -40.0, series * _power_of_two(whole))


@inlined
def log(x: Any) -> Any:
    """The natural logarithm of positive numbers."""
    whole = _exponent(x * 1.4142135)
    scale = _power_of_two(whole)
    ratio = (x - scale) / (x + scale)
    square = ratio * ratio
    return whole * _LN2 + ratio * (2.0 + square * (2 / 3 + square * (2 / 5)))


@inlined
def row_max(matrix: Floats, row: int) -> np.float32:
    best = load(matrix, row, 0)
    for lane in range(LANES, matrix.shape[1], LANES):
        best = larger(best, load(matrix, row, lane))
    result: np.float32 = lane_max(best)
    return result


_SET_BITS = np.array(
    [sorted(range(LANES), key=lambda lane: ~bits >> lane & 1) for bits in range(256)], np.int32
)
_BIT_COUNTS = np.array([bits.bit_count() for bits in range(256)], np.int32)


@inlined
def list_above(matrix: Floats, row: int, least: Any, found: Ints, count: Any) -> int:
    """Append the columns with values above `least` to `found[:count]`, which needs `LANES` spare places."""
    for lane in range(0, matrix.shape[1], LANES):
        bits = np.uint64(lanes_above(load(matrix, row, lane), least))
        for place in range(LANES):
            found[np.uint64(count + place)] = lane + _SET_BITS[bits, place]
        count += _BIT_COUNTS[bits]
    return int(count)


@inlined
def normalise_row(matrix: Floats, row: int) -> None:
    """Scale a row to sum to 1."""
    total = spread(1e-36)
    for lane in range(0, matrix.shape[1], LANES):
        total += load(matrix, row, lane)
    scale = np.float32(1) / lane_sum(total)
    for lane in range(0, matrix.shape[1], LANES):
        store(matrix, row, lane, load(matrix, row, lane) * scale)


@inlined
def softmax_row(matrix: Floats, row: int) -> None:
    """Turn a row of scores into probabilities; its padding must score `IMPOSSIBLE`."""
    best = row_max(matrix, row)
    for lane in range(0, matrix.shape[1], LANES):
        store(matrix, row, lane, exp(load(matrix, row, lane) - best))
    normalise_row(matrix, row)


IMPOSSIBLE = -1e30


def blank_scores(tags: int) -> Floats:
    """One row that scores every tag 0 and the padding `IMPOSSIBLE`."""
    row = np.full((1, padded_width(tags)), IMPOSSIBLE, np.float32)
    row[0, :tags] = 0
    return row
