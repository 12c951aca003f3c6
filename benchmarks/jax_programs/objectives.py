"""Objectives of statistics and of seismic inversion, each by itself and with its gradient."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax
from jax.scipy.special import logsumexp

from .grids import F32, WAVE_UNROLL, advance, depth_and_damping, energy, ricker, shot
from .program import Program, noise


@dataclass
class Objective:
    # It takes the parameters, and then the data.
    function: Callable[..., Any]
    parameters: tuple[Any, ...]
    data: tuple[Any, ...] = ()

    def alone(self) -> Program:
        return Program(self.function, (*self.parameters, *self.data))

    def with_gradient(self) -> Program:
        run = jax.value_and_grad(self.function, tuple(range(len(self.parameters))))
        return Program(
            run,
            (*self.parameters, *self.data),
            lambda result: [float(result[0]), *(float(energy(slopes)) for slopes in result[1])],
        )


def noise_f32(shape: tuple[int, ...], seed: int) -> Any:
    return noise(shape, seed).astype(F32)


def log_sum_exp(large: bool) -> Objective:
    return Objective(logsumexp, (8 * noise_f32((2**28 if large else 2**22,), 1),))


def least_squares(large: bool) -> Objective:
    rows, columns = 2**18 if large else 2**13, 1024
    data = noise_f32((rows, columns), 1) - 0.5, noise_f32((rows,), 2)
    return Objective(lambda x, a, b: jnp.mean((a @ x - b) ** 2), (noise_f32((columns,), 3),), data)


def mixture(large: bool) -> Objective:
    coordinates, components = 8, 32

    def likelihood(logits: Any, means: Any, log_scales: Any, points: Any) -> Any:
        z = (points - means) * jnp.exp(-log_scales)
        log_weights = logits - logsumexp(logits) - log_scales.sum(1)
        return jnp.mean(logsumexp(log_weights - 0.5 * (z * z).sum(1), 0))

    each = components, coordinates, 1
    parameters = noise_f32((components, 1), 2), 4 * noise_f32(each, 3), noise_f32(each, 4) - 0.5
    return Objective(likelihood, parameters, (4 * noise_f32((coordinates, 2**22 if large else 2**15), 1),))


def shot_with_checkpoints(v2: Any, damp: Any, wavelet: Any) -> Any:
    """Keeps the state after each 50 steps, since the tape of all would not fit the GPU."""

    def step(state: Any, source: Any) -> Any:
        u = advance(state[0], state[1], v2, damp).at[12, v2.shape[0] // 2].add(source)
        return (u, state[0]), u[14]

    stretch = jax.checkpoint(lambda state, sources: lax.scan(step, state, sources, unroll=WAVE_UNROLL))
    return lax.scan(stretch, (jnp.zeros_like(v2),) * 2, wavelet.reshape(-1, 50))[1].reshape(-1, v2.shape[0])


def misfit_of(model: Callable[..., Any], large: bool, steps: int) -> Objective:
    n = 2048 if large else 128
    depth, damp = depth_and_damping(n, 2)
    data = jax.jit(shot)(jnp.where(depth < 24, F32(0.09), F32(0.16)), damp, ricker(steps))
    return Objective(
        lambda v2, damp, wavelet, data: jnp.sum((model(v2, damp, wavelet) - data) ** 2),
        (0.09 + 0.01 * depth / n,),
        (damp, ricker(steps), data),
    )


def misfit(large: bool) -> Objective:
    return misfit_of(shot, large, 500 if large else 200)


def long_misfit(large: bool) -> Objective:
    return misfit_of(shot_with_checkpoints, large, 5000 if large else 1000)


def programs_of(prepare: Callable[[bool], Objective]) -> dict[str, Callable[[bool], Program]]:
    return {
        prepare.__name__: lambda large: prepare(large).alone(),
        f"{prepare.__name__}_gradient": lambda large: prepare(large).with_gradient(),
    }


PROGRAMS = {
    name: program
    for each in (log_sum_exp, least_squares, mixture, misfit, long_misfit)
    for name, program in programs_of(each).items()
}
