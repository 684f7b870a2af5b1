"""Cases for the `complex` dialect."""

import itertools
import random
from collections.abc import Iterator

from kernel import Kernel

UNARY = ["neg", "conj", "sign", "sqrt", "rsqrt", "exp", "expm1", "log", "log1p", "sin", "cos", "tan", "tanh"]
BINARY = ["add", "sub", "mul", "div", "pow"]
SPECIAL = ["0", "-0", "1", "-1.25", "0.75", "inf", "-inf", "nan"]


def all_ops(part: str, header: list[str], parts: list[list[str]], ops: list[str]) -> Kernel:
    k, t = Kernel(rows=len(parts[0]), header=header), f"complex<{part}>"
    z, w = (k.op("complex.create", t, k.load(part, re), k.load(part, im)) for re, im in [parts[:2], parts[2:]])
    for op in ops:
        others = [] if op in UNARY else [k.load("i32", ["-2", "0", "3"])] if op == "powi" else [w]
        k.store(k.op(f"complex.{op}", t + (", i32" if op == "powi" else ""), z, *others), t, op)
    for op in ["re", "im", "abs", "angle"]:
        k.store(k.op(f"complex.{op}", t, z), part, op)
    for op in ["eq", "neq"]:
        k.store(k.op(f"complex.{op}", t, z, w), "i1", op)
    return k


def cases() -> Iterator[tuple[str, Kernel]]:
    rng = random.Random(0)
    ordinary = [[f"{rng.uniform(-2, 2)}" for _ in range(256)] for _ in range(4)]
    special = [list(column) for column in zip(*itertools.product(SPECIAL, repeat=4), strict=True)]
    yield "f32", all_ops("f32", ["tolerance: 2e-5"], ordinary, [*UNARY, *BINARY, "atan2", "powi"])
    yield "f64", all_ops("f64", ["tolerance: 1e-13", "targets: full"], ordinary, [*UNARY, *BINARY, "atan2", "powi"])
    # On the axes atan2 meets its branch cut, where the last bit of a square root decides between pi and -pi.
    yield "special", all_ops("f32", ["tolerance: 2e-5", "targets: base"], special, UNARY + BINARY)
