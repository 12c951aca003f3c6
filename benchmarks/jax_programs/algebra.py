"""The programs after NPBench: reductions, stencils, and long chains of small steps."""

from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

from .program import Program, noise, weighted_sum


def softmax(large: bool) -> Program:
    items, m = (64, 512) if large else (16, 64)
    return Program(jax.nn.softmax, (noise((items, 16, m, m), 1).astype(jnp.float32),), weighted_sum)


def covariance(large: bool) -> Program:
    variables, samples = (3200, 4000) if large else (500, 600)

    def run(data: Any) -> Any:
        centred = data - data.mean(0)
        return centred.T @ centred / (samples - 1.0)

    return Program(run, (noise((samples, variables), 1),), weighted_sum)


def jacobi_2d(large: bool) -> Program:
    n, steps = (2800, 1000) if large else (150, 50)

    def sweep(a: Any, b: Any) -> Any:
        return b.at[1:-1, 1:-1].set(0.2 * (a[1:-1, 1:-1] + a[1:-1, :-2] + a[1:-1, 2:] + a[2:, 1:-1] + a[:-2, 1:-1]))

    def step(_: Any, state: Any) -> Any:
        b = sweep(*state)
        return sweep(b, state[0]), b

    def run(a: Any, b: Any) -> Any:
        return lax.fori_loop(1, steps, step, (a, b))[0]

    return Program(run, (noise((n, n), 1), noise((n, n), 2)), weighted_sum)


def floyd_warshall(large: bool) -> Program:
    n = 2800 if large else 200

    def through(k: Any, path: Any) -> Any:
        return jnp.minimum(path, path[:, k, None] + path[k])

    edges = 1 + (999 * noise((n, n), 1)).astype(jnp.int32)
    return Program(lambda path: lax.fori_loop(0, n, through, path), (edges,), weighted_sum)


def nbody(large: bool) -> Program:
    n, steps = (100, 1000) if large else (25, 40)
    dt, softening = 0.01, 0.1

    def run(start: Any, start_velocity: Any, mass: Any) -> Any:
        def accelerations(position: Any) -> Any:
            d = position[:, None, :] - position[:, :, None]
            return (d * ((d * d).sum(0) + softening * softening) ** -1.5 * mass).sum(-1)

        def energies(position: Any, velocity: Any) -> Any:
            d = position[:, None, :] - position[:, :, None]
            potential = jnp.triu(-mass * mass[:, None] / jnp.sqrt((d * d).sum(0)), 1).sum()
            return jnp.stack([0.5 * (mass * velocity * velocity).sum(), potential])

        def step(state: Any, _: None) -> Any:
            position, velocity, acceleration = state
            velocity = velocity + acceleration * (dt / 2)
            position = position + velocity * dt
            acceleration = accelerations(position)
            velocity = velocity + acceleration * (dt / 2)
            return (position, velocity, acceleration), energies(position, velocity)

        velocity = start_velocity - (mass * start_velocity).mean(1, keepdims=True) / mass.mean()
        _, later = lax.scan(step, (start, velocity, accelerations(start)), length=steps)
        return jnp.concatenate([energies(start, velocity)[None], later]).T

    def checksums(result: Any) -> list[float]:
        """The orbits are chaotic, so only the first 40 steps are summed. The mean kinetic energy covers them all."""
        return [*weighted_sum(result[:, :41]), float(result[0].mean())]

    return Program(run, (noise((3, n), 1), noise((3, n), 2), jnp.full(n, 20.0 / n)), checksums)


def trisolv(large: bool) -> Program:
    n = 8000 if large else 200

    def run(lower: Any, b: Any) -> Any:
        def solve_row(i: Any, x: Any) -> Any:
            # x is still 0 from i on, so the whole row may be used.
            return x.at[i].set((b[i] - lower[i] @ x) / lower[i, i])

        return lax.fori_loop(0, n, solve_row, jnp.zeros(n))

    values = noise((n, n), 1)
    return Program(run, (jnp.where(jnp.eye(n, dtype=bool), 1 + values, values / n), noise((n,), 2)), weighted_sum)


def vadv(large: bool) -> Program:
    side, levels = (256, 160) if large else (60, 40)
    inverse_dt = 3 / 20

    def forward(below: Any, row: Any) -> Any:
        (c, d), (lower, upper, right) = below, row
        diagonal = inverse_dt - lower - c * lower - upper
        factors = upper / diagonal, (right - d * lower) / diagonal
        return factors, factors

    def backward(above: Any, factors: Any) -> Any:
        x = factors[1] - factors[0] * above
        return x, x

    def run(stage: Any, u: Any, wind: Any, position: Any, tendency: Any) -> Any:
        w = 0.125 * (wind[1:] + wind[:-1])
        lower, upper = -w.at[..., 0].set(0), jnp.roll(w, -1, -1).at[..., -1].set(0)
        right = inverse_dt * position + tendency + stage
        right = right - lower * (jnp.roll(u, 1, -1) - u) - upper * (jnp.roll(u, -1, -1) - u)
        zero = jnp.zeros((side, side))
        _, factors = lax.scan(forward, (zero, zero), tuple(jnp.moveaxis(a, -1, 0) for a in (lower, upper, right)))
        _, out = lax.scan(backward, zero, factors, reverse=True)
        return inverse_dt * (jnp.moveaxis(out, 0, -1) - position)

    shape = (side, side, levels)
    wind = noise((side + 1, side, levels), 3)
    return Program(run, (noise(shape, 1), noise(shape, 2), wind, noise(shape, 4), noise(shape, 5)), weighted_sum)


PROGRAMS = (softmax, covariance, jacobi_2d, floyd_warshall, nbody, trisolv, vadv)
