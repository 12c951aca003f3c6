"""Prints the golden hashes of scatter_add_test.cpp, from the rule in docs/numerics.md and exact integers alone."""

import math
from collections import defaultdict
from dataclasses import dataclass

MASK = 2**64 - 1
# Every number here is a whole multiple of 2^-SCALE.
SCALE = 1200


@dataclass(frozen=True)
class Format:
    """A floating-point type."""

    name: str
    bits: int
    digits: int
    greatest_exponent: int


@dataclass(frozen=True)
class Case:
    """As in the test."""

    elements: int
    places: int
    count: int
    lowest: int
    exponents: int


def cases(real: Format) -> list[Case]:
    """The test's list."""
    top = real.greatest_exponent
    least = 2 - top - real.digits
    return [
        Case(7, 7, 300, -20, 30),
        Case(160, 160, 200_000, -40, 50),
        Case(2000, 2000, 100_000, 0, 4),
        Case(3000, 3000, 9000, least, top + 1 - least),
        Case(3000, 3000, 9000, least, 40),
        Case(3000, 3000, 9000, top - 3, 4),
        Case(100_000, 100, 500, -20, 30),
        Case(1_000_000, 20_000, 50_000, -20, 30),
        Case(400_000, 400_000, 1_200_000, -14, 18),
    ]


def mixed(key: int) -> int:
    """SplitMix64's output function."""
    key = (key + 1) * 0x9E3779B97F4A7C15 & MASK
    key = (key ^ key >> 30) * 0xBF58476D1CE4E5B9 & MASK
    key = (key ^ key >> 27) * 0x94D049BB133111EB & MASK
    return key ^ key >> 31


def encoded(number: int, real: Format) -> int:
    """The bits of the nearest real number, with ties to even."""
    least_place = SCALE + 2 - real.greatest_exponent - real.digits
    place = max(abs(number).bit_length() - real.digits, least_place)
    digits, rest = divmod(abs(number), 1 << place)
    digits += (2 * rest, digits % 2) > (1 << place, 0)
    infinity = (2 * real.greatest_exponent + 1) << (real.digits - 1)
    return min(((place - least_place) << (real.digits - 1)) + digits, infinity) | (number < 0) << (real.bits - 1)


def drawn(key: int, case: Case, real: Format) -> int:
    """A number of the type, which is not 0."""
    exponent = case.lowest + mixed(3 * key) % case.exponents
    kept = min(real.digits, exponent + real.greatest_exponent + real.digits - 1)
    word = mixed(3 * key + 1)
    size = (word | 1 << 63) >> (64 - kept) << (SCALE + exponent + 1 - kept)
    return -size if word % 2 == 1 else size


def total(base: int, values: list[int], real: Format) -> int:
    """The rule itself."""
    above_largest = max(abs(value) for value in values).bit_length() - SCALE
    top = 4 + 16 * math.ceil((above_largest - 4) / 16)
    place = SCALE + top - real.digits - 31
    return base + sum((-1 if value < 0 else 1) * (((abs(value) >> (place - 1)) + 1) >> 1 << place) for value in values)


def golden(case: Case, real: Format) -> int:
    """A hash of the result's bits."""
    values = defaultdict(list)
    for k in range(case.count):
        values[mixed(3 * k + 2) % case.places * (case.elements // case.places)].append(drawn(k, case, real))
    result = 0
    for position in range(case.elements):
        base = drawn(case.count + position, case, real) if position % 2 == 1 else 0
        result = mixed(result ^ encoded(total(base, values[position], real) if position in values else base, real))
    return result


def main() -> None:
    """Prints a list for each type."""
    for real in (Format("f32", 32, 24, 127), Format("f64", 64, 53, 1023)):
        print(real.name, ", ".join(f"0x{golden(case, real):016x}" for case in cases(real)))


if __name__ == "__main__":
    main()
