"""Cases for the float ops."""

import itertools
import random
from collections.abc import Iterator

from kernel import Kernel, width
from reference import FUNCTIONS, arity

BYTE_FORMATS = ["f8E5M2", "f8E4M3", "f8E3M4", "f8E4M3FN", "f8E5M2FNUZ", "f8E4M3FNUZ", "f8E4M3B11FNUZ"]
FINITE_FORMATS = ["f6E2M3FN", "f6E3M2FN", "f4E2M1FN"]
DIGITS = {"f16": 11, "bf16": 8, "f32": 24, "f64": 53}


def only(capability: str) -> str:
    """A target that has a float type but not the integer of its width."""
    triple = f"#spirv.vce<v1.3, [Shader, {capability}], [SPV_KHR_storage_buffer_storage_class]>"
    return f"spirv.target_env = #spirv.target_env<{triple}, #spirv.resource_limits<>>"


def from_bits(k: Kernel, word: str, t: str) -> str:
    integer = f"i{width(t)}"
    return k.cast("bitcast", k.cast("trunci", word, "i32", integer), integer, t)


def binary(k: Kernel, op: str, a: str, b: str, t: str) -> str:
    """On 8-bit floats the CPU's remf rounds its quotient to nearest, and its minnumf lets a signalling NaN win."""
    result = k.op(f"arith.{op}", t, a, b)
    if t not in BYTE_FORMATS or op not in ["remf", "minnumf", "maxnumf"]:
        return result
    wide = k.op(f"arith.{op}", "f32", k.cast("extf", a, t, "f32"), k.cast("extf", b, t, "f32"))
    return k.unlike_cpu(result, k.cast("truncf", wide, "f32", t), t)


def add_binary_ops(k: Kernel, a: str, b: str, t: str) -> None:
    for op in ["addf", "subf", "mulf", "divf", "remf", "minimumf", "maximumf"]:
        k.store_bits(binary(k, op, a, b, t), t, op)
    for op in ["minnumf", "maxnumf"]:
        k.store(binary(k, op, a, b, t), t, op)
    for predicate in ["olt", "oeq", "uge"]:
        k.store(k.op(f"arith.cmpf {predicate},", t, a, b), "i1", predicate)


def every_pair(t: str) -> Kernel:
    k = Kernel(rows=2**16, header=["tolerance: 0", "targets: full base" if t == "f8E4M3FN" else "targets: base"])
    row = k.row_number()
    add_binary_ops(k, from_bits(k, row, t), from_bits(k, k.op("arith.shrui", "i32", row, k.constant(8, "i32")), t), t)
    return k


def add_narrowing(k: Kernel, row: str, t: str, wide: str) -> None:
    """The row is the top 16 bits of an f32. Adding to it reaches each tie and both of its neighbours."""
    top = k.op("arith.shli", "i32", row, k.constant(16, "i32"))
    for low in {"f16": [0x0FFF, 0x1000, 0x1001, 0x3000], "bf16": [0x7FFF, 0x8000, 0x8001]}.get(t, [-1, 0, 1]):
        value = k.cast("bitcast", k.op("arith.addi", "i32", top, k.constant(low, "i32")), "i32", "f32")
        value = k.flushed(value, "f32")
        if t == "f8E8M0FNU":
            value = k.op("arith.maxnumf", "f32", k.op("math.absf", "f32", value), k.constant("1.0e-37", "f32"))
        if t in FINITE_FORMATS:
            value = k.op("arith.maxnumf", "f32", value, k.constant(-1000.0, "f32"))
            value = k.op("arith.minnumf", "f32", value, k.constant(1000.0, "f32"))
        value = k.cast("extf", value, "f32", wide)
        if (t, wide) == ("f16", "f64"):
            # Just off the f32, so that rounding through one, as the CPU does for bf16, would be wrong at the ties.
            value = k.op("arith.mulf", wide, value, k.constant(f"{1 + (-1) ** (low >> 13) * 2**-40:.15f}", wide))
        k.store_bits(k.cast("truncf", value, wide, t), t, f"truncf with {low:#x}")


def every_pattern(t: str, wide: str) -> Kernel:
    k = Kernel(rows=2**16, header=["tolerance: 0", "targets: full base"])
    row = k.row_number()
    # The CPU extends this format's NaN to infinity.
    value = from_bits(k, k.op("arith.remui", "i32", row, k.constant(255, "i32")) if t == "f8E8M0FNU" else row, t)
    k.store(value, t, "bitcast")
    if t != "f8E8M0FNU":
        k.store_bits(k.op("arith.negf", t, value), t, "negf")
    k.store(k.cast("extf", value, t, "f32"), "f32", "extf")
    if wide == "f64":
        k.store_bits(k.cast("extf", k.flushed(value, t), t, wide), wide, "extf")
    add_narrowing(k, row, t, wide)
    if wide == "f32" and width(t) == 16:
        add_integer_casts(k, row, value, t)
    return k


def add_integer_casts(k: Kernel, row: str, value: str, t: str) -> None:
    size = k.op("math.absf", t, value)
    fits = k.op("arith.cmpf olt,", t, size, k.constant("65504.0" if t == "f16" else "2147483648.0", t))
    for op, operand in [("fptosi", value), ("fptoui", size)]:
        k.store(k.cast(op, k.select(fits, operand, k.constant(0.0, t), t), t, "i32"), "i32", op)
    for op in ["sitofp", "uitofp"]:
        k.store_bits(k.cast(op, k.cast("trunci", row, "i32", "i16"), "i16", t), t, op)


