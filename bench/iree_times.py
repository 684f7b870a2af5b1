"""Times the models of examples/iree with our kernels and with IREE's. Other flags go to both compilers."""

import argparse
import json
import statistics
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from models import MODELS, OURS, STOCK, Model, run_flags

BATCH = 64


def milliseconds(model: Model, module: Path) -> float:
    """The best of many single calls: IREE waits by spinning, so any other load adds whole time slices."""
    command = ["iree-benchmark-module", *run_flags(module, model.inputs(BATCH)), "--time_unit=ms"]
    command += ["--benchmark_format=json", "--benchmark_min_time=1x", "--benchmark_repetitions=100"]
    report = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    return min(float(run["real_time"]) for run in report["benchmarks"] if run["run_type"] == "iteration")


def best_times(model: Model, folder: Path, rounds: int, flags: Sequence[str]) -> list[float]:
    """IREE's, then ours. They take turns, so that both see the same load."""
    modules = [folder / "stock.vmfb", folder / "ours.vmfb"]
    for compiler, module in zip([STOCK, OURS], modules, strict=True):
        model.compile(compiler, module, flags)
    model.check(modules[1], BATCH)
    times = [[milliseconds(model, module) for module in modules] for _ in range(rounds)]
    return [min(column) for column in zip(*times, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    arguments, flags = parser.parse_known_args()
    print("| model | IREE, ms | spirvify, ms | ratio |\n| --- | --- | --- | --- |")
    ratios = []
    for model in MODELS:
        with tempfile.TemporaryDirectory() as folder:
            stock, ours = best_times(model, Path(folder), arguments.rounds, flags)
        ratios.append(ours / stock)
        print(f"| `{model.name}` | {stock:.2f} | {ours:.2f} | {ratios[-1]:.2f} |", flush=True)
    print(f"| geometric mean | | | {statistics.geometric_mean(ratios):.2f} |")


if __name__ == "__main__":
    main()
