"""Prints an input that is at or past a limit. The argument names it."""

import sys


def function(body: str, arguments: str = "%m: memref<2xi32>") -> str:
    start = "%c0 = arith.constant 0 : index\n%x = memref.load %m[%c0] : memref<2xi32>\n%c = arith.trunci %x : i32 to i1"
    return f"func.func @main({arguments}) {{\n{start}\n{body}\nreturn\n}}"


def stored(value: str) -> str:
    return f"memref.store {value}, %m[%c0] : memref<2xi32>"


def nested(depth: int) -> str:
    return function("scf.if %c {\n" * depth + stored("%x") + "\n}" * depth)


def blocks(count: int) -> str:
    """A ladder of early exits, with an edge back from every tenth rung."""
    rungs = (
        f"^b{i}(%v{i}: i32):\n%w{i} = arith.addi %v{i}, %x : i32\n%t{i} = arith.trunci %w{i} : i32 to i1\n"
        f"cf.cond_br %t{i}, ^b{i + 1}(%w{i} : i32), ^b{i // 2 if i % 10 == 9 else count}(%w{i} : i32)"
        for i in range(count)
    )
    return function("\n".join(["cf.br ^b0(%x : i32)", *rungs, f"^b{count}(%last: i32):", stored("%last")]))


def signature(count: int) -> str:
    types, names = ", ".join(["i32"] * count), [f"%a{i}" for i in range(count)]
    helper = f"func.func private @f({', '.join(f'{name}: i32' for name in names)}) -> ({types})"
    call = f"%r:{count} = func.call @f({', '.join(['%x'] * count)}) : ({types}) -> ({types})\n{stored('%r#7')}"
    return f"{helper} {{\nreturn {', '.join(reversed(names))} : {types}\n}}\n{function(call)}"


def table(length: int) -> str:
    type_ = f"memref<{length}xi32>"
    lookup = f"%t = memref.get_global @t : {type_}\n%i = arith.index_cast %x : i32 to index\n"
    lookup += f"%y = memref.load %t[%i] : {type_}\n{stored('%y')}"
    return f"memref.global constant @t : {type_} = dense<{list(range(length))}>\n{function(lookup)}"


def lanes(count: int) -> str:
    type_ = f"vector<{count}xi32>"
    return function(
        f"%v = vector.broadcast %x : i32 to {type_}\n%w = arith.muli %v, %v : {type_}\n"
        f"%y = vector.reduction <xor>, %w : {type_} into i32\n{stored('%y')}"
    )


def sums(count: int) -> str:
    """Within the limits on lanes and on width, but not on both."""
    type_ = f"vector<{count}xi256>"
    lines = [
        f"%s = vector.step : vector<{count}xindex>",
        f"%v = arith.index_cast %s : vector<{count}xindex> to {type_}",
    ]
    lines += ["%w = arith.extsi %x : i32 to i256", f"%p0 = vector.broadcast %w : i256 to {type_}"]
    lines += [f"%p{i + 1} = arith.addi %p{i}, %v : {type_}" for i in range(50)]
    return function("\n".join(lines))


def width(bits: int) -> str:
    return function(f"%u = ub.poison : i{bits}\n%y = arith.muli %u, %u : i{bits}")


def long_float(bits: int) -> str:
    return function(f"%y = arith.sitofp %x : i32 to f{bits}")


def choices(count: int) -> str:
    """A memref that may be any of many buffers."""
    lines = ["%p0 = memref.alloc() : memref<2xi32>"]
    for i in range(count):
        lines += [
            f"%a{i} = memref.alloc() : memref<2xi32>",
            f"%p{i + 1} = arith.select %c, %p{i}, %a{i} : memref<2xi32>",
        ]
    return function("\n".join([*lines, f"%y = memref.load %p{count}[%c0] : memref<2xi32>", stored("%y")]))


def doubling(depth: int) -> str:
    """Each function is inlined twice into the one before."""
    type_ = "(memref<2xi32>) -> memref<2xi32>"
    calls = [f"%n = call @f{i + 1}(%m) : {type_}\n%r = call @f{i + 1}(%n) : {type_}\nreturn %r" for i in range(depth)]
    helpers = (
        f"func.func private @f{i}(%m: memref<2xi32>) -> memref<2xi32> {{\n{body} : memref<2xi32>\n}}"
        for i, body in enumerate([*calls, "return %m"])
    )
    return "\n".join([*helpers, function(f"%r = call @f0(%m) : {type_}")])


def copiers(count: int) -> str:
    """Functions that are each within the limits."""
    type_, buffer = "vector<65536xi32>", "memref<2x65536xi32>"
    body = (
        f"%c0 = arith.constant 0 : index\n%v = vector.load %m[%i, %c0] : {buffer}, {type_}\n"
        f"vector.store %v, %m[%c0, %c0] : {buffer}, {type_}\nreturn"
    )
    return "\n".join(f"func.func @f{i}(%m: {buffer}, %i: index) {{\n{body}\n}}" for i in range(count))


def carried(count: int) -> str:
    """Each choice takes a variable for each of its fragments."""
    type_ = "vector<65536xi32>"
    choice = f"scf.if %c -> {type_} {{\nscf.yield %v : {type_}\n}} else {{\nscf.yield %v : {type_}\n}}"
    return function("\n".join([f"%v = vector.broadcast %x : i32 to {type_}", *[choice] * count]))


def bindings(count: int) -> str:
    arguments = ", ".join(f"%a{i}: f32" for i in range(100))
    size = "attributes {known_block_size = array<i32: 1, 1, 1>}"
    functions = (f"gpu.func @k{i}({arguments}) kernel {size} {{\ngpu.return\n}}" for i in range(count // 100))
    return "\n".join(["gpu.module @kernels {", *functions, "}"])


def long_block(length: int) -> str:
    """Some values are used far on: by an op, inside a loop, and by the terminator."""
    steps = (f"%v{i + 1} = arith.{'addi' if i % 2 else 'muli'} %v{i}, %v{i // 2} : i32" for i in range(length))
    loop = (
        f"%r = scf.for %i = %v0 to %end step %one iter_args(%s = %v{length}) -> i32 : i32 {{\n"
        f"%t = arith.xori %s, %v{length - 1100} : i32\nscf.yield %t : i32\n}}"
    )
    start = "%one = arith.constant 1 : i32\n%v0 = arith.shrui %x, %one : i32\n%end = arith.addi %v0, %one : i32"
    branch = f"cf.br ^last(%v{length - 1200} : i32)\n^last(%z: i32):\n%y = arith.subi %r, %z : i32"
    return function("\n".join([start, *steps, loop, branch, stored("%y")]))


def kernels(count: int) -> str:
    """Enough for several batches, all with the same built-in and routine, and each with its own memory."""
    shared = "memref<4xf32, 3>"
    body = (
        f"%t = gpu.thread_id x\n%x = memref.load %m[%t] : memref<4xf32>\n%y = math.sin %x : f32\n"
        f"%s = memref.alloc() : {shared}\nmemref.store %y, %s[%t] : {shared}\ngpu.return"
    )
    size = "attributes {known_block_size = array<i32: 4, 1, 1>}"
    functions = (f"gpu.func @k{i}(%m: memref<4xf32>) kernel {size} {{\n{body}\n}}" for i in range(count))
    return "\n".join(["gpu.module @kernels {", *functions, "}"])


print(globals()[sys.argv[1]](int(sys.argv[2])))
