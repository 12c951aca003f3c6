"""The element types, and what the array API standard lets a program ask about them."""

import builtins
from dataclasses import dataclass
from functools import reduce
from typing import Any, TypeAlias

import numpy as np

from . import _core
from ._core import DType, Tensor

# An Enum hashes its name in Python, which would take as long as recording an operation does.
DType.__hash__ = object.__hash__  # type: ignore[method-assign]

bool = DType.bool
int8, int16, int32, int64 = DType.int8, DType.int16, DType.int32, DType.int64
uint8, uint16, uint32, uint64 = DType.uint8, DType.uint16, DType.uint32, DType.uint64
float32, float64 = DType.float32, DType.float64
complex64, complex128 = DType.complex64, DType.complex128

SIGNED = frozenset({int8, int16, int32, int64})
UNSIGNED = frozenset({uint8, uint16, uint32, uint64})
INTEGERS = SIGNED | UNSIGNED
NARROW = frozenset({bool, int8, uint8, int16, uint16})
REALS = frozenset({float32, float64})
COMPLEXES = frozenset({complex64, complex128})
FLOATS = REALS | COMPLEXES
KINDS = {
    "bool": frozenset({bool}),
    "signed integer": SIGNED,
    "unsigned integer": UNSIGNED,
    "integral": INTEGERS,
    "real floating": REALS,
    "complex floating": COMPLEXES,
    "numeric": INTEGERS | FLOATS,
}

TO_NUMPY = {dtype: np.dtype(dtype.name) for dtype in DType}
# One of Steep's types, or whatever NumPy takes for one, such as `np.float32`, `"int8"` or `float`.
DTypeLike: TypeAlias = DType | np.dtype[Any] | type | str


def as_dtype(dtype: DTypeLike | None, default: DType = float64) -> DType:
    if isinstance(dtype, DType):
        return dtype
    if dtype is None:
        return default
    name = np.dtype(dtype).name
    if name not in DType.__members__:
        raise TypeError(f"Steep has no type {name}; its types are {', '.join(DType.__members__)}")
    return DType[name]


def dtype_of(given: Tensor | DTypeLike) -> DType:
    return given.dtype if isinstance(given, Tensor) else as_dtype(given)


def part_type(dtype: DType) -> DType:
    """The type of a complex number's parts. Any other type is its own."""
    return {complex64: float32, complex128: float64}.get(dtype, dtype)


def arithmetic_type(dtype: DType) -> DType:
    """The library computes in 32 bits at least, as C++ does."""
    return int32 if dtype in NARROW else dtype


def floating_type(dtype: DType) -> DType:
    """The type in which a real function or a mean is computed."""
    return dtype if dtype in FLOATS else float64


@dataclass(frozen=True)
class IntegerInfo:
    """What `iinfo` gives."""

    bits: int
    max: int
    min: int
    dtype: DType


@dataclass(frozen=True)
class FloatInfo:
    """What `finfo` gives."""

    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    dtype: DType


def iinfo(type: Tensor | DTypeLike, /) -> IntegerInfo:
    """The limits of an integer type."""
    dtype = dtype_of(type)
    info = np.iinfo(TO_NUMPY[dtype])
    return IntegerInfo(info.bits, info.max, info.min, dtype)


def finfo(type: Tensor | DTypeLike, /) -> FloatInfo:
    """The limits of a floating-point type, or of a complex type's parts."""
    dtype = part_type(dtype_of(type))
    info = np.finfo(TO_NUMPY[dtype])
    return FloatInfo(info.bits, float(info.eps), float(info.max), float(info.min), float(info.smallest_normal), dtype)


def isdtype(dtype: DType, kind: DType | str | tuple[DType | str, ...]) -> builtins.bool:
    """Whether a type is the given one, or of a kind such as "integral", or either for any entry of a tuple."""
    if not isinstance(dtype, DType):
        raise TypeError(f"isdtype takes one of Steep's types, not {dtype!r}")
    if isinstance(kind, tuple):
        return any(isdtype(dtype, each) for each in kind)
    if not isinstance(kind, str):
        return dtype is as_dtype(kind)
    if kind not in KINDS:
        raise ValueError(f"{kind!r} is no kind of type; the kinds are {', '.join(map(repr, KINDS))}")
    return dtype in KINDS[kind]


def can_cast(from_: Tensor | DTypeLike, to: DTypeLike, /) -> builtins.bool:
    """Whether the standard's rules promote the first type to the second."""
    source, target = dtype_of(from_), as_dtype(to)
    are_one_kind = any({source, target} <= kind for kind in (KINDS["bool"], INTEGERS, FLOATS))
    return are_one_kind and np.can_cast(TO_NUMPY[source], TO_NUMPY[target])


def result_type(*arrays_and_dtypes: Tensor | DTypeLike | complex) -> DType:
    """The type in which these arrays, types and Python numbers are combined."""
    numbers = [each for each in arrays_and_dtypes if isinstance(each, int | float | complex)]
    dtypes = [dtype_of(each) for each in arrays_and_dtypes if not isinstance(each, int | float | complex)]
    if not dtypes:
        raise ValueError("result_type needs at least one array or type")
    return _core.common_type(_core.full((), False, reduce(_core.promote, dtypes)), *numbers)
