// The stock mlir-opt loads the plugin, and the pass gets its options.

// RUN: %stock-opt --load-pass-plugin=%plugin --dump-pass-pipeline \
// RUN:   --pass-pipeline='builtin.module(convert-to-spirv{use-64bit-index})' %s 2>&1 | FileCheck %s
// CHECK: convert-to-spirv{{{.*}}convert-gpu-modules=false{{.*}}use-64bit-index=true
// CHECK: spirv.func @identity(%{{.*}}: i64) -> i64

// RUN: not spirvify-opt --convert-to-spirv=no-such-option=1 %s 2>&1 | FileCheck %s --check-prefix=OPTION
// OPTION: no such option no-such-option

// RUN: not spirvify-opt --convert-to-spirv=use-64bit-index=maybe %s 2>&1 | FileCheck %s --check-prefix=VALUE
// VALUE: 'maybe' is invalid value for boolean argument

// RUN: env SPIRVIFY_LOG=info spirvify-opt --convert-to-spirv %s 2>&1 | FileCheck %s --check-prefix=LOG
// LOG: pass{name="convert-to-spirv"}{{.*}}time.busy

// RUN: spirvify-opt --convert-to-spirv %s 2>&1 >/dev/null | count 0

func.func @identity(%i: index) -> index {
  return %i : index
}
