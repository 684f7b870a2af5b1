"""Runs one conversion in one way, and reads off its cost."""

import json
import os
import re
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path


class NotConverted(Exception):
    pass


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int


@dataclass(frozen=True)
class Converter:
    program: Path
    flag: str
    timer: str
    """A part of the pass's name in --mlir-timing's report."""

    def run(self, source: Path, *flags: str) -> tuple[Cost, str]:
        """The cost of the whole process, and what it wrote to standard error."""
        command = [str(self.program), self.flag, str(source), *flags]
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
            assert process.stderr
            report = process.stderr.read()
            # Only wait4 gives the peak memory of this one child.
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            raise NotConverted(f"{self.flag} failed on {source.stem}: {report[:500]}")
        return Cost(time.perf_counter() - start, usage.ru_maxrss * 1024), report

    def converted_ops(self, source: Path) -> int:
        """The number of ops in the result, which must all be SPIR-V."""
        counts: dict[str, int] = json.loads(self.run(source, "--print-op-stats=json=true")[1])
        left = [name for name in counts if not name.startswith("spirv.") and name != "builtin.module"]
        if left:
            raise NotConverted(f"{self.flag} left {', '.join(left)} in {source.stem}")
        return sum(counts.values())

    def pass_seconds(self, source: Path, threaded: bool = False) -> float:
        """With no verifier after the pass. The report has steps of 0.1 ms."""
        _, report = self.run(source, "--mlir-timing", f"--mlir-disable-threading={not threaded}", "--verify-each=false")
        line = re.search(rf"^\s*([0-9.]+) \(.*{self.timer}", report, re.MULTILINE)
        assert line, report
        return max(float(line[1]), 0.0001)


STOCK_OPT = Path(os.environ.get("MLIR_SYS_220_PREFIX", "/usr/lib/llvm-22")) / "bin/mlir-opt"
SPIRVIFY_OPT = Path(__file__).resolve().parent.parent / "build/bin/spirvify-opt"

OURS = Converter(SPIRVIFY_OPT, "--convert-to-spirv", "convert-to-spirv")
UPSTREAM = Converter(STOCK_OPT, "--test-convert-to-spirv", "ConvertToSPIRV")
UPSTREAM_WITHOUT_UNROLLING = Converter(
    STOCK_OPT, "--test-convert-to-spirv=run-signature-conversion=false run-vector-unrolling=false", "ConvertToSPIRV"
)
