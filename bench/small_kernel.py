"""Whole commands on one small kernel, where starting up is most of the time."""

import shlex
import subprocess
import time
from pathlib import Path

from measure import SPIRVIFY_OPT, STOCK_OPT
from workloads import TARGET

BUILD = SPIRVIFY_OPT.parent.parent
BUFFER = "memref<64xf32, #spirv.storage_class<StorageBuffer>>"
KERNEL = f"""module attributes {{spirv.target_env = {TARGET}}} {{
  gpu.module @kernels {{
    gpu.func @main(%a: {BUFFER}, %b: {BUFFER}) kernel
        attributes {{spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [64, 1, 1]>}} {{
      %i = gpu.thread_id x
      %x = memref.load %a[%i] : {BUFFER}
      %y = arith.mulf %x, %x : f32
      memref.store %y, %b[%i] : {BUFFER}
      gpu.return
    }}
  }}
}}
"""


def commands(folder: Path) -> dict[str, str]:
    """Shell commands, by what they are."""
    (folder / "kernel.mlir").write_text(KERNEL)
    paths = (folder / "kernel.mlir", folder / "kernel.spv", STOCK_OPT, STOCK_OPT.with_name("mlir-translate"), BUILD)
    source, binary, opt, translate, build = (shlex.quote(str(path)) for path in paths)
    upstream = "--test-convert-to-spirv --spirv-lower-abi-attrs --spirv-update-vce"
    # mlir-translate takes the spirv.module without the module around it.
    unwrap = "sed '1d; /^}/d'"
    return {
        "mlir-opt, with no pass": f"{opt} {source}",
        "the same, with the plugin loaded": f"{opt} --load-pass-plugin={build}/lib/libspirvify.so {source}",
        "spirvify-opt --convert-to-spirv": f"{build}/bin/spirvify-opt --convert-to-spirv {source}",
        "spirvify, validation included": f"{build}/bin/spirvify {source} -o {binary}",
        "upstream's mlir-opt, mlir-translate and spirv-val": (
            f"{opt} {upstream} {source} | {unwrap} | {translate} --no-implicit-module --serialize-spirv -o {binary}"
            f" && PATH={build}/libexec/spirvify/bin:$PATH spirv-val {binary}"
        ),
    }


def seconds(command: str) -> float:
    start = time.perf_counter()
    subprocess.run(command, shell=True, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start
