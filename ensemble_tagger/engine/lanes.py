"""Eight floats at a time, for kernels.

A row of tag scores is too short for the compiler to vectorise a loop over it. So rows are padded to
a multiple of `LANES`, and kernels step through them with `load`, `store` and ordinary arithmetic.

With a large tagset, a token's row holds only its plausible tags, and `columns[token]` says which they are
(see `features.shortlist`). `pick` and `put` reach those tags in a row of the whole tagset. Where `columns`
is None they compile to `load` and `store`, so one kernel serves both layouts.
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

Columns = Ints | None

_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTS = ir.VectorType(ir.IntType(32), LANES)
_FRACTION_BITS, _EXPONENT_BIAS = 23, 127  # of a 32-bit float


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


def _address(context: Any, builder: Any, array: tuple[Any, Any], *index: tuple[Any, Any]) -> Any:
    """Where an item of an array is. Each argument is a type and a value; a missing index is 0."""
    kind, value = array
    numbers = [context.cast(builder, number, number_kind, types.intp) for number_kind, number in index]
    numbers += [context.get_constant(types.intp, 0)] * (kind.ndim - len(index))
    view = context.make_array(kind)(context, builder, value)
    return cgutils.get_item_pointer(context, builder, kind, view, numbers)


def _lane_address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    address = _address(context, builder, *zip(signature.args[:3], arguments, strict=False))
    return builder.bitcast(address, _FLOATS.as_pointer())


def _load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_lane_address(context, builder, signature, arguments), align=4)

    return (_lanes(matrix, row, column), emit) if _is_padded(matrix) else None


def _store(_: Any, matrix: Any, row: Any, column: Any, values: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], _lane_address(context, builder, signature, arguments), align=4)

    return (types.void(matrix, row, column, values), emit) if _is_padded(matrix) else None


def _cells(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    """For the arguments (matrix, row, columns, token, lane), the address of each of the eight cells."""
    matrix, row, columns, token, lane = zip(signature.args[:5], arguments, strict=False)
    start, chosen = _address(context, builder, matrix, row), _address(context, builder, columns, token, lane)
    numbers = (builder.load(builder.gep(chosen, [ir.IntType(32)(place)])) for place in range(LANES))
    return [builder.gep(start, [number]) for number in numbers]


def _gather(_: Any, matrix: Any, row: Any, columns: Any, token: Any, lane: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values = _FLOATS(None)
        for place, cell in enumerate(_cells(context, builder, signature, arguments)):
            values = builder.insert_element(values, builder.load(cell), ir.IntType(32)(place))
        return values

    return (_lanes(matrix, row, columns, token, lane), emit) if _is_padded(matrix) else None


def _scatter(_: Any, matrix: Any, row: Any, columns: Any, token: Any, lane: Any, values: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        cells = _cells(context, builder, signature, arguments)
        for place in reversed(range(LANES)):  # padding repeats the first column, which must be written last
            builder.store(builder.extract_element(arguments[5], ir.IntType(32)(place)), cells[place])

    return (types.void(matrix, row, columns, token, lane, values), emit) if _is_padded(matrix) else None


def _copy_shifted(_: Any, table: Any, row: Any, shift: Any, out: Any, at: Any) -> Any:
    """`out[at:at + LANES] = table[row] + shift`, for integers."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        source, target = (
            builder.bitcast(_address(context, builder, *pair), _INTS.as_pointer())
            for pair in (
                zip((table, row), arguments[:2], strict=True),
                zip((out, at), arguments[3:], strict=True),
            )
        )
        shifts = _repeated(builder, context.cast(builder, arguments[2], shift, types.int32), _INTS)
        builder.store(builder.add(builder.load(source, align=4), shifts), target, align=4)

    return (types.void(table, row, shift, out, at), emit) if out.dtype == types.int32 else None


