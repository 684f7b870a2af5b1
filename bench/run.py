"""Times convert-to-spirv beside upstream's --test-convert-to-spirv, and prints Markdown tables."""

import argparse
import os
import sys
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from statistics import geometric_mean

import chart
import small_kernel
import stages
from measure import OURS, UPSTREAM, UPSTREAM_WITHOUT_UNROLLING, Converter, NotConverted
from workloads import WORKLOADS, Workload

MEAN_PASS_GOAL = 12
LEAST_PASS_GOAL = 6
MEAN_PROCESS_GOAL = 2.5
# Below this, the timer's step of 0.1 ms is more than 5% of a reading.
RELIABLE_SECONDS = 0.002
GROWTH = 10


@dataclass
class Result:
    """The best of several runs."""

    ops: int
    pass_seconds: float = float("inf")
    process_seconds: float = float("inf")
    peak_bytes: float = float("inf")

    def add_run(self, converter: Converter, source: Path) -> None:
        cost, _ = converter.run(source)
        self.pass_seconds = min(self.pass_seconds, converter.pass_seconds(source))
        self.process_seconds = min(self.process_seconds, cost.seconds)
        self.peak_bytes = min(self.peak_bytes, cost.peak_bytes)


def measure(jobs: Sequence[tuple[Converter, Path]], runs: int) -> list[Result]:
    """The jobs take turns, so that a busy moment does not fall on one of them alone."""
    results = [Result(converter.converted_ops(source)) for converter, source in jobs]
    for _ in range(runs):
        for result, job in zip(results, jobs, strict=True):
            result.add_run(*job)
    return results


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*titles: str) -> None:
    row(*titles)
    row("---", *["---:"] * (len(titles) - 1))


def milliseconds(seconds: float) -> str:
    return ("~" if seconds < RELIABLE_SECONDS else "") + f"{seconds * 1000:.1f}"


def mebibytes(result: Result) -> str:
    return f"{result.peak_bytes / 2**20:.0f}"


def without_unrolling(source: Path, ours: Result, runs: int) -> str:
    try:
        UPSTREAM_WITHOUT_UNROLLING.converted_ops(source)
    except NotConverted:
        return "does not convert"
    seconds = min(UPSTREAM_WITHOUT_UNROLLING.pass_seconds(source) for _ in range(runs))
    return f"{milliseconds(seconds)} ({seconds / ours.pass_seconds:.1f}x)"


def compare_one(workload: Workload, folder: Path, size: float, runs: int) -> tuple[Result, Result]:
    source = folder / f"{workload.name}.mlir"
    workload.write(source, size)
    ours, theirs = measure([(OURS, source), (UPSTREAM, source)], runs)
    row(
        workload.name,
        f"{ours.ops} / {theirs.ops}",
        f"{milliseconds(ours.pass_seconds)} / {milliseconds(theirs.pass_seconds)}",
        f"{theirs.pass_seconds / ours.pass_seconds:.1f}x",
        without_unrolling(source, ours, runs),
        f"{theirs.process_seconds / ours.process_seconds:.1f}x",
        f"{mebibytes(ours)} / {mebibytes(theirs)}",
    )
    return ours, theirs


def compare(workloads: Sequence[Workload], folder: Path, size: float, runs: int, picture: Path | None) -> bool:
    """Returns whether every goal is met."""
    print("Pairs are ours / upstream's.\n")
    heading("workload", "ops out", "pass ms", "pass", "upstream without unrolling, ms", "process", "peak MiB")
    pairs = [compare_one(workload, folder, size, runs) for workload in workloads]
    passes = [theirs.pass_seconds / ours.pass_seconds for ours, theirs in pairs]
    if picture:
        picture.write_text(chart.svg({w.name: ratio for w, ratio in zip(workloads, passes, strict=True)}))
    process = geometric_mean(theirs.process_seconds / ours.process_seconds for ours, theirs in pairs)
    memory = min(theirs.peak_bytes / ours.peak_bytes for ours, theirs in pairs)
    goals = [
        ("pass, geometric mean", geometric_mean(passes), MEAN_PASS_GOAL),
        ("pass, least", min(passes), LEAST_PASS_GOAL),
        ("whole process, geometric mean", process, MEAN_PROCESS_GOAL),
        ("upstream's peak memory over ours, least", memory, 1),
    ]
    print()
    for name, ratio, goal in goals:
        print(f"- {name}: {ratio:.2f}x (goal {goal}x, {'met' if ratio >= goal else 'MISSED'})")
    return all(ratio >= goal for _, ratio, goal in goals)


