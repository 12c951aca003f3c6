"""What the array API standard lets a library ask about Steep."""

from dataclasses import dataclass
from typing import Any

from ._core import DType
from ._dtypes import complex128, float64, int64, isdtype

API_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", "2025.12")
MOST_AXES = 4


@dataclass(frozen=True)
class Device:
    """The standard's name for where an array is. There is only one, since Steep moves data by itself."""


DEVICE = Device()


def check_device(device: Device | None) -> None:
    if device is not None and device != DEVICE:
        raise ValueError(f"an array cannot be placed on {device!r}; steep.init(device=...) chooses for all of them")


class Info:
    """What `__array_namespace_info__()` gives."""

    def capabilities(self) -> dict[str, Any]:
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": MOST_AXES}

    def default_device(self) -> Device:
        return DEVICE

    def devices(self) -> tuple[Device, ...]:
        return (DEVICE,)

    def default_dtypes(self, *, device: Device | None = None) -> dict[str, DType]:
        check_device(device)
        return {"real floating": float64, "complex floating": complex128, "integral": int64, "indexing": int64}

    def dtypes(self, *, device: Device | None = None, kind: str | tuple[str, ...] | None = None) -> dict[str, DType]:
        check_device(device)
        return {dtype.name: dtype for dtype in DType if kind is None or isdtype(dtype, kind)}


def __array_namespace_info__() -> Info:
    """Steep's capabilities, devices and types."""
    return Info()
