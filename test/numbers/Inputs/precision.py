"""Prints the largest error of each function of `math` in ulps, and fails if one is over its bound.

The kernel measures its own error against reference values in its inputs, in integer arithmetic on the
bits. The case expects 0, so `spirvify check` reports the figure. See docs/precision.md.
"""

import argparse
import math
import random
import re
import struct
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from decimal import Decimal, DecimalException
from pathlib import Path

from reference import FUNCTIONS, arity

DEFAULT_BOUND = 3.0
BOUNDS = {"tan": 4.0, "asin": 4.0, "acos": 4.0, "erfc": 6.0, "exp": 4.0, "exp2": 4.0}
HALF_BOUND = 0.51


@dataclass(frozen=True)
class Format:
    name: str
    width: int
    code: str
    largest_exponent: int
    target: str

    def value(self, bits: int) -> float:
        return float(struct.unpack(f"<{self.code}", bits.to_bytes(self.width // 8, "little"))[0])

    def bits(self, value: float) -> int:
        return int.from_bytes(struct.pack(f"<{self.code}", value), "little")

    def is_normal(self, value: float) -> bool:
        return math.ldexp(1, 1 - self.largest_exponent) <= abs(value) < math.ldexp(1.999, self.largest_exponent)


FORMATS = [
    Format("f16", 16, "e", 15, "full"),
    Format("f32", 32, "f", 127, "base"),
    Format("f64", 64, "d", 1023, "full"),
]


def argument(rng: random.Random, form: Format) -> float:
    """Any bit pattern, or a number from where functions change their method, cancel or overflow."""
    candidates = [
        form.value(rng.getrandbits(form.width)),
        rng.uniform(-1, 1),
        rng.uniform(-5, 5),
        rng.uniform(-30, 30),
        rng.uniform(-1, 1) * form.largest_exponent,
        rng.choice([-1, 1]) * 2 ** rng.uniform(-30, 15),
        rng.choice([-1, 1]) + rng.uniform(-1, 1) * 2 ** rng.uniform(-30, 0),
        rng.randrange(2 ** rng.randint(1, 15)) * math.pi / 2,
    ]
    return form.value(form.bits(rng.choice(candidates)))


def sample(name: str, form: Format, rng: random.Random) -> tuple[int, int, int, float]:
    """The bits of two arguments and of the rounded result, and how many ulps the true size is above that."""
    while True:
        x, y = argument(rng, form), argument(rng, form)
        try:
            operands = [x, y][: arity(name)]
            exact = FUNCTIONS[name](*map(Decimal, operands)) if all(map(form.is_normal, operands)) else Decimal(0)
        except DecimalException:
            continue
        if form.is_normal(float(exact)):
            bits = form.bits(float(exact))
            size = Decimal(abs(form.value(bits)))
            neighbour = Decimal(abs(form.value(bits + (1 if abs(exact) > size else -1))))
            return form.bits(x), form.bits(y), bits, float((abs(exact) - size) / abs(neighbour - size))


def case(name: str, form: Format, count: int) -> str:
    rng = random.Random(0)
    columns = zip(*(sample(name, form, rng) for _ in range(count)), strict=True)
    inputs = "".join(f"// input {n}: {' '.join(map(str, column))}\n" for n, column in enumerate(columns))
    template = (Path(__file__).parent / "precision.mlir.in").read_text()
    op = f"math.{name} {', '.join(['%x', '%y'][: arity(name)])}"
    words = {"COUNT": count, "FLOAT": form.name, "BITS": f"i{form.width}", "FUNCTION": op}
    return inputs + re.sub("|".join(words), lambda word: str(words[word[0]]), template)


def largest_error(name: str, form: Format, count: int, folder: str) -> float:
    path = Path(folder, f"{name}-{form.name}.mlir")
    path.write_text(case(name, form, count))
    run = subprocess.run(["spirvify", "check", path, "--target", form.target], capture_output=True, text=True)
    if run.returncode == 0:
        return 0.0
    reported = re.search(r"Vulkan (\S+), expected 0", run.stdout)
    return float(reported[1]) if reported else sys.exit(run.stdout + run.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=500)
    parser.add_argument("functions", nargs="*", default=FUNCTIONS)
    options = parser.parse_args()
    print("| function | f16 | f32 | f64 |\n| --- | --- | --- | --- |")
    failures = []
    with tempfile.TemporaryDirectory() as folder:
        for name in options.functions:
            errors = [largest_error(name, form, options.samples, folder) for form in FORMATS]
            print(f"| `{name}` | {' | '.join(f'{error:.2f}' for error in errors)} |", flush=True)
            if errors[0] > HALF_BOUND or max(errors) > BOUNDS.get(name, DEFAULT_BOUND):
                failures.append(name)
    sys.exit(f"over the bound: {', '.join(failures)}" if failures else 0)


if __name__ == "__main__":
    main()
