"""Fourier transforms, as in the array API standard's extension. The signs and the scaling are NumPy's."""

import math
from collections.abc import Sequence
from typing import Literal, TypeAlias

from . import _core
from ._array import Array, ArrayLike
from ._axes import Axes, along, some_axes
from ._compositions import conj
from ._core import ShapeError
from ._creation import arange, as_array, as_floating, asarray
from ._dtypes import COMPLEXES, DTypeLike, complex64, float64, floating_type
from ._info import Device
from ._manipulation import pad, roll

__all__ = [
    "fft",
    "fftfreq",
    "fftn",
    "fftshift",
    "hfft",
    "ifft",
    "ifftn",
    "ifftshift",
    "ihfft",
    "irfft",
    "irfftn",
    "rfft",
    "rfftfreq",
    "rfftn",
]

# Which of a transform and its inverse divides by the length. With "ortho", each divides by its root.
Norm: TypeAlias = Literal["backward", "ortho", "forward"]
Lengths: TypeAlias = Sequence[int] | None
_FORWARD_SHARE = {"backward": 0.0, "ortho": 0.5, "forward": 1.0}


def _scaled(x: Array, lengths: Sequence[int], norm: Norm, is_inverse: bool) -> Array:
    """The library's own transforms are "backward"."""
    if norm not in _FORWARD_SHARE:
        raise ValueError(f'norm is "backward", "ortho" or "forward", not {norm!r}')
    if norm == "backward":
        return x
    factor: float = math.prod(lengths) ** _FORWARD_SHARE[norm]
    return x * factor if is_inverse else x / factor


def _axes_and_lengths(x: Array, s: Lengths, axes: Axes, is_halved: bool = False) -> tuple[list[int], list[int]]:
    """The axes, counted from the start, and the length of the transform along each."""
    chosen = list(some_axes(range(-len(s), 0) if axes is None and s is not None else axes, x.ndim))
    if s is not None and len(s) != len(chosen):
        raise ValueError(f"{len(s)} lengths do not suit {len(chosen)} axes")
    whole = [x.shape[axis] for axis in chosen]
    if not chosen:
        raise ShapeError("a transform needs at least one axis")
    if is_halved:
        whole[-1] = 2 * (whole[-1] - 1)
    lengths = whole if s is None else [own if n == -1 else n for own, n in zip(whole, s)]
    if min(lengths) < 1:
        raise ShapeError(f"a transform cannot have the length {min(lengths)}")
    return chosen, lengths


def _resized(x: Array, axes: Sequence[int], lengths: Sequence[int]) -> Array:
    for axis, n in zip(axes, lengths):
        x = x[along(axis, slice(n))] if n <= x.shape[axis] else pad(x, 0, n - x.shape[axis], axis=axis)
    return x


def _for_library(axes: Sequence[int], x: Array) -> list[int]:
    """It halves the first axis of its list, and NumPy the last."""
    return [axis - x.ndim for axis in reversed(axes)]


def _as_complex(x: ArrayLike) -> Array:
    x = as_array(x)
    return _core.convert(x, _core.promote(floating_type(x.dtype), complex64))


def _complex_transform(x: ArrayLike, s: Lengths, axes: Axes, norm: Norm, is_inverse: bool) -> Array:
    z = _as_complex(x)
    chosen, lengths = _axes_and_lengths(z, s, axes)
    transformed = _core.fft(_resized(z, chosen, lengths), _for_library(chosen, z), is_inverse)
    return _scaled(transformed, lengths, norm, is_inverse)


def fftn(x: ArrayLike, /, *, s: Lengths = None, axes: Axes = None, norm: Norm = "backward") -> Array:
    """The transform along some axes, and by default all. Each is first cut or padded to its length in `s`."""
    return _complex_transform(x, s, axes, norm, is_inverse=False)


def ifftn(x: ArrayLike, /, *, s: Lengths = None, axes: Axes = None, norm: Norm = "backward") -> Array:
    """The inverse of `fftn`."""
    return _complex_transform(x, s, axes, norm, is_inverse=True)


