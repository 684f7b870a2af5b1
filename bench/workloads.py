"""The benchmark's inputs. Every value reaches a result or a store, so no op can be dropped as dead."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

Lines = Iterator[str]

TARGET = (
    "#spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>"
)
# In this order, no op of a chain folds with those before it.
INTEGER_OPS = ("arith.addi", "arith.muli", "arith.xori", "arith.subi", "arith.shli", "arith.maxsi", "arith.ori")
FLOAT_OPS = ("arith.addf", "arith.mulf", "arith.subf", "arith.divf")
TILE = "memref<8x8xf32, strided<[64, 1], offset: ?>>"
BUFFER = "memref<64x64xf32, #spirv.storage_class<StorageBuffer>>"


def steps(length: int, type_: str, ops: Sequence[str]) -> Lines:
    """Ops that each take the two values before them, starting from %v0 and %v1."""
    for i in range(length):
        yield f"  %v{i + 2} = {ops[i % len(ops)]} %v{i + 1}, %v{i} : {type_}"


def chain(name: str, length: int, type_: str, ops: Sequence[str]) -> Lines:
    yield f"func.func @{name}(%v0: {type_}, %v1: {type_}) -> {type_} {{"
    yield from steps(length, type_, ops)
    yield f"  return %v{length + 1} : {type_}\n}}"


def chains(count: int, length: int, type_: str, ops: Sequence[str]) -> Lines:
    for i in range(count):
        yield from chain(f"f{i}", length, type_, ops)


def one_chain(length: int) -> Lines:
    return chain("f", length, "i32", INTEGER_OPS)


def copies(template: str) -> Callable[[int], Lines]:
    """Repeats functions, with each $ in their names replaced by a number."""
    return lambda count: (template.replace("$", str(i)) for i in range(count))


def summed_vectors(count: int, lanes: int) -> Lines:
    """Upstream cannot return a long vector, so a sum keeps all of its lanes alive. It reorders any sum."""
    type_ = f"vector<{lanes}xf32>"
    for i in range(count):
        # One argument, because two of 1,000 lanes would pass SPIR-V's limit of 255 parameters.
        yield f"func.func @f{i}(%v0: {type_}) -> f32 {{\n  %v1 = arith.mulf %v0, %v0 : {type_}"
        yield from steps(20, type_, FLOAT_OPS)
        yield f"  %sum = vector.reduction <add>, %v21 fastmath<reassoc> : {type_} into f32\n  return %sum : f32\n}}"


BRANCHES = """func.func @f$(%a: f32, %b: f32, %n: i32) -> f32 {
  %limit = arith.constant 100 : i32
  %half = arith.constant 0.5 : f32
  %small = arith.cmpi slt, %n, %limit : i32
  %r = scf.if %small -> f32 {
    %x = arith.sitofp %n : i32 to f32
    %y = arith.mulf %x, %a : f32
    scf.yield %y : f32
  } else {
    %x = arith.mulf %b, %half : f32
    %y = arith.negf %x : f32
    scf.yield %y : f32
  }
  %less = arith.cmpf olt, %r, %a : f32
  %s = arith.select %less, %r, %b : f32
  return %s : f32
}"""

MATMUL = f"""func.func @f$(%a: {BUFFER}, %b: {BUFFER}, %c: {BUFFER}) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 64 : index
  scf.for %i = %c0 to %n step %c1 {{
    scf.for %j = %c0 to %n step %c1 {{
      %start = memref.load %c[%i, %j] : {BUFFER}
      %sum = scf.for %k = %c0 to %n step %c1 iter_args(%acc = %start) -> f32 {{
        %x = memref.load %a[%i, %k] : {BUFFER}
        %y = memref.load %b[%k, %j] : {BUFFER}
        %product = arith.mulf %x, %y : f32
        %next = arith.addf %acc, %product : f32
        scf.yield %next : f32
      }}
      memref.store %sum, %c[%i, %j] : {BUFFER}
    }}
  }}
  return
}}"""

DOT_PRODUCT = """func.func @f$(%a: vector<32xi32>, %b: vector<32xi32>) -> i32 {
  %products = arith.muli %a, %b : vector<32xi32>
  %sum = vector.reduction <add>, %products : vector<32xi32> into i32
  return %sum : i32
}"""

SEVERAL_RESULTS = """func.func @split$(%v: vector<10xf32>, %n: i32) -> (vector<10xf32>, i32) {
  %w = arith.mulf %v, %v : vector<10xf32>
  %m = arith.addi %n, %n : i32
  return %w, %m : vector<10xf32>, i32
}
func.func @f$(%v: vector<10xf32>, %n: i32) -> (vector<10xf32>, i32) {
  %a:2 = call @split$(%v, %n) : (vector<10xf32>, i32) -> (vector<10xf32>, i32)
  %b:2 = call @split$(%a#0, %a#1) : (vector<10xf32>, i32) -> (vector<10xf32>, i32)
  return %b#0, %b#1 : vector<10xf32>, i32
}"""

PARALLEL_SUM = f"""func.func @f$(%a: {BUFFER}, %start: f32) -> f32 {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 64 : index
  %sum = scf.parallel (%i, %j) = (%c0, %c0) to (%n, %n) step (%c1, %c1) init (%start) -> f32 {{
    %x = memref.load %a[%i, %j] : {BUFFER}
    scf.reduce(%x : f32) {{
    ^bb0(%l: f32, %r: f32):
      %s = arith.addf %l, %r : f32
      scf.reduce.return %s : f32
    }}
  }}
  return %sum : f32
}}"""


def long_vector(lanes: int) -> Lines:
    """In buffers, because SPIR-V limits the number of a function's parameters."""
    type_, buffer = f"vector<{lanes}xf32>", f"memref<2x{lanes}xf32, #spirv.storage_class<StorageBuffer>>"
    yield f"func.func @f(%a: {buffer}) {{"
    for i in (0, 1):
        yield f"  %c{i} = arith.constant {i} : index\n  %v{i} = vector.load %a[%c{i}, %c0] : {buffer}, {type_}"
    yield from steps(20, type_, FLOAT_OPS)
    yield f"  vector.store %v21, %a[%c0, %c0] : {buffer}, {type_}\n  return\n}}"


