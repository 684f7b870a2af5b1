"""Cases for the integer ops."""

import random
from collections.abc import Iterator

from kernel import Kernel, width

TOTAL = ["addi", "subi", "muli", "andi", "ori", "xori", "minsi", "maxsi", "minui", "maxui"]
DIVISIONS = ["divui", "remui", "ceildivui", "divsi", "remsi", "ceildivsi", "floordivsi"]
SHIFTS = ["shli", "shrui", "shrsi"]
PREDICATES = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]


def safe_divisor(k: Kernel, op: str, a: str, b: str, t: str) -> str:
    """Replaces a divisor that is zero, or that makes the quotient overflow."""
    is_unsafe = k.op("arith.cmpi eq,", t, b, k.constant(0, t))
    if op.endswith("si"):
        is_minimum = k.op("arith.cmpi eq,", t, a, k.constant(-(2 ** (width(t) - 1)), t))
        overflows = k.op("arith.andi", "i1", is_minimum, k.op("arith.cmpi eq,", t, b, k.constant(-1, t)))
        is_unsafe = k.op("arith.ori", "i1", is_unsafe, overflows)
    return k.select(is_unsafe, k.constant(1, t), b, t)


def floor_quotient(k: Kernel, a: str, b: str, t: str) -> str:
    """Beyond 64 bits the CPU lowering of floordivsi adds 2^64 - 1 where it means -1."""
    remainder, zero = k.op("arith.remsi", t, a, b), k.constant(0, t)
    is_opposite = k.op("arith.cmpi slt,", t, k.op("arith.xori", t, a, b), zero)
    is_too_high = k.op("arith.andi", "i1", is_opposite, k.op("arith.cmpi ne,", t, remainder, zero))
    return k.op("arith.subi", t, k.op("arith.divsi", t, a, b), k.cast("extui", is_too_high, "i1", t))


def add_binary_ops(k: Kernel, a: str, b: str, t: str) -> None:
    amount = k.op("arith.remui", t, b, k.constant(width(t), t))
    for op in TOTAL + DIVISIONS + SHIFTS:
        right = safe_divisor(k, op, a, b, t) if op in DIVISIONS else amount if op in SHIFTS else b
        result = k.op(f"arith.{op}", t, a, right)
        if op == "floordivsi" and width(t) > 64:
            result = k.unlike_cpu(result, floor_quotient(k, a, right, t), t)
        k.store(result, t, op)
    for predicate in PREDICATES:
        k.store(k.op(f"arith.cmpi {predicate},", t, a, b), "i1", predicate)
    for op in ["mulsi_extended", "mului_extended"]:
        halves = k.op(f"arith.{op}", t, a, b, results=2)
        k.store(f"{halves}#0", t, op)
        k.store(f"{halves}#1", t, op)
    k.store(k.emit(f"arith.addui_extended {a}, {b} : {k.type(t)}, {k.type('i1')}", 2) + "#1", "i1", "carry")
    k.store(k.op("math.ipowi", t, k.op("arith.ori", t, a, k.constant(1, t)), b), t, "ipowi")


def add_unary_ops(k: Kernel, a: str, t: str) -> None:
    for op in ["absi", "ctpop", "ctlz", "cttz"]:
        k.store(k.op(f"math.{op}", t, a), t, op)
    for op in ["extsi", "extui"]:
        k.store(k.cast(op, a, t, f"i{width(t) + 37}"), f"i{width(t) + 37}", op)
    for op, constant in [("divui", 8), ("remui", 8), ("divsi", 4), ("remsi", 7), ("muli", 5), ("shrsi", width(t) - 1)]:
        k.store(k.op(f"arith.{op}", t, a, k.constant(constant % 2 ** width(t) or 1, t)), t, f"{op} by {constant}")


def add_float_casts(k: Kernel, a: str, t: str, real: str) -> None:
    for to_float, back in [("sitofp", "fptosi"), ("uitofp", "fptoui")]:
        # The shift keeps the float finite, and the factor keeps it in the integer's range.
        small = k.op("arith.shrsi" if back == "fptosi" else "arith.shrui", t, a, k.constant(max(width(t) - 126, 0), t))
        # Beyond 128 bits the CPU lowering does not overflow to infinity.
        k.store(k.cast(to_float, small if width(t) > 128 and real == "f32" else a, t, real), real, to_float)
        fraction = k.op("arith.mulf", real, k.cast(to_float, small, t, real), k.constant(0.75, real))
        k.store(k.cast(back, fraction, real, t), t, back)


def every_pair(bits: int) -> Kernel:
    """Each operand is cut from a wider number, so that an emulated one has stray bits above it."""
    k, t = Kernel(rows=max(4**bits, 64)), f"i{bits}"
    row = k.row_number()
    stray = k.op("arith.muli", "i32", row, k.constant(0x3779 << 16, "i32"))
    pair = k.op("arith.ori", "i32", row, stray)
    a, b = (k.cast("trunci", x, "i32", t) for x in [pair, k.op("arith.shrui", "i32", pair, k.constant(bits, "i32"))])
    add_binary_ops(k, a, b, t)
    add_unary_ops(k, a, t)
    add_float_casts(k, a, t, "f32")
    return k


def edge_values(bits: int, count: int, seed: int) -> list[str]:
    """Numbers at and beside powers of two, halfway between floats, with limbs of all ones, and of any size."""
    rng = random.Random(seed)

    def value() -> int:
        power = 2 ** rng.choice([0, bits - 1, bits, *range(32, bits, 32), rng.randrange(bits)])
        tie = (2 ** rng.choice([24, 53]) + rng.choice([1, 3])) << rng.randrange(bits)
        limbs = sum(rng.choice([0, 1, 2**31, 2**32 - 1, rng.getrandbits(32)]) << at for at in range(0, bits, 32))
        size = rng.choice([power, power, tie, limbs, rng.getrandbits(rng.randint(1, bits))])
        return int(rng.choice([1, -1]) * size + rng.choice([0, 0, 1, -1]))

    return [hex(value() % 2**bits) for _ in range(count)]


def edges(bits: int, lanes: int, real: str | None) -> Kernel:
    k, t = Kernel(rows=2048 // lanes // 64 * 64, lanes=lanes), f"i{bits}"
    a, b = (k.load(t, edge_values(bits, 2048, seed)) for seed in [bits, -bits - 1000])
    if not real:
        add_binary_ops(k, a, b, t)
        add_unary_ops(k, a, t)
    add_float_casts(k, a, t, real or "f32")
    return k


def narrow() -> Iterator[tuple[str, Kernel]]:
    for bits in [3, 4, 8]:
        yield f"i{bits}", every_pair(bits)


def wide() -> Iterator[tuple[str, Kernel]]:
    for bits, lanes in [(16, 1), (24, 4), (32, 1), (33, 1), (64, 1), (64, 2), (65, 1), (128, 1), (256, 1)]:
        yield f"i{bits}x{lanes}", edges(bits, lanes, None)
    for bits, lanes in [(32, 1), (64, 1), (96, 3), (128, 1), (256, 1)]:
        yield f"i{bits}x{lanes}-f64", edges(bits, lanes, "f64")
