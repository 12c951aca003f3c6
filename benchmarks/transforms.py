"""Times Fourier transforms in Steep, and in cuFFT through PyTorch or in scipy.fft with a thread for each core."""

import os
from collections.abc import Callable
from typing import Any

from cases import compare, milliseconds

# The work, the width, height and depth, and the axes; see transforms.cpp.
GPU_CASES = [
    "fft 1024 65536 1 X",
    "fft 1000 65536 1 X",
    "fft 1009 65536 1 X",
    "fft 16777216 1 1 X",
    "fft 4096 4096 1 XY",
    "fft 256 256 256 XYZ",
    "filter 1024 65536 1 X",
]
CPU_CASES = [
    "fft 1024 65536 1 X",
    "fft 1000 16384 1 X",
    "fft 1009 16384 1 X",
    "fft 4194304 1 1 X",
    "fft 2048 2048 1 XY",
    "filter 1024 65536 1 X",
]


def peer_milliseconds(
    case: str, normals: Callable[[tuple[int, ...], str], Any], fft: Any, wait: Callable[[], None]
) -> float:
    dtype, work, *sizes, axes = case.split()
    width, height, depth = map(int, sizes)

    def complex_normals(*shape: int) -> Any:
        return normals(shape, dtype) + 1j * normals(shape, dtype)

    if work == "fft":
        z, numbers = complex_normals(depth, height, width), [-1 - "XYZ".index(axis) for axis in reversed(axes)]
        return milliseconds(lambda: fft.fftn(z, None, numbers), wait)

    rows, response = normals((depth, height, width), dtype), complex_normals(width // 2 + 1)

    def filtered() -> Any:
        spectrum = fft.rfft(rows)
        spectrum *= response
        return fft.irfft(spectrum, width)

    return milliseconds(filtered, wait)


def by_cufft(case: str) -> float:
    import torch

    types = {"f32": torch.float32, "f64": torch.float64}
    return peer_milliseconds(
        case,
        lambda shape, dtype: torch.randn(shape, dtype=types[dtype], device="cuda"),
        torch.fft,
        torch.cuda.synchronize,
    )


def by_scipy(case: str) -> float:
    import numpy as np
    import scipy.fft

    rng = np.random.default_rng(1)
    types: dict[str, Any] = {"f32": np.float32, "f64": np.float64}
    with scipy.fft.set_workers(os.cpu_count()):
        return peer_milliseconds(
            case, lambda shape, dtype: rng.standard_normal(shape, types[dtype]), scipy.fft, lambda: None
        )


if __name__ == "__main__":
    compare(__doc__, "steep-transforms", {"gpu": (GPU_CASES, by_cufft), "cpu": (CPU_CASES, by_scipy)})