VIEWS = f"""func.func @f$(%a: memref<64x64xf32>, %b: memref<4096xf32>, %n: index) {{
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %square = memref.expand_shape %b [[0, 1]] output_shape [64, 64] : memref<4096xf32> into memref<64x64xf32>
  scf.for %i = %c0 to %n step %c8 {{
    %from = memref.subview %a[%i, %n] [8, 8] [1, 1] : memref<64x64xf32> to {TILE}
    %to = memref.subview %square[%n, %i] [8, 8] [1, 1] : memref<64x64xf32> to {TILE}
    %scratch = memref.alloca() : memref<8x8xf32>
    memref.copy %from, %scratch : {TILE} to memref<8x8xf32>
    memref.copy %scratch, %to : memref<8x8xf32> to {TILE}
  }}
  return
}}"""

CALLS_WITH_BUFFERS = f"""func.func private @bump$(%m: {TILE}, %i: index) -> (f32, index) {{
  %x = memref.load %m[%i, %i] : {TILE}
  %y = arith.addf %x, %x : f32
  memref.store %y, %m[%i, %i] : {TILE}
  return %x, %i : f32, index
}}
func.func @f$(%a: memref<64x64xf32>, %b: memref<9x64xf32>, %n: index) -> f32 {{
  %first = memref.subview %a[%n, %n] [8, 8] [1, 1] : memref<64x64xf32> to {TILE}
  %second = memref.subview %b[1, %n] [8, 8] [1, 1] : memref<9x64xf32> to {TILE}
  %x:2 = call @bump$(%first, %n) : ({TILE}, index) -> (f32, index)
  %y:2 = call @bump$(%second, %x#1) : ({TILE}, index) -> (f32, index)
  return %y#0 : f32
}}"""


