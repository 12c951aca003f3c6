"""Estimates pi from the share of random points that fall inside a circle."""

import steep as st


def estimate_pi(points: int = 1 << 24, seed: int = 271828) -> st.Array:
    rng = st.RNG(seed, dtype=st.float32)
    x, y = rng.uniform(points), rng.uniform(points)
    hits = st.sqrt(x * x + y * y) <= 1
    return 4 * st.sum(hits, dtype=st.float32) / points


if __name__ == "__main__":
    print(f"answer: {estimate_pi():.9g}")
