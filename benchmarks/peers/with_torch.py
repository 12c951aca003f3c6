"""The workloads in PyTorch, eager and through torch.compile."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch

from . import formulas, inputs
from .formulas import OPTION_STEPS
from .harness import Peer, Spellings, Work, Workloads
from .inputs import Sizes

# Leaves a function as it is, or compiles it.
Mode = Callable[[Callable[..., Any]], Callable[..., Any]]


def device_of(sizes: Sizes) -> str:
    """Each tensor names its device. A default device would add work to every eager call."""
    return "cuda" if sizes.gpu else "cpu"


def on_device(sizes: Sizes, *arrays: Any) -> list[Any]:
    return [torch.from_numpy(array).to(device_of(sizes)) for array in arrays]


def as_cuda_graph(work: Work) -> Work:
    """Records the launches once, so that a run costs the host a single call."""
    work()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = work()

    def replay() -> Any:
        graph.replay()
        return result

    return replay


def eager_triad(sizes: Sizes) -> Spellings:
    b, c = on_device(sizes, *inputs.triad(sizes))
    return {"add with alpha= and out=": partial(torch.add, b, c, alpha=3, out=torch.empty_like(b))}


def elementwise(sizes: Sizes, mode: Mode, function: Callable[..., Any], arrays: list[Any]) -> Spellings:
    """A GPU's allocator keeps its memory, but on the CPU a new tensor costs a fault for each page."""
    given = on_device(sizes, *arrays)
    if sizes.gpu:
        return {"into a new tensor": partial(mode(function), *given)}
    into = mode(lambda out, *operands: out.copy_(function(*operands)))
    return {"into a kept tensor": partial(into, torch.empty_like(given[0]), *given)}


def triad(sizes: Sizes, mode: Mode) -> Spellings:
    return elementwise(sizes, mode, formulas.triad, inputs.triad(sizes))


def black_scholes(sizes: Sizes, mode: Mode) -> Spellings:
    def prices(s: Any, k: Any, t: Any) -> Any:
        return formulas.black_scholes(torch, torch.erfc, s, k, t)

    return elementwise(sizes, mode, prices, inputs.black_scholes(sizes))


def pi(sizes: Sizes, mode: Mode) -> Spellings:
    points, device = sizes.points, device_of(sizes)

    def estimate() -> Any:
        x, y = torch.rand(points, device=device), torch.rand(points, device=device)
        return 4 * (torch.sqrt(x * x + y * y) <= 1).float().mean()

    return {"one draw": mode(estimate)}


def option(sizes: Sizes, mode: Mode) -> Spellings:
    paths, device = sizes.paths, device_of(sizes)

    def ten_steps(walk: Any) -> Any:
        for _ in range(10):
            walk = walk + torch.randn_like(walk)
        return walk

    advance, price = mode(ten_steps), mode(lambda walk: formulas.option_price(torch, walk))

    def in_a_loop() -> Any:
        walk = torch.zeros(paths, device=device)
        for _ in range(OPTION_STEPS // 10):
            walk = advance(walk)
        return price(walk)

    def at_once() -> Any:
        return formulas.option_price(torch, torch.randn(OPTION_STEPS, paths, device=device).sum(0))

    # On a CPU, one draw gains nothing.
    return {"ten steps a call": in_a_loop} | ({"one draw": mode(at_once)} if sizes.gpu else {})


def dense_cg(sizes: Sizes, mode: Mode, order: int) -> Spellings:
    a, b = on_device(sizes, inputs.kms_matrix(order), inputs.dense_right_side(order))
    loop = partial(formulas.cg_loop, a, b, mode(formulas.cg_step))
    if sizes.gpu:
        return {"a CUDA graph": as_cuda_graph(loop), "a loop with no read": loop}
    return {"a loop": loop}


def sort(sizes: Sizes) -> Spellings:
    (keys,) = on_device(sizes, inputs.keys(sizes))
    return {"torch.sort": lambda: torch.sort(keys).values}


def argsort(sizes: Sizes) -> Spellings:
    (keys,) = on_device(sizes, inputs.keys(sizes))
    return {"torch.argsort": partial(torch.argsort, keys, stable=True)}


def cumsum(sizes: Sizes) -> Spellings:
    (a,) = on_device(sizes, inputs.long_row(sizes))
    return {"out=": partial(torch.cumsum, a, 0, out=torch.empty_like(a))}


def filter_by_mask(sizes: Sizes) -> Spellings:
    (a,) = on_device(sizes, inputs.long_row(sizes))
    keep = a < 0
    return {"a[keep]": lambda: a[keep], "masked_select": partial(torch.masked_select, a, keep)}


def gemm(sizes: Sizes, dtype: str) -> Spellings:
    a, b = on_device(sizes, *inputs.gemm(sizes, dtype))
    return {"out=": partial(torch.mm, a, b, out=torch.empty_like(a))}


def in_mode(sizes: Sizes, mode: Mode) -> Workloads:
    workloads: Workloads = {each.__name__: partial(each, sizes, mode) for each in (triad, black_scholes, pi, option)}
    return workloads | {f"cg_dense_{order}": partial(dense_cg, sizes, mode, order) for order in sizes.dense_orders}


def peers(sizes: Sizes) -> list[Peer]:
    if sizes.gpu and not torch.cuda.is_available():
        return []
    torch.manual_seed(0)
    torch.set_grad_enabled(False)

    def wait(result: Any) -> None:
        if result.is_cuda != sizes.gpu:
            raise RuntimeError(f"the result was computed on {result.device}")
        if sizes.gpu:
            torch.cuda.synchronize()

    eager = in_mode(sizes, lambda function: function) | {
        "triad": partial(eager_triad, sizes),
        "sort": partial(sort, sizes),
        "argsort": partial(argsort, sizes),
        "cumsum": partial(cumsum, sizes),
        "filter": partial(filter_by_mask, sizes),
        "gemm_f32": partial(gemm, sizes, "float32"),
        "gemm_f64": partial(gemm, sizes, "float64"),
    }
    compiled = in_mode(sizes, partial(torch.compile, dynamic=False, fullgraph=True))
    peer = partial(Peer, wait=wait, to_host=lambda result: result.cpu().numpy())
    return [peer("PyTorch", eager), peer("torch.compile", compiled)]
