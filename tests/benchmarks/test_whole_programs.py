"""A whole program fails when a side fails or the checksums differ, and its figures are summed up rightly."""

import io
import math
import unittest
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any
from unittest import mock

import checksums
from chart import chart
from tables import report
from whole_programs import geometric_mean, judge, measure, summary


def side(*sums: float | None, milliseconds: float = 1) -> dict[str, Any]:
    times = {"warm_ms": milliseconds, "first_ms": 100 * milliseconds}
    times |= {"recording_ms": milliseconds / 4, "operations": 100_000}
    return times | {"launches": 1234, "builds": 5, "peak_bytes": 6e6, "checksums": list(sums)}


class WholePrograms(unittest.TestCase):
    def test_each_checksum_must_be_within_its_tolerance(self) -> None:
        for gpu in (False, True):
            for name, allowed in checksums.tolerances(gpu).items():
                jax = side(*[7.0] * len(allowed))
                near = [7 * (1 + 0.9 * most) for most in allowed]
                self.assertNotIn("failure", judge(name, gpu, side(*near), jax))
                for k, most in enumerate(allowed):
                    far = [*near[:k], 7 * (1 + 1.1 * most), *near[k + 1 :]]
                    self.assertIn("failure", judge(name, gpu, side(*far), jax))

    def test_a_failure_or_a_nan_on_either_side_fails(self) -> None:
        crashed = {"failure": "exit status 1"}
        for steep, jax in ((crashed, None), (side(1), crashed), (side(None), None), (side(1), side(math.nan))):
            self.assertIn("failure", judge("vadv", False, steep, jax))

    def test_without_jax_there_is_no_ratio(self) -> None:
        row = judge("vadv", False, side(1), None)
        self.assertEqual(set(row), {"program", "steep"})
        self.assertIsNone(geometric_mean([row], "warm_ms"))

    def test_the_spellings_of_jacobi_count_once(self) -> None:
        times = {"jacobi_2d": 8, "jacobi_2d_shift": 4, "jacobi_2d_slice": 2, "vadv": 9}
        rows = [judge(name, False, side(1, milliseconds=time), side(1)) for name, time in times.items()]
        self.assertAlmostEqual(geometric_mean(rows, "warm_ms") or 0, 6)

    def test_further_spellings_have_their_own_rows_and_stay_out_of_the_mean(self) -> None:
        times = {"wave2d": 3, "wave2d_for_range": 50, "jacobi_2d_for_range": 70}
        rows = [judge(name, False, side(1, milliseconds=time), side(1)) for name, time in times.items()]
        text = report({"device": "a CPU", "versions": {}, "rows": [], "programs": rows})
        before, after = text.split("geometric mean of 1: 3.00 warm")
        self.assertNotIn("for_range", before)
        self.assertIn("| wave2d_for_range | 50.0 |", after)
        self.assertIn("no geometric mean", summary(rows[1:]))

    def test_the_best_mean_takes_the_fastest_spelling_of_each_program(self) -> None:
        times = {"wave2d": 8, "wave2d_for_range": 2, "vadv": 8, "vadv_for_range": 9, "heat2d_for_range": 1}
        rows = [judge(name, False, side(1, milliseconds=time), side(1)) for name, time in times.items()]
        self.assertIn("8.00 warm, 8.00 in a first run, and 4.00 warm with the fastest", summary(rows))

    def test_jax_runs_once_for_all_the_spellings_of_a_program(self) -> None:
        with mock.patch("whole_programs.run_cold", return_value=side(1)) as run, redirect_stdout(io.StringIO()):
            rows = list(measure(Path("steep-programs"), False, list(checksums.PROGRAMS), 1, with_jax=True))
        commands = [call.args[0] for call in run.call_args_list]
        self.assertEqual(len(rows), 46)
        self.assertEqual(sum("jax_programs" in command for command in commands), 28)

    def test_the_table_and_the_chart_show_the_figures(self) -> None:
        row = judge("vadv", False, side(1, milliseconds=20), side(1, milliseconds=5))
        run = {"device": "a CPU", "versions": {}, "rows": [], "programs": [row]}
        self.assertIn("| vadv | 20.0 | 5.00 | 4.00 | 2,000; 500 | 6.00; 6.00 |", report(run))
        self.assertIn("| vadv | 5.00 | 50.0 | 3.00 | 1,234 | 5 | - |", report(run))
        self.assertIn("5 ms (0.25 x)", chart([run]))


if __name__ == "__main__":
    unittest.main()
