"""The workloads in JAX. Each is one jitted function, with its loops inside.

They use the default generator, because "rbg" is slower on both a CPU and a GPU.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax, random
from jax.experimental.sparse import BCSR
from jax.scipy.sparse.linalg import cg
from jax.scipy.special import erfc

from . import formulas, inputs
from .formulas import HESTON_STEPS, OPTION_STEPS, SURVEY_SIZE
from .harness import Peer, Spellings, Work, Workloads
from .inputs import CG_ITERATIONS, Sizes


def jitted(function: Callable[..., Any], *arguments: Any) -> Work:
    return partial(jax.jit(function), *jax.device_put(arguments))


def elementwise(function: Callable[..., Any], arguments: list[Any]) -> Spellings:
    """A donated array holds the result, so that no run has to allocate one."""
    arrays = jax.device_put(arguments)
    into = jax.jit(lambda _, *given: function(*given), donate_argnums=0, keep_unused=True)
    out = jnp.zeros_like(arrays[0])

    def donating() -> Any:
        nonlocal out
        out = into(out, *arrays)
        return out

    return {"jit, with a donated result": donating, "jit": jitted(function, *arrays)}


def triad(sizes: Sizes) -> Spellings:
    return elementwise(formulas.triad, inputs.triad(sizes))


def black_scholes(sizes: Sizes) -> Spellings:
    return elementwise(partial(formulas.black_scholes, jnp, erfc), inputs.black_scholes(sizes))


def pi(sizes: Sizes) -> Spellings:
    def estimate(key: Any) -> Any:
        x, y = (random.uniform(part, (sizes.points,)) for part in random.split(key))
        return 4 * jnp.mean(jnp.sqrt(x * x + y * y) <= 1)

    return {"one draw": jitted(estimate, random.key(0))}


def option(sizes: Sizes) -> Spellings:
    def in_a_loop(key: Any, unroll: int) -> Any:
        def step(i: Any, walk: Any) -> Any:
            return walk + random.normal(random.fold_in(key, i), walk.shape)

        return formulas.option_price(jnp, lax.fori_loop(0, OPTION_STEPS, step, jnp.zeros(sizes.paths), unroll=unroll))

    def at_once(key: Any) -> Any:
        return formulas.option_price(jnp, random.normal(key, (OPTION_STEPS, sizes.paths)).sum(0))

    loop = {"fori_loop": jitted(partial(in_a_loop, unroll=1), random.key(0))}
    if not sizes.gpu:
        return loop  # On a CPU the others take over twice as long.
    unrolled = jitted(partial(in_a_loop, unroll=10), random.key(0))
    return {"one draw": jitted(at_once, random.key(0)), "fori_loop, unrolled by 10": unrolled} | loop


def heston(sizes: Sizes) -> Spellings:
    def price(key: Any, unroll: int) -> Any:
        def step(i: Any, state: Any) -> Any:
            z1, z2 = (random.normal(random.fold_in(key, 2 * i + k), (sizes.heston_paths,)) for k in (0, 1))
            return formulas.heston_step(jnp, state[0], state[1], z1, z2)

        start = (jnp.zeros(sizes.heston_paths), jnp.full(sizes.heston_paths, 0.04, jnp.float32))
        return formulas.heston_price(jnp, lax.fori_loop(0, HESTON_STEPS, step, start, unroll=unroll)[0])

    loop = {"fori_loop": jitted(partial(price, unroll=1), random.key(0))}
    if not sizes.gpu:
        return loop
    return loop | {"fori_loop, unrolled by 4": jitted(partial(price, unroll=4), random.key(0))}


def libor(sizes: Sizes) -> Spellings:
    d, rates, steps = 0.25, 80, 40

    def price(key: Any, first: Any, volatility: Any) -> Any:
        padded = jnp.concatenate([jnp.zeros(steps), volatility])

        def step(n: Any, forward: Any) -> Any:
            s = lax.dynamic_slice(padded, (steps - 1 - n,), (rates,))[:, None]
            z = random.normal(random.fold_in(key, n), (sizes.vector_paths,))
            m = jnp.cumsum(d * s * forward / (1 + d * forward), 0)
            return forward * jnp.exp(s * (d * m - s * d / 2 + d**0.5 * z))

        growth = 1 + d * lax.fori_loop(0, steps, step, jnp.tile(first[:, None], sizes.vector_paths))
        bond = 1 / jnp.cumprod(growth[steps:], 0)
        annuity, last = d * jnp.cumsum(bond, 0), np.array([4, 8, 20, 28, 40]) - 1
        payers = [jnp.maximum(0, 1 - bond[last] - strike * annuity[last]) for strike in (0.045, 0.05, 0.055)]
        return 100 * jnp.mean(jnp.concatenate(payers).sum(0) / growth[:steps].prod(0))

    return {"fori_loop": jitted(price, random.key(0), jnp.full(rates, 0.05), jnp.full(rates, 0.2))}


def basket(sizes: Sizes) -> Spellings:
    steps, covariance = 64, inputs.basket_covariance()

    def price(key: Any, cholesky: Any, drift: Any) -> Any:
        def step(n: Any, x: Any) -> Any:
            return x + drift + cholesky @ random.normal(random.fold_in(key, n), x.shape)

        x = lax.fori_loop(0, steps, step, jnp.zeros((len(drift), sizes.vector_paths)))
        return jnp.exp(-0.05) * jnp.mean(jnp.maximum(0, 100 * jnp.exp(x.mean(0)) - 100))

    drift = (0.05 - covariance.diagonal()[:, None] / 2) / steps
    return {"fori_loop": jitted(price, random.key(0), np.linalg.cholesky(covariance / steps), drift)}


def kirchhoff(sizes: Sizes) -> Spellings:
    traces, samples = sizes.traces, sizes.samples

    def echo(data: Any, trace: Any) -> Any:
        depth = SURVEY_SIZE / samples * jnp.arange(samples)
        offset = SURVEY_SIZE / traces * (jnp.arange(traces)[:, None] - trace)
        sample = formulas.echo_time(jnp, depth, offset, samples).astype(jnp.uint32) % samples
        return data.at[trace, sample].get(mode="promise_in_bounds")

    def in_a_loop(data: Any, unroll: int) -> Any:
        return lax.fori_loop(0, traces, lambda i, image: image + echo(data, i), jnp.zeros_like(data), unroll=unroll)

    def mapped(data: Any) -> Any:
        return jax.vmap(partial(echo, data))(jnp.arange(traces)).sum(0)

    data = inputs.traces(sizes)
    loops = {
        "fori_loop, unrolled by 16": jitted(partial(in_a_loop, unroll=16), data),
        "fori_loop": jitted(partial(in_a_loop, unroll=1), data),
    }
    # On a CPU, vmap takes many times as long.
    return loops | {"vmap and sum": jitted(mapped, data)} if sizes.gpu else loops


def cg_with_a_test(a: Any, b: Any) -> Any:
    """Tests the residual in each iteration, as Steep's conjugate_gradient does."""

    def goes_on(state: Any) -> Any:
        return (state[0] < CG_ITERATIONS) & (state[-1] > 0)

    start = (0, *formulas.cg_start(b))
    return lax.while_loop(goes_on, lambda state: (state[0] + 1, *formulas.cg_step(a, *state[1:])), start)[1]


