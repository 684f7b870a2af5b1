"""Usage: generate.py SUITE FOLDER. Fills the folder with the suite's cases for `spirvify check`."""

import sys
from collections.abc import Iterator
from pathlib import Path

import complexes
import floats
import integers
from kernel import Kernel


def some_of_each() -> Iterator[tuple[str, Kernel]]:
    yield "integers", integers.edges(128, 4, None)
    yield "bytes", integers.every_pair(8)
    yield "casts", floats.every_pattern("bf16", "f64")
    for t in ["f16", "f32", "f64"]:
        yield f"exact-{t}", floats.edges(t, 4)
        yield f"functions-{t}", floats.special_cases(t, 0, 3)
    yield from complexes.cases()


SUITES = {
    "narrow-integers": integers.narrow,
    "wide-integers": integers.wide,
    "byte-floats": floats.byte_pairs,
    "float-casts": floats.casts,
    "exact-floats": floats.exact,
    "special-cases": floats.functions,
    "complex": complexes.cases,
    "opencl": some_of_each,
}

folder = Path(sys.argv[2])
folder.mkdir(parents=True, exist_ok=True)
for stale in folder.glob("*.mlir"):
    stale.unlink()
for name, kernel in SUITES[sys.argv[1]]():
    (folder / f"{name}.mlir").write_text(kernel.text())