def branch_graph(blocks: int) -> Lines:
    """Early exits, diamonds, loops in loops and jumps into them."""
    yield "func.func @f(%x: i32) -> i32 {\n  cf.br ^b0(%x : i32)"
    for i in range(blocks):
        other = (blocks, i + 2, i - 1, i + 3, i - 4, i // 100 * 100)[i % 6]
        yield f"^b{i}(%v{i}: i32):\n  %w{i} = arith.muli %v{i}, %x : i32\n  %t{i} = arith.cmpi slt, %w{i}, %x : i32"
        yield f"  cf.cond_br %t{i}, ^b{i + 1}(%w{i} : i32), ^b{min(other, blocks)}(%v{i} : i32)"
    yield f"^b{blocks}(%r: i32):\n  return %r : i32\n}}"


def masked_transfer(rows: int) -> Lines:
    type_, buffer = f"vector<{rows}x16xf32>", "memref<?x?xf32>"
    yield f"""func.func @f(%a: {buffer}, %b: {buffer}, %i: index, %n: index, %padding: f32) {{
  %mask = vector.create_mask %n, %n : vector<{rows}x16xi1>
  %v = vector.transfer_read %a[%i, %i], %padding, %mask : {buffer}, {type_}
  vector.transfer_write %v, %b[%i, %i], %mask : {type_}, {buffer}
  return
}}"""


def contraction(rows: int) -> Lines:
    tall, square, buffer = f"vector<{rows}x32xf32>", "vector<32x32xf32>", f"memref<{max(rows, 32)}x32xf32>"
    maps = ", ".join(f"affine_map<(m, n, k) -> ({results})>" for results in ("m, k", "k, n", "m, n"))
    yield f"""func.func @f(%a: {buffer}, %b: {buffer}) {{
  %c0 = arith.constant 0 : index
  %x = vector.load %a[%c0, %c0] : {buffer}, {tall}
  %y = vector.load %b[%c0, %c0] : {buffer}, {square}
  %z = vector.contract {{indexing_maps = [{maps}], iterator_types = ["parallel", "parallel", "reduction"]}}
    %x, %y, %x : {tall}, {square} into {tall}
  vector.store %z, %a[%c0, %c0] : {buffer}, {tall}
  return
}}"""


@dataclass(frozen=True)
class Workload:
    name: str
    generate: Callable[[int], Lines]
    count: int
    """What `generate` is given at the normal size: a number of functions, ops or lanes."""
    upstream_converts: bool = True

    def write(self, path: Path, size: float) -> None:
        with path.open("w") as file:
            print(f"module attributes {{spirv.target_env = {TARGET}}} {{", file=file)
            for line in self.generate(max(1, round(self.count * size))):
                print(line, file=file)
            print("}", file=file)


WORKLOADS = (
    Workload("scalar-integer", partial(chains, length=100, type_="i32", ops=INTEGER_OPS), 1000),
    Workload("scalar-float", partial(chains, length=100, type_="f32", ops=FLOAT_OPS), 1000),
    Workload("emulated-i8", partial(chains, length=100, type_="i8", ops=INTEGER_OPS), 1000),
    Workload("emulated-i64", partial(chains, length=100, type_="i64", ops=INTEGER_OPS), 200, upstream_converts=False),
    Workload("scalar-branches", copies(BRANCHES), 4000),
    Workload("one-huge-function", one_chain, 100_000),
    Workload("tiny-functions", partial(chains, length=2, type_="i32", ops=INTEGER_OPS), 20_000),
    Workload("buffer-loops", copies(MATMUL), 2000),
    Workload("vector-4", partial(summed_vectors, lanes=4), 4000),
    Workload("vector-16", partial(summed_vectors, lanes=16), 1000),
    Workload("vector-64", partial(summed_vectors, lanes=64), 200),
    Workload("vector-256", partial(summed_vectors, lanes=256), 40),
    Workload("vector-1000", partial(summed_vectors, lanes=1000), 8),
    Workload("vector-reduction", copies(DOT_PRODUCT), 1000),
    Workload("several-results", copies(SEVERAL_RESULTS), 2000, upstream_converts=False),
    Workload("parallel-loops", copies(PARALLEL_SUM), 2000, upstream_converts=False),
    Workload(
        "vector-8x12", partial(chains, length=20, type_="vector<8x12xf32>", ops=FLOAT_OPS), 100, upstream_converts=False
    ),
    Workload("one-long-vector", long_vector, 4000, upstream_converts=False),
    Workload("views", copies(VIEWS), 500, upstream_converts=False),
    Workload("calls-with-buffers", copies(CALLS_WITH_BUFFERS), 1000, upstream_converts=False),
    Workload("branch-graph", branch_graph, 3000, upstream_converts=False),
    Workload("masked-transfer", masked_transfer, 100, upstream_converts=False),
    Workload("contraction", contraction, 100, upstream_converts=False),
)