def _repeated(builder: Any, number: Any, kind: Any) -> Any:
    first = builder.insert_element(kind(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _INTS(None))


def _prefetch(_: Any, array: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, *zip(signature.args, arguments, strict=True))
        address = builder.bitcast(address, cgutils.voidptr_t)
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
                value = _repeated(builder, context.cast(builder, value, kind, types.float32), _FLOATS)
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
    biased = builder.add(builder.fptosi(exponents, _INTS), _INTS(_EXPONENT_BIAS))
    return builder.bitcast(builder.shl(biased, _INTS(_FRACTION_BITS)), _FLOATS)


def _exponent_bits(builder: Any, values: Any) -> Any:
    """The whole number n, as floats keep it, that brings x / 2^n within a factor of √2 of 1."""
    above = builder.sub(builder.bitcast(values, _INTS), _INTS(int(np.float32(0.5**0.5).view(np.int32))))
    return builder.and_(above, _INTS(-1 << _FRACTION_BITS))


def _exponent_of(builder: Any, values: Any) -> Any:
    return builder.sitofp(builder.ashr(_exponent_bits(builder, values), _INTS(_FRACTION_BITS)), _FLOATS)


def _mantissa_of(builder: Any, values: Any) -> Any:
    return builder.bitcast(
        builder.sub(builder.bitcast(values, _INTS), _exponent_bits(builder, values)), _FLOATS
    )


_arithmetic((operator.add, operator.iadd), "fadd")
_arithmetic((operator.sub, operator.isub), "fsub")
_arithmetic((operator.mul, operator.imul), "fmul")
_arithmetic((operator.truediv, operator.itruediv), "fdiv")

load = intrinsic(_load)
store = intrinsic(_store)
_gathered = intrinsic(_gather)
_scattered = intrinsic(_scatter)
_store_shifted = intrinsic(_copy_shifted)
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
_mantissa = _operation(_mantissa_of, 1)

_LN2 = 0.6931471805599453


@inlined
def pick(matrix: Floats, row: int, columns: Columns, token: int, lane: int) -> Any:
    """The values in a row of the whole tagset for eight of a token's tags."""
    if columns is None:
        return load(matrix, row, lane)
    return _gathered(matrix, row, columns, token, lane)


@inlined
def put(matrix: Floats, row: int, columns: Columns, token: int, lane: int, values: Any) -> None:
    """Write the cells that `pick` reads."""
    if columns is None:
        store(matrix, row, lane, values)
    else:
        _scattered(matrix, row, columns, token, lane, values)


@inlined
def tag_at(columns: Columns, token: int, place: int) -> int:
    """The tag at a place in a token's row."""
    if columns is None:
        return place
    return int(columns[token, place])


@inlined
def used_width(columns: Columns, token: int, width: int) -> int:
    """The width of a token's row, less the lanes that are all padding."""
    if columns is None:
        return width
    used = LANES
    for lane in range(LANES, width, LANES):
        used += LANES * (columns[token, lane] != columns[token, 0])
    return used


@inlined
def exp(x: Any) -> Any:
    """e to the x, for x up to 80; exactly 0 below -40, so that products never turn slow and denormal."""
    whole = _floor(larger(x, -41.0) * (1 / _LN2) + 0.5)
    rest = larger(x, -41.0) - whole * _LN2
    square = rest * rest  # terms in pairs wait less for each other
    series = (1.0 + rest) + square * ((1 / 2 + rest * (1 / 6)) + square * (1 / 24 + rest * (1 / 120)))
    return if_above(x, -40.0, series * _power_of_two(whole))


@inlined
def log(x: Any) -> Any:
    """The natural logarithm of positive numbers."""
    rest = _mantissa(x) - 1.0
    square = rest * rest
    # A least-squares fit of log(1 + rest), which errs by less than 3e-6.
    series = (-0.49982495 + rest * 0.33273873) + square * (
        -0.25572089 + rest * 0.21936687 - square * 0.13440807
    )
    return (_exponent(x) * _LN2 + rest) + square * series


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
def list_lane(values: Any, least: Any, first: int, found: Ints, count: Any) -> int:
    """Append to `found[:count]`, counting from `first`, the places of those of eight values above `least`.

    Gives the new count. `found` needs `LANES` spare places.
    """
    bits = np.uint64(lanes_above(values, least))
    _store_shifted(_SET_BITS, bits, first, found, count)
    return int(count + _BIT_COUNTS[bits])


@inlined
def list_above(matrix: Floats, row: int, least: Any, found: Ints, count: Any) -> int:
    """`list_lane` for a whole row."""
    for lane in range(0, matrix.shape[1], LANES):
        count = list_lane(load(matrix, row, lane), least, lane, found, count)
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
