"""Writes random functions with parallel nests: `random_nests.py FOLDER COUNT [FIRST_SEED]`.

Points add a hash of their position to a table atomically, so one that is missed, repeated or misplaced shows.
"""

import random
import sys
from pathlib import Path

ARGUMENTS = "%table: memref<16xi32>, %data: memref<16xi32>, %shape: memref<?xi8>, %scalar: i32"
COMBINERS = ["addi", "xori", "maxsi", "minui", "muli", "subi"]


class Function:
    def __init__(self, seed: int) -> None:
        self.random, self.lines = random.Random(seed), list[str]()

    def value(self, text: str) -> str:
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def index(self, number: int) -> str:
        return self.value(f"arith.constant {number} : index")

    def bound(self, low: int, high: int, known: list[str]) -> str:
        """A constant, or that plus a little that comes from a size, a scalar, a buffer or an outer value."""
        constant = self.index(self.random.randint(low, high))
        match self.random.randrange(9):
            case 0:
                return self.value(f"arith.addi {constant}, %size : index")
            case 1:
                return self.value(f"arith.addi {constant}, %given : index")
            case 2:
                wide = self.value(f"arith.index_cast {self.random.choice(known)} : i32 to index")
                little = self.value(f"arith.andi {wide}, {self.index(3)} : index")
                return self.value(f"arith.addi {constant}, {little} : index")
        return constant

    def mixed(self, values: list[str]) -> str:
        result = self.random.choice(values)
        for value in values:
            result = self.value(f"arith.addi {self.value(f'arith.muli {result}, %prime : i32')}, {value} : i32")
        return result

    def cell(self, value: str) -> str:
        return self.value(f"arith.andi {self.value(f'arith.index_cast {value} : i32 to index')}, %last : index")

    def loop(self, known: list[str], depth: int, in_nest: bool, is_parallel: bool) -> list[str]:
        rank = self.random.choice([1, 1, 2, 2, 3, 4][: 3 if in_nest else 6]) if is_parallel else 1
        top = self.random.choice([5, 20, 150]) if is_parallel and rank < 3 and not in_nest else 5
        lower, upper, step = (
            ", ".join(self.bound(low, high, known) for _ in range(rank)) for low, high in ((-3, 1), (0, top), (1, 2))
        )
        name, initial, has_result = f"%l{len(self.lines)}", self.random.choice(known), self.random.random() < 0.5
        variables, assigned = [f"{name}_{n}" for n in range(rank)], f"{name} = " * has_result
        if is_parallel:
            head = f"scf.parallel ({', '.join(variables)}) = ({lower}) to ({upper}) step ({step})"
            self.lines.append(assigned + head + f" init ({initial}) -> i32" * has_result + " {")
        else:
            head = f"scf.for {variables[0]} = {lower} to {upper} step {step}"
            self.lines.append(assigned + head + f" iter_args({name}_x = {initial}) -> i32" * has_result + " {")
        inner = [self.value(f"arith.index_cast {variable} : index to i32") for variable in variables]
        inner += [f"{name}_x"] * (has_result and not is_parallel)
        result = self.mixed(self.block(known[-2:] + inner, depth + 1, in_nest or is_parallel))
        combined = f"^bb0(%l: i32, %r: i32): %both = arith.{self.random.choice(COMBINERS)} %l, %r : i32"
        ending = f"scf.reduce({result} : i32) {{ {combined} scf.reduce.return %both : i32 }}"
        self.lines.append((ending if is_parallel else f"scf.yield {result} : i32") * has_result + " }")
        return [name] * has_result

    def choice(self, known: list[str], depth: int) -> str:
        name = self.value(f"scf.if {self.value(f'arith.cmpi slt, {self.mixed(known)}, %prime : i32')} -> i32 {{")
        for ending in ("} else {", "}"):
            self.lines.append(f"scf.yield {self.mixed(self.block(known, depth + 1, False))} : i32 {ending}")
        return name

    def block(self, known: list[str], depth: int, in_nest: bool) -> list[str]:
        for _ in range(self.random.randint(1, 2) if depth else 4):
            choice, value = self.random.random(), self.mixed(known)
            if choice < 0.15 and depth < 3 and not in_nest:
                known = [*known, self.choice(known, depth)]
            elif choice < (0.7, 0.3 if in_nest else 0.8, 0.2, 0)[depth]:
                known = known + self.loop(known, depth, in_nest, self.random.random() < 0.7)
            elif self.random.random() < 0.3:
                source = "%data" if in_nest else "%table"
                known = [*known, self.value(f"memref.load {source}[{self.cell(value)}] : memref<16xi32>")]
            else:
                self.value(f"memref.atomic_rmw addi {value}, %table[{self.cell(value)}] : (i32, memref<16xi32>) -> i32")
        return known

    def text(self) -> str:
        total = self.mixed(self.block(["%scalar"], 0, False))
        body = "\n".join(self.lines)
        return f"""// dynamic 2: {self.random.randint(0, 4)}\n// input 3: {self.random.randint(0, 3)}
// points: {self.random.choice([1, 2, 3, 8])}\n// targets: {self.random.choice(["full", "base"])}
func.func @main({ARGUMENTS}) {{
%first = arith.constant 0 : index\n%last = arith.constant 15 : index\n%prime = arith.constant 7919 : i32
%size = memref.dim %shape, %first : memref<?xi8>\n%given = arith.index_cast %scalar : i32 to index
{body}
memref.store {total}, %data[%first] : memref<16xi32>\nreturn\n}}\n"""


folder, count, first = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]) if sys.argv[3:] else 0
for seed in range(first, first + count):
    (folder / f"{seed}.mlir").write_text(Function(seed).text())
