"""The whole programs, and how closely the checksums of Steep and JAX must agree in each."""

import math

# All tolerances are relative.
# In double precision, sums of up to 1e7 terms are taken in different orders, and only JAX contracts products.
DOUBLE = 1e-11
# In single precision the roundings of each element differ, but they average out in a checksum of the whole array.
SINGLE = 1e-6
# A wave keeps the roundings of all its steps, of which there are up to 2,000.
WAVE = 1e-5

# Steep's other spellings of a program, which the same JAX program checks. The geometric mean leaves them out.
FURTHER_SPELLINGS = {
    **{f"{name}_for_range": name for name in ("wave3d", "wave2d", "rtm2d", "heat2d", "jacobi_2d")},
    **{f"{name}_for_range": name for name in ("cn_pde", "nbody", "vadv", "floyd_warshall", "trisolv")},
    "cn_pde_solver": "cn_pde",
    "exposure_no_eval": "exposure",
    **{f"{name}_for_range{end}": name + end for name in ("misfit", "long_misfit") for end in ("", "_gradient")},
}

# Each runs by itself, and as NAME_gradient with its gradient by so many arrays. The geometric mean leaves them out too.
OBJECTIVES = {"log_sum_exp": 1, "least_squares": 1, "mixture": 3, "misfit": 1, "long_misfit": 1}
# A misfit is a small difference of two records, and a gradient may be a small sum of large terms.
OBJECTIVE = 1e-4


def sampling(deviation: float, paths: int) -> float:
    """Five standard errors of the difference of two estimates, for programs whose sides draw different numbers.

    `deviation` is that of one path, relative to the checksum. Each was measured in JAX, over 64 seeds.
    """
    return 5 * math.sqrt(2) * deviation / math.sqrt(paths)


def tolerances(large: bool) -> dict[str, list[float]]:
    """One for each checksum of each program."""
    as_written = {
        "wave3d": [WAVE],
        "wave2d": [WAVE],
        "rtm2d": [WAVE],
        "heat2d": [SINGLE],
        # Both sides stop at a residual of 1e-8.
        "mgcg": [1e-8],
        "deposit": [SINGLE],
        # The price, the sum of the deltas and that of the vegas.
        "lmm_greeks": [sampling(each, 2**20 if large else 2**12) for each in (1.45, 1.12, 1.47)],
        # The price, and the sum of the sensitivities.
        "localvol_greeks": [sampling(each, 2**21 if large else 2**14) for each in (1.88, 2.43)],
        # Both take the same Sobol points, but a rounding may move a path across a barrier.
        "autocall": [1e-5],
        "cn_pde": [DOUBLE],
        # The mean, the quantile, and the mean over the paths that breach the limit.
        "exposure": [sampling(each, 2**20 if large else 2**13) for each in (1.30, 0.80, 1.36)],
        "softmax": [SINGLE],
        "covariance": [DOUBLE],
        "jacobi_2d": [DOUBLE],
        "jacobi_2d_shift": [DOUBLE],
        "jacobi_2d_slice": [DOUBLE],
        # The distances are integers, so only the checksum rounds.
        "floyd_warshall": [DOUBLE],
        # The first 40 steps, and then the mean kinetic energy. At the large size that is chaotic: changing the last
        # bits of the start gave it a deviation of 0.39% in 16 runs, and this allows five of a difference.
        "nbody": [DOUBLE, 5 * math.sqrt(2) * 0.0039 if large else DOUBLE],
        "trisolv": [DOUBLE],
        "vadv": [DOUBLE],
    }
    for name, parameters in OBJECTIVES.items():
        # The value, and then the sum of squares of each gradient.
        as_written |= {name: [OBJECTIVE], f"{name}_gradient": [OBJECTIVE] * (1 + parameters)}
    return as_written | {spelling: as_written[name] for spelling, name in FURTHER_SPELLINGS.items()}


PROGRAMS = tuple(tolerances(large=False))


def is_as_written(name: str) -> bool:
    """Whether it is one of the programs that the geometric mean is of."""
    return name not in FURTHER_SPELLINGS and name.removesuffix("_gradient") not in OBJECTIVES


def differences(steep: list[float | None], jax: list[float]) -> list[float]:
    """Relative to JAX's checksums. JSON's null stands for a number that is not finite."""
    return [math.nan if a is None or b == 0 else abs(a - b) / abs(b) for a, b in zip(steep, jax, strict=True)]


def agree(name: str, large: bool, steep: list[float | None], jax: list[float]) -> bool:
    allowed = tolerances(large)[name]
    if not len(steep) == len(jax) == len(allowed):
        return False
    return all(difference <= most for difference, most in zip(differences(steep, jax), allowed, strict=True))
