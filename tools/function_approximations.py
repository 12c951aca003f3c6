"""The generated blocks of the functions in the folders of core/math. approximations.py has the terms."""

import struct
from collections.abc import Callable

from approximations import EXP_INTERVAL, Blocks, Constants, Format, Horner, Words
from minimax import Function, Polynomial, Real, round_to
from mpmath import mp

# What split_normal.cl leaves, less 1, with a margin for the rounded sum of tame_log1p.cl.
SPLIT_INTERVAL = (mp.mpf(-0.2929), mp.mpf(0.4143))


def _positive_words(value: Real, precision: int, *names: str) -> Constants:
    """Numbers that add up to `value`. Each is rounded down, so that none is negative."""
    words = {}
    for name in names:
        words[name] = mp.fadd(value, 0, prec=precision, rounding="d")
        value -= words[name]
    return words


def _two_words(f: Format, value: Real, name: str) -> Constants:
    return {f"{name}_high": f.round(value), f"{name}_low": value - f.round(value)}


def _odd_series(f: Format, function: Function, end: Real, degrees: tuple[int, int]) -> Polynomial:
    """The p in function(x) = x + x^3 p(x^2), for |x| up to `end`."""
    return f.fit(
        lambda square: (function(mp.sqrt(square)) / mp.sqrt(square) - 1) / square,
        lambda square, p: square / (1 + square * p),
        (0, mp.mpf(end) ** 2),
        degrees,
    )


def _evaluate(result: str, argument: str, polynomial: Polynomial) -> Horner:
    """With one chain of more than ten terms, a CPU mostly waits."""
    return Horner(result, argument, polynomial, in_two_chains=len(polynomial.coefficients) > 10)


def _constants(**values: Real) -> Callable[[Format], Blocks]:
    return lambda _: {"constants": values}


# Trigonometry.


def _quarter_turn_limit(f: Format) -> Real:
    return mp.ldexp(1, f.pick(17, 40))


def _largest_rest(f: Format) -> Real:
    """The rounding of 2 / pi can leave a little more than an eighth of a turn."""
    return mp.pi / 4 + _quarter_turn_limit(f) * abs(f.round(2 / mp.pi) * mp.pi / 2 - 1)


def quarter_turns(f: Format) -> Blocks:
    words = _positive_words(mp.pi / 2, f.precision, "quarter_high", "quarter_middle", "quarter_low")
    return {"constants": {"limit": _quarter_turn_limit(f), "inverse": 2 / mp.pi, **words}}


def far_quarter_turns(f: Format) -> Blocks:
    count = f.pick(8, 20)
    with mp.workprec(f.bits * (count + 1)):
        bits = int(mp.ldexp(1 / (2 * mp.pi), f.bits * (count - 1)))
    words = [bits >> (f.bits * k) & (2**f.bits - 1) for k in reversed(range(count))]
    return {"constants": _two_words(f, mp.ldexp(mp.pi / 2, -f.bits), "unit"), "words": Words("words", words)}


def quarter_turns_of_pi(f: Format) -> Blocks:
    return {"constants": _two_words(f, mp.pi, "pi")}


def quadrant_sine(f: Format) -> Blocks:
    end = _largest_rest(f)
    c = f.fit(lambda square: mp.cos(mp.sqrt(square)), lambda _, y: 1 / y, (0, end**2), (4, 7), fixed=[1, -0.5])
    return {
        "sine": _evaluate("s", "square", _odd_series(f, mp.sin, end, (2, 5))),
        "cosine": _evaluate("c", "square", c),
    }


def quadrant_tangent(f: Format) -> Blocks:
    return {"polynomial": _evaluate("p", "square", _odd_series(f, mp.tan, _largest_rest(f), (5, 14)))}


def folded_arcsine(f: Format) -> Blocks:
    return {"polynomial": _evaluate("p", "square", _odd_series(f, mp.asin, 0.5, (4, 11)))}


def reduced_arctangent(f: Format) -> Blocks:
    return {"polynomial": _evaluate("p", "square", _odd_series(f, mp.atan, 1, (7, 18)))}


# Exponentials.


def exp2(f: Format) -> Blocks:
    p = f.fit(lambda r: 2**r, lambda _, y: 1 / y, (-0.5, 0.5), (5, 11), fixed=[1])
    return {"polynomial": _evaluate("p", "r", p)}


def exp10(f: Format) -> Blocks:
    end = mp.log10(2) * 0.501
    p = f.fit(lambda r: 10**r, lambda _, y: 1 / y, (-end, end), (6, 11), fixed=[1])
    words = _two_words(f, mp.log10(2), "log10_2")
    return {"constants": {"log2_10": mp.log(10, 2), **words}, "polynomial": _evaluate("p", "r", p)}


