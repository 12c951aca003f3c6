"""Plain loops, `for_range`, `while_loop` and `parallel_for`."""

from dataclasses import dataclass

import numpy as np
import pytest
import steep as st


def walk(steps):
    rng, x = st.RNG(3, dtype=st.float32), 0
    for _ in range(steps):
        x = 0.99 * x + rng.normal(1024)
    return float(st.mean(x * x))


def test_a_plain_loop_is_one_kernel_of_any_length(jit):
    walk(100)
    assert (st.stats().launches, st.stats().kernels_built) == (1, 1)
    walk(3000)
    assert (st.stats().launches, st.stats().kernels_built) == (2, 1)


def test_a_very_long_loop_is_cut_into_stretches_that_share_a_kernel(jit):
    x = st.arange(64, dtype=st.uint32)
    for _ in range(900_000):
        x = (x ^ 5) * 3 + 1
    assert st.stats().jit_traces >= 4 and st.stats().kernels_built <= 2
    expected = 1
    for _ in range(900_000):
        expected = ((expected ^ 5) * 3 + 1) % 2**32
    assert int(x[1]) == expected


def test_a_time_loop_by_slices_takes_the_same_memory_for_any_number_of_steps(jit):
    def sweep(u, steps):
        for _ in range(steps):
            u[1:-1, 1:-1] = 0.25 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])
        return u

    start = np.random.default_rng(0).random((200, 200))
    np.testing.assert_array_equal(np.asarray(sweep(st.asarray(start), 50)), sweep(start.copy(), 50))
    short = st.stats()
    st.eval(sweep(st.asarray(start), 1000))
    assert (st.stats().kernels_built, st.stats().peak_device_bytes) == (short.kernels_built, short.peak_device_bytes)


def test_a_loop_does_not_keep_all_the_data_that_it_is_fed():
    total, chunk = st.zeros(1 << 20), np.ones(1 << 20)
    st.reset_stats()
    with st.use_engine("interpreter"):
        for _ in range(200):
            total = total + st.asarray(chunk)
        assert st.stats().interpreted_traces >= 3
        assert float(total[7]) == 200


def test_a_loop_that_reads_a_residual_stores_the_state_that_shares_its_work(jit):
    x, r = st.zeros(512), st.linspace(0, 1, 512)
    for _ in range(20):
        step = r / st.sum(r * r)
        x, r = x + step, r - step
        float(st.max(r))
    assert "computed already" in st.explain(x)


def test_for_range_gives_the_bits_of_a_plain_loop(engine):
    rng = st.RNG(3, dtype=st.float32)
    x = st.for_range(0, 20, lambda _, x: 0.99 * x + rng.normal(1024), 0)
    assert (x.dtype, x.shape, rng.position) == (st.float32, (1024,), 20)
    assert float(st.mean(x * x)) == walk(20)


def test_state_may_be_nested():
    @dataclass(frozen=True)
    class Pair:
        older: object
        newer: object

    def step(k, pair, extra):
        return Pair(pair.newer, pair.older + pair.newer), {"sum": extra["sum"] + k, "z": [extra["z"][0] * 1j]}

    pair, extra = st.for_range(0, 10, step, Pair(0, st.asarray(1)), {"z": [st.asarray(1 + 0j)], "sum": 0})
    assert (int(pair.newer), int(extra["sum"]), complex(extra["z"][0])) == (89, 45, -1)


def test_a_body_may_write_its_state_and_leaves_the_callers_alone(engine):
    def step(k, v, rows):
        v += 1
        rows[k] = v
        return v, rows

    v, rows = st.zeros(2), st.zeros((3, 2))
    assert st.for_range(0, 3, step, v, rows)[1].tolist() == [[1, 1], [2, 2], [3, 3]]
    assert not st.any(v) and not st.any(rows)


