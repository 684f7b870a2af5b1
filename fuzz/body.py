"""Writes the lines of a function, and keeps track of the values that are in scope."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count
from math import prod
from random import Random

WIDTHS = (1, 7, 8, 8, 16, 24, 32, 32, 32, 32, 64, 64, 100, 128)
SHAPES = ((), (), (), (), (1,), (2,), (3,), (4,), (5,), (8,), (11,), (2, 3), (3, 4), (4, 1), (2, 6), (2, 2, 3))
CHECKSUMS = 16


def spell(shape: Sequence[int], element: str) -> str:
    return f"vector<{''.join(f'{size}x' for size in shape)}{element}>" if shape else element


@dataclass(frozen=True)
class Type:
    """An integer, or a vector of them."""

    width: int
    shape: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        # LLVM miscompiles vectors of long, odd integers.
        if self.shape and self.width > 64:
            object.__setattr__(self, "width", 128)

    def __str__(self) -> str:
        return spell(self.shape, f"i{self.width}")

    @property
    def lanes(self) -> int:
        return prod(self.shape)

    def of(self, width: int) -> "Type":
        return replace(self, width=width)


@dataclass(frozen=True)
class Buffer:
    """A memref of rank 2."""

    width: int
    shape: tuple[int, int]
    layout: str = ""

    def __str__(self) -> str:
        return f"memref<{self.shape[0]}x{self.shape[1]}xi{self.width}{self.layout}>"


@dataclass(frozen=True)
class Value:
    name: str
    type: Type

    def __str__(self) -> str:
        return self.name


def joined(items: Sequence[object]) -> str:
    return ", ".join(map(str, items))


class Body:
    def __init__(self, random: Random, helpers: list[str]) -> None:
        self.random = random
        self.helpers = helpers
        """The text of each function that this one's program has so far."""
        self.lines: list[str] = []
        self.values: list[Value] = []
        self.buffers: dict[str, Buffer] = {}
        self.may_store = True
        self.depth = 0
        self.numbers = count()

    def name(self) -> str:
        return f"%v{next(self.numbers)}"

    def line(self, text: str) -> None:
        self.lines.append("  " * (self.depth + 1) + text)

    def let(self, text: str) -> str:
        name = self.name()
        self.line(f"{name} = {text}")
        return name

    def define(self, type_: Type, text: str) -> Value:
        return Value(self.let(text), type_)

    def declare(self, types: Sequence[Type]) -> list[Value]:
        return [Value(self.name(), type_) for type_ in types]

    @contextmanager
    def scope(self, arguments: Sequence[Value] = (), may_store: bool = True) -> Iterator[None]:
        outer = (self.values, self.buffers, self.may_store)
        self.values, self.buffers = [*self.values, *arguments], dict(self.buffers)
        self.may_store &= may_store
        self.depth += 1
        yield
        self.depth -= 1
        self.values, self.buffers, self.may_store = outer

    def any_type(self) -> Type:
        return Type(self.random.choice(WIDTHS), self.random.choice(SHAPES))

    def any_value(self) -> Value:
        return self.random.choice(self.values[-8:] if self.random.random() < 0.7 else self.values)

    def constant(self, type_: Type, lanes: Sequence[int]) -> Value:
        """One number stands for all lanes."""
        numbers = [number % 2**type_.width for number in lanes]
        if not type_.shape:
            return self.define(type_, f"arith.constant {numbers[0]} : {type_}")
        nested: list[str] = [str(number) for number in numbers]
        for size in reversed(type_.shape if len(lanes) > 1 else ()):
            nested = [f"[{joined(nested[start : start + size])}]" for start in range(0, len(nested), size)]
        return self.define(type_, f"arith.constant dense<{nested[0]}> : {type_}")

    def resize(self, value: Value, width: int) -> Value:
        width = value.type.of(width).width
        if width == value.type.width:
            return value
        op = "trunci" if width < value.type.width else self.random.choice(("extsi", "extui"))
        return self.define(value.type.of(width), f"arith.{op} {value} : {value.type} to {value.type.of(width)}")

    def binary(self, op: str, left: Value, right: Value) -> Value:
        return self.define(left.type, f"arith.{op} {left}, {right} : {left.type}")

    def value(self, type_: Type) -> Value:
        """Some value of this type, made from those in scope if none has it."""
        random = self.random
        if random.random() < 0.1:
            edges = (0, 1, -1, 2 ** (type_.width - 1), random.getrandbits(type_.width))
            return self.constant(type_, [random.choice(edges) for _ in range(type_.lanes)])
        alike = [value for value in self.values if value.type.shape == type_.shape and value.type.width > 1]
        if alike and random.random() < 0.9 or not type_.shape:
            return self.resize(random.choice(alike[-6:]), type_.width)
        elements = [self.value(Type(type_.width)) for _ in range(min(type_.lanes, 3))]
        lanes = joined([random.choice(elements) for _ in range(type_.lanes)])
        vector = self.define(type_, f"vector.from_elements {lanes} : {type_}")
        return self.binary("addi", vector, self.constant(type_, range(0, 37 * type_.lanes, 37)))

    def index(self, below: int) -> str:
        """An index from 0 up to, but without, `below`."""
        if self.random.random() < 0.4:
            return self.let(f"arith.constant {self.random.randrange(below)} : index")
        small = self.binary("remui", self.value(Type(32)), self.constant(Type(32), [below]))
        return self.let(f"arith.index_cast {small} : i32 to index")

    def observe(self, value: Value) -> None:
        """Mixes all of the value's bits into one of the program's checksums."""
        while value.type.width > 32:
            half = 64 if value.type.width > 64 else 32
            high = self.binary("shrui", value, self.constant(value.type, [half]))
            value = self.resize(self.binary("xori", value, high), half)
        value = self.resize(value, 32)
        if value.type.shape:
            flat = Type(32, (value.type.lanes,))
            lanes = self.define(flat, f"vector.shape_cast {value} : {value.type} to {flat}")
            weighted = self.binary("muli", lanes, self.constant(flat, range(1, 202 * flat.lanes, 202)))
            value = self.define(Type(32), f"vector.reduction <add>, {weighted} : {flat} into i32")
        which = self.let(f"arith.constant {self.random.randrange(CHECKSUMS)} : index")
        place = f"%sums[{which}] : memref<{CHECKSUMS}xi32>"
        scaled = self.binary("muli", self.define(Type(32), f"memref.load {place}"), self.constant(Type(32), [31]))
        self.line(f"memref.store {self.binary('addi', scaled, value)}, {place}")
