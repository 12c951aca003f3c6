"""Runs the fwi demo as a user does. Its SEG-Y files are packed and unpacked here, at the standard's byte positions."""

import math
import os
import re
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

HAS_SEGYIO = os.environ["FWI_HAS_SEGYIO"] == "1"
IBM, INT32, INT16, IEEE = 1, 2, 3, 5
# Each field's first byte, counted from 1, and its type.
Field = tuple[int, str]
RECORD, KIND, OFFSET, ELEVATION, DEPTH = (9, "i"), (29, "h"), (37, "i"), (41, "i"), (49, "i")
ELEVATION_SCALAR, SCALAR, SOURCE_X, GROUP_X = (69, "h"), (71, "h"), (73, "i"), (81, "i")
DELAY, CDP_X = (109, "h"), (181, "i")
INTERVAL, SAMPLES, FORMAT, UNITS = (3217, "H"), (3221, "h"), (3225, "h"), (3255, "h")
Header = dict[Field, int]

VELOCITIES = [[1500.0 + 100 * row + column for row in range(4)] for column in range(6)]
COLUMNS = [{SCALAR: -10, CDP_X: 10000 + 200 * column} for column in range(6)]
SHORT = "--shots 2 --samples 60 --iterations 0"


def ibm(value: float) -> int:
    """A sign, a power of 16 and a fraction of 24 bits."""
    if abs(value) < 1e-30:
        return 0
    power = -(-math.frexp(value)[1] // 4)
    return (value < 0) << 31 | (64 + power) << 24 | int(abs(value) / 16.0**power * 2**24)


def packed(size: int, header: Header, order: str) -> bytes:
    block = bytearray(size)
    for (byte, kind), value in header.items():
        struct.pack_into(order + kind, block, byte - 1, value)
    return bytes(block)


def segy(traces: list[list[float]], headers: list[Header], binary: Header, order: str = ">") -> bytes:
    binary = {INTERVAL: 20000, SAMPLES: len(traces[0]), FORMAT: IEEE} | binary
    kind = {IBM: "I", INT32: "i", INT16: "h"}.get(binary[FORMAT], "f")
    data = packed(3600, binary, order)
    for trace, header in zip(traces, headers):
        samples = [value if kind == "f" else ibm(value) if kind == "I" else int(value) for value in trace]
        data += packed(240, header, order) + struct.pack(f"{order}{len(trace)}{kind}", *samples)
    return data


def field(block: bytes, name: Field) -> int:
    return int(struct.unpack_from(">" + name[1], block, name[0] - 1)[0])


def unpacked(data: bytes) -> tuple[list[list[float]], list[bytes]]:
    """The traces and their headers."""
    samples = field(data, SAMPLES)
    starts = range(3600, len(data), 240 + 4 * samples)
    traces = [list(struct.unpack_from(f">{samples}f", data, start + 240)) for start in starts]
    return traces, [data[start : start + 240] for start in starts]


class Fwi(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def run_fwi(self, flags: str, status: int = 0, **files: bytes) -> str:
        for name, data in files.items():
            (self.folder / name).write_bytes(data)
        command, environment = [os.environ["FWI"], *flags.split()], os.environ | {"STEEP_ENGINE": "interpreter"}
        done = subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, status, f"{flags}: {done.stderr}")
        return done.stdout + done.stderr

    def refuses(self, flags: str, cause: str, **files: bytes) -> None:
        self.assertRegex(self.run_fwi(flags, 1, **files), cause)

    def saved(self, name: str) -> bytes:
        return (self.folder / name).read_bytes()


class Flags(Fwi):
    def test_shows_progress_and_draws_three_models(self) -> None:
        output = self.run_fwi("--shots 1 --samples 50 --iterations 1")
        self.assertRegex(output, r"(?s)iteration 0 of 1: misfit.*iteration 1 of 1: .* m/s from.*picture: fwi\.svg")
        self.assertRegex(self.saved("fwi.svg").decode(), "(?s)>The true model<.*>The first model<.*>After iteration 1<")

    def test_bad_flags_name_their_cause(self) -> None:
        self.refuses("--dt 0.004", r"--dt is 0\.004 s, which is unstable: at 3100 m/s.* below 0\.003578")
        self.refuses("--dt 0", "--dt must be above 0")
        self.refuses("--frequency 30", r"--frequency is 30 Hz.* at most 11\.3")
        self.refuses("--samples 10", r"end at 0\.04 s, before the source peaks at 0\.15 s")
        self.refuses("--samples 2000000000", "too many")
        self.refuses("--shots 121", "--shots is 121, but the model has 120 columns")
        self.refuses("--records r", "--records needs a model")
        self.refuses("--records r --shots 2", "--shots cannot go with --records")

    def test_a_build_without_segyio_says_so(self) -> None:
        self.refuses("--model none", "none: cannot read: No such file" if HAS_SEGYIO else "none: .*Install segyio")


@unittest.skipUnless(HAS_SEGYIO or "CI" in os.environ, "this build has no segyio")
class Files(Fwi):
    def test_a_model_of_each_format_and_byte_order_comes_back_as_ieee(self) -> None:
        self.assertEqual(ibm(-118.625), 0xC276A000)
        for code, order in (IBM, ">"), (IEEE, ">"), (INT32, ">"), (INT16, ">"), (IBM, "<"), (IEEE, "<"):
            model = segy(VELOCITIES, COLUMNS, {FORMAT: code}, order)
            self.run_fwi(f"--model m --start m --save-model out {SHORT}", m=model)
            out = self.saved("out")
            traces, headers = unpacked(out)
            self.assertEqual(traces, VELOCITIES)
            self.assertEqual((field(out, FORMAT), field(out, INTERVAL)), (IEEE, 20000))
            self.assertEqual([field(h, CDP_X) / -field(h, SCALAR) for h in headers], list(range(1000, 1120, 20)))
            self.assertIn("C 1 VELOCITY MODEL", out[:80].decode("cp037"))

    def test_a_spacing_too_long_for_millimetres_can_be_read_back(self) -> None:
        self.run_fwi(
            f"--model m --spacing 37.5 --frequency 5.2 --save-model out {SHORT}", m=segy(VELOCITIES, COLUMNS, {})
        )
        self.refuses("--start out", "6 x 4 cells of 37.5 m from x = 1000 m")

    def test_records_carry_their_geometry_in_any_order_and_unit(self) -> None:
        self.run_fwi(f"--model m --save-records r {SHORT}", m=segy(VELOCITIES, COLUMNS, {}))
        traces, headers = unpacked(self.saved("r"))
        self.assertEqual((len(traces), len(traces[0]), field(self.saved("r"), INTERVAL)), (12, 60, 4000))
        names = RECORD, OFFSET, SCALAR, SOURCE_X, GROUP_X, ELEVATION_SCALAR, DEPTH, ELEVATION
        self.assertEqual([field(headers[7], name) for name in names], [2, -60, -100, 108000, 102000, -100, 2000, -2000])

        theirs = [
            {RECORD: 70 + k // 6, SCALAR: 10, SOURCE_X: 102 + k // 6 * 6, GROUP_X: 100 + k % 6 * 2}
            | {DEPTH: 18, ELEVATION: -23}
            for k in range(12)
        ]
        order = [7, 0, 11, 3, 6, 2]
        records = segy(
            [[1e6 * value for value in traces[k]] for k in order] + [[1e9] * 60],
            [theirs[k] for k in order] + [{KIND: 2}],
            {FORMAT: IBM, INTERVAL: 4000},
        )
        output = self.run_fwi("--records r --start m --iterations 0", r=records)
        self.assertLess(float(re.findall(r"misfit (\S+)", output)[0]), 1e-10)
        self.assertNotIn("true model", output + self.saved("fwi.svg").decode())

    def test_bad_models_name_their_cause(self) -> None:
        good = segy(VELOCITIES, COLUMNS, {})
        for cause, model in {
            "is shorter than SEG-Y's 3,600 bytes": b"1500 1600",
            "has the sample format 30840": b"x" * 5000,
            "has no traces": good[:3600],
            "is cut short": good[:-3],
            "no number of samples": segy(VELOCITIES, COLUMNS, {SAMPLES: 0}),
            "is in feet": segy(VELOCITIES, COLUMNS, {UNITS: 2}),
            "sample 2 of trace 1 is nan": segy([[1500, math.nan]] * 6, COLUMNS, {}),
            "holds 0, but": segy([[1500, 0]] * 6, COLUMNS, {}),
            "at least two traces": segy(VELOCITIES[:1], COLUMNS, {}),
            "CDP X .* give --spacing": segy(VELOCITIES, [{}] * 6, {}),
            "20 m apart, but its sample interval of 5000": segy(VELOCITIES, COLUMNS, {INTERVAL: 5000}),
        }.items():
            self.refuses("--model m", f"m: .*{cause}", m=model)
        self.run_fwi(f"--model m --spacing 20 {SHORT}")
        self.refuses("--model .", "Is a directory")
        self.refuses("--start m", "--start has 6 x 4 cells .* true model has 120 x 40", m=good)
        self.refuses("--model m --spacing 2", r"--dt is 0\.002 s, which is unstable: at 1805 m/s")
        self.refuses(f"--model m --save-model no/out {SHORT}", "no/out: cannot write: No such file")

    def test_bad_records_name_their_cause(self) -> None:
        def records(header: Header, interval: int = 4000, value: float = 1) -> bytes:
            return segy([[value] * 60], [{SOURCE_X: 1000, GROUP_X: 1040} | header], {INTERVAL: interval})

        model = segy(VELOCITIES, COLUMNS, {})
        for cause, data in {
            "receiver of trace 1 is at x = 1110 m.* spans 1000 to 1100 m": records({GROUP_X: 1110}),
            "source of trace 1 .* depth of 70 m": records({DEPTH: 70}),
            "no source X": records({SOURCE_X: 0, GROUP_X: 0}),
            "trace 1 starts at -8 ms": records({DELAY: -8}),
            "dead or auxiliary": records({KIND: 2}),
            "no sample interval": records({}, interval=0),
            "all its samples are 0": records({}, value=0),
        }.items():
            self.refuses("--records r --start m", f"r: .*{cause}", r=data, m=model)
        self.refuses("--records r --start m --dt 0.002", r"0\.003 s is not a multiple of --dt", r=records({}, 3000))
        self.run_fwi("--records r --start m --iterations 0")
        wide = segy([[1500.0] * 2] * 200, [{CDP_X: 1000 + 20 * column} for column in range(200)], {})
        self.refuses("--records r --start m", "no wave reaches a receiver", r=records({GROUP_X: 4900}), m=wide)


if __name__ == "__main__":
    unittest.main()
