"""Statements that compute one value from others. None has undefined behaviour."""

from body import WIDTHS, Body, Type, Value, joined, spell

COMBINERS = ("add", "mul", "and", "or", "xor", "minsi", "maxsi", "minui", "maxui")
PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")


def arithmetic(b: Body) -> Value:
    op = b.random.choice(("addi", "subi", "muli", "andi", "ori", "xori", "minsi", "maxsi", "minui", "maxui"))
    left = b.any_value()
    return b.binary(op, left, b.value(left.type))


def division(b: Body) -> Value:
    left = b.resize(b.any_value(), b.random.choice(WIDTHS[1:]))
    # Even and not zero, so never -1 either.
    even = b.binary("andi", b.value(left.type), b.constant(left.type, [b.random.choice((-2, 30))]))
    divisor = b.binary("ori", even, b.constant(left.type, [2]))
    # Past 64 bits, the CPU's floordivsi is wrong.
    flooring = "floordivsi" if left.type.width <= 64 else "divsi"
    return b.binary(b.random.choice(("divsi", "divui", "remsi", "remui", flooring, "ceildivui")), left, divisor)


def shift(b: Body) -> Value:
    left = b.resize(b.any_value(), b.random.choice(WIDTHS[1:]))
    amount = b.binary("andi", b.value(left.type), b.constant(left.type, [2 ** (left.type.width.bit_length() - 1) - 1]))
    return b.binary(b.random.choice(("shli", "shrsi", "shrui")), left, amount)


def bit_count(b: Body) -> Value:
    # The CPU does not count the zeros of a vector of several dimensions.
    value = b.value(Type(b.random.choice(WIDTHS), b.any_value().type.shape[-1:]))
    return b.define(value.type, f"math.{b.random.choice(('ctlz', 'cttz', 'ctpop'))} {value} : {value.type}")


def choice(b: Body) -> Value:
    x = b.any_value()
    compared = b.value(b.random.choice((x.type.of(b.random.choice(WIDTHS)), Type(32))))
    test = f"arith.cmpi {b.random.choice(PREDICATES)}, {compared}, {b.value(compared.type)} : {compared.type}"
    condition = b.define(compared.type.of(1), test)
    return b.define(x.type, f"arith.select {condition}, {x}, {b.value(x.type)} : {condition.type}, {x.type}")


def float_detour(b: Body) -> Value:
    """Bytes keep every step finite, in every format."""
    x = b.resize(b.any_value(), 8)
    floats = spell(x.type.shape, b.random.choice(("f16", "bf16", "f32")))
    first, second = (b.let(f"arith.sitofp {side} : {x.type} to {floats}") for side in (x, b.value(x.type)))
    product = b.let(f"arith.mulf {first}, {second} : {floats}")
    result = b.let(f"arith.{b.random.choice(('addf', 'subf', 'maximumf', 'minnumf'))} {product}, {first} : {floats}")
    return b.define(x.type.of(32), f"arith.fptosi {result} : {floats} to {x.type.of(32)}")


def any_vector(b: Body, rank: int = 1) -> Value:
    while len((value := b.any_value() if b.random.random() < 0.8 else b.value(b.any_type())).type.shape) < rank:
        pass
    return value


def broadcast(b: Body) -> Value:
    type_ = any_vector(b).type
    shape = type_.shape[b.random.randint(0, len(type_.shape)) :]
    source = b.value(Type(type_.width, tuple(b.random.choice((1, size, size)) for size in shape)))
    return b.define(type_, f"vector.broadcast {source} : {source.type} to {type_}")


def transpose(b: Body) -> Value:
    x = any_vector(b, 2)
    order = b.random.sample(range(len(x.type.shape)), len(x.type.shape))
    type_ = Type(x.type.width, tuple(x.type.shape[dimension] for dimension in order))
    return b.define(type_, f"vector.transpose {x}, {order} : {x.type} to {type_}")


