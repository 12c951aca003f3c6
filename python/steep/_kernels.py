"""Calls kernels that are written in OpenCL C."""

from __future__ import annotations

import dis
import operator
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType
from typing import Any, TypeAlias

import numpy as np

from . import _core
from ._array import Array
from ._axes import as_shape
from ._creation import asarray
from ._dtypes import DTypeLike, as_dtype, int32
from ._log import users_line, warn

Number: TypeAlias = int | float | np.integer[Any] | np.floating[Any] | np.bool


@dataclass(frozen=True)
class Local:
    """The size of a `__local` array."""

    elements: int
    dtype: DTypeLike


@dataclass(frozen=True)
class ReadOnly:
    """A promise that the kernel does not write an array, for source that lacks its `const`."""

    array: Array


def _work_size(size: int | Sequence[int]) -> tuple[int, ...]:
    extents = as_shape(size)
    if not 1 <= len(extents) <= 3 or min(extents) < 0:
        raise _core.ArgumentError(f"CL: a work size is one to three numbers that are not negative, not {extents}")
    return extents + (1,) * (3 - len(extents))


def _add_argument(call: _core.KernelCall, argument: Any) -> None:
    match argument:
        case Array():
            call.variable(argument)
        case ReadOnly(array):
            call.array(asarray(array), True)
        case np.ndarray() | list():
            call.array(asarray(argument), False)
        case Local(elements, dtype) if operator.index(elements) >= 0:
            call.local(elements, as_dtype(dtype))
        case int() | float():
            call.number(argument)
        case np.integer() | np.floating() | np.bool():
            call.number(argument.item())
        case bytes():
            call.struct(argument)
        case np.void():
            call.struct(argument.tobytes())
        case _:
            raise TypeError(f"CL: a kernel cannot take {argument!r}")


def _add_definition(call: _core.KernelCall, macro: str, value: Number | DTypeLike) -> None:
    if isinstance(value, np.generic):
        call.define(macro, value.item(), as_dtype(value.dtype))
    elif isinstance(value, int | float):
        fits_int = type(value) is int and -(2**31) <= value < 2**31
        call.define(macro, value, int32 if fits_int else _core.common_type(value))
    else:
        call.type(macro, as_dtype(value))


@lru_cache(maxsize=1024)
def _ends_statement(code: CodeType, offset: int) -> bool:
    """Whether the result of the instruction at an offset is dropped, or shown by a prompt."""
    following = next(each for each in dis.get_instructions(code) if each.offset > offset)
    return following.opname in ("POP_TOP", "PRINT_EXPR") or following.argrepr == "INTRINSIC_PRINT"


class CL:
    """A kernel in OpenCL C, with its options. Calling it launches it, and so does a statement `CL(source) << a << 1.0`.

    The signature comes from the driver, and each argument is checked against it. An array that the kernel writes gets
    a new value. `global_work` and `local_work` are in OpenCL's order, with dimension 0 first. `name` picks one of
    several kernels. `define` has macros, each for a number or for a type such as `steep.float32`.
    """

    __module__ = "steep"

    def __init__(
        self,
        source: str,
        /,
        *,
        global_work: int | Sequence[int] | None = None,
        local_work: int | Sequence[int] | None = None,
        name: str | None = None,
        define: Mapping[str, Number | DTypeLike] | None = None,
    ) -> None:
        if not isinstance(source, str):
            raise TypeError(f"CL takes its source as a str, not as {type(source).__name__}")
        self._source, self._global_work, self._local_work = source, global_work, local_work
        self._name, self._define = name, dict(define or {})

    def __call__(
        self,
        *arguments: Any,
        global_work: int | Sequence[int] | None = None,
        local_work: int | Sequence[int] | None = None,
        name: str | None = None,
        define: Mapping[str, Number | DTypeLike] | None = None,
    ) -> None:
        """Launches the kernel. An option that is given here replaces the constructor's."""
        call = _core.KernelCall(self._source)
        for argument in arguments:
            _add_argument(call, argument)
        for size, own, add in (
            (global_work, self._global_work, call.global_work),
            (local_work, self._local_work, call.local_work),
        ):
            if (chosen := own if size is None else size) is not None:
                add(_work_size(chosen))
        if kernel := name or self._name:
            call.name(str(kernel))
        for macro, value in {**self._define, **(define or {})}.items():
            _add_definition(call, macro, value)
        call.run()

    def __lshift__(self, argument: Any, /) -> Any:
        return _Call(self, ())._followed_by(argument)


class _Call:
    """A kernel with some of its arguments. C++ launches it when it dies, but Python could raise no error there.

    So each `<<` looks at the code of its caller, and launches if the statement ends with it.
    """

    def __init__(self, kernel: CL, arguments: tuple[Any, ...]) -> None:
        self._kernel, self._arguments, self._line, self._is_used = kernel, arguments, users_line(), False

    def _followed_by(self, argument: Any) -> _Call | None:
        self._is_used = True
        longer, caller = _Call(self._kernel, (*self._arguments, argument)), sys._getframe(2)
        if not _ends_statement(caller.f_code, caller.f_lasti):
            return longer
        longer.run()
        return None

    def __lshift__(self, argument: Any, /) -> Any:
        return self._followed_by(argument)

    def run(self) -> None:
        """Launches a call that is kept in a variable."""
        self._is_used = True
        self._kernel(*self._arguments)

    def __del__(self) -> None:
        if not self._is_used:
            warn("this kernel was never launched; end its statement with it, or call run()", self._line)
