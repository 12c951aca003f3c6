"""The class of arrays. Its arithmetic and its slices are native, and its other methods call the package's functions."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from types import ModuleType
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

import steep

from . import _core, _host
from ._axes import Axes, ShapeLike
from ._dtypes import INTEGERS, DTypeLike
from ._info import API_VERSIONS, DEVICE, Device, check_device

Operator: TypeAlias = Callable[["Array", "ArrayLike"], "Array"]


def _operators(name: str) -> tuple[Operator, Operator, Operator]:
    """The plain, the reflected and the in-place operator for one of the package's functions."""

    def plain(self: Any, other: Any, /) -> Any:
        return getattr(steep, name)(self, other) if isinstance(other, OPERANDS) else NotImplemented

    def reflected(self: Any, other: Any, /) -> Any:
        return getattr(steep, name)(other, self) if isinstance(other, OPERANDS) else NotImplemented

    def in_place(self: Any, other: Any, /) -> Any:
        return _core.update(self, plain(self, other))

    return plain, reflected, in_place


def _reduction(name: str) -> Callable[..., Array]:
    """The method for one of the package's reductions."""

    def method(self: Array, axis: Axes = None, **options: Any) -> Array:
        # NumPy's functions pass what they were not given as None, and its name for `correction` is `ddof`.
        given = {"correction" if key == "ddof" else key: value for key, value in options.items() if value is not None}
        result: Array = getattr(steep, name)(self, axis=axis, **given)
        return result

    method.__name__, method.__doc__ = name, f"`steep.{name}` of this array."
    return method


class Array(_core.Tensor):
    """A lazy array of up to four axes. Operations record work, and a read such as `float(x)` computes it.

    A slice is a value, and not a view: it does not see later writes to its array, and nor do its own writes reach that.
    """

    __slots__ = ()
    __module__ = "steep"
    __hash__: ClassVar[None] = None  # type: ignore[assignment]
    # NumPy's operators then leave `ndarray + Array` to this class.
    __array_priority__ = 100

    def __init__(self, *_: object, **__: object) -> None:
        raise TypeError("make an array with steep.asarray, steep.zeros or another such function")

    __floordiv__, __rfloordiv__, __ifloordiv__ = _operators("floor_divide")
    __mod__, __rmod__, __imod__ = _operators("remainder")
    __pow__, __rpow__, __ipow__ = _operators("pow")
    __matmul__, __rmatmul__, __imatmul__ = _operators("matmul")
    __and__, __rand__, __iand__ = _operators("bitwise_and")
    __or__, __ror__, __ior__ = _operators("bitwise_or")
    __xor__, __rxor__, __ixor__ = _operators("bitwise_xor")
    __lshift__, __rlshift__, __ilshift__ = _operators("bitwise_left_shift")
    __rshift__, __rrshift__, __irshift__ = _operators("bitwise_right_shift")

    def __abs__(self) -> Array:
        return steep.abs(self)

    def __pos__(self) -> Array:
        return self.copy()

    def __len__(self) -> int:
        if self.ndim == 0:
            raise TypeError("an array with no axes has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Array]:
        return (self[k] for k in range(len(self)))

    def __contains__(self, value: ArrayLike) -> bool:
        return bool(steep.any(self == value))

    # Reads.

    def item(self) -> Any:
        """Computes the only element, and gives it as a Python number."""
        if self.size != 1:
            raise TypeError(f"only an array of one element is a number, but this one has the shape {self.shape}")
        return _host.read(self).item()

    def tolist(self) -> Any:
        """Computes the elements, and gives them as nested lists."""
        return _host.read(self).tolist()

    def __bool__(self) -> bool:
        if self.size != 1:
            raise ValueError(
                f"an array of the shape {self.shape} is neither true nor false; use any(), all() or where()"
            )
        return bool(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __complex__(self) -> complex:
        return complex(self.item())

    def __index__(self) -> int:
        if self.ndim != 0 or self.dtype not in INTEGERS:
            raise TypeError(f"an array of {self.dtype} with the shape {self.shape} is no single integer")
        return int(self)

    def __repr__(self) -> str:
        return _host.describe(self)

    def __str__(self) -> str:
        return _host.format_elements(self, "")

    def __format__(self, spec: str) -> str:
        return _host.format_elements(self, spec)

    # Other libraries.

    def __array_namespace__(self, /, *, api_version: str | None = None) -> ModuleType:
        if api_version is not None and api_version not in API_VERSIONS:
            raise ValueError(f"the array API has no version {api_version!r}; Steep knows {', '.join(API_VERSIONS)}")
        return steep

    def __array__(self, dtype: np.dtype[Any] | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            return np.asarray(_host.view(self, ValueError), dtype, copy=False)
        return np.asarray(_host.read(self), dtype)

    def __dlpack__(
        self,
        /,
        *,
        stream: None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """Exports a copy in the host's memory. With `copy=False`, it is Steep's own, and read-only."""
        host = _host.view(self, BufferError) if copy is False else _host.read(self)
        return host.__dlpack__(stream=stream, max_version=max_version, dl_device=dl_device, copy=copy)

    def __dlpack_device__(self) -> tuple[int, int]:
        return np.empty(0).__dlpack_device__()

    def __reduce__(self) -> tuple[Any, ...]:
        return steep.asarray, (_host.read(self),)

    @property
    def device(self) -> Device:
        """The standard's one device. `steep.current_device()` says where kernels run."""
        return DEVICE

    def to_device(self, device: Device, /, *, stream: None = None) -> Self:
        """Gives the array itself, since there is only one device."""
        check_device(device)
        if stream is not None:
            raise ValueError("Steep has no streams")
        return self

    # NumPy's methods.

    def copy(self) -> Array:
        """Another variable with the same value. No element is copied."""
        return _core.share(Array, self)

    __copy__ = copy

    def __deepcopy__(self, _: object) -> Array:
        return self.copy()

    @property
    def T(self) -> Array:
        """The transpose of a matrix."""
        if self.ndim != 2:
            raise ValueError(f"T needs two axes, but the shape is {self.shape}; use mT or permute_dims")
        return self.mT

    @property
    def mT(self) -> Array:
        """The transpose of each matrix in the last two axes."""
        return steep.matrix_transpose(self)

    @property
    def real(self) -> Array:
        """The real parts."""
        return steep.real(self)

    @property
    def imag(self) -> Array:
        """The imaginary parts."""
        return steep.imag(self)

    def conj(self) -> Array:
        """`steep.conj` of this array."""
        return steep.conj(self)

    def astype(self, dtype: DTypeLike, /, *, copy: bool = True) -> Array:
        """`steep.astype` of this array."""
        return steep.astype(self, dtype, copy=copy)

    def reshape(self, shape: ShapeLike, /, *further: int) -> Array:
        """`steep.reshape` of this array. It takes a shape, or the extents one by one."""
        return steep.reshape(self, (shape, *further) if further else shape)  # type: ignore[arg-type]

    def ravel(self) -> Array:
        """All elements along one axis."""
        return _core.reshape(self, (self.size,))

    sum = _reduction("sum")
    prod = _reduction("prod")
    mean = _reduction("mean")
    var = _reduction("var")
    std = _reduction("std")
    min = _reduction("min")
    max = _reduction("max")
    argmin = _reduction("argmin")
    argmax = _reduction("argmax")
    any = _reduction("any")
    all = _reduction("all")


# What a function takes in place of an array.
ArrayLike: TypeAlias = Array | complex | np.generic | NDArray[Any] | Sequence[Any]
OPERANDS = (Array, int, float, complex, np.number, np.bool, np.ndarray, list, tuple)

_core.set_array_class(Array)
