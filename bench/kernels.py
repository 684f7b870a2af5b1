"""Times parallel loops on Vulkan: distributed by spirvify, written in GLSL, and mapped by upstream's passes."""

import argparse
import json
import os
import re
import statistics
import subprocess
import tempfile
from pathlib import Path

import numpy
from measure import SPIRVIFY_OPT, STOCK_OPT

SOURCES = Path(__file__).resolve().parent / "kernels"
SPIRVIFY = SPIRVIFY_OPT.with_name("spirvify")
TOOLS = SPIRVIFY_OPT.parent.parent / "libexec/khronos/bin"
UPSTREAM_MAPPING = (
    "--gpu-map-parallel-loops --convert-parallel-loops-to-gpu --lower-affine --canonicalize "
    "--gpu-launch-sink-index-computations --gpu-kernel-outlining --canonicalize"
)

# Each kernel, and the source that upstream's mapping is given. It cannot map a reduction.
KERNELS = {name: name for name in ("stencil", "matmul", "transpose", "softmax")} | {"axpy": "axpy_in_rows", "sum": ""}

Command = list[str | Path]


def output_of(*command: str | Path) -> str:
    environment = os.environ | {"PATH": f"{TOOLS}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, env=environment).stdout


def compiled(source: Path, stem: Path, *options: str) -> Command:
    """Returns the arguments with which `spirvify run` takes the binary."""
    binary, reflection = stem.with_suffix(".spv"), stem.with_suffix(".json")
    output_of(SPIRVIFY, source, "-o", binary, "--reflect", reflection, *options)
    return [binary, "--reflection", reflection]


def from_glsl(source: Path, ours: Command, folder: Path) -> Command:
    """The shader has the buffers that ours has, and states its own grids."""
    binary, path = folder / f"{source.name}.spv", folder / f"{source.name}.json"
    output_of("glslangValidator", "--quiet", "--target-env", "vulkan1.1", source, "-o", binary)
    grids = json.loads(re.findall(r"^// grids: (.*)", source.read_text(), re.MULTILINE)[0])
    reflection = json.loads(Path(ours[2]).read_text())
    # The digest is that of our binary.
    del reflection["binary_sha256"]
    first = reflection["dispatches"][0]
    reflection["dispatches"] = [first | {"entry": "main", "workgroups": grid} for grid in grids]
    path.write_text(json.dumps(reflection))
    return [binary, "--reflection", path]


def contenders(kernel: str, folder: Path, options: argparse.Namespace) -> dict[str, Command]:
    source, target = SOURCES / f"{kernel}.mlir", f"--target={options.target}"
    found = {"ours": compiled(source, folder / "ours", target)}
    found["GLSL"] = from_glsl(source.with_suffix(".comp"), found["ours"], folder)
    if KERNELS[kernel] and not options.no_upstream:
        mapped = folder / "mapped.mlir"
        output_of(STOCK_OPT, SOURCES / f"{KERNELS[kernel]}.mlir", *UPSTREAM_MAPPING.split(), "-o", mapped)
        found["upstream"] = compiled(mapped, folder / "upstream", target)
    for points in options.points:
        found[f"--points {points}"] = compiled(source, folder / f"points{points}", target, f"--points={points}")
    for variant in sorted(SOURCES.glob(f"{kernel}.*.comp")) if options.variants else []:
        found[f"GLSL, {variant.suffixes[0][1:]}"] = from_glsl(variant, found["ours"], folder)
    return found


def random_inputs(ours: Command, folder: Path) -> list[Path]:
    arguments, random = json.loads(Path(ours[2]).read_text())["arguments"], numpy.random.default_rng(0)
    paths = [folder / f"{position}.npy" for position in range(len(arguments))]
    for path, argument in zip(paths, arguments, strict=True):
        numpy.save(path, random.random(argument["sizes"], dtype=numpy.float32))
    return paths


def milliseconds(kernel: str, options: argparse.Namespace) -> dict[str, float]:
    """The least time of each contender. They take turns, and must all compute the same."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        commands = contenders(kernel, folder, options)
        inputs, result = random_inputs(commands["ours"], folder), folder / "result.npy"
        best, expected = dict.fromkeys(commands, float("inf")), None
        for _ in range(options.turns):
            for contender, command in commands.items():
                flags = [f"--output={len(inputs) - 1}={result}", f"--time={options.rounds}"]
                total = re.search(r"^total: (\S+)", output_of(SPIRVIFY, "run", *command, *inputs, *flags), re.MULTILINE)
                assert total
                best[contender] = min(best[contender], float(total[1]))
                expected = numpy.load(result) if expected is None else expected
                numpy.testing.assert_allclose(numpy.load(result), expected, rtol=1e-4, err_msg=contender)
        return best


def print_table(times: dict[str, dict[str, float]]) -> None:
    others = list(dict.fromkeys(contender for row in times.values() for contender in row))[1:]
    print("| kernel | ours, ms |", *(f"{other}, ms | ratio |" for other in others))
    print("| --- | ---: |", *("---: | ---: |" for _ in others))
    for name, row in times.items():
        cells = (f"{row[other]:.1f} | {row[other] / row['ours']:.2f} |" if other in row else "| |" for other in others)
        print(f"| {name} | {row['ours']:.1f} |", *cells)
    ratios = ([row[other] / row["ours"] for row in times.values() if other in row] for other in others)
    print("| geometric mean | |", *(f"| **{statistics.geometric_mean(each):.2f}** |" for each in ratios))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=KERNELS, action="append", help="a kernel to run")
    parser.add_argument("--target", default="full", help="spirvify's target (default: %(default)s)")
    parser.add_argument("--turns", type=int, default=3, help="processes for each contender (default: %(default)s)")
    parser.add_argument("--rounds", type=int, default=5, help="runs in each process (default: %(default)s)")
    parser.add_argument("--points", type=int, nargs="+", default=[], help="also time ours with each of these")
    parser.add_argument("--variants", action="store_true", help="also time the GLSL with one tuning applied")
    parser.add_argument("--no-upstream", action="store_true", help="leave out upstream's mapping, which is slow")
    options = parser.parse_args()
    print_table({kernel: milliseconds(kernel, options) for kernel in options.only or sorted(KERNELS)})


if __name__ == "__main__":
    main()
