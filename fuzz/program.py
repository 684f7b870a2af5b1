"""Whole programs: statements inside calls, loops and graphs of branches."""

from collections.abc import Callable, Sequence
from random import Random

import buffers
import computation
from body import CHECKSUMS, Body, Buffer, Type, Value, joined

Statement = Callable[[Body], Value | list[Value] | None]

ARGUMENTS = {
    "%a": Buffer(32, (5, 7)),
    "%b": Buffer(32, (3, 9)),
    "%c": Buffer(8, (4, 9)),
    "%d": Buffer(16, (3, 5)),
    "%e": Buffer(64, (3, 4)),
}
SUMS = f"memref<{CHECKSUMS}xi32>"
DEEPEST = 3
MOST_HELPERS = 3
I32 = Type(32)


def statements(b: Body, most: int) -> None:
    kinds: list[Statement] = [*computation.STATEMENTS, *buffers.READING]
    kinds += buffers.WRITING if b.may_store else ()
    kinds += NESTING if b.depth < DEEPEST else ()
    for _ in range(b.random.randint(1, most)):
        made = b.random.choice(kinds)(b)
        for value in [made] if isinstance(made, Value) else made or []:
            b.values.append(value)
            if b.may_store and b.random.random() < 0.6:
                b.observe(value)


def any_types(b: Body) -> list[Type]:
    return [b.any_value().type for _ in range(b.random.randint(1, 3))]


def typed(values: Sequence[Value]) -> str:
    return f"{joined(values)} : {joined([value.type for value in values])}"


def parameters(values: Sequence[Value]) -> str:
    return joined([f"{value}: {value.type}" for value in values])


def yielding(b: Body, types: Sequence[Type], arguments: Sequence[Value] = ()) -> None:
    with b.scope(arguments):
        statements(b, 3)
        b.line(f"scf.yield {typed([b.value(type_) for type_ in types])}")


def if_else(b: Body) -> list[Value]:
    types = any_types(b)
    results = b.declare(types)
    b.line(f"{joined(results)} = scf.if {b.value(Type(1))} -> ({joined(types)}) {{")
    yielding(b, types)
    b.line("} else {")
    yielding(b, types)
    b.line("}")
    return results


def switch(b: Body) -> list[Value]:
    types = any_types(b)
    results = b.declare(types)
    b.line(f"{joined(results)} = scf.index_switch {b.index(4)} -> {joined(types)} case 2 {{")
    for label in ("} case 0 {", "} default {", "}"):
        yielding(b, types)
        b.line(label)
    return results


def for_loop(b: Body) -> list[Value]:
    """It also swaps two views."""
    types, (first, second, view) = any_types(b), buffers.pair_of_windows(b)
    results, carried, (front, back) = b.declare(types), b.declare(types), (b.name(), b.name())
    initial = joined([f"{argument} = {b.value(argument.type)}" for argument in carried])
    bounds = (
        f"{b.name()} = {b.index(3)} to {b.index(6)} step {b.let(f'arith.constant {b.random.randint(1, 3)} : index')}"
    )
    last, all_types = b.name(), joined([*types, view, view])
    passed = f"iter_args({initial}, {front} = {first}, {back} = {second})"
    b.line(f"{joined([*results, last, b.name()])} = scf.for {bounds} {passed} -> ({all_types}) {{")
    with b.scope(carried):
        b.buffers[front] = view
        statements(b, 3)
        b.line(
            f"scf.yield {joined([*(b.value(type_) for type_ in types), back, front])} : {joined([*types, view, view])}"
        )
    b.line("}")
    b.buffers[last] = view
    return results


def while_loop(b: Body) -> list[Value]:
    before, after = b.declare([I32, *any_types(b)]), b.declare([I32, *any_types(b)])
    results = b.declare([value.type for value in after])
    initial = [b.binary("andi", b.value(I32), b.constant(I32, [3])), *(b.value(value.type) for value in before[1:])]
    signature = f"({joined([value.type for value in before])}) -> ({joined([value.type for value in after])})"
    passed = joined([f"{argument} = {value}" for argument, value in zip(before, initial, strict=True)])
    b.line(f"{joined(results)} = scf.while ({passed}) : {signature} {{")
    with b.scope(before):
        statements(b, 2)
        more = b.let(f"arith.cmpi sgt, {before[0]}, {b.constant(I32, [0])} : i32")
        b.line(f"scf.condition({more}) {typed([before[0], *(b.value(value.type) for value in after[1:])])}")
    b.line(f"}} do {{ ^bb0({parameters(after)}):")
    with b.scope(after):
        statements(b, 2)
        left = b.binary("subi", after[0], b.constant(I32, [1]))
        b.line(f"scf.yield {typed([left, *(b.value(value.type) for value in before[1:])])}")
    b.line("}")
    return results