def edge_bits(t: str, count: int, seed: int) -> list[str]:
    """Zeros, infinities, NaN, the ends of the range, numbers near 1 and numbers of any size."""
    rng, fraction_bits = random.Random(seed), DIGITS[t] - 1
    top = 2 ** (width(t) - DIGITS[t]) - 1

    def bits() -> int:
        near_one = top // 2 + rng.randint(-4, 10)
        exponent = rng.choice([0, 2, top - 1, top, *[near_one] * 8, *[rng.randrange(top)] * 4])
        fraction = rng.getrandbits(fraction_bits)
        short = fraction & -(2 ** rng.randrange(fraction_bits))
        fraction = rng.choice([0, 1, 2**fraction_bits - 1, short, short, fraction, fraction])
        return rng.getrandbits(1) << (width(t) - 1) | exponent << fraction_bits | fraction

    return [hex(bits()) for _ in range(count)]


def edges(t: str, lanes: int, attributes: str = "") -> Kernel:
    k, integer = Kernel(rows=4096, lanes=lanes, attributes=attributes), f"i{width(t)}"
    if t == "f64" and attributes:
        k.header.append("targets: base+Float64")
    a, b, c = (k.cast("bitcast", k.load(integer, edge_bits(t, 4096 * lanes, seed)), integer, t) for seed in range(3))
    a, b, c = (k.flushed(operand, t) for operand in (a, b, c))
    add_binary_ops(k, a, b, t)
    for op in ["absf", "floor", "ceil", "trunc", "round", "roundeven", "sqrt"]:
        k.store_bits(k.op(f"math.{op}", t, a), t, op)
    for op in ["isnan", "isfinite"]:
        k.store(k.op(f"math.{op}", t, a), "i1", op)
    k.store_bits(k.op("math.copysign", t, a, b), t, "copysign")
    # The CPU lowering of clampf exchanges its bounds.
    clamped = [k.emit(f"math.clampf {a} to [{bounds}] : {k.type(t)}") for bounds in [f"{b}, {c}", f"{c}, {b}"]]
    k.store_bits(k.unlike_cpu(clamped[0], clamped[1], t), t, "clampf")
    k.store_bits(k.op("math.fma", t, a, b, c), t, "fma")
    product = k.flushed(k.op("arith.mulf", t, a, b), t)
    k.store_bits(k.op("math.fma", t, a, b, k.op("arith.negf", t, product)), t, "fma that cancels")
    # No power of this base is subnormal on its way to a reciprocal.
    base = k.select(
        k.op("arith.cmpf olt,", t, k.op("math.absf", t, a), k.constant("0.001", t)), k.constant(0.0, t), a, t
    )
    for exponent in [k.load("i32", [str(n) for n in range(-6, 7)]), k.constant(-5, "i32")]:
        k.store_bits(k.emit(f"math.fpowi {base}, {exponent} : {k.type(t)}, {k.type('i32')}"), t, "fpowi")
    return k


def special_cases(t: str, tolerance: float, lanes: int, flags: str = "", attributes: str = "") -> Kernel:
    """Each result goes with its sign, because the comparison takes -0 for 0."""
    values = "0.3 0.5 0.9" if flags else "0 -0 1 -1 0.5 -0.5 2 -2 3 -3 1e-30 -1e-30 1000 -2001 3e38 -1e30 inf -inf nan"
    k = Kernel(rows=384, lanes=lanes, header=[f"tolerance: {tolerance}"], attributes=attributes)
    if t == "f64":
        k.header.append("targets: base+Float64" if attributes else "targets: full")
    x, y = (k.load(t, list(column)) for column in zip(*itertools.product(values.split(), repeat=2), strict=True))
    results = {op: k.emit(f"math.{op} {', '.join([x, y][: arity(op)])} {flags} : {k.type(t)}") for op in FUNCTIONS}
    both = k.emit(f"math.sincos {x} {flags} : {k.type(t)}", results=2)
    for op, result in (results | {"sincos 0": f"{both}#0", "sincos 1": f"{both}#1"}).items():
        k.store(result, t, op)
        # The CPU's expm1 is exp(x) - 1, which loses the sign of a tiny result.
        signed = k.unlike_cpu(result, x, t) if op == "expm1" else result
        sign = k.op("math.copysign", t, k.constant(1.0, t), signed)
        k.store(k.select(k.op("arith.cmpf uno,", t, result, result), result, sign, t), t, f"the sign of {op}")
    return k


def functions() -> Iterator[tuple[str, Kernel]]:
    yield "f32", special_cases("f32", 1e-6, 1)
    yield "f32x4", special_cases("f32", 1e-6, 4)
    yield "f32-fast", special_cases("f32", 1e-3, 1, flags="fastmath<fast>")
    yield "f64", special_cases("f64", 1e-15, 1)
    yield "f64x2-without-int64", special_cases("f64", 1e-15, 2, attributes=only("Float64"))


def byte_pairs() -> Iterator[tuple[str, Kernel]]:
    for t in BYTE_FORMATS:
        yield t, every_pair(t)


def casts() -> Iterator[tuple[str, Kernel]]:
    for t in ["f16", "bf16", *BYTE_FORMATS, "f8E8M0FNU", *FINITE_FORMATS]:
        yield t, every_pattern(t, "f32")
    for t in ["f16", "bf16"]:
        yield f"{t}-f64", every_pattern(t, "f64")


def exact() -> Iterator[tuple[str, Kernel]]:
    for t, lanes in [("f16", 1), ("bf16", 1), ("f32", 1), ("f32", 3), ("f64", 1)]:
        yield f"{t}x{lanes}", edges(t, lanes)
    yield "f16x2-without-int16", edges("f16", 2, only("Float16"))
    yield "f64x2-without-int64", edges("f64", 2, only("Float64"))
