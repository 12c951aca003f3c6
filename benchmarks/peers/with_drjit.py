"""The workloads in Dr.Jit, with symbolic loops, on CUDA or on LLVM."""

import importlib
from collections.abc import Callable
from functools import partial
from typing import Any

import drjit as dr

from . import formulas, inputs
from .formulas import HESTON_STEPS, OPTION_STEPS, SURVEY_SIZE
from .harness import Peer, Spellings, Workloads
from .inputs import Sizes

# Seeding a generator costs several draws, so each lane of pi takes this many points.
POINTS_IN_A_LANE = 256


def traced_and_frozen(backend: Any, name: str, function: Callable[..., Any], *arrays: Any) -> Spellings:
    """A frozen function replays its kernels, and is not traced again."""
    dr.eval(arrays)
    frozen = dr.freeze(function, backend=dr.backend_v(backend.Float))
    return {name: partial(function, *arrays), f"{name}, frozen": partial(frozen, *arrays)}


def two_normals(rng: Any) -> tuple[Any, Any]:
    radius = dr.sqrt(-2 * dr.log(1 - rng.next_float32()))
    sine, cosine = dr.sincos(dr.two_pi * rng.next_float32())
    return radius * sine, radius * cosine


def repeat(backend: Any, count: int, step: Callable[..., tuple[Any, ...]], *state: Any) -> Any:
    """A symbolic loop. `step` takes the counter and the state, and gives the next state."""
    start = (dr.zeros(backend.UInt32, dr.width(state)), *state)
    return dr.while_loop(start, lambda i, *_: i < count, lambda i, *rest: (i + 1, *step(i, *rest)))[1:]


def triad(sizes: Sizes, backend: Any) -> Spellings:
    return traced_and_frozen(backend, "fma", lambda b, c: dr.fma(c, 3, b), *map(backend.Float, inputs.triad(sizes)))


def black_scholes(sizes: Sizes, backend: Any) -> Spellings:
    def prices(s: Any, k: Any, t: Any) -> Any:
        return formulas.black_scholes(dr, lambda x: 1 - dr.erf(x), s, k, t)

    return traced_and_frozen(backend, "operators", prices, *map(backend.Float, inputs.black_scholes(sizes)))


def pi(sizes: Sizes, backend: Any) -> Spellings:
    def hit(rng: Any) -> Any:
        x, y = rng.next_float32(), rng.next_float32()
        return dr.sqrt(x * x + y * y) <= 1

    def at_once() -> Any:
        return backend.Float(dr.count(hit(backend.PCG32(sizes.points)))) * (4 / sizes.points)

    def in_a_loop() -> Any:
        def step(_: Any, rng: Any, hits: Any) -> tuple[Any, ...]:
            return rng, dr.select(hit(rng), hits + 1, hits)

        lanes = sizes.points // POINTS_IN_A_LANE
        _, hits = repeat(backend, POINTS_IN_A_LANE, step, backend.PCG32(lanes), dr.zeros(backend.UInt32, lanes))
        return backend.Float(dr.sum(hits)) * (4 / sizes.points)

    return traced_and_frozen(backend, "while_loop", in_a_loop) | {"a lane for each point": at_once}


def option(sizes: Sizes, backend: Any) -> Spellings:
    def price(normals: Callable[[Any], tuple[Any, ...]]) -> Any:
        def two_steps(_: Any, rng: Any, walk: Any) -> tuple[Any, ...]:
            z1, z2 = normals(rng)
            return rng, walk + z1 + z2

        start = backend.PCG32(sizes.paths), dr.zeros(backend.Float, sizes.paths)
        return formulas.option_price(dr, repeat(backend, OPTION_STEPS // 2, two_steps, *start)[1])

    return traced_and_frozen(backend, "while_loop, Box-Muller", lambda: price(two_normals)) | {
        "while_loop, its own normals": lambda: price(lambda rng: (rng.next_float32_normal(), rng.next_float32_normal()))
    }


def heston(sizes: Sizes, backend: Any) -> Spellings:
    def step(_: Any, rng: Any, x: Any, v: Any) -> tuple[Any, ...]:
        return rng, *formulas.heston_step(dr, x, v, *two_normals(rng))

    def price() -> Any:
        n = sizes.heston_paths
        start = backend.PCG32(n), dr.zeros(backend.Float, n), dr.full(backend.Float, 0.04, n)
        return formulas.heston_price(dr, repeat(backend, HESTON_STEPS, step, *start)[1])

    return traced_and_frozen(backend, "while_loop", price)


def kirchhoff(sizes: Sizes, backend: Any) -> Spellings:
    traces, samples, real, index = sizes.traces, sizes.samples, backend.Float, backend.UInt32

    def migrate(data: Any) -> Any:
        i, dx = dr.arange(index, traces * samples), SURVEY_SIZE / traces
        x, depth = dx * real(i // samples), SURVEY_SIZE / samples * real(i % samples)

        def step(trace: Any, image: Any) -> tuple[Any, ...]:
            sample = index(formulas.echo_time(dr, depth, x - real(trace) * dx, samples)) % samples
            return (image + dr.gather(real, data, trace * samples + sample),)

        return repeat(backend, traces, step, dr.zeros(real, traces * samples))[0]

    return traced_and_frozen(backend, "while_loop", migrate, real(inputs.traces(sizes).ravel()))


def wait(result: Any) -> None:
    dr.eval(result)
    dr.sync_thread()


def peers(sizes: Sizes) -> list[Peer]:
    if not dr.has_backend(dr.JitBackend.CUDA if sizes.gpu else dr.JitBackend.LLVM):
        return []
    backend = importlib.import_module("drjit.cuda" if sizes.gpu else "drjit.llvm")
    workloads: Workloads = {
        each.__name__: partial(each, sizes, backend) for each in (triad, black_scholes, pi, option, heston, kirchhoff)
    }
    return [Peer("Dr.Jit", workloads, wait=wait, to_host=lambda result: result.numpy())]
