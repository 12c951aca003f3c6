"""The programs on grids: waves, heat, multigrid and deposition."""

from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import lax

from .program import Program

F32 = jnp.float32
LAPLACIAN_WEIGHTS = [-205 / 72, 8 / 5, -1 / 5, 8 / 315, -1 / 560]
# Unrolling lets XLA rotate a wave's buffers, and not copy them.
WAVE_UNROLL = 6


def energy(a: Any) -> Any:
    return jnp.sum(a.astype(jnp.float64) ** 2)


def shift(u: Any, axis: int, by: int) -> Any:
    """out[i] = u[i - by], and 0 outside."""
    return lax.pad(u, jnp.zeros((), u.dtype), [(by, -by, 0) if a == axis else (0, 0, 0) for a in range(u.ndim)])


def ricker(steps: int) -> Any:
    a = (np.pi * 0.04 * (np.arange(steps) - 30)) ** 2
    return jnp.asarray((1 - 2 * a) * np.exp(-a), F32)


def depth_and_damping(n: int, dimensions: int) -> tuple[Any, Any]:
    index = jnp.indices((n,) * dimensions, F32, sparse=True)
    damp: Any = 0.1 * sum((jnp.maximum(0, jnp.maximum(10 - i, i - (n - 11))) / 10) ** 2 for i in index[::-1])
    return jnp.broadcast_to(index[0], damp.shape), damp


def advance(u: Any, previous: Any, v2: Any, damp: Any) -> Any:
    laplacian = u.ndim * LAPLACIAN_WEIGHTS[0] * u
    for k in range(1, 5):
        for axis in reversed(range(u.ndim)):
            laplacian += LAPLACIAN_WEIGHTS[k] * (shift(u, axis, k) + shift(u, axis, -k))
    return (2 * u - (1 - damp) * previous + v2 * laplacian) / (1 + damp)


