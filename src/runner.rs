//! The pass `vulkan-runner-pipeline`: kernels become binaries, and host code becomes calls of
//! `libspirvify_runtime.so` in the LLVM dialect.

use crate::finish;
use crate::mlir::{Attribute, Editor, Operation};
use crate::passes::PassOptions;
use crate::target::{self, Target};

const DEVICE: &str = "convert-to-spirv{convert-gpu-modules=true nest-in-gpu-module=true}";
const WEBGPU: &str = "gpu.module(spirv.module(spirv-webgpu-prepare))";
/// The runtime takes each buffer as a bare pointer and a size.
const HOST: &str = "gpu-module-to-binary,expand-strided-metadata,lower-affine,convert-scf-to-cf,\
    finalize-memref-to-llvm,func.func(llvm-request-c-wrappers),\
    gpu-to-llvm{use-bare-pointers-for-kernels=true intersperse-sizes-for-kernels=true},reconcile-unrealized-casts";

pub fn run(module: Operation<'_>, options: &PassOptions) -> bool {
    module.run(DEVICE)
        && (!options.flag("spirv-webgpu-prepare") || module.run(WEBGPU))
        && module.children_named("gpu.module").into_iter().all(finish_kernels)
        && module.run(HOST)
}

/// `gpu-module-to-binary` serializes the `spirv.module` in a `gpu.module` that lists a SPIR-V target.
fn finish_kernels(kernels: Operation<'_>) -> bool {
    Editor::scope(kernels, |editor, kernels| {
        let environment = Target::environment_for(kernels, 32);
        editor.set_attribute(kernels, target::ATTRIBUTE, environment);
        editor.set_attribute(kernels, "targets", Attribute::array(kernels.context(), &[environment]));
    });
    kernels.children_named("spirv.module").into_iter().all(|spirv| finish::complete(spirv).is_some())
}
