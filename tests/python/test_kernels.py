"""Inline kernels."""

import logging

import numpy as np
import pytest
import steep as st

SCALE = "__kernel void scale(__global float* a, float factor) { a[get_global_id(0)] *= factor; }"
COPY = """__kernel void copy(__global float* to, __global const float* from) {
  to[get_global_id(0)] = from[get_global_id(0)];
}"""


def floats(*values):
    return st.asarray(values, dtype=st.float32)


def test_both_spellings_launch_and_other_arrays_keep_their_values():
    a = floats(1, 2, 3, 4)
    before, pending = a.copy(), a + 1
    st.CL(SCALE) << a << 2.0
    st.CL(SCALE)(a, np.float32(10), global_work=2)
    assert (a.tolist(), before.tolist(), pending.tolist()) == ([20, 40, 6, 8], [1, 2, 3, 4], [2, 3, 4, 5])


def test_a_call_that_is_kept_needs_run():
    a = floats(1, 2)
    call = st.CL(SCALE) << a << 3
    assert a.tolist() == [1, 2]
    call.run()
    assert a.tolist() == [3, 6]
    call = st.CL(SCALE) << a << 3
    with pytest.warns(RuntimeWarning, match="never launched"):
        del call


def test_options():
    source = """
    __kernel void other(__global int* a) { *a = 0; }
    typedef struct { int first; float step; } Line;
    __kernel void swap(__global real* out, __global real* in, __local real* tile, Line line) {
      const size_t k = get_local_id(0);
      tile[k] = in[get_global_id(0)];
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0)] = FACTOR * tile[1 - k] + line.first * line.step;
    }"""
    out, line = st.zeros(4), np.array((2, 0.25), "i4, f4")[()]
    kernel = st.CL(source, name="swap", local_work=2, define={"real": st.float64, "FACTOR": 10})
    kernel << out << st.ReadOnly(st.arange(4.0)) << st.Local(2, st.float64) << line
    assert out.tolist() == [10.5, 0.5, 30.5, 20.5]


def test_copying_twice_and_comparing_logs_two_transfers(caplog):
    with caplog.at_level(logging.INFO, "steep.transfer"):
        v1, v2, v3 = floats(1, 2, 3), st.zeros(3, dtype=st.float32), st.zeros(3, dtype=st.float32)
        st.CL(COPY) << v2 << v1
        st.CL(COPY) << v3 << v2
        assert np.array_equal(v1, v3)
    assert [record.getMessage().split()[0] for record in caplog.records] == ["upload", "download"]
    assert {record.pathname for record in caplog.records[:1]} == {__file__}


@pytest.mark.parametrize(
    ("arguments", "kind", "message"),
    [
        (lambda a: (a, 1, 2), ValueError, "scale"),
        (lambda a: (a.astype(st.float64), 2), ValueError, "float"),
        (lambda a: (np.asarray(a), 2), ValueError, "a"),
        (lambda a: (2, a), ValueError, "a"),
        (lambda a: (a, "two"), TypeError, "cannot take 'two'"),
    ],
)
def test_a_wrong_argument_raises_at_the_statement(arguments, kind, message):
    a = floats(1, 2)
    *firsts, last = arguments(a)
    call = st.CL(SCALE)
    for argument in firsts:
        call <<= argument
    with pytest.raises(kind, match=message):
        call << last
    assert a.tolist() == [1, 2]


def test_source_that_does_not_compile_gives_its_line():
    with pytest.raises(st.BuildError, match="source:2"):
        st.CL("__kernel void f(__global float* a) {\n a[0] = missing; }")(floats(1))
