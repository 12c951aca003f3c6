"""Prices a European call by Monte Carlo, with antithetic paths. The plain loop becomes a loop in one kernel."""

import math

import steep as st

SPOT, STRIKE, VOLATILITY, RATE, YEARS = 60, 65, 0.3, 0.08, 0.25


def price(paths: int = 1 << 20, steps: int = 100, seed: int = 0) -> st.Array:
    drift = math.log(SPOT) + (RATE - 0.5 * VOLATILITY * VOLATILITY) * YEARS
    vol = VOLATILITY * math.sqrt(YEARS / steps)

    rng = st.RNG(seed, dtype=st.float32)
    walk = st.zeros(paths, dtype=st.float32)
    for _ in range(steps):
        walk += rng.normal(paths)

    up, down = st.exp(drift + vol * walk), st.exp(drift - vol * walk)
    payoffs = 0.5 * (st.maximum(0, up - STRIKE) + st.maximum(0, down - STRIKE))
    return math.exp(-RATE * YEARS) * st.mean(payoffs)


if __name__ == "__main__":
    print(f"answer: {price():.9g}")
