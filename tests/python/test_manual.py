"""Runs the demos beside those in C++, and the samples of the manual."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SAMPLE = re.compile(r"```python\n(.*?)```(?:\s*```text\n(.*?)```)?", re.DOTALL)


def answer(*command):
    printed = subprocess.run(command, capture_output=True, text=True, timeout=600, check=True).stdout
    return re.search("^answer: .+$", printed, re.MULTILINE)[0]


@pytest.mark.parametrize("demo", ["pi", "option", "cg"])
def test_a_demo_prints_the_answer_of_the_one_in_cpp(demo):
    built = Path(os.environ.get("STEEP_DEMOS", ROOT / "build" / "demos"))
    assert answer(sys.executable, "-B", ROOT / "demos" / "python" / f"{demo}.py") == answer(built / demo)


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_samples_of_a_page_print_what_it_shows(page):
    samples = SAMPLE.findall((ROOT / page).read_text())
    assert samples
    script = "print('\\f', end='')\n".join(code for code, _ in samples)
    printed = subprocess.run(
        [sys.executable, "-B", "-c", script], stdout=subprocess.PIPE, text=True, timeout=600, check=True
    )
    assert printed.stdout.split("\f") == [output for _, output in samples]
