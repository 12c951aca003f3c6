"""What each generated block of the .cl files approximates, where, and to what degree.

A weight turns a polynomial's error into the relative error of the function's result.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from minimax import Function, Polynomial, Real, Sample, fit, grid, round_to
from mpmath import mp


@dataclass(frozen=True)
class Horner:
    """Code that leaves a polynomial of the variable `argument` in `result`."""

    result: str
    argument: str
    polynomial: Polynomial
    # Whether the even and the odd terms take a chain each. That costs a product, and halves the wait for the result.
    in_two_chains: bool = False


@dataclass(frozen=True)
class Words:
    """A table of unsigned integers, each as wide as the format."""

    name: str
    values: list[int]


Constants: TypeAlias = dict[str, Real]
Blocks: TypeAlias = dict[str, Constants | Horner | Words]


@dataclass(frozen=True)
class Format:
    """A floating-point type."""

    bits: int
    precision: int

    @property
    def short_precision(self) -> int:
        """The bits of a number whose product with any exponent is exact."""
        return 2 * self.precision - self.bits

    def pick(self, f32: Real, f64: Real) -> Real:
        return f32 if self.bits == 32 else f64

    def round(self, value: Real) -> Real:
        return round_to(value, self.precision)

    def fit(
        self,
        target: Function,
        weight: Callable[[Real, Real], Real],
        interval: tuple[Real, Real],
        degrees: tuple[int, int],
        fixed: Sequence[Real] = (),
    ) -> Polynomial:
        """`weight` takes the argument and the target. `degrees` are for f32 and f64."""
        degree = self.pick(*degrees)
        points = [(x, target(x)) for x in grid(*interval, degree)]
        samples = [Sample(x, y, abs(weight(x, y))) for x, y in points]
        return fit(samples, degree, self.precision, fixed)


F32 = Format(32, 24)
F64 = Format(64, 53)

# The margin allows for the rounding of x / ln 2.
EXP_INTERVAL = (-mp.ln2 * 0.501, mp.ln2 * 0.501)
LOG_INTERVAL = (mp.sqrt(0.5) - 1, mp.sqrt(2) - 1)


def _relative(_x: Real, y: Real) -> Real:
    return 1 / y


def _split_ln2(high_precision: int) -> Constants:
    high = round_to(mp.ln2, high_precision)
    return {"log2_e": 1 / mp.ln2, "ln2_high": high, "ln2_low": mp.ln2 - high}


def exp(f: Format) -> Blocks:
    p = f.fit(mp.exp, _relative, EXP_INTERVAL, (5, 10), fixed=[1])
    return {"constants": _split_ln2(f.precision), "polynomial": Horner("p", "r", p)}


def log(f: Format) -> Blocks:
    low, high = LOG_INTERVAL
    # The degrees are even so that the leading coefficient is positive.
    p = f.fit(lambda x: mp.log1p(x / 4) / x, _relative, (4 * low, 4 * high), (8, 20), [0.25])
    return {
        "constants": {"ln2": mp.ln2, "sqrt_half": mp.sqrt(0.5)},
        "polynomial": Horner("p", "f", p),
    }


def erf(f: Format) -> Blocks:
    limit = f.pick(4, 6)
    # The floor keeps the fit close enough at the limit for the result to round to 1.
    floor = mp.ldexp(4, -f.precision)
    g = f.fit(
        lambda a: -mp.log(mp.erfc(a)) / a - 1,
        lambda a, _: a * max(mp.erfc(a), floor) / mp.erf(a),
        (0, limit),
        (7, 22),
    )
    p = f.fit(
        lambda r: (mp.expm1(r) - r) / r**2,
        lambda r, _: r**2 / mp.expm1(r),
        EXP_INTERVAL,
        (4, 9),
    )
    return {
        "constants": {"limit": limit, "log2_e": 1 / mp.ln2, "ln2": mp.ln2},
        "exponent": Horner("g", "a", g),
        "polynomial": Horner("p", "r", p),
    }


def reciprocal_estimate(f: Format) -> Blocks:
    # With the seed's significand at 1 + c, x times the estimate runs from (1 + c) / 2
    # to (2 + c)^2 / 8. This c puts the two equally far from 1.
    c = mp.sqrt(24) - 4
    radius = (1 - c) / 2
    # 1 / (1 - e) is about 1 + e + e^2 + e^3, and the multiple of e that is closest to
    # e^3 is 3/4 radius^2 e. Completing the square saves an operation.
    vertex = f.round(1.5 + 3 * radius**2 / 8)
    seed = mp.ldexp(1 + c, f.pick(126, 1022))
    height = 1 - (vertex - 1) ** 2
    return {"constants": {"seed": seed, "vertex": vertex, "height": height}}


def scaled_gaussian(f: Format) -> Blocks:
    p = f.fit(
        lambda r: mp.expm1(r) / r,
        lambda r, _: r / mp.exp(r),
        EXP_INTERVAL,
        (5, 10),
        fixed=[1],
    )
    return {
        "constants": _split_ln2(f.short_precision),
        "polynomial": Horner("q", "r", p),
    }


def _exact_point(f: Format, g: Function, near: Real) -> tuple[Real, Real]:
    """A short t near `near` whose g(t) is also short, to well within a rounding."""
    step = mp.ldexp(1, -f.short_precision)
    value = mp.nint(g(near) / step) * step
    while True:
        root = mp.findroot(lambda t, y=value: g(t) - y, (near, near + step), tol=1e-45)
        t = round_to(root, f.precision - 2)
        if abs(g(t) - value) < mp.ldexp(1, -f.precision - 4):
            return t, value
        near, value = t, value + step


def _gaussian_tail(
    f: Format,
    scaled: Function,
    shift: Real,
    limit: Real,
    near: Real,
    degrees: tuple[int, int],
) -> Blocks:
    """Fits g in scaled(a) = t exp(g), where t = 1 / (a + shift), around t = `near`."""

    def g(t: Real) -> Real:
        return mp.log(scaled(1 / t - shift) / t)

    center, g0 = _exact_point(f, g, mp.mpf(near))
    g_at_center = g(center)
    p = f.fit(
        lambda v: (g(center + v) - g_at_center) / v,
        lambda v, _: v,
        (1 / mp.mpf(limit + shift) - center, 1 / mp.mpf(shift) - center),
        degrees,
    )
    return {
        "constants": {"limit": limit, "shift": shift, "center": center, "g0": g0},
        "polynomial": Horner("p", "v", p),
    }


def erfc(f: Format) -> Blocks:
    def scaled(a: Real) -> Real:
        return mp.erfc(a) * mp.exp(a**2)

    return _gaussian_tail(f, scaled, 2, f.pick(10.125, 27.25), 0.3, (8, 23))


def normal_cdf(f: Format) -> Blocks:
    def scaled(a: Real) -> Real:
        return mp.ncdf(-a) * mp.exp(a**2 / 2)

    return _gaussian_tail(f, scaled, 4, f.pick(14.25, 38.5), 0.17, (8, 23))


def _quantile(log_tail: Real) -> Real:
    """The z beyond which a standard normal has probability exp(log_tail)."""
    z = mp.sqrt(-2 * log_tail)
    # The logarithm of the tail is concave, so Newton's method converges.
    while True:
        tail = mp.ncdf(-z)
        step = (mp.log(tail) - log_tail) * tail / mp.npdf(z)
        z += step
        if abs(step) < 1e-20:
            return z


def normal_icdf(f: Format) -> Blocks:
    split, shift = mp.ldexp(1, -6), f.pick(4, 6)
    lowest = mp.log(4 * split * (1 - split))
    middle_center = round_to(lowest / 2, 4)

    def ratio(w: Real) -> Real:
        distance = mp.sqrt(-mp.expm1(w + middle_center)) / 2
        return _quantile(mp.log(0.5 - distance)) / distance

    h = f.fit(ratio, _relative, (lowest - middle_center, -middle_center), (7, 16))

    smallest = mp.ldexp(1, f.pick(-149, -1074))
    low, high = (1 / (mp.sqrt(-2 * mp.log(x)) + shift) for x in (smallest, split))
    tail_center = round_to((low + high) / 2, 4)

    def s(v: Real) -> Real:
        return 1 / (tail_center + v) - shift

    p = f.fit(
        lambda v: _quantile(-(s(v) ** 2) / 2) - s(v),
        lambda v, y: 1 / (s(v) + y),
        (low - tail_center, high - tail_center),
        (7, 27),
    )
    return {
        "constants": {
            "split": split,
            "shift": shift,
            "middle_center": middle_center,
            "tail_center": tail_center,
        },
        "middle": Horner("h", "w", h),
        "tail": Horner("p", "v", p),
    }


def box_muller(f: Format) -> Blocks:
    """These coefficients are part of the random number format, and must not change."""
    # The square root halves the logarithm's relative error.
    p = f.fit(lambda x: -2 * mp.log1p(x) / x, lambda _, y: 0.5 / y, LOG_INTERVAL, (7, 19))
    c = f.fit(lambda q: mp.cospi(mp.sqrt(q)), lambda *_: 1, (0, 0.25), (4, 8), [1])
    s = f.fit(lambda q: mp.pi * mp.sincpi(mp.sqrt(q)), _relative, (0, 0.25), (4, 8))
    return {
        "constants": {"ln2": mp.ln2, "sqrt_half": mp.sqrt(0.5)},
        "logarithm": Horner("p", "f", p),
        "cosine": Horner("c", "square", c),
        "sine": Horner("s", "square", s),
    }


FILES: dict[str, Callable[[Format], Blocks]] = {
    "core/math/exp.cl": exp,
    "core/math/log.cl": log,
    "core/math/erf.cl": erf,
    "core/math/reciprocal_estimate.cl": reciprocal_estimate,
    "core/math/scaled_gaussian.cl": scaled_gaussian,
    "core/math/erfc.cl": erfc,
    "core/math/normal_cdf.cl": normal_cdf,
    "core/math/normal_icdf.cl": normal_icdf,
    "rng/box_muller.cl": box_muller,
}
