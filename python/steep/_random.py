"""Random numbers and Sobol points, with the bits that C++ gives for the same seed."""

from __future__ import annotations

import copy
import operator
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Literal

from . import _core
from ._array import Array, ArrayLike
from ._axes import ShapeLike, as_shape, from_end
from ._core import DType
from ._creation import as_array, as_floating
from ._dtypes import INTEGERS, REALS, DTypeLike, as_dtype, float64, int32, int64, uint32, uint64
from ._manipulation import broadcast_to

_WORDS = frozenset({int32, uint32, int64, uint64})


def _as_word(name: str, number: int) -> int:
    if not 0 <= operator.index(number) < 2**64:
        raise OverflowError(f"{name} is {number}, which is not from 0 to 2**64 - 1")
    return operator.index(number)


def _one_of(allowed: frozenset[DType], dtype: DTypeLike) -> DType:
    own = as_dtype(dtype)
    if own not in allowed:
        raise TypeError(f"this draw gives {' or '.join(sorted(map(str, allowed)))}, not {own}")
    return own


def _draws_shape(shape: ShapeLike | None) -> Sequence[int]:
    return _core.iterations() if shape is None else as_shape(shape)


def _parameter(given: ArrayLike) -> Array | float:
    return float(given) if isinstance(given, int | float) else as_array(given)


class RNG:
    """A counter-based generator. `RNG(seed, dtype=float32)` is C++'s `RNGf32`.

    Each call takes the next draw number, whatever its shape. With no shape, it gives one number, or in a parallel_for
    one for each iteration. A real parameter may be an array that broadcasts to the shape, and derivatives follow it.
    """

    __slots__ = ("_generator", "dtype", "seed", "variant")
    __module__ = "steep"

    def __init__(
        self, seed: int = 0, *, dtype: DTypeLike = float64, variant: Literal["philox", "threefry"] = "philox"
    ) -> None:
        if variant not in ("philox", "threefry"):
            raise ValueError(f'the variant is "philox" or "threefry", not {variant!r}')
        self.seed, self.dtype, self.variant = _as_word("the seed", seed), _one_of(REALS, dtype), variant
        self._generator = _core.Generator(variant == "threefry", self.seed)

    @property
    def position(self) -> int:
        """The next draw's number. Setting it skips or repeats draws."""
        return self._generator.position()

    @position.setter
    def position(self, draw: int) -> None:
        self._generator.seek(_as_word("the position", draw))

    def copy(self) -> RNG:
        """A generator that gives the same draws as this one will."""
        return copy.copy(self)

    def __getstate__(self) -> tuple[int, str, Literal["philox", "threefry"], int]:
        return self.seed, self.dtype.name, self.variant, self.position

    def __setstate__(self, state: tuple[int, str, Literal["philox", "threefry"], int]) -> None:
        RNG.__init__(self, state[0], dtype=state[1], variant=state[2])
        self.position = state[3]

    def __repr__(self) -> str:
        return f"RNG({self.seed}, dtype={self.dtype!r}, variant={self.variant!r})"

    def uniform(self, shape: ShapeLike | None = None, *, low: ArrayLike = 0.0, high: ArrayLike = 1.0) -> Array:
        """Uniforms from `low` up to `high`, which is never reached unless a bound is an array."""
        if not isinstance(low, int | float) or not isinstance(high, int | float):
            start, end = (broadcast_to(_core.convert(bound, self.dtype), _draws_shape(shape)) for bound in (low, high))
            return start + (end - start) * self.uniform(shape)
        return self._generator.uniform(_draws_shape(shape), self.dtype, low, high)

    def normal(self, shape: ShapeLike | None = None) -> Array:
        """Standard normals, which are always finite."""
        return self._generator.normal(_draws_shape(shape), self.dtype)

    def exponential(self, shape: ShapeLike | None = None, *, rate: ArrayLike = 1.0) -> Array:
        """Waiting times with the mean 1 / rate."""
        return self._generator.exponential(_draws_shape(shape), self.dtype, _parameter(rate))

    def gamma(self, shape: ShapeLike | None = None, *, k: ArrayLike, scale: ArrayLike = 1.0) -> Array:
        """Gamma variates with the mean k * scale."""
        return self._generator.gamma(_draws_shape(shape), self.dtype, _parameter(k), _parameter(scale))

    def bernoulli(self, shape: ShapeLike | None = None, *, probability: ArrayLike) -> Array:
        """A mask that is true with that probability."""
        return self._generator.bernoulli(_draws_shape(shape), self.dtype, _parameter(probability))

    def poisson(self, shape: ShapeLike | None = None, *, mean: ArrayLike) -> Array:
        """Poisson counts, in int64."""
        return self._generator.poisson(_draws_shape(shape), self.dtype, _parameter(mean))

    def integers(self, shape: ShapeLike | None = None, *, low: int = 0, high: int, dtype: DTypeLike = int64) -> Array:
        """Integers from `low` up to `high`, which is never reached."""
        return self._generator.integers(
            _draws_shape(shape), _one_of(_WORDS, dtype), operator.index(low), operator.index(high)
        )

    def bits(self, shape: ShapeLike | None = None, *, dtype: DTypeLike = uint32) -> Array:
        """Integers with any pattern of bits."""
        return self._generator.bits(_draws_shape(shape), _one_of(_WORDS, dtype))


@dataclass(frozen=True)
class Sobol:
    """Joe and Kuo's sequence. With a seed it is scrambled, and each coordinate is never 0 or 1."""

    seed: int | None = None
    first: int = 0
    DIMENSIONS: ClassVar[int] = _core.SOBOL_DIMENSIONS

    def uniform(self, dimension: int | Array, points: int, *, dtype: DTypeLike = float64) -> Array:
        """One coordinate of the first points. An array of dimensions with the shape (d, 1) gives (d, points)."""
        if not isinstance(dimension, Array):
            dimension = _as_word("the dimension", dimension)
        elif dimension.dtype in INTEGERS:
            dimension = _core.convert(dimension, int64)
        else:
            raise TypeError(f"a dimension is an integer, not {dimension.dtype}")
        seed = None if self.seed is None else _as_word("the seed", self.seed)
        count, first = _as_word("the number of points", points), _as_word("the first point", self.first)
        return _core.sobol_points(_one_of(REALS, dtype), seed, dimension, count, first)

    def skipping(self, points: int) -> Sobol:
        """The same sequence without its first points."""
        return replace(self, first=self.first + points)


def brownian_bridge(normals: ArrayLike, /, *, axis: int) -> Array:
    """A path's increments along an axis, from normals in order of importance."""
    x = as_floating(normals)
    return _core.along_axis("brownian_bridge", x, from_end(axis, x.ndim))
