"""Modes, the log, threads, Ctrl-C and the exit."""

import logging
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import steep as st


def run(script, **environment):
    command = [sys.executable, "-B", "-c", f"import steep as st\n{script}"]
    return subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, timeout=300, check=True
    )


def test_modes_end_with_their_statement():
    x = st.arange(8.0)
    with pytest.raises(KeyError), st.use_engine("jit"), st.use_math("fast"):
        inside = st.explain(x * x + 1)
        raise KeyError
    assert "engine: jit" in inside and "Fast" in inside
    assert "engine: interpreter" in st.explain(x * x + 1) and "Fast" not in st.explain(x * x + 1)
    with pytest.raises(ValueError, match="'auto', 'interpreter', 'jit'"), st.use_engine("gpu"):
        pass


def test_the_log_names_the_python_line_and_only_what_is_wanted(caplog, jit):
    with caplog.at_level(logging.INFO, "steep"):
        line = float(st.sum(st.arange(100.0) * 3.25)) and sys._getframe().f_lineno
    assert {record.name for record in caplog.records} == {"steep.schedule", "steep.transfer"}
    assert f"{os.path.basename(__file__)}:{line}" in caplog.records[0].getMessage()
    assert (caplog.records[0].pathname, caplog.records[0].lineno) == (__file__, line)


def test_without_a_driver_it_interprets_and_says_what_to_install(tmp_path):
    done = run("print(st.sum(st.arange(5e6)), st.devices())", OCL_ICD_VENDORS=str(tmp_path), OCL_ICD_FILENAMES="")
    assert done.stdout == "12499997500000.0 []\n" and "pocl" in done.stderr


def test_init_applies_its_settings(tmp_path):
    script = f"st.init(engine='jit', cache_dir={str(tmp_path)!r})\n"
    script += "print(str(st.ones(2) + st.arange(2)), st.stats().jit_traces)"
    assert run(script).stdout == "[1. 2.] 1\n" and any(tmp_path.iterdir())


@pytest.mark.parametrize("engine", ["interpreter", "jit"])
def test_ctrl_c_ends_a_long_loop_and_other_threads_run_meanwhile(engine):
    start = st.arange(1 << 18, dtype=st.float32)

    def smoothed(steps):
        return st.for_range(0, steps, lambda _, u: (st.shift(u, 1) + u) / 2, start)

    with st.use_engine(engine):
        expected = float(smoothed(9)[20])
        # Its thread can only send the signal if the read releases the GIL.
        timer = threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT))
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            float(smoothed(2**31 - 1)[20])
        timer.join()
        assert float(smoothed(9)[20]) == expected == 15.5


def test_threads_share_arrays(engine):
    shared = st.arange(1000.0) * 2

    def work(k):
        with st.use_engine(engine):
            x = shared.copy()
            for _ in range(20):
                x += k
                total = float(st.sum(x))
            return total

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(8))) == [999_000 + 20_000 * k for k in range(8)]


def test_the_exit_is_quiet_with_work_under_way():
    script = (
        "st.init(engine='jit'); x = st.sin(st.arange(1e6)); st.eval(x); kept = st.RNG(), x + 1, st.use_math('fast')"
    )
    assert run(script).stderr == ""