def reshape(b: Body) -> Value:
    x = any_vector(b)
    rows = b.random.choice([size for size in range(1, x.type.lanes + 1) if x.type.lanes % size == 0])
    type_ = Type(x.type.width, (rows, x.type.lanes // rows) if rows > 1 else (x.type.lanes,))
    return b.define(type_, f"vector.shape_cast {x} : {x.type} to {type_}")


def extract_or_insert(b: Body) -> Value:
    x = any_vector(b)
    position = [str(b.random.randrange(size)) for size in x.type.shape[: b.random.randint(1, len(x.type.shape))]]
    # The CPU takes a run-time position only for a lane, and LLVM miscompiles it for odd widths.
    if len(position) == len(x.type.shape) and x.type.width in (8, 16, 32, 64):
        position[-1] = b.index(x.type.shape[-1])
    part = Type(x.type.width, x.type.shape[len(position) :])
    if b.random.random() < 0.5:
        return b.define(part, f"vector.extract {x}[{joined(position)}] : {part} from {x.type}")
    return b.define(x.type, f"vector.insert {b.value(part)}, {x}[{joined(position)}] : {part} into {x.type}")


def strided_slice(b: Body) -> Value:
    x = any_vector(b)
    sizes = [b.random.randint(1, size) for size in x.type.shape]
    offsets = [b.random.randint(0, whole - size) for whole, size in zip(x.type.shape, sizes, strict=True)]
    part, common = Type(x.type.width, tuple(sizes)), f"offsets = {offsets}, strides = {[1] * len(sizes)}"
    if b.random.random() < 0.5:
        return b.define(part, f"vector.extract_strided_slice {x} {{{common}, sizes = {sizes}}} : {x.type} to {part}")
    return b.define(x.type, f"vector.insert_strided_slice {b.value(part)}, {x} {{{common}}} : {part} into {x.type}")


def shuffle(b: Body) -> Value:
    x = any_vector(b)
    mask = [b.random.randrange(2 * x.type.shape[0]) for _ in range(b.random.randint(1, 6))]
    type_ = Type(x.type.width, (len(mask), *x.type.shape[1:]))
    return b.define(type_, f"vector.shuffle {x}, {b.value(x.type)} {mask} : {x.type}, {x.type}")


def bitcast(b: Body) -> Value:
    x = b.resize(any_vector(b), b.random.choice((8, 16, 32, 64)))
    bits = x.type.shape[-1] * x.type.width
    width = b.random.choice(
        [width for width in (8, 16, 32, 64) if bits % width == 0 and bits // width <= 24] or [x.type.width]
    )
    type_ = Type(width, (*x.type.shape[:-1], bits // width))
    return b.define(type_, f"vector.bitcast {x} : {x.type} to {type_}")


def multi_reduction(b: Body) -> Value:
    x = any_vector(b)
    rank = len(x.type.shape)
    folded = sorted(b.random.sample(range(rank), b.random.randint(1, rank)))
    type_ = Type(x.type.width, tuple(size for dimension, size in enumerate(x.type.shape) if dimension not in folded))
    kind = b.random.choice(COMBINERS)
    return b.define(type_, f"vector.multi_reduction <{kind}>, {x}, {b.value(type_)} {folded} : {x.type} to {type_}")


def contract(b: Body) -> Value:
    sizes = {name: b.random.randint(1, 5) for name in "mnk"}
    width = b.random.choice((8, 32, 64))
    maps = [b.random.choice((pair, pair[::-1])) for pair in ("mk", "kn", "mn")]
    operands = [b.value(Type(width, tuple(sizes[name] for name in names))) for names in maps]
    spelled = joined([f"affine_map<(m, n, k) -> ({joined(names)})>" for names in maps])
    traits = f'indexing_maps = [{spelled}], iterator_types = ["parallel", "parallel", "reduction"]'
    left, right, result = (operand.type for operand in operands)
    return b.define(result, f"vector.contract {{{traits}}} {joined(operands)} : {left}, {right} into {result}")


STATEMENTS = (
    *(arithmetic,) * 3,
    *(division, shift, bit_count, choice, float_detour, broadcast, transpose, reshape),
    *(extract_or_insert, strided_slice, shuffle, bitcast, multi_reduction, contract),
)
