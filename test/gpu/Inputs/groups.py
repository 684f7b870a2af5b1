"""Writes, into the given folder, one case for each type with every reduction and shuffle of it.

The workgroup has two full subgroups of 8 and half of a third. Each op fills one row of the output,
which the reference computes from the invocations' numbers.
"""

import sys
from pathlib import Path

COUNT = 20
INTEGER_KINDS = {"add": "addi", "mul": "muli", "and": "andi", "or": "ori", "xor": "xori"} | {
    kind: kind for kind in ("minsi", "maxsi", "minui", "maxui")
}
FLOAT_KINDS = {"add": "addf", "mul": "mulf"} | {kind: kind for kind in ("minimumf", "maximumf", "minnumf", "maxnumf")}
# Their sums and products are exact in any order, and in every format.
EXACT = "1 2 -1 0.5 1 -2 1 1 2 0.5 -1 1 1 -0.5 2 1 -1 1 0.5 2"
# Zeros of both signs, then one NaN among numbers, then only NaNs.
SPECIAL = "0 0 -0 0 -0 -0 -0 -0 3 nan -inf 2 -5 inf 1 -1 nan nan nan nan"


class Case:
    def __init__(self, ty: str) -> None:
        self.ty, self.buffer = ty, f"memref<{COUNT}x{ty}>"
        self.rows: list[tuple[str, str]] = []

    def reduction(self, op: str, combiner: str, mask: int, source: str, skipping: bool = False) -> None:
        """Invocations reduce together if their numbers agree in `mask`. `skipping` leaves out every third."""
        device = f"%x = memref.load {source}[%t] : {self.buffer}\n%y = {op} : ({self.ty}) -> {self.ty}"
        host = f"""%mask = arith.constant {mask} : index
            %x = memref.load {source}[%t] : {self.buffer}
            %y = scf.for %u = %c0 to %count step %c1 iter_args(%so_far = %x) -> {self.ty} {{
              %differ = arith.xori %t, %u : index
              %apart = arith.andi %differ, %mask : index
              %together = arith.cmpi eq, %apart, %c0 : index
              %other = arith.cmpi ne, %t, %u : index
              %third = arith.remui %u, %c3 : index
              %active = arith.cmpi {"ne" if skipping else "uge"}, %third, %c0 : index
              %partner = arith.andi %together, %other : i1
              %counts = arith.andi %partner, %active : i1
              %z = memref.load {source}[%u] : {self.buffer}
              %both = arith.{combiner} %so_far, %z : {self.ty}
              %next = arith.select %counts, %both, %so_far : {self.ty}
              scf.yield %next : {self.ty}
            }}"""
        # The comparison overlooks the sign of a zero, but not that of its reciprocal.
        shown = (
            f"arith.divf %one, %y : {self.ty}"
            if combiner.endswith("mumf")
            else f"arith.select %true, %y, %y : {self.ty}"
        )
        self.add(*(f"{code}\n%r = {shown}" for code in (device, host)), "%is_active" if skipping else "%true")

    def move(self, op: str, lane: str, width: int) -> None:
        """`lane` computes the source of `%lane`. An invalid result is replaced by the invocation's own value."""
        own = f"%x = memref.load %a[%t] : {self.buffer}\n"
        device = f"{own}%y, %valid = {op} : {self.ty}\n%r = arith.select %valid, %y, %x : {self.ty}"
        host = f"""{own}%width = arith.constant {width} : index
            %lane = arith.remui %t, %c8 : index
            %from = affine.apply affine_map<(lane) -> ({lane})>(%lane)
            %highest = arith.maxui %lane, %from : index
            %valid = arith.cmpi ult, %highest, %width : index
            %base = arith.subi %t, %lane : index
            %moved = arith.addi %base, %from : index
            %u = arith.select %valid, %moved, %t : index
            %r = memref.load %a[%u] : {self.buffer}"""
        self.add(device, host, "%true" if width <= 4 else "%is_in_full_subgroup")

    def add(self, device: str, host: str, condition: str) -> None:
        store = f"%row = arith.constant {len(self.rows)} : index\nmemref.store %r, %out[%row, %t] : !out"
        self.rows.append(
            (f"scf.if {condition} {{\n{device}\n{store}\n}}", f"scf.if {condition} {{\n{host}\n{store}\n}}")
        )

    def text(self, header: str, one: str) -> str:
        arguments = f"%a: {self.buffer}, %b: {self.buffer}, %out: !out"
        indices = "".join(f"%c{n} = arith.constant {n} : index\n" for n in (0, 1, 3, 8, 10, 16))
        integers = "".join(f"%i{n} = arith.constant {n} : i32\n" for n in (1, 2, 3, 4, 8))
        constants = f"{indices}{integers}%true = arith.constant true\n%one = arith.constant {one} : {self.ty}"
        conditions = """%rest = arith.remui %t, %c3 : index
            %is_active = arith.cmpi ne, %rest, %c0 : index
            %is_in_full_subgroup = arith.cmpi ult, %t, %c16 : index"""
        device, host = ("\n".join(rows) for rows in zip(*self.rows, strict=True))
        return f"""// subgroups: 8\n{header}
            !out = memref<{len(self.rows)}x{COUNT}x{self.ty}>
            gpu.module @device {{
              gpu.func @main({arguments}) kernel attributes {{known_block_size = array<i32: 10, 2, 1>}} {{
                {constants}
                %column = gpu.thread_id x
                %line = gpu.thread_id y
                %start = arith.muli %line, %c10 : index
                %t = arith.addi %start, %column : index
                {conditions}\n{device}
                gpu.return
              }}
            }}
            func.func @reference({arguments}) {{
              {constants}
              %count = arith.constant {COUNT} : index
              scf.for %t = %c0 to %count step %c1 {{\n{conditions}\n{host}\n}}
              return
            }}\n"""


