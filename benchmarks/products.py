"""Times matrix products of many shapes in Steep, and in cuBLAS through PyTorch or in OpenBLAS through NumPy."""

from collections.abc import Callable
from typing import Any

from cases import compare, milliseconds

# Rows, columns, terms, batch and the operands' forms; see products.cpp.
GPU_SHAPES = [
    "4096 4096 4096 1 NN",
    "4096 4096 4096 1 TN",
    "4096 4096 4096 1 NT",
    "4097 4097 4097 1 NN",
    "1000 1000 1000 1 NN",
    "256 256 256 1 NN",
    "16 16 16 100000 NN",
    "100 100 100 1000 SN",
    "64 10000000 64 1 NN",
    "8 10000000 8 1 NN",
    "1000000 8 200 1 NN",
    "50 50 1000000 1 NN",
    "50 50 1000000 1 TN",
]
CPU_SHAPES = [
    "1024 1024 1024 1 NN",
    "1024 1024 1024 1 TN",
    "1024 1024 1024 1 NT",
    "1025 1025 1025 1 NN",
    "2048 2048 2048 1 NN",
    "256 256 256 1 NN",
    "16 16 16 10000 NN",
    "100 100 100 100 SN",
    "64 200000 64 1 NN",
    "8 1000000 8 1 NN",
    "50000 8 200 1 NN",
    "50 50 100000 1 NN",
    "50 50 100000 1 TN",
]


def peer_milliseconds(case: str, uniform: Callable[[tuple[int, ...], str], Any], wait: Callable[[], None]) -> float:
    dtype, *sizes, forms = case.split()
    rows, columns, terms, batch = map(int, sizes)

    def operand(height: int, width: int, form: str) -> Any:
        items = () if form == "S" or batch == 1 else (batch,)
        if form == "T":
            return uniform((*items, width, height), dtype).swapaxes(-1, -2)
        return uniform((*items, height, width), dtype)

    a, b = operand(rows, terms, forms[0]), operand(terms, columns, forms[1])
    return milliseconds(lambda: a @ b, wait)


def by_cublas(case: str) -> float:
    import torch

    torch.backends.cuda.matmul.allow_tf32 = False
    types = {"f32": torch.float32, "f64": torch.float64}
    return peer_milliseconds(
        case, lambda shape, dtype: torch.rand(shape, dtype=types[dtype], device="cuda") * 2 - 1, torch.cuda.synchronize
    )


def by_openblas(case: str) -> float:
    import numpy as np

    rng, types = np.random.default_rng(1), {"f32": np.float32, "f64": np.float64}
    return peer_milliseconds(case, lambda shape, dtype: rng.uniform(-1, 1, shape).astype(types[dtype]), lambda: None)


if __name__ == "__main__":
    compare(__doc__, "steep-products", {"gpu": (GPU_SHAPES, by_cublas), "cpu": (CPU_SHAPES, by_openblas)})
