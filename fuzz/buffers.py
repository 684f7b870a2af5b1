"""Statements that make views, and read and write through them."""

from body import Body, Buffer, Type, Value, joined

ANY_LAYOUT = ", strided<[?, 1], offset: ?>"


def any_buffer(b: Body) -> tuple[str, Buffer]:
    return b.random.choice(list(b.buffers.items()))


def window(b: Body, source: str, shape: tuple[int, int]) -> tuple[str, Buffer]:
    """A view of this shape at a run-time offset, in the one type that all such views have."""
    whole = b.buffers[source]
    offsets = [b.index(outer - size + 1) for outer, size in zip(whole.shape, shape, strict=True)]
    exact = Buffer(whole.width, shape, whole.layout or f", strided<[{whole.shape[1]}, 1], offset: ?>")
    view = b.let(f"memref.subview {source}[{joined(offsets)}] {list(shape)} [1, 1] : {whole} to {exact}")
    type_ = Buffer(whole.width, shape, ANY_LAYOUT)
    return b.let(f"memref.cast {view} : {exact} to {type_}"), type_


def pair_of_windows(b: Body) -> tuple[str, str, Buffer]:
    first, type_ = any_buffer(b)
    second = b.random.choice([name for name, other in b.buffers.items() if other.width == type_.width])
    rows, columns = (
        b.random.randint(1, min(sizes)) for sizes in zip(type_.shape, b.buffers[second].shape, strict=True)
    )
    (first, type_), (second, _) = window(b, first, (rows, columns)), window(b, second, (rows, columns))
    return first, second, type_


def chosen_view(b: Body) -> None:
    first, second, type_ = pair_of_windows(b)
    b.buffers[b.let(f"arith.select {b.value(Type(1))}, {first}, {second} : {type_}")] = type_


def private_copy(b: Body) -> None:
    source, type_ = any_buffer(b)
    own = Buffer(type_.width, type_.shape)
    copy = b.let(f"memref.alloca() : {own}")
    b.line(f"memref.copy {source}, {copy} : {type_} to {own}")
    b.buffers[copy] = own


def element(b: Body) -> tuple[str, Buffer]:
    name, type_ = any_buffer(b)
    return f"{name}[{joined([b.index(size) for size in type_.shape])}]", type_


def load(b: Body) -> Value:
    place, type_ = element(b)
    return b.define(Type(type_.width), f"memref.load {place} : {type_}")


def store(b: Body) -> None:
    place, type_ = element(b)
    b.line(f"memref.store {b.value(Type(type_.width))}, {place} : {type_}")


def transfer(b: Body, buffer: Buffer) -> tuple[Type, str]:
    """A vector that may run off the buffer, and the mask and attributes that move it."""
    dimensions = b.random.choice(((1,), (0,), (0, 1), (1, 0)))
    sizes = {dimension: b.random.randint(1, 6) for dimension in dimensions}
    mask = (
        f", {b.value(Type(1, tuple(sizes[dimension] for dimension in sorted(sizes))))}"
        if b.random.random() < 0.4
        else ""
    )
    results = joined([f"d{dimension}" for dimension in dimensions])
    return Type(
        buffer.width, tuple(sizes.values())
    ), f"{mask} {{permutation_map = affine_map<(d0, d1) -> ({results})>}}"


def read(b: Body) -> Value:
    place, buffer = element(b)
    type_, rest = transfer(b, buffer)
    return b.define(type_, f"vector.transfer_read {place}, {b.value(Type(buffer.width))}{rest} : {buffer}, {type_}")


def write(b: Body) -> None:
    place, buffer = element(b)
    type_, rest = transfer(b, buffer)
    b.line(f"vector.transfer_write {b.value(type_)}, {place}{rest} : {type_}, {buffer}")


READING = (load, load, read, chosen_view)
WRITING = (store, write, private_copy)
