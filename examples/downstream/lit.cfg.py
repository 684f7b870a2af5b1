import os
import shlex

import lit.formats

config.name = "downstream"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = lit_config.params["output"]

config.environment["PATH"] = os.pathsep.join([lit_config.params["llvm_tools"], os.environ["PATH"]])
config.substitutions.append(("%spirvify", shlex.quote("--load-pass-plugin=" + lit_config.params["plugin"])))
