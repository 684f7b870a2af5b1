# The lit suite. See docs/testing.md.
import os
import shlex
from pathlib import Path

import lit.formats

checkout = Path(__file__).resolve().parent.parent
build = checkout / "build"
llvm = Path(os.environ.get("MLIR_SYS_220_PREFIX", "/usr/lib/llvm-22"))
bundled = build / "libexec/spirvify"

config.name = "spirvify"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(checkout / "test")
config.test_exec_root = str(build / "test")

path = [build / "bin", bundled / "bin", llvm / "bin", os.environ["PATH"]]
config.environment["PATH"] = os.pathsep.join(map(str, path))
config.environment["FILECHECK_OPTS"] = "-enable-var-scope --allow-unused-prefixes=false"
# Freed memory is overwritten, so that a dangling handle shows.
config.environment["MALLOC_PERTURB_"] = "165"
for name, value in os.environ.items():
    if name.startswith(("VK_", "SPIRVIFY_DEVICE", "SPIRVIFY_SPIRV_VAL")):
        config.environment[name] = value

# The tests assume lavapipe's subgroups of 8.
config.environment.setdefault("SPIRVIFY_DEVICE", "llvmpipe")
if bundled.exists():
    config.environment.setdefault("VK_DRIVER_FILES", str(bundled / "share/vulkan/icd.d"))
if (build / "libexec/opencl").exists():
    config.available_features.add("opencl")

validation = "VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation VK_LAYER_VALIDATE_SYNC=1 VK_LAYER_REPORT_FLAGS=error,warn"
if (khronos := build / "libexec/khronos").exists():
    validation += f" VK_LAYER_PATH='{khronos}/share/vulkan/explicit_layer.d' LD_LIBRARY_PATH='{khronos}/lib'"

# lit applies these before its own.
config.substitutions = [
    (r"(?<![\w/%.-])mlir-opt(?![\w.-])", "spirvify-opt"),
    # lit does not quote the paths that it puts in, and the checkout's may have a space.
    *((rf"""(?<!["'%])%{path}\b""", f"'%{path}'") for path in "sSt"),
    ("%stock-opt", f"'{llvm}/bin/mlir-opt'"),
    ("%plugin", f"'{build}/lib/libspirvify.so'"),
    ("%mlir_vulkan_runtime", f"'{build}/lib/libspirvify_runtime.so'"),
    ("%mlir_runner_utils", f"'{llvm}/lib/libmlir_runner_utils.so'"),
    ("%numpy", f"'{build}/linters/bin/python' -B"),
    ("%validated", f"env {validation}"),
    ("%build", f"'{build}'"),
    ("%checkout", f"'{checkout}'"),
]

other_hosts = [host for host in Path("/usr/lib").glob("llvm-*/bin/mlir-opt") if not host.is_relative_to(llvm)]
if other_hosts:
    config.available_features.add("other-mlir-version")
    config.substitutions.append(("%other-opt", str(other_hosts[0])))

if "valgrind" in lit_config.params:
    wrappers = build / "valgrind"
    wrappers.mkdir(exist_ok=True)
    # The `valgrind` command would take the preload that is meant for mlir-opt, so this is the tool behind it.
    memcheck = [
        *("env", "VALGRIND_LAUNCHER=/usr/bin/valgrind", "/usr/libexec/valgrind/memcheck-amd64-linux"),
        *("--quiet", "--error-exitcode=99", "--undef-value-errors=no", f"--suppressions={checkout}/test/valgrind.supp"),
        *("--trace-children=yes", "--trace-children-skip=*/spirv-val,*/iree-*,*/spirvify-opencl"),
        # A test that expects a failure does not look at the status.
        f"--log-file={wrappers}/%p.log",
    ]

    def wrap(tool, name, *variables):
        command = shlex.join([memcheck[0], *variables, *memcheck[1:], str(tool)])
        (wrappers / name).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        (wrappers / name).chmod(0o755)

    wrap(build / "bin/spirvify", "spirvify")
    wrap(llvm / "bin/mlir-runner", "mlir-runner")
    wrap(llvm / "bin/mlir-opt", "host", "LD_PRELOAD=libspirvify.so", f"LD_LIBRARY_PATH={build}/lib")
    config.environment["SPIRVIFY_MLIR_OPT"] = str(wrappers / "host")
    config.environment["PATH"] = os.pathsep.join([str(wrappers), config.environment["PATH"]])

# IREE is optional: scripts/setup --iree installs it. Its folder also has a python3, so it is not on every test's path.
if (iree := build / "iree/bin").exists():
    config.available_features.add("iree")
with_iree = shlex.join(["env", f"PATH={iree}{os.pathsep}{config.environment['PATH']}"])
config.substitutions += [("%with-iree", with_iree), ("%models", f"{with_iree} python3 -B '{checkout}/bench/models.py'")]