def rfftn(x: ArrayLike, /, *, s: Lengths = None, axes: Axes = None, norm: Norm = "backward") -> Array:
    """`fftn` of a real array, with only the first n // 2 + 1 frequencies along the last of the axes."""
    x = as_floating(x)
    if x.dtype in COMPLEXES:
        raise TypeError(f"a real transform does not take {x.dtype}")
    chosen, lengths = _axes_and_lengths(x, s, axes)
    given = _resized(x, chosen, lengths)
    return _scaled(_core.rfft(given, _for_library(chosen, x)), lengths, norm, is_inverse=False)


def irfftn(x: ArrayLike, /, *, s: Lengths = None, axes: Axes = None, norm: Norm = "backward") -> Array:
    """The inverse of `rfftn`. `s` has the lengths of the result, whose last is even by default."""
    z = _as_complex(x)
    chosen, lengths = _axes_and_lengths(z, s, axes, is_halved=True)
    given = _resized(z, chosen, [*lengths[:-1], lengths[-1] // 2 + 1])
    return _scaled(_core.irfft(given, lengths[-1], _for_library(chosen, z)), lengths, norm, is_inverse=True)


def _one_length(n: int | None) -> Lengths:
    if n is not None and n < 1:
        raise ShapeError(f"a transform cannot have the length {n}")
    return None if n is None else [n]


def fft(x: ArrayLike, /, *, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> Array:
    """The transform along one axis, which is first cut or padded to the length `n`."""
    return fftn(x, s=_one_length(n), axes=[axis], norm=norm)


def ifft(x: ArrayLike, /, *, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> Array:
    """The inverse of `fft`."""
    return ifftn(x, s=_one_length(n), axes=[axis], norm=norm)


def rfft(x: ArrayLike, /, *, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> Array:
    """The first n // 2 + 1 frequencies of `fft` of a real array."""
    return rfftn(x, s=_one_length(n), axes=[axis], norm=norm)


def irfft(x: ArrayLike, /, *, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> Array:
    """The inverse of `rfft`. `n` is the length of the result, which is even by default."""
    return irfftn(x, s=_one_length(n), axes=[axis], norm=norm)


def _opposite(norm: Norm) -> Norm:
    opposites: dict[Norm, Norm] = {"backward": "forward", "forward": "backward"}
    return opposites.get(norm, norm)


def hfft(x: ArrayLike, /, *, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> Array:
    """The real transform, of length `n`, of a signal that is its own mirrored conjugate and of which `x` is half."""
    return irfft(conj(x), n=n, axis=axis, norm=_opposite(norm))


def ihfft(x: ArrayLike, /, *, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> Array:
    """The inverse of `hfft`."""
    return conj(rfft(x, n=n, axis=axis, norm=_opposite(norm)))


def fftfreq(n: int, /, *, d: float = 1.0, dtype: DTypeLike | None = None, device: Device | None = None) -> Array:
    """The frequency at each position of `fft`, for `n` samples that are `d` apart."""
    k = arange(n, dtype=float64, device=device)
    return asarray(_core.where(k < (n + 1) // 2, k, k - n) * (1 / (n * d)), dtype=dtype)


def rfftfreq(n: int, /, *, d: float = 1.0, dtype: DTypeLike | None = None, device: Device | None = None) -> Array:
    """The frequency at each position of `rfft`, for `n` samples that are `d` apart."""
    return asarray(arange(n // 2 + 1, dtype=float64, device=device) * (1 / (n * d)), dtype=dtype)


def _rolled_by_half(x: Array, axes: Axes, direction: int) -> Array:
    chosen = some_axes(axes, x.ndim)
    return roll(x, [direction * (x.shape[axis] // 2) for axis in chosen], axis=chosen)


def fftshift(x: ArrayLike, /, *, axes: Axes = None) -> Array:
    """Moves frequency 0 to the middle of some axes, and by default of all."""
    return _rolled_by_half(as_array(x), axes, 1)


def ifftshift(x: ArrayLike, /, *, axes: Axes = None) -> Array:
    """The inverse of `fftshift`."""
    return _rolled_by_half(as_array(x), axes, -1)
