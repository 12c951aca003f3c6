"""What a whole program gives the harness, and what the programs share: inputs and checksums."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp


@dataclass
class Program:
    # The timed part, which the harness jits, and its inputs.
    run: Callable[..., Any]
    inputs: tuple[Any, ...]
    # Gives the numbers that stand for a result. It is not timed.
    checksums: Callable[[Any], list[float]] = lambda result: [float(number) for number in result.ravel()]


def hashed(shape: tuple[int, ...], seed: int) -> Any:
    h = jnp.arange(math.prod(shape), dtype=jnp.uint32) + jnp.uint32(seed * 0x9E3779B9 % 2**32)
    h = (h ^ (h >> 16)) * jnp.uint32(0x85EBCA6B)
    h = (h ^ (h >> 13)) * jnp.uint32(0xC2B2AE35)
    return (((h ^ (h >> 16)) >> 8).astype(jnp.float64) / 2**24).reshape(shape)


# Numbers in [0, 1) from a hash of the flat position, which are the same in Steep.
noise = jax.jit(hashed, static_argnums=(0, 1))


def weighted_sum(a: Any) -> list[float]:
    """Each position has its own weight, so this changes when elements change places."""
    return [float((a.astype(jnp.float64) * (0.5 + noise(a.shape, 99))).sum())]
