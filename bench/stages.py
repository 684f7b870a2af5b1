"""Each stage and each command on the real kernels of the tests, which the pass was not tuned to."""

import re
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

from measure import SPIRVIFY_OPT, Converter

KERNELS = Path(__file__).resolve().parent.parent / "test/cases/real"
SPIRVIFY = SPIRVIFY_OPT.with_name("spirvify")
TARGET = (
    "#spirv.target_env<#spirv.vce<v1.3, [Shader, GroupNonUniform, Float64], [SPV_KHR_storage_buffer_storage_class]>,"
    " #spirv.resource_limits<>>"
)


def after(source: Path, *flags: str) -> str:
    return subprocess.run([SPIRVIFY_OPT, source, *flags], check=True, stdout=subprocess.PIPE, text=True).stdout


def enlarged(kernel: Path, factor: int) -> str:
    """The function's body so many times over, or the module's kernel."""
    text = after(kernel, "--mlir-print-local-scope")
    if found := re.search(r"^    gpu.func @main.*?^    }\n", text, re.MULTILINE | re.DOTALL):
        kernels = "".join(found[0].replace("@main", f"@main{copy}") for copy in range(factor))
        code = f"gpu.module @kernels {{\n{kernels}}}"
    else:
        found = re.search(r"^(  func.func @main.*?\n)(.*?)^    return\n", text, re.MULTILINE | re.DOTALL)
        assert found, kernel
        parameters = set(re.findall(r"%\w+", found[1]))

        def renamed(copy: int, name: re.Match[str]) -> str:
            return name[0] if name[0] in parameters else f"%v{copy}_{name[0][1:]}"

        code = found[1] + "".join(re.sub(r"%[\w-]+", partial(renamed, copy), found[2]) for copy in range(factor))
        code += "return\n}"
    return f"module attributes {{spirv.target_env = {TARGET}}} {{\n{code}\n}}"


def timers(kernel: Path, factor: int, folder: Path) -> dict[str, Callable[[], float]]:
    """What gives the seconds of each stage. A pass gets the output of the one before."""
    source = folder / f"{kernel.stem}-{factor}x.mlir"
    source.write_text(enlarged(kernel, factor))

    def pass_on(input_: Path, name: str) -> tuple[str, Callable[[], float]]:
        return name, partial(Converter(SPIRVIFY_OPT, f"--{name}", name).pass_seconds, input_)

    def step(input_: Path, flag: str) -> Path:
        output = source.with_suffix(f".{flag.strip('-').split('-')[0]}.mlir")
        output.write_text(after(input_, flag))
        return output

    def command(flag: str, *flags: str) -> Callable[[], float]:
        return lambda: Converter(SPIRVIFY, flag, "").run(source, *flags)[0].seconds

    distributed = step(source, "--distribute-parallel-loops")
    converted = step(distributed, "--convert-to-spirv")
    return dict(
        [
            pass_on(source, "unroll-vectors-for-spirv"),
            pass_on(source, "distribute-parallel-loops"),
            pass_on(distributed, "convert-to-spirv"),
            pass_on(converted, "finish-spirv"),
            pass_on(step(source, "--convert-to-spirv"), "lower-spirv-to-llvm"),
            ("spirvify --no-validate", command("--no-validate", "-o", "-")),
            ("spirvify --reflect", command("--reflect=-", "-o", "-")),
            ("spirvify requirements", command("requirements")),
        ]
    )
