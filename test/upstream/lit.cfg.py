# LLVM's own SPIR-V tests, unedited, and a canary in the same suite. The suite is a folder of
# links in the build tree, because nothing may be added to LLVM's folder.
import os
import shutil
from pathlib import Path

FOLDERS = ["Conversion/*SPIRV*", "Dialect/SPIRV", "Integration/GPU/Vulkan"]

here = Path(__file__).resolve().parent
lit_config.load_config(config, str(here.parent / "lit.cfg.py"))
config.name = "upstream"
config.test_exec_root = str(Path(config.test_exec_root).with_name("upstream") / "output")
suite = Path(config.test_exec_root).with_name("suite")
config.test_source_root = str(suite)
# In an LLVM checkout, the configuration of the Vulkan tests asks for this.
config.enable_vulkan_runner = True


def link(name, target):
    (suite / name).parent.mkdir(parents=True, exist_ok=True)
    (suite / name).symlink_to(target)


given = os.environ.get("SPIRVIFY_UPSTREAM_TESTS")
tests = Path(given or here / "../../../shared/upstream").resolve()
folders = [folder for pattern in FOLDERS for folder in tests.glob(pattern)]
if given and not folders:
    lit_config.fatal(f"SPIRVIFY_UPSTREAM_TESTS: {tests} has none of {', '.join(FOLDERS)}")

shutil.rmtree(suite, ignore_errors=True)
link("canary.mlir", here / "canary.mlir")
for folder in folders:
    link(folder.relative_to(tests), folder)
if folders:
    link("each-function.test", here / "each-function.test")
    config.substitutions += [("%llvm-tests", f"'{tests}'"), ("%inputs", f"'{here.parent}/targets/Inputs'")]
else:
    lit_config.note("skipping LLVM's tests; set SPIRVIFY_UPSTREAM_TESTS to their folder")
    (suite / "llvm-tests.test").write_text("REQUIRES: llvm-tests\nRUN: false\n")