def doublings(f: Format) -> Blocks:
    return {"constants": {"log2_e": 1 / mp.ln2, **_two_words(f, mp.ln2, "ln2")}}


def expm1(f: Format) -> Blocks:
    p = f.fit(lambda r: (mp.expm1(r) - r) / r**2, lambda r, _: r**2 / mp.expm1(r), EXP_INTERVAL, (4, 9))
    return {"polynomial": _evaluate("p", "r", p)}


def hyperbolic(f: Format) -> Blocks:
    end = EXP_INTERVAL[1]
    c = f.fit(lambda square: (mp.cosh(mp.sqrt(square)) - 1) / square, lambda square, _: square, (0, end**2), (2, 4))
    return {"even": _evaluate("c", "square", c), "odd": _evaluate("s", "square", _odd_series(f, mp.sinh, end, (2, 4)))}


def tanh(f: Format) -> Blocks:
    p = _odd_series(f, mp.tanh, EXP_INTERVAL[1] / 2, (1, 5))
    constants = {"limit": f.pick(9.125, 19.125), "stride": mp.ln2 / 2, "inverse_stride": 2 / mp.ln2}
    return {"constants": constants, "polynomial": _evaluate("p", "square", p)}


# Logarithms.


def reduced_log1p(f: Format) -> Blocks:
    p = f.fit(lambda x: (mp.log1p(x) - x) / x**2, lambda x, _: x**2 / mp.log1p(x), SPLIT_INTERVAL, (7, 19))
    # The square is needed anyway, so the second chain is free.
    return {"polynomial": Horner("p", "f", p, in_two_chains=True)}


def log10(f: Format) -> Blocks:
    words = _positive_words(mp.log10(2), f.precision, "log10_2_high", "log10_2_low")
    return {"constants": {"log10_e": 1 / mp.ln10, **words}}


# Powers.


def _without_constant(polynomial: Polynomial) -> Polynomial:
    return Polynomial(polynomial.coefficients[1:], polynomial.error)


def wide_log2(f: Format) -> Blocks:
    c0 = 2 / mp.ln2
    end = max(abs(x / (x + 2)) for x in SPLIT_INTERVAL)
    p = f.fit(
        lambda square: c0 * (mp.atanh(mp.sqrt(square)) / mp.sqrt(square) - 1) / square,
        lambda square, _: square / c0,
        (0, end**2),
        (3, 7),
    )
    return {
        "constants": {**_two_words(f, c0, "c0"), "c1": p.coefficients[0]},
        "polynomial": _evaluate("p", "square", _without_constant(p)),
    }


def wide_exp2(f: Format) -> Blocks:
    p = f.fit(lambda r: (2**r - 1) / r, lambda r, _: r / 2**r, (-0.5, 0.5), (5, 10))
    return {"constants": {"ln2": p.coefficients[0]}, "polynomial": _evaluate("p", "r", _without_constant(p))}


def cbrt(f: Format) -> Blocks:
    # Read as a number, the bits of x are its logarithm plus the bias, less up to 0.086. This seed centres the error.
    exponent = mp.mpf(4) / 3 * f.pick(127, 1023) - f.pick(127, 1023) - 0.067
    seed = mp.ldexp(1 + mp.frac(exponent), int(exponent))
    p = f.fit(lambda miss: 1 / mp.cbrt(1 - miss), lambda _, y: 1 / y, (-0.12, 0.12), (3, 3))
    return {"constants": {"seed": round_to(seed, 16), "third": mp.mpf(1) / 3}, "polynomial": _evaluate("p", "miss", p)}


# The gamma function.

STIRLING_CONSTANT = (mp.log(2 * mp.pi) - 1) / 2


def _stirling_series(z: Real) -> Real:
    """The p in log(gamma(z)) = (z - 1/2) (log(z) - 1) + STIRLING_CONSTANT + p / z."""
    return z * (mp.loggamma(z) - (z - 0.5) * (mp.log(z) - 1) - STIRLING_CONSTANT)


def wide_log2_gamma(f: Format) -> Blocks:
    p = f.fit(lambda v: _stirling_series(1 / (v + 0.5)) / mp.ln2, lambda v, _: v + 0.5, (-0.5, 0.5), (6, 21))
    return {
        "constants": {**_two_words(f, 1 / mp.ln2, "log2_e"), **_two_words(f, STIRLING_CONSTANT / mp.ln2, "c")},
        "polynomial": _evaluate("p", "v", p),
    }