def scale(workloads: Sequence[Workload], folder: Path, size: float, runs: int) -> None:
    print(f"Pairs are for the input at 1x / at {GROWTH}x.\n")
    heading("workload", "ops out", "pass ms", "growth of time", "peak MiB", "growth of memory")
    for workload in workloads:
        sources = {factor: folder / f"{workload.name}-{factor}x.mlir" for factor in (1, GROWTH)}
        for factor, source in sources.items():
            workload.write(source, size * factor)
        small, large = measure([(OURS, source) for source in sources.values()], runs)
        row(
            workload.name,
            f"{small.ops} / {large.ops}",
            f"{milliseconds(small.pass_seconds)} / {milliseconds(large.pass_seconds)}",
            f"{large.pass_seconds / small.pass_seconds:.1f}x",
            f"{mebibytes(small)} / {mebibytes(large)}",
            f"{large.peak_bytes / small.peak_bytes:.1f}x",
        )


def threads(workloads: Sequence[Workload], folder: Path, size: float, runs: int) -> None:
    heading("workload", "one thread, ms", f"{os.cpu_count()} threads, ms", "speed-up")
    for workload in workloads:
        source = folder / f"{workload.name}.mlir"
        workload.write(source, size)
        pairs = [[OURS.pass_seconds(source, threaded) for threaded in (False, True)] for _ in range(runs)]
        one, many = map(min, zip(*pairs, strict=True))
        row(workload.name, milliseconds(one), milliseconds(many), f"{one / many:.2f}x")


def start_up(folder: Path, runs: int) -> None:
    commands = small_kernel.commands(folder)
    rounds = [[small_kernel.seconds(command) for command in commands.values()] for _ in range(10 * runs)]
    heading("command", "ms")
    for name, times in zip(commands, zip(*rounds, strict=True), strict=True):
        row(name, milliseconds(min(times)))


def by_stage(names: Sequence[str], folder: Path, size: float, runs: int) -> None:
    kernels = [path for path in sorted(stages.KERNELS.glob("*.mlir")) if any(n in path.stem for n in names or [""])]
    factors = [max(1, round(GROWTH * size)) * step for step in (1, GROWTH)]
    times: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for kernel, factor in product(kernels, factors):
        for stage, timer in stages.timers(kernel, factor, folder).items():
            times[stage][kernel.stem].append(min(timer() for _ in range(runs)))
    print(f"Sums over {len(kernels)} kernels, at {factors[0]} and {factors[1]} times their size.\n")
    heading("stage", *(f"{factor}x, ms" for factor in factors), "growth", "slowest kernel")
    for stage, by_kernel in times.items():
        small, large = map(sum, zip(*by_kernel.values(), strict=True))
        slowest, name = max((pair[1], name) for name, pair in by_kernel.items())
        row(
            stage, milliseconds(small), milliseconds(large), f"{large / small:.1f}x", f"{name}, {milliseconds(slowest)}"
        )


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="only workloads whose name contains one of these")
    parser.add_argument("--scaling", action="store_true", help=f"time our pass alone, on 1x and {GROWTH}x the input")
    parser.add_argument("--runs", type=int, default=3, help="take the best of this many (default: 3)")
    parser.add_argument("--size", type=float, default=1, help="multiply the size of every input")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the inputs here, for a profiler")
    parser.add_argument("--threads", action="store_true", help="time our pass alone, on one thread and on all")
    parser.add_argument("--start-up", action="store_true", help="time whole commands on a small kernel")
    parser.add_argument("--stages", action="store_true", help="time each pass and command on the real kernels")
    parser.add_argument("--chart", type=Path, metavar="OUT.svg", help="draw the pass's speed-ups")
    parser.add_argument("--no-goals", action="store_true", help="exit with 0 even if a goal is missed")
    arguments = parser.parse_args()
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")
    return arguments


def choose(names: Sequence[str], scaling: bool) -> list[Workload]:
    eligible = [workload for workload in WORKLOADS if scaling or workload.upstream_converts]
    if not names:
        return eligible
    chosen = [workload for workload in eligible if any(name in workload.name for name in names)]
    return chosen or sys.exit(f"no workload matches; there are: {', '.join(w.name for w in eligible)}")


def main() -> None:
    arguments = parse_arguments()
    workloads = [] if arguments.stages else choose(arguments.names, arguments.scaling)
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        if arguments.scaling:
            scale(workloads, folder, arguments.size, arguments.runs)
        elif arguments.threads:
            threads(workloads, folder, arguments.size, arguments.runs)
        elif arguments.stages:
            by_stage(arguments.names, folder, arguments.size, arguments.runs)
        elif arguments.start_up:
            start_up(folder, arguments.runs)
        elif not compare(workloads, folder, arguments.size, arguments.runs, arguments.chart) and not arguments.no_goals:
            sys.exit(1)


if __name__ == "__main__":
    try:
        main()
    except NotConverted as error:
        sys.exit(str(error))
