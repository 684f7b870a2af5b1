"""Usage: generate.py SUITE FOLDER. Fills the folder with the suite's cases for `spirvify check`."""

import sys
from pathlib import Path

import complexes
import floats
import integers

SUITES = {
    "narrow-integers": integers.narrow,
    "wide-integers": integers.wide,
    "byte-floats": floats.byte_pairs,
    "float-casts": floats.casts,
    "exact-floats": floats.exact,
    "special-cases": floats.functions,
    "complex": complexes.cases,
    "opencl": lambda: [
        ("integers", integers.edges(128, 8, None)),
        ("bytes", integers.every_pair(8)),
        ("casts", floats.every_pattern("f8E4M3FN", "f64")),
        *((f"exact-{t}", floats.edges(t, 4)) for t in ["f16", "f32", "f64"]),
        *((f"functions-{t}", floats.special_cases(t, 0, 16)) for t in ["f16", "f32", "f64"]),
        *complexes.cases(),
    ],
}

folder = Path(sys.argv[2])
folder.mkdir(parents=True, exist_ok=True)
for stale in folder.glob("*.mlir"):
    stale.unlink()
for name, kernel in SUITES[sys.argv[1]]():
    (folder / f"{name}.mlir").write_text(kernel.text())
