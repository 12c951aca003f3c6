"""The programs of a trading desk: Greeks by grad, an autocallable, a PDE, and exposure."""

import math
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax, random
from jax.scipy.special import ndtri

from .program import Program


def lmm_greeks(large: bool) -> Program:
    paths, rates, steps, d = 2**20 if large else 2**12, 80, 40, 0.25

    def price(first_rates: Any, volatilities: Any, key: Any) -> Any:
        def step(libor: Any, n: Any) -> Any:
            z = d**0.5 * random.normal(random.fold_in(key, n), (paths,))
            vol = lax.dynamic_slice(jnp.pad(volatilities, (steps, 0)), (steps - n - 1,), (rates,))[:, None]
            c = d * vol
            return libor * jnp.exp(c * jnp.cumsum(c * libor / (1 + d * libor), 0) + vol * (z - 0.5 * c)), None

        # A checkpoint keeps only each step's rates, as Steep does.
        start = jnp.broadcast_to(first_rates[:, None], (rates, paths))
        libor, _ = lax.scan(jax.checkpoint(step), start, jnp.arange(steps))
        bonds = jnp.cumprod(1 / (1 + d * libor[steps:]), 0)
        annuities = d * jnp.cumsum(bonds, 0)
        tenor, strike = np.repeat([3, 7, 19, 27, 39], 3), jnp.tile(jnp.array([0.045, 0.05, 0.055]), 5)[:, None]
        payoff = 100 * jnp.maximum(0, 1 - bonds[tenor] - strike * annuities[tenor]).sum(0)
        return jnp.mean(payoff / jnp.prod(1 + d * libor[:steps], 0))

    def run(*given: Any) -> Any:
        value, (delta, vega) = jax.value_and_grad(price, (0, 1))(*given)
        return jnp.stack([value, delta.sum(), vega.sum()])

    return Program(run, (0.05 + 0.00002 * jnp.arange(rates), 0.2 - 0.0005 * jnp.arange(rates), random.key(1)))


def localvol_greeks(large: bool) -> Program:
    paths, times, levels, steps = 2**21 if large else 2**14, 30, 60, 156
    lowest, dx, dt = -1.5, 3 / (levels - 1), 3 / steps

    def price(surface: Any, key: Any) -> Any:
        def step(x: Any, n: Any) -> Any:
            t, level = n * (times - 1) / steps, jnp.clip((x - lowest) / dx, 0, levels - 1.001)
            j, i = t.astype(int), level.astype(int)
            a, b = level - i, t - j
            low, high = ((1 - b) * surface[j, k] + b * surface[j + 1, k] for k in (i, i + 1))
            sigma = (1 - a) * low + a * high
            return x + sigma * (dt**0.5 * random.normal(random.fold_in(key, n), (paths,)) - 0.5 * dt * sigma), None

        x, _ = lax.scan(jax.checkpoint(step), jnp.zeros(paths), jnp.arange(steps))
        return jnp.mean(jnp.maximum(0, 100 * jnp.exp(x) - 100))

    def run(*given: Any) -> Any:
        value, sensitivities = jax.value_and_grad(price)(*given)
        return jnp.stack([value, sensitivities.sum()])

    level = lowest + dx * jnp.arange(levels)
    return Program(run, (0.2 - 0.05 * level + 0.06 * level**2 + 0.001 * jnp.arange(times)[:, None], random.key(2)))


