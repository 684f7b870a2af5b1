"""Writes a case for `spirvify check` that applies a list of ops to many operands."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

WORKGROUP = 64
EXPONENT_MASKS = {"bf16": 0xFF << 7, "f32": 0xFF << 23, "f64": 0x7FF << 52}


def width(scalar: str) -> int:
    return int(re.findall(r"\d+", scalar)[0])


@dataclass
class Kernel:
    """Each invocation works on one row. With several lanes, every type stands for a vector of it."""

    rows: int
    lanes: int = 1
    header: list[str] = field(default_factory=lambda: ["tolerance: 0"])
    attributes: str = ""
    lines: list[str] = field(default_factory=list)
    inputs: list[tuple[str, list[str]]] = field(default_factory=list)
    outputs: dict[str, list[tuple[str, str]]] = field(default_factory=lambda: defaultdict(list))

    def type(self, scalar: str) -> str:
        return scalar if self.lanes == 1 else f"vector<{self.lanes}x{scalar}>"

    def emit(self, op: str, results: int = 1) -> str:
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name}{f':{results}' if results > 1 else ''} = {op}")
        return name

    def unlike_cpu(self, on_device: str, on_cpu: str, scalar: str) -> str:
        """For an op that the CPU lowering gets wrong: the reference takes a value that is computed otherwise."""
        return self.select("%is_device", on_device, on_cpu, scalar, condition_type="i1")

    def op(self, name: str, scalar: str, *operands: str, results: int = 1) -> str:
        return self.emit(f"{name} {', '.join(operands)} : {self.type(scalar)}", results)

    def cast(self, name: str, value: str, source: str, result: str) -> str:
        if source == result:
            return value
        return self.emit(f"arith.{name} {value} : {self.type(source)} to {self.type(result)}")

    def constant(self, value: object, scalar: str) -> str:
        return self.op("arith.constant", scalar, f"{value}" if self.lanes == 1 else f"dense<{value}>")

    def select(self, condition: str, if_true: str, if_false: str, scalar: str, condition_type: str = "") -> str:
        types = f"{condition_type or self.type('i1')}, {self.type(scalar)}"
        return self.emit(f"arith.select {condition}, {if_true}, {if_false} : {types}")

    def row_number(self) -> str:
        return self.emit("arith.index_cast %row : index to i32")

    def load(self, scalar: str, values: list[str]) -> str:
        """An operand from a new input buffer. The values repeat until it is full."""
        self.inputs.append((scalar, [values[i % len(values)] for i in range(self.rows * self.lanes)]))
        buffer, shape = f"%in{len(self.inputs) - 1}", self.input_type(scalar)
        lanes = [self.emit(f"memref.load {buffer}[%row, {self.index(i)}] : {shape}") for i in range(self.lanes)]
        return lanes[0] if self.lanes == 1 else self.op("vector.from_elements", scalar, *lanes)

    def store(self, value: str, scalar: str, label: str) -> None:
        for lane in range(self.lanes):
            extract = f"vector.extract {value}[{lane}] : {scalar} from {self.type(scalar)}"
            self.outputs[scalar].append((value if self.lanes == 1 else self.emit(extract), label))

    def flushed(self, value: str, scalar: str) -> str:
        """Zero in place of what Vulkan may flush: a subnormal, or what may have been one before rounding."""
        if scalar not in EXPONENT_MASKS:
            return value
        t, mask = f"i{width(scalar)}", EXPONENT_MASKS[scalar]
        bits = self.cast("bitcast", value, scalar, t)
        exponent = self.op("arith.andi", t, bits, self.constant(mask, t))
        zero = self.op("arith.andi", t, bits, self.constant(2 ** (width(t) - 1), t))
        is_subnormal = self.op("arith.cmpi ule,", t, exponent, self.constant(mask & -mask, t))
        return self.cast("bitcast", self.select(is_subnormal, zero, bits, t), t, scalar)

    def store_bits(self, value: str, scalar: str, label: str) -> None:
        """Stores a float so that the sign of zero counts, and the bits of a NaN do not."""
        integer, value = f"i{width(scalar)}", self.flushed(value, scalar)
        is_nan = self.op("arith.cmpf uno,", scalar, value, value)
        bits = self.cast("extui", self.cast("bitcast", value, scalar, integer), integer, "i64")
        self.store(self.select(is_nan, self.constant(-1, "i64"), bits, "i64"), "i64", label)

    def index(self, value: int) -> str:
        return self.emit(f"arith.constant {value} : index")

    def input_type(self, scalar: str) -> str:
        return f"memref<{self.rows}x{self.lanes}x{scalar}>"

    def text(self) -> str:
        header, arguments = list(self.header), []
        for position, (scalar, values) in enumerate(self.inputs):
            header.append(f"input {position}: {' '.join(values)}")
            arguments.append(f"%in{position}: {self.input_type(scalar)}")
        for position, (scalar, columns) in enumerate(self.outputs.items(), len(self.inputs)):
            shape = f"memref<{self.rows}x{len(columns)}x{scalar}>"
            header.append(f"input {position}: 0")
            arguments.append(f"%out{position}: {shape}")
            for column, (value, label) in enumerate(columns):
                header.append(f"argument {position}, column {column} is {label}")
                self.lines.append(f"memref.store {value}, %out{position}[%row, {self.index(column)}] : {shape}")
        return self.module(header, ", ".join(arguments), "\n".join(self.lines))

    def module(self, header: list[str], arguments: str, body: str) -> str:
        comments = "\n".join(f"// {line}" for line in header)
        return f"""{comments}
// grid: {self.rows // WORKGROUP} 1 1
module attributes {{{self.attributes}}} {{
gpu.module @kernels {{
gpu.func @main({arguments}) kernel
    attributes {{spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [{WORKGROUP}, 1, 1]>}} {{
%is_device = arith.constant true
%row = gpu.global_id x
{body}
gpu.return
}}
}}
func.func @reference({arguments}) {{
%is_device = arith.constant false
%first = arith.constant 0 : index
%step = arith.constant 1 : index
%rows = arith.constant {self.rows} : index
scf.for %row = %first to %rows step %step {{
{body}
}}
return
}}
}}
"""