def test_each_element_may_have_its_own_bounds_or_test(engine):
    assert st.for_range(0, st.asarray([0, 2, 4]), lambda k, total: total + k, 0).tolist() == [0, 1, 6]
    collatz = lambda n, steps: (st.where(n % 2 == 0, n // 2, 3 * n + 1), steps + 1)
    assert st.while_loop(lambda n, _: n != 1, collatz, st.asarray([1, 6, 27]), 0)[1].tolist() == [0, 8, 111]


def test_an_empty_range_gives_the_state():
    assert int(st.for_range(3, 3, lambda k, x: x + st.zeros(3)[k], 7)) == 7


@pytest.mark.parametrize("dtype", [st.int16, st.float32, st.complex128])
def test_parallel_for_is_generic_over_types(dtype, engine):
    a = st.arange(6, dtype=dtype).reshape(2, 3)
    b, c = a.T + 1, st.zeros((2, 2), dtype=dtype)

    def element(i, j):
        c[i, j] = st.for_range(0, 3, lambda k, total: total + a[i, k] * b[k, j], 0)

    st.parallel_for(c.shape, element)
    assert c.tolist() == (np.asarray(a) @ np.asarray(b)).tolist()


def test_parallel_for_adds_every_iterations_value_and_sees_its_own_writes(engine):
    bins, counts, twice = st.asarray([2, 0, 2, 2]), st.zeros(3), st.zeros(4)

    def body(i):
        counts[bins[i]] += 1
        counts[1] -= i
        value = twice[i]
        value += 1
        value *= 3
        twice[i] = value
        twice[i] = 2 * twice[i]

    st.parallel_for(4, body)
    assert (counts.tolist(), twice.tolist()) == ([1, -6, 3], [6, 6, 6, 6])


def test_a_sweep_in_parallel_for_writes_to_its_array(engine):
    c = st.asarray([[8.0, 4.0], [0.0, 1.0], [1.0, 0.0]])

    def column(i):
        def step(k, own):
            own[k, i] += own[k - 1, i] / 2
            return own

        st.for_range(1, 3, step, c)

    st.parallel_for(2, column)
    assert c.tolist() == [[8, 4], [4, 3], [3, 1.5]]


@pytest.mark.parametrize(
    ("body", "kind", "message"),
    [
        (lambda k, x: None, TypeError, "must return the next state"),
        (lambda k, x: (x, x), TypeError, "the same form"),
        (lambda k, x: x + 0.5, TypeError, "real values do not fit an array of int64"),
        (lambda k, x: x + int(k), ValueError, "for_range"),
        (lambda k, x: x + 1 if k > 1 else x, ValueError, "for_range"),
        (lambda k, x: 1 / 0, ZeroDivisionError, "division"),
    ],
)
def test_a_wrong_body_leaves_everything_as_it_was(body, kind, message):
    x, rng = st.arange(3), st.RNG()
    with pytest.raises(kind, match=message):
        st.for_range(0, 4, lambda k, own: (rng.normal(3), body(k, own))[1], x)
    assert (x.tolist(), rng.position) == ([0, 1, 2], 0)


def test_a_change_to_an_array_outside_the_state_is_refused():
    outside = st.zeros(2)

    def body(k, x):
        outside[0] = k
        return x

    with pytest.raises(ValueError, match="state"):
        st.for_range(0, 4, body, st.zeros(2))
    assert outside.tolist() == [0, 0]


def test_each_iteration_has_its_own_variables_and_draws():
    x, out, drawn, total, rng = st.arange(3.0), st.zeros(3), st.zeros(3), st.zeros(()), st.RNG(1)

    def body(i):
        own = st.ones(())
        own *= x[i]
        out[i] = own
        total[()] += x[i]
        drawn[i] = rng.normal()

    st.parallel_for(3, body)
    assert (out.tolist(), float(total), drawn.tolist()) == ([0, 1, 2], 3, st.RNG(1).normal(3).tolist())


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (lambda m, i: m.__setitem__((i, 0), st.sum(m[i])), "an index for each axis"),
        (lambda m, i: m.__setitem__((i, slice(None)), 1), "an index for each axis"),
        (lambda m, i: m[i, 0], "gives no value"),
    ],
)
def test_a_body_that_takes_an_iteration_for_a_row_or_a_value_is_refused(body, message):
    m = st.ones((3, 3))
    with pytest.raises((TypeError, ValueError), match=message):
        st.parallel_for(3, lambda i: body(m, i))


def test_one_state_may_come_back_in_a_tuple():
    assert int(st.for_range(0, 3, lambda _, *state: tuple(x + 1 for x in state), 0)) == 3