def reflection(f: Format) -> Blocks:
    return {"polynomial": _evaluate("p", "square", _odd_series(f, lambda x: mp.sinpi(x) / mp.pi, 0.5, (4, 7)))}


def tgamma(f: Format) -> Blocks:
    p = f.fit(lambda r: mp.gamma(2 + r), lambda _, y: 1 / y, (-0.5, 0.5), (8, 18), fixed=[1])
    return {"polynomial": _evaluate("p", "r", p)}


def lgamma(f: Format) -> Blocks:
    def between_zeros(logarithm: Real) -> Real:
        x = mp.exp(logarithm)
        return mp.loggamma(x) / ((x - 1) * (x - 2))

    q = f.fit(lambda x: mp.loggamma(1 + x) / x, lambda x, _: x / mp.loggamma(x), (0, 0.5), (6, 15))
    h = f.fit(between_zeros, lambda _, y: 1 / y, (mp.log(0.5), mp.log(3)), (8, 18))
    p = f.fit(
        lambda square: _stirling_series(1 / mp.sqrt(square)),
        lambda square, _: mp.sqrt(square) / mp.loggamma(1 / mp.sqrt(square)),
        (0, mp.mpf(1) / 9),
        (2, 9),
    )
    words = _positive_words(mp.ln2, f.short_precision, "ln2_high")
    return {
        "reflected": {"ln2": mp.ln2},
        "constants": {**words, "ln2_low": mp.ln2 - words["ln2_high"], "c": STIRLING_CONSTANT},
        "small": _evaluate("q", "x", q),
        "middle": _evaluate("h", "logarithm", h),
        "large": _evaluate("p", "square", p),
    }


# Draws.


def log1p_rest(f: Format) -> Blocks:
    return {"polynomial": _evaluate("p", "square", _odd_series(f, mp.atanh, mp.mpf(1) / 3, (3, 9)))}


def _gauss_legendre(count: int) -> list[tuple[Real, Real]]:
    """The nodes on [0, 1] in rising order, each with its weight."""
    rule = []
    for k in range(count):
        x = -mp.cospi((k + mp.mpf(0.75)) / (count + 0.5))
        for _ in range(8):
            value = mp.legendre(count, x)
            slope = count * (mp.legendre(count - 1, x) - x * value) / (1 - x * x)
            x -= value / slope
        rule.append(((1 + x) / 2, 1 / ((1 - x * x) * slope**2)))
    return rule


def gamma_moment(f: Format) -> Blocks:
    def bits_of(value: Real) -> int:
        return int.from_bytes(struct.pack(f.pick(">f", ">d"), float(f.round(value))), "big")

    p = f.fit(lambda v: (mp.expm1(v) - v) / v**2, lambda _, y: 1 / y, (-0.7, 0.7), (6, 12), fixed=[0.5])
    rule = [bits_of(value) for pair in _gauss_legendre(f.pick(14, 28)) for value in pair]
    return {"polynomial": _evaluate("p", "v", p), "rule": Words("rule", rule)}


def _in(folder: str, *derivations: Callable[[Format], Blocks]) -> dict[str, Callable[[Format], Blocks]]:
    return {f"core/math/{folder}/{derivation.__name__}.cl": derivation for derivation in derivations}


INVERSES = ("asin", "acos", "atan", "atan2")

FILES: dict[str, Callable[[Format], Blocks]] = {
    **_in("trigonometry", quarter_turns, far_quarter_turns, quarter_turns_of_pi, quadrant_sine, quadrant_tangent),
    **_in("trigonometry", folded_arcsine, reduced_arctangent),
    **{f"core/math/trigonometry/{name}.cl": _constants(right_angle=mp.pi / 2) for name in INVERSES},
    **{f"core/math/trigonometry/{name}pi.cl": _constants(radian=1 / mp.pi) for name in INVERSES},
    **_in("exponentials", exp2, exp10, doublings, expm1, hyperbolic, tanh),
    **_in("logarithms", reduced_log1p, log10),
    "core/math/logarithms/log2.cl": _constants(log2_e=1 / mp.ln2),
    "core/math/logarithms/tame_log1p.cl": _constants(ln2=mp.ln2),
    "core/math/logarithms/far_log.cl": _constants(ln2=mp.ln2),
    **_in("powers", wide_log2, wide_exp2, cbrt),
    **_in("gamma", wide_log2_gamma, reflection, tgamma, lgamma),
    **_in("draws", log1p_rest, gamma_moment),
}