def dense_cg_with_a_test(order: int) -> Spellings:
    return {"while_loop": jitted(cg_with_a_test, inputs.kms_matrix(order), inputs.dense_right_side(order))}


@dataclass
class PaddedRows:
    """A sparse matrix with equally many entries in each row. Both arrays have a column for each of its rows."""

    columns: Any
    values: Any

    def __matmul__(self, x: Any) -> Any:
        return (self.values * x.at[self.columns].get(mode="promise_in_bounds")).sum(0)


def sparse_cg_with_a_test(side: int) -> Spellings:
    y, x = np.divmod(np.arange(side * side, dtype=np.int32), side)
    present = np.array([y > 0, x > 0, x >= 0, x < side - 1, y < side - 1])
    columns = (y * side + x + np.array([[-side], [-1], [0], [1], [side]]) * present).astype(np.int32)
    values = np.array([[-1.0], [-1.0], [4.0], [-1.0], [-1.0]]) * present
    row_starts = np.append(0, np.cumsum(present.sum(0))).astype(np.int32)
    b = inputs.sparse_right_side(side)

    def in_f64(work: Work) -> Any:
        with jax.enable_x64(True):
            return work()

    with jax.enable_x64(True):
        csr = BCSR((values.T[present.T], columns.T[present.T], row_starts), shape=(b.size, b.size))
        spellings = {
            "padded rows": jitted(lambda c, v, right: cg_with_a_test(PaddedRows(c, v), right), columns, values, b),
            "BCSR": jitted(cg_with_a_test, csr, b),
        }
    return {name: partial(in_f64, work) for name, work in spellings.items()}


def dense_cg(order: int) -> Spellings:
    def counted(a: Any, b: Any) -> Any:
        start = formulas.cg_start(b)
        return lax.fori_loop(0, CG_ITERATIONS, lambda _, state: formulas.cg_step(a, *state), start, unroll=10)[0]

    system = jax.device_put((inputs.kms_matrix(order), inputs.dense_right_side(order)))
    return {
        "fori_loop with no test, unrolled by 10": jitted(counted, *system),
        "its own cg": jitted(lambda a, b: cg(a, b, tol=0, maxiter=CG_ITERATIONS)[0], *system),
    }


def peers(sizes: Sizes) -> list[Peer]:
    if not sizes.gpu:
        jax.config.update("jax_platforms", "cpu")
    elif jax.default_backend() != "gpu":
        return []
    jax.config.update("jax_default_matmul_precision", "highest")  # True single precision, and not TF32.
    workloads: Workloads = {
        each.__name__: partial(each, sizes)
        for each in (triad, black_scholes, pi, option, heston, libor, basket, kirchhoff)
    }
    workloads |= {f"cg_dense_{order}": partial(dense_cg, order) for order in sizes.dense_orders}
    # These have rows of their own, since a loop with no test would hide them.
    tested: Workloads = {f"cg_dense_{order}": partial(dense_cg_with_a_test, order) for order in sizes.dense_orders}
    tested |= {f"cg_sparse_{side}": partial(sparse_cg_with_a_test, side) for side in sizes.grid_sides}
    return [
        Peer("JAX", workloads, wait=jax.block_until_ready),
        Peer("JAX, while_loop", tested, wait=jax.block_until_ready),
    ]