def shot(v2: Any, damp: Any, wavelet: Any, snapshots: bool = False) -> Any:
    """What a line of receivers records from one source, or else the whole field at each step."""
    middle = (v2.shape[0] // 2,) * (v2.ndim - 1)

    def step(state: Any, source: Any) -> Any:
        u = advance(state[0], state[1], v2, damp).at[(12, *middle)].add(source)
        return (u, state[0]), u if snapshots else u[(14, *middle[1:])]

    zero = jnp.zeros_like(v2)
    return lax.scan(step, (zero, zero), wavelet, unroll=WAVE_UNROLL)[1]


def wave(dimensions: int, n: int, steps: int) -> Program:
    depth, damp = depth_and_damping(n, dimensions)
    v2 = jnp.where(depth < n // 2, F32(0.09), F32(0.16))
    return Program(lambda *given: energy(shot(*given)), (v2, damp, ricker(steps)))


def wave3d(large: bool) -> Program:
    return wave(3, 512, 100) if large else wave(3, 48, 60)


def wave2d(large: bool) -> Program:
    return wave(2, 512, 2000) if large else wave(2, 128, 200)


def rtm2d(large: bool) -> Program:
    n, steps = (2048, 500) if large else (128, 100)

    def run(v2: Any, smooth: Any, damp: Any, wavelet: Any) -> Any:
        def step_back(state: Any, given: Any) -> Any:
            (q, previous, image), (data, snapshot) = state, given
            next_q = advance(q, previous, smooth, damp).at[14].add(data)
            return (next_q, q, image + next_q * snapshot), None

        given = shot(v2, damp, wavelet), shot(smooth, damp, wavelet, snapshots=True)
        return energy(lax.scan(step_back, (jnp.zeros_like(v2),) * 3, given, reverse=True, unroll=WAVE_UNROLL)[0][2])

    depth, damp = depth_and_damping(n, 2)
    return Program(run, (jnp.where(depth < 24, F32(0.09), F32(0.16)), 0.09 + 0.01 * depth / n, damp, ricker(steps)))


def heat2d(large: bool) -> Program:
    n, steps = (8192, 200) if large else (256, 100)

    def sweep(_: Any, u: Any) -> Any:
        # A select is one fused pass, where u.at[1:-1, 1:-1].set(...) takes two.
        y, x = jnp.indices(u.shape, jnp.int32, sparse=True)
        mean = 0.25 * (shift(u, 1, 1) + shift(u, 1, -1) + shift(u, 0, 1) + shift(u, 0, -1))
        return jnp.where((x > 0) & (x < n - 1) & (y > 0) & (y < n - 1), mean, u)

    start = jnp.zeros((n, n), F32).at[0].add(1).at[:, 0].add(0.5)
    return Program(lambda u: energy(lax.fori_loop(0, steps, sweep, u, unroll=2)), (start,))


def neighbours(u: Any) -> Any:
    return sum(shift(u, axis, 1) + shift(u, axis, -1) for axis in (2, 1, 0))


def poisson(u: Any) -> Any:
    return 6 * u - neighbours(u)


def relax(u: Any, f: Any, first_colour: int) -> Any:
    colour = sum(jnp.indices(f.shape, jnp.int32, sparse=True)) & 1
    for each in (first_colour, 1 - first_colour):
        u = jnp.where(colour == each, (f + neighbours(u)) / 6, u)
    return u


def v_cycle(f: Any) -> Any:
    if f.size == 1:
        return f / 6
    u, n = relax(jnp.zeros_like(f), f, 0), f.shape[0]
    r = f - poisson(u)
    for axis in (2, 1, 0):
        r = sum(weight * lax.slice_in_dim(r, k, n - 2 + k, 2, axis) for k, weight in enumerate((0.25, 0.5, 0.25)))
    correction = lax.pad(v_cycle(4 * r), 0.0, [(1, 1, 1)] * 3)
    for axis in (2, 1, 0):
        correction = correction + 0.5 * (shift(correction, axis, 1) + shift(correction, axis, -1))
    return relax(u + correction, f, 1)


def mgcg(large: bool) -> Program:
    n = 255 if large else 31

    def iterate(state: Any) -> Any:
        k, x, r, p, previous_rz = state
        z = v_cycle(r)
        rz = jnp.sum(r * z)
        p = z + rz / previous_rz * p
        q = poisson(p)
        alpha = rz / jnp.sum(p * q)
        return k + 1, x + alpha * p, r - alpha * q, p, rz

    def run(b: Any) -> Any:
        goal, zero = 1e-16 * jnp.sum(b * b), jnp.zeros_like(b)

        def goes_on(state: Any) -> Any:
            return (state[0] < 100) & (jnp.sum(state[2] ** 2) > goal)

        return jnp.mean(lax.while_loop(goes_on, iterate, (0, zero, b, zero, 1.0))[1])

    return Program(run, (jnp.ones((n, n, n), jnp.float64),))


def deposit(large: bool) -> Program:
    side, steps = (2048, 10) if large else (64, 3)

    def hashed_positions(seed: int) -> Any:
        h = (jnp.arange(16 * side * side, dtype=jnp.uint32) + np.uint32(seed)) * np.uint32(2654435761)
        h = (h ^ (h >> 15)) * np.uint32(2246822519)
        return ((h ^ (h >> 13)) >> 12).astype(F32) * (side / 1048576)

    def run(x0: Any, y0: Any) -> Any:
        def step(density: Any, t: Any) -> Any:
            x, y = x0 + 0.375 * t, y0 + 0.125 * t
            fx, fy, i, j = x - jnp.floor(x), y - jnp.floor(y), x.astype(jnp.int32), y.astype(jnp.int32)
            for dy in (0, 1):
                for dx in (0, 1):
                    share = (fx if dx else 1 - fx) * (fy if dy else 1 - fy)
                    density = density.at[(j + dy) % side, (i + dx) % side].add(share)
            return density, None

        return energy(lax.scan(step, jnp.zeros((side, side), F32), jnp.arange(steps, dtype=F32))[0])

    return Program(run, (hashed_positions(1), hashed_positions(1 << 30)))


PROGRAMS = (wave3d, wave2d, rtm2d, heat2d, mgcg, deposit)
