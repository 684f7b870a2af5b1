"""Puts each function and kernel module of LLVM's per-dialect tests alone through convert-to-spirv.

Prints a line for each that is not converted, and the totals. Usage: convert.py LLVM_TESTS SCRATCH_FILE
"""

import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

SEPARATOR = "// -----\n"
SYMBOL = re.compile(r"@([\w.$]+)")
OP = re.compile(r'^\s*(?:%[^=]*= )?"([\w.]+)"\(', re.MULTILINE)


@dataclass
class Unit:
    name: str
    text: str


def run_opt(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    command = ["spirvify-opt", "--split-input-file", "--allow-unregistered-dialect", *arguments]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode not in (0, 1):
        sys.exit(f"{command} crashed:\n{result.stderr}")
    return result


def children(module: str) -> list[str]:
    """The ops in a module as MLIR prints it, each without its indentation."""
    body = "".join(line[2:] or "\n" for line in module.splitlines(keepends=True)[1:-1])
    return re.findall(r"^[^\s}^].*\n(?:[\s}^].*\n)*", body, re.MULTILINE)


def name_of(op: str) -> str:
    found = SYMBOL.search(op.partition("\n")[0])
    return found[1] if found else ""


def with_dependencies(op: str, siblings: list[str]) -> str:
    needed = [op]
    for user in needed:
        needed += [other for other in siblings if name_of(other) in SYMBOL.findall(user) and other not in needed]
    return "".join(needed)


def units_in(module: str) -> Iterator[Unit]:
    """Each keeps the modules around it, which hold its target."""
    opening, ops = module.partition("\n")[0], children(module)
    for op in ops:
        if op.startswith("module"):
            inner = list(units_in(op))
        elif op.startswith(("func.func", "gpu.module")) and "gpu.launch_func" not in op:
            inner = [Unit(name_of(op), with_dependencies(op, ops))]
        else:
            continue
        yield from (Unit(unit.name, f"{opening}\n{unit.text}}}\n") for unit in inner)


def units_of_file(path: Path) -> Iterator[Unit]:
    # Aliases would be lost with the rest of the file, but resources are printed only along with them.
    options = [] if "dense_resource" in path.read_text() else ["--mlir-print-local-scope"]
    for part in run_opt(*options, path).stdout.split(SEPARATOR):
        module, mark, resources = part.partition("{-#")
        for unit in units_in(module.strip() + "\n"):
            yield Unit(unit.name, unit.text + mark + resources)


def all_units(tests: Path) -> Iterator[Unit]:
    for path in sorted(tests.glob("Conversion/*ToSPIRV/*.mlir")):
        if path.parent.name == "ConvertToSPIRV":
            continue
        seen: Counter[str] = Counter()
        for unit in units_of_file(path):
            seen[unit.name] += 1
            repeat = f"#{seen[unit.name]}" if seen[unit.name] > 1 else ""
            yield Unit(f"{path.parent.name}/{path.stem} @{unit.name}{repeat}", unit.text)


def first_errors(units: list[Unit], file: Path, diagnostics: str) -> dict[int, str]:
    """By the number of the unit that each error's line is in."""
    owners = [number for number, unit in enumerate(units) for _ in (unit.text + SEPARATOR).splitlines()]
    errors: dict[int, str] = {}
    for line, message in re.findall(rf"^{re.escape(str(file))}:([1-9]\d*):\d+: error: (.*)", diagnostics, re.MULTILINE):
        errors.setdefault(owners[int(line) - 1], message)
    return errors


def complaint(output: str, error: str | None) -> str | None:
    if error is not None:
        return error.partition(" to SPIR-V: ")[2].partition(";")[0] or f"UNEXPECTED: {error}"
    ops = set(OP.findall(output))
    left = sorted(op for op in ops if not op.startswith("spirv.") and op != "builtin.module")
    return f"SILENT: {left}" if left or not ops else None


def main(tests: Path, file: Path) -> None:
    units = list(all_units(tests))
    file.write_text(SEPARATOR.join(unit.text for unit in units))
    result = run_opt("--convert-to-spirv", "--mlir-print-op-generic", file)
    errors, outputs = first_errors(units, file, result.stderr), result.stdout.split(SEPARATOR)
    refused = 0
    for number, (unit, output) in enumerate(zip(units, outputs, strict=True)):
        if reason := complaint(output, errors.get(number)):
            print(f"{unit.name}: {reason}")
            refused += 1
    print(f"{len(units) - refused} of {len(units)} are converted")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
