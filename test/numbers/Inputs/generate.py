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
}

folder = Path(sys.argv[2])
folder.mkdir(parents=True, exist_ok=True)
for stale in folder.glob("*.mlir"):
    stale.unlink()
for name, kernel in SUITES[sys.argv[1]]():
    (folder / f"{name}.mlir").write_text(kernel.text())
