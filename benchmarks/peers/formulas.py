"""The mathematics that several peers spell alike. `xp` is a peer's module of array functions."""

import math
from collections.abc import Callable
from typing import Any

from .inputs import CG_ITERATIONS

OPTION_STEPS = 100
HESTON_STEPS = 252
DRIFT = math.log(60) + (0.08 - 0.045) * 0.25
STEP_VOLATILITY = 0.3 * math.sqrt(0.25 / OPTION_STEPS)
SURVEY_SIZE = 12


def triad(b: Any, c: Any) -> Any:
    return b + 3 * c


def black_scholes(xp: Any, erfc: Any, s: Any, k: Any, t: Any) -> Any:
    root = 0.3 * xp.sqrt(t)
    d1 = (xp.log(s / k) + 0.125 * t) / root
    return 0.5 * (s * erfc(-d1 * 0.5**0.5) - k * xp.exp(-0.08 * t) * erfc((root - d1) * 0.5**0.5))


def option_price(xp: Any, walk: Any) -> Any:
    """From each path's sum of normals, with its antithetic twin."""
    up, down = xp.exp(DRIFT + STEP_VOLATILITY * walk) - 65, xp.exp(DRIFT - STEP_VOLATILITY * walk) - 65
    return 0.5 * math.exp(-0.02) * xp.mean(xp.clip(up, 0, math.inf) + xp.clip(down, 0, math.inf))


def heston_step(xp: Any, x: Any, v: Any, z1: Any, z2: Any) -> tuple[Any, Any]:
    variance = xp.maximum(v, 0) * (1 / HESTON_STEPS)
    spread = xp.sqrt(variance)
    return x + spread * z1 - 0.5 * variance, v + 1 / HESTON_STEPS - 4 * variance + spread * (-0.5 * z1 + 0.75**0.5 * z2)


def heston_price(xp: Any, x: Any) -> Any:
    return math.exp(-0.01) * xp.mean(xp.maximum(100 * xp.exp(x - 0.01) - 100, 0))


def echo_time(xp: Any, depth: Any, offset: Any, samples: int) -> Any:
    """When an echo reaches a receiver, in samples. Truncating it gives the nearest one."""
    return 0.5 + xp.sqrt(depth * depth + offset * offset) * (samples / SURVEY_SIZE)


def cg_start(b: Any) -> tuple[Any, ...]:
    """x, r, p and r . r. They are distinct arrays, as they are after a step, so that one compiled step serves."""
    return b * 0, b, b + 0, b @ b


def cg_step(a: Any, x: Any, r: Any, p: Any, rr: Any) -> tuple[Any, ...]:
    ap = a @ p
    alpha = rr / (p @ ap)
    r = r - alpha * ap
    new_rr = r @ r
    return x + alpha * p, r, r + new_rr / rr * p, new_rr


def cg_loop(a: Any, b: Any, step: Callable[..., tuple[Any, ...]] = cg_step) -> Any:
    """A fixed number of iterations. It never reads the residual, so the host need not wait for a device."""
    state = cg_start(b)
    for _ in range(CG_ITERATIONS):
        state = step(a, *state)
    return state[0]
