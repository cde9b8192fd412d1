"""Numbers and 3-vectors for numba that hold one value for each of 16 independent runs.

With them the dynamics is written once, as for a single polymer, and each operation compiles to
vector instructions that advance all 16. numba's own vectoriser manages that only for small
separate loops, which spend their time moving arrays in and out of the cache.

In memory the lane is the last axis: (beads, 3, 16) float32 for vectors, (beads, 16) for numbers.
This module uses numba's extension API; an edit here needs the `__pycache__` folder deleted, as
numba does not notice that kernels in other files depend on it.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 16

_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_WORDS = ir.VectorType(ir.IntType(32), LANES)
_FUSE = ("contract",)


def aligned(*shape: int) -> np.ndarray:
    """Zeros of shape (*shape, LANES) that begin on a cache line, so no load straddles two."""
    size = int(np.prod(shape)) * LANES
    spare = np.zeros(size + LANES, np.float32)
    skip = -spare.ctypes.data % 64 // 4
    return spare[skip : skip + size].reshape(*shape, LANES)


class Lanes(types.Type):
    def __init__(self, count: int) -> None:
        self.count = count
        super().__init__(f"Lanes({count})")


NUMBER, VECTOR = Lanes(1), Lanes(3)


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Lanes) -> None:
        super().__init__(manager, kind, ir.ArrayType(_FLOATS, kind.count))


def _parts(context: Any, builder: Any, kind: Any, value: Any, count: int) -> list[Any]:
    """The `count` machine vectors of a value, repeating a number or a plain scalar as needed."""
    if isinstance(kind, Lanes):
        return [builder.extract_value(value, k % kind.count) for k in range(count)]
    scalar = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(_FLOATS(ir.Undefined), scalar, ir.IntType(32)(0))
    return [builder.shuffle_vector(first, first, _WORDS(0))] * count


def _elementwise(function: Callable[..., Any], build: Callable[..., Any]) -> None:
    def result(a: Any, b: Any) -> Lanes | None:
        counts = [kind.count for kind in (a, b) if isinstance(kind, Lanes)]
        return Lanes(max(counts)) if counts else None

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        count = signature.return_type.count
        a, b = (_parts(context, builder, signature.args[k], args[k], count) for k in (0, 1))
        return cgutils.pack_array(builder, [build(builder, a[k], b[k]) for k in range(count)])

    type_callable(function)(lambda context: result)
    for pair in ((Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes)):
        lower_builtin(function, *pair)(lower)


def lesser(a: Any, b: Any) -> Any:
    """The smaller of a and b in each lane, in compiled code."""
    raise NotImplementedError("only for compiled code")


def greater(a: Any, b: Any) -> Any:
    """The larger of a and b in each lane, in compiled code."""
    raise NotImplementedError("only for compiled code")


_elementwise(operator.add, lambda build, a, b: build.fadd(a, b, flags=_FUSE))
_elementwise(operator.sub, lambda build, a, b: build.fsub(a, b, flags=_FUSE))
_elementwise(operator.mul, lambda build, a, b: build.fmul(a, b, flags=_FUSE))
_elementwise(operator.truediv, lambda build, a, b: build.fdiv(a, b))
_elementwise(lesser, lambda build, a, b: build.select(build.fcmp_ordered("<", a, b), a, b))
_elementwise(greater, lambda build, a, b: build.select(build.fcmp_ordered(">", a, b), a, b))


def _pointers(context: Any, builder: Any, kind: Any, array: Any, index: Any, count: int) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    element = _FLOATS if kind.dtype == types.float32 else _WORDS
    first = builder.mul(index, index.type(count))
    base = builder.bitcast(data, element.as_pointer())
    return [builder.gep(base, [builder.add(first, index.type(k))]) for k in range(count)]


@intrinsic
def get(_: Any, array: Any, index: Any) -> Any:
    """array[index], without a bounds check."""
    kind = VECTOR if array.ndim == 3 else NUMBER

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        places = _pointers(context, builder, array, args[0], args[1], kind.count)
        return cgutils.pack_array(builder, [builder.load(place, align=4) for place in places])

    return kind(array, types.intp), build


@intrinsic
def put(_: Any, array: Any, index: Any, value: Any) -> Any:
    """array[index] = value, without a bounds check."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> None:
        places = _pointers(context, builder, array, args[0], args[1], value.count)
        for k, place in enumerate(places):
            builder.store(builder.extract_value(args[2], k), place, align=4)

    return types.none(array, types.intp, value), build


@intrinsic
def dot(_: Any, a: Any, b: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        pairs = zip(*(_parts(context, builder, VECTOR, arg, 3) for arg in args), strict=True)
        x, y, z = (builder.fmul(*pair, flags=_FUSE) for pair in pairs)
        total = builder.fadd(builder.fadd(x, y, flags=_FUSE), z, flags=_FUSE)
        return cgutils.pack_array(builder, [total])

    return NUMBER(VECTOR, VECTOR), build


@intrinsic
def sqrt(_: Any, a: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        kind = ir.FunctionType(_FLOATS, [_FLOATS])
        root = cgutils.get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{LANES}f32")
        value = builder.call(root, [builder.extract_value(args[0], 0)])
        return cgutils.pack_array(builder, [value])

    return NUMBER(NUMBER), build


@intrinsic
def any_below(_: Any, a: Any, b: Any) -> Any:
    """Whether a < b in at least one lane."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        (x,), (y,) = (_parts(context, builder, signature.args[k], args[k], 1) for k in (0, 1))
        bits = builder.bitcast(builder.fcmp_ordered("<", x, y), ir.IntType(LANES))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(a, b), build


@intrinsic
def noise(_: Any, state: Any) -> Any:
    """A uniform random vector of mean 0 and variance 1 per axis, advancing (4, LANES) uint32.

    One step of xoshiro128+ (Blackman and Vigna, 2021), its top 30 bits cut into three numbers.
    """

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        places = _pointers(context, builder, state, args[0], ir.IntType(64)(0), 4)
        s0, s1, s2, s3 = (builder.load(place, align=4) for place in places)
        word, shifted = builder.add(s0, s3), builder.shl(s1, _WORDS(9))
        s2, s3 = builder.xor(s2, s0), builder.xor(s3, s1)
        rotated = builder.or_(builder.shl(s3, _WORDS(11)), builder.lshr(s3, _WORDS(21)))
        after = builder.xor(s0, s3), builder.xor(s1, s2), builder.xor(s2, shifted), rotated
        for value, place in zip(after, places, strict=True):
            builder.store(value, place, align=4)
        step = float(np.sqrt(12 / (1024**2 - 1)))
        axes = []
        for skip in (0, 10, 20):
            level = builder.ashr(builder.shl(word, _WORDS(skip)), _WORDS(22))  # -512 to 511
            scaled = builder.fmul(builder.sitofp(level, _FLOATS), _FLOATS(step), flags=_FUSE)
            axes.append(builder.fadd(scaled, _FLOATS(step / 2), flags=_FUSE))
        return cgutils.pack_array(builder, axes)

    return VECTOR(state), build