def parallel(b: Body) -> list[Value]:
    types, point, one = any_types(b), [b.name(), b.name()], b.let("arith.constant 1 : index")
    results, initial = b.declare(types), [b.value(type_) for type_ in types]
    bounds = f"({b.index(2)}, {b.index(2)}) to ({b.index(4)}, {b.index(5)}) step ({one}, {one})"
    start = f"init ({joined(initial)}) -> ({joined(types)})"
    b.line(f"{joined(results)} = scf.parallel ({joined(point)}) = {bounds} {start} {{")
    with b.scope(may_store=False):
        b.values += [b.define(I32, f"arith.index_cast {counter} : index to i32") for counter in point]
        statements(b, 3)
        ops = [b.random.choice(("addi", "xori", "maxsi", "minui")) for _ in types]
        regions = [
            f"{{ ^bb0(%l: {t}, %r: {t}): %x = arith.{op} %l, %r : {t} scf.reduce.return %x : {t} }}"
            for op, t in zip(ops, types, strict=True)
        ]
        b.line(f"scf.reduce({typed([b.value(type_) for type_ in types])}) {joined(regions)}")
    b.line("}")
    return results


def graph(b: Body) -> list[Value]:
    """Any edges among a few blocks. Each block's first argument counts down, and a backward edge needs some left."""
    blocks = [b.declare([I32, *any_types(b)]) for _ in range(b.random.randint(2, 7))]
    results = b.declare([value.type for value in blocks[-1]])
    b.line(f"{joined(results)} = scf.execute_region -> ({joined([value.type for value in results])}) {{")

    def edge(target: int, fuel: Value) -> str:
        return f"^b{target}({typed([fuel, *(b.value(value.type) for value in blocks[target][1:])])})"

    with b.scope():
        fuel = b.constant(I32, [b.random.randint(2, 9)])
        b.line(f"cf.cond_br {b.value(Type(1))}, {edge(0, fuel)}, {edge(b.random.randrange(len(blocks)), fuel)}")
    for number, arguments in enumerate(blocks):
        b.line(f"^b{number}({parameters(arguments)}):")
        with b.scope(arguments):
            statements(b, 1)
            b.line(
                f"scf.yield {typed(arguments)}"
                if arguments is blocks[-1]
                else branch(b, number, len(blocks), arguments[0], edge)
            )
    b.line("}")
    return results


def branch(b: Body, number: int, count: int, fuel: Value, edge: Callable[[int, Value], str]) -> str:
    left = b.binary("subi", fuel, b.constant(I32, [1]))
    forward = edge(b.random.choice((number + 1, b.random.randrange(number + 1, count))), left)
    if b.random.random() < 0.2:
        return f"cf.br {forward}"
    has_fuel = b.define(Type(1), f"arith.cmpi sgt, {left}, {b.constant(I32, [0])} : i32")
    if b.random.random() < 0.7:
        condition = b.binary("andi", has_fuel, b.value(Type(1)))
        return f"cf.cond_br {condition}, {edge(b.random.randrange(count), left)}, {forward}"
    low_bits = b.binary("andi", b.value(I32), b.constant(I32, [3]))
    key = b.let(f"arith.select {has_fuel}, {low_bits}, {b.constant(I32, [-1])} : i32")
    cases = joined([f"{case}: {edge(b.random.randrange(count), left)}" for case in (0, 1, 3)])
    return f"cf.switch {key} : i32, [default: {forward}, {cases}]"


def call(b: Body) -> list[Value] | None:
    """A new helper, called twice with other views."""
    if len(b.helpers) >= MOST_HELPERS or not b.may_store:
        return None
    inputs, outputs, (first, second, view) = [I32, *any_types(b)], any_types(b), buffers.pair_of_windows(b)
    number, helper = len(b.helpers), Body(b.random, b.helpers)
    b.helpers.append("")
    helper.values, helper.buffers, helper.depth = helper.declare(inputs), {"%view": view}, 1
    taken = f"%sums: {SUMS}, %view: {view}, {parameters(helper.values)}"
    header = f"func.func private @helper{number}({taken}) -> ({joined(outputs)}) {{"
    signature = f"({joined([SUMS, view, *inputs])}) -> ({joined(outputs)})"
    statements(helper, 4)
    helper.line(f"return {typed([helper.value(type_) for type_ in outputs])}")
    b.helpers[number] = "\n".join([header, *helper.lines, "}"])
    results: list[Value] = []
    for buffer in (first, second):
        arguments, made = joined([b.value(type_) for type_ in inputs]), b.declare(outputs)
        b.line(f"{joined(made)} = func.call @helper{number}(%sums, {buffer}, {arguments}) : {signature}")
        results += made
    return results


NESTING: tuple[Statement, ...] = (if_else, switch, for_loop, while_loop, parallel, graph, call)


def program(seed: int) -> str:
    """A case for `spirvify check`. The seed alone decides it."""
    b = Body(Random(seed), [])
    b.buffers = dict(ARGUMENTS)
    zero = b.let("arith.constant 0 : index")
    for name, buffer in ARGUMENTS.items():
        b.values.append(b.define(Type(buffer.width), f"memref.load {name}[{zero}, {zero}] : {buffer}"))
    statements(b, 8)
    b.observe(b.values[-1])
    arguments = joined([f"{name}: {buffer}" for name, buffer in ARGUMENTS.items()])
    return "\n".join(
        [
            f"// Random program {seed}.",
            *b.helpers,
            f"func.func @main(%sums: {SUMS}, {arguments}) {{",
            *b.lines,
            "  return",
            "}",
            "",
        ]
    )
