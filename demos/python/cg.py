"""Solves a dense system whose solution is all ones by conjugate gradient, reading the residual in every iteration."""

import steep as st


def solve(a: st.Array, b: st.Array, tolerance: float = 1e-6, most_iterations: int = 500) -> st.Array:
    x, r, p, rr = st.zeros_like(b), b.copy(), b, b @ b
    goal = tolerance**2 * float(rr)
    for _ in range(most_iterations):
        ap = a @ p
        alpha = rr / (p @ ap)
        x += alpha * p
        r -= alpha * ap
        new_rr = r @ r
        p = r + new_rr / rr * p
        rr = new_rr
        if rr <= goal:
            break
    return x


def kms_matrix(order: int, decay: float = 0.1) -> st.Array:
    """A Kac-Murdock-Szego matrix, which is positive definite. A smaller decay makes it harder."""
    k = st.arange(order, dtype=st.float32)
    return st.exp(-decay * abs(k - k[:, None]))


if __name__ == "__main__":
    matrix = kms_matrix(2048)
    load = matrix @ st.ones(2048, dtype=st.float32)
    st.eval(matrix, load)
    print(f"answer: {st.mean(solve(matrix, load)):.9g}")