def bridge_matrix(steps: int, years: float) -> Any:
    """Turns independent normals into a Brownian path, by halving its intervals."""
    b = np.zeros((steps + 1, steps))
    b[steps, 0] = years**0.5
    width, used = steps, 1
    while width > 1:
        for low in range(0, steps, width):
            b[low + width // 2] = (b[low] + b[low + width]) / 2
            b[low + width // 2, used] = (years / steps * width / 4) ** 0.5
            used += 1
        width //= 2
    return b[1:]


def autocall(large: bool) -> Program:
    # JAX has no Sobol sequence, so SciPy gives its direction numbers. Only this program waits for that import.
    from scipy.stats import qmc

    paths, assets, steps, rate, years = 2**19 if large else 2**10, 20, 64, 0.03, 2
    dt = years / steps

    def run(directions: Any, bridge: Any, cholesky: Any) -> Any:
        i = jnp.arange(1, paths + 1, dtype=jnp.uint32)
        gray, words = i ^ (i >> 1), jnp.uint32(0)
        for bit in range(paths.bit_length()):
            words ^= directions[:, bit, None] * ((gray >> bit) & 1)
        z = ndtri(words.astype(jnp.float32) * 2.0**-32)
        walks = (bridge @ z.reshape(steps, -1)).reshape(steps, assets, paths)
        sigma, t = 0.15 + 0.005 * jnp.arange(assets)[:, None], dt * jnp.arange(1, steps + 1)[:, None, None]
        worst = jnp.min((rate - sigma**2 / 2) * t + sigma * (cholesky @ walks), 1)
        alive: Any = 1.0
        value: Any = 0.0
        for n in range(steps // 8, steps + 1, steps // 8):
            called = jnp.where(worst[n - 1] >= -0.1, alive, 0)
            value += called * ((1 + 0.08 * n * dt) * math.exp(-rate * n * dt))
            alive -= called
        repaid = jnp.where(worst.min(0) < math.log(0.5), jnp.minimum(1, jnp.exp(worst[-1])), 1)
        return jnp.mean(value + alive * math.exp(-rate * years) * repaid)

    directions = jnp.asarray(qmc.Sobol(assets * steps, scramble=False, bits=32)._sv, jnp.uint32)
    cholesky = jnp.asarray(np.linalg.cholesky(0.7 + 0.3 * np.eye(assets)), jnp.float32)
    return Program(run, (directions, jnp.asarray(bridge_matrix(steps, years), jnp.float32), cholesky))


def cn_pde(large: bool) -> Program:
    options, nodes, steps, r = 20_000 if large else 256, 256, 200, 0.03

    def run(strike: Any, sigma: Any) -> Any:
        h, y = 0.5 / steps, jnp.arange(nodes)
        inside, dx = (y > 0) & (y < nodes - 1), 10 * sigma / nodes
        diffusion, drift = 0.5 * sigma**2 / dx**2, (r - 0.5 * sigma**2) / (2 * dx)
        lower, middle, upper = h * (diffusion - drift), h * (-2 * diffusion - r), h * (diffusion + drift)
        a, b, c = jnp.where(inside, -lower, 0), jnp.where(inside, 1 - middle, 1), jnp.where(inside, -upper, 0)

        def step(u: Any, n: Any) -> Any:
            edge = jnp.where(y == 0, strike * jnp.exp(-r * n / steps) - 100 * jnp.exp(-nodes / 2 * dx), 0)
            d = jnp.where(inside, u + lower * jnp.roll(u, 1, 1) + middle * u + upper * jnp.roll(u, -1, 1), edge)
            return lax.linalg.tridiagonal_solve(a, b, c, d[..., None])[..., 0], None

        payoff = jnp.maximum(0, strike - 100 * jnp.exp((y - nodes // 2) * dx))
        u, _ = lax.scan(step, payoff, jnp.arange(1.0, steps + 1))
        return u[:, nodes // 2].mean()

    i = jnp.arange(options)[:, None]
    return Program(run, (80 + 40 * i / options, 0.15 + 0.002 * (i * 37 % 100)))


def exposure(large: bool) -> Program:
    paths, dates = (2**20, 256) if large else (2**13, 32)
    dt = 5 / dates

    def run(key: Any) -> Any:
        def step(x: Any, n: Any) -> Any:
            x += -0.1 * dt * x + 0.01 * dt**0.5 * random.normal(random.fold_in(key, n), (paths,))
            return x, jnp.maximum(0, 100 * (1 - jnp.exp(-x * (5 - dt * n))))

        _, cube = lax.scan(step, jnp.zeros(paths), jnp.arange(1, dates + 1))
        by_date = cube.mean(1), jnp.quantile(cube, 0.975, axis=1), cube.mean(1, where=cube.max(0) > 8)
        return jnp.stack(by_date).mean(1)

    return Program(run, (random.key(5),))


PROGRAMS = (lmm_greeks, localvol_greeks, autocall, cn_pde, exposure)