def case_of(ty: str) -> str:
    case, is_float, is_vector = Case(ty), "f" in ty, ty.startswith("vector")
    for kind, combiner in (FLOAT_KINDS if is_float else INTEGER_KINDS).items():
        source = "%a" if kind in ("add", "mul") else "%b"
        case.reduction(f"gpu.subgroup_reduce {kind} %x", combiner, ~7, source)
        if not is_vector:
            case.reduction(f"gpu.all_reduce {kind} %x uniform {{}}", combiner, 0, source)
        if kind in ("add", "minimumf", "maxsi"):
            case.reduction(f"gpu.subgroup_reduce {kind} %x", combiner, ~7, source, skipping=True)
            case.reduction(f"gpu.subgroup_reduce {kind} %x cluster(size = 2)", combiner, ~1, source)
            case.reduction(f"gpu.subgroup_reduce {kind} %x cluster(size = 4, stride = 2)", combiner, ~6, source)
    case.move("gpu.shuffle xor %x, %i1, %i4", "lane + 1 - lane mod 2 * 2", 4)
    case.move("gpu.shuffle up %x, %i2, %i8", "lane - 2", 8)
    case.move("gpu.shuffle down %x, %i3, %i8", "lane + 3", 8)
    case.move("gpu.shuffle idx %x, %i2, %i4", "2", 4)
    case.move("gpu.rotate %x, 3, 4", "(lane + 3) mod 4", 4)

    lanes = 5 if is_vector else 1
    inputs = [" ".join(word for word in values.split() for _ in range(lanes)) for values in (EXACT, SPECIAL)]
    header = f"// input 0: {inputs[0]}\n// input 1: {inputs[1]}\n// tolerance: 0\n" if is_float else ""
    one = "1.0" if is_float else "1"
    return case.text(header, f"dense<{one}>" if is_vector else one)


for name in ("i1", "i8", "i24", "i32", "i64", "f16", "bf16", "f32", "f64", "vector<5xf32>", "vector<2xi16>"):
    Path(sys.argv[1], "".join(filter(str.isalnum, name)) + ".mlir").write_text(case_of(name))
