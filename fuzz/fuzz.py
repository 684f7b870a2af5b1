"""Checks seeded random programs on Vulkan against the CPU, and shrinks those that fail."""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from program import program

SPIRVIFY = Path(__file__).resolve().parent.parent / "build/bin/spirvify"
BATCH = 50


def failures(files: list[Path], *flags: str) -> dict[str, str]:
    """The report on each file that fails, by the file's name."""
    report = subprocess.run([SPIRVIFY, "check", *flags, *files], capture_output=True, text=True, check=False)
    found = {
        Path(name).name: text
        for text, name in re.findall(r"^(FAIL (.*?\.mlir).*\n(?: .*\n)*)", report.stdout, re.MULTILINE)
    }
    if report.returncode != 0 and not found:
        sys.exit(report.stderr)
    return found


def symptom(report: str) -> str:
    """What must stay the same while a program shrinks."""
    kinds = ("differs", "cannot convert", "internal error", "on the CPU", "crashed", "timed out")
    return next((kind for kind in kinds if kind in report), re.sub(r"[\d\s]+|\S*\.mlir\S*", "", report)[:40])


def extent(lines: list[str], start: int) -> int:
    """The end of the op that starts at this line."""
    depth = 0
    for end in range(start, len(lines)):
        depth += lines[end].count("{") - lines[end].count("}")
        if depth <= 0:
            return end + 1
    return start + 1


def shrink(path: Path, report: str) -> None:
    """Drops ops, last first, for as long as the program fails in the same way."""
    lines = path.read_text().splitlines()
    for start in reversed(range(1, len(lines))):
        rest = lines[extent(lines, start) :]
        defined = re.findall(r"%v\d+", lines[start].partition(" = ")[0]) if " = " in lines[start] else []
        in_function = "\n".join(rest).partition("\n}")[0]
        is_structure = re.match(r"\s*(\^|}|return|cf\.|scf\.(yield|condition|reduce))", lines[start])
        if is_structure or any(re.search(rf"{name}\b", in_function) for name in defined):
            continue
        path.write_text("\n".join([*lines[:start], *rest, ""]))
        if symptom(failures([path]).get(path.name, "")) == symptom(report):
            lines[start:] = rest
    path.write_text("\n".join([*lines, ""]))


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/fuzz", description=__doc__)
    parser.add_argument("--count", type=int, default=1000, help="how many programs (default: 1000)")
    parser.add_argument("--first", type=int, default=0, help="the seed of the first (default: 0)")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="shrink the failing programs and leave them here")
    arguments = parser.parse_args()
    failed = unjudged = 0
    all_seeds = range(arguments.first, arguments.first + arguments.count)
    for seeds in (all_seeds[start : start + BATCH] for start in range(0, arguments.count, BATCH)):
        with tempfile.TemporaryDirectory() as scratch:
            files = [Path(scratch, f"random_{seed}.mlir") for seed in seeds]
            for seed, file in zip(seeds, files, strict=True):
                file.write_text(program(seed))
            for name, report in failures(files).items():
                if "on the CPU" in report:
                    unjudged += 1
                    continue
                failed += 1
                print(report, end="", flush=True)
                if arguments.keep:
                    arguments.keep.mkdir(parents=True, exist_ok=True)
                    (arguments.keep / name).write_text(Path(scratch, name).read_text())
                    shrink(arguments.keep / name, report)
    print(f"{arguments.count - failed - unjudged} right, {failed} wrong, {unjudged} that LLVM cannot run on the CPU")
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
