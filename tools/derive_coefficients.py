#!/usr/bin/env python3
"""Derives the constants of the exact functions and writes them into the .cl files.

It replaces the lines between `// BEGIN GENERATED name` and `// END GENERATED`.
approximations.py and function_approximations.py say what each block holds. Needs mpmath.
"""

import argparse
import re
import sys
from pathlib import Path

import approximations
import function_approximations
from approximations import F32, F64, Blocks, Constants, Format, Horner, Words
from minimax import Real
from mpmath import mp

FILES = approximations.FILES | function_approximations.FILES
ROOT = Path(__file__).resolve().parent.parent
BLOCK = re.compile(r"(// BEGIN GENERATED (\w+)\n).*?(  // END GENERATED)", re.DOTALL)


def literal(value: Real, f: Format) -> str:
    """Hexadecimal, unless the decimal is short and exact, so no compiler rounds it."""
    number = float(f.round(value))
    if abs(number) < 1024 and (number * 256).is_integer():
        return f"K({number})"
    return f"K({re.sub(r'[.]?0*p', 'p', number.hex())})"


def table(block: Words, f: Format) -> list[str]:
    entries = [f"0x{word:0{f.bits // 4}x}{f.pick('u', 'ul')}," for word in block.values]
    rows = ["    " + " ".join(entries[k : k + 4]) for k in range(0, len(entries), 4)]
    return [f"const unsigned {f.pick('int', 'long')} {block.name}[] = {{", *rows, "};"]


def chain(p: str, x: str, coefficients: list[str]) -> list[str]:
    return [f"F {p} = {coefficients[0]};", *(f"{p} = fma({p}, {x}, {each});" for each in coefficients[1:])]


def evaluation(block: Horner, f: Format) -> list[str]:
    p, x = block.result, block.argument
    coefficients = [literal(c, f) for c in reversed(block.polynomial.coefficients)]
    if not block.in_two_chains:
        return chain(p, x, coefficients)
    # The two largest terms come last, as in one chain, so that the result is as accurate.
    *upper, second, first = coefficients
    odd, even = upper[len(upper) % 2 :: 2], upper[1 - len(upper) % 2 :: 2]
    return [
        *chain(f"{p}_odd", f"{x} * {x}", odd),
        *chain(f"{p}_even", f"{x} * {x}", even),
        f"F {p} = fma(fma(fma({p}_odd, {x}, {p}_even), {x}, {second}), {x}, {first});",
    ]


def statements(block: Constants | Horner | Words, f: Format) -> list[str]:
    if isinstance(block, Words):
        return table(block, f)
    if not isinstance(block, Horner):
        return [f"const F {name} = {literal(x, f)};" for name, x in block.items()]
    first, *rest = evaluation(block, f)
    error = float(mp.ldexp(block.polynomial.error, f.precision))
    return [f"{first}  // The fit's error is {error:.2f} * 2^-{f.precision}.", *rest]


def rewrite(text: str, single: Blocks, double: Blocks) -> str:
    names = [match[2] for match in BLOCK.finditer(text)]
    if sorted(names) != sorted(single):
        raise ValueError(f"found the blocks {names} but derived {list(single)}")

    def replacement(match: re.Match[str]) -> str:
        f32 = "".join(f"  {line}\n" for line in statements(single[match[2]], F32))
        f64 = "".join(f"  {line}\n" for line in statements(double[match[2]], F64))
        return f"{match[1]}#if BITS == 32\n{f32}#else\n{f64}#endif\n{match[3]}"

    return BLOCK.sub(replacement, text)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing; fail if a file differs")
    parser.add_argument("names", nargs="*", help="such as erfc; the default is all")
    arguments = parser.parse_args()
    paths = {Path(path).stem: path for path in FILES}
    if unknown := set(arguments.names) - set(paths):
        parser.error(f"unknown names {sorted(unknown)}; choose from {list(paths)}")

    status = 0
    for path in (paths[name] for name in arguments.names or paths):
        old = (ROOT / path).read_text()
        new = rewrite(old, FILES[path](F32), FILES[path](F64))
        if new == old:
            continue
        if arguments.check:
            print(f"{path} differs from its derivation", file=sys.stderr)
            status = 1
        else:
            (ROOT / path).write_text(new)
            print(f"rewrote {path}")
    return status


if __name__ == "__main__":
    sys.exit(main())
