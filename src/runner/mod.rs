//! The pass `vulkan-runner-pipeline`: kernels become binaries, and host code becomes calls of
//! `libspirvify_runtime.so` in the LLVM dialect.
//!
//! ```text
//! gpu.module @m { gpu.func @k ... }             gpu.binary @m [#gpu.object<..., "the SPIR-V, and its reflection">]
//! func.func @main() {                      ->   llvm.func @main() {
//!   gpu.launch_func @m::@k args(%buffer) }        gpu.launch_func @m::@k args(%pointer, %bytes) }
//! ```

use crate::analysis::launches::{Launches, OUTLINE, has_launch};
use crate::analysis::{carried, target};
use crate::{convert, finish, select, serialize};
use spirvify_mlir::{
    Attribute, Editor, Inserter, InsertionPoint, Operation, OptionInfo, PassInfo, Root,
};
use spirvify_program::Kind;

const WEBGPU: OptionInfo = OptionInfo::new(
    "spirv-webgpu-prepare",
    "false",
    "Expand the ops that WebGPU lacks",
);

pub const PASS: PassInfo = PassInfo {
    name: "vulkan-runner-pipeline",
    description: "Lower kernels and their host code for mlir-runner and libspirvify_runtime.so",
    options: &[WEBGPU],
    dependent_dialects: &[
        "affine", "arith", "cf", "gpu", "llvm", "memref", "spirv", "vector",
    ],
    run: |root, options| run(root, options.flag(&WEBGPU)).is_some(),
};

/// The runtime takes each buffer as a bare pointer and a size.
const HOST: &str = "expand-strided-metadata,lower-affine,convert-scf-to-cf,\
    finalize-memref-to-llvm,func.func(llvm-request-c-wrappers),\
    gpu-to-llvm{use-bare-pointers-for-kernels=true intersperse-sizes-for-kernels=true},reconcile-unrealized-casts";

/// `None` after an error.
fn run(root: &mut Root<'_>, prepares_for_webgpu: bool) -> Option<()> {
    crate::analysis::affine::check_lowerable(root.operation())?;
    if has_launch(root.operation()) {
        root.run(OUTLINE).then_some(())?;
    }
    root.edit(|editor, root| {
        let mut launches = Launches::by_module([root]);
        for module in root.children_named("gpu.module") {
            select::list_kernels(editor, module, &Launches::take(&mut launches, module));
        }
    });

    convert::run(
        root,
        &convert::Options {
            only_gpu_modules: true,
            nest_in_gpu_module: true,
            ..Default::default()
        },
    )?;
    if prepares_for_webgpu {
        root.run("gpu.module(spirv.module(spirv-webgpu-prepare))")
            .then_some(())?;
    }
    finish::run(root)?;
    serialize::run(root, false)?;

    root.edit(|editor, root| {
        root.children_named("gpu.module")
            .into_iter()
            .try_for_each(|it| to_binary(editor, it))
    })?;
    root.run(HOST).then_some(())
}

/// The runtime is handed nothing but the binary, so the program goes inside that.
fn to_binary<'c>(editor: &Editor<'c>, module: Operation<'c>) -> Option<()> {
    let (context, location) = (module.context(), module.location());
    let program = carried::take(editor, *module.children_named("spirv.module").first()?)?;
    let binary = match program.kind {
        Kind::Opaque(_) => program.binary,
        _ => location.report(program.to_self_describing_binary())?,
    };
    let object = Attribute::gpu_object(target::attribute_at(module, 32), &binary.to_bytes());
    let attributes = [
        ("sym_name", module.required("sym_name")),
        ("objects", Attribute::array(context, &[object])),
        (
            "offloadingHandler",
            Attribute::first_object_handler(context),
        ),
    ];
    Inserter {
        editor,
        location,
        at: InsertionPoint::Before(module),
    }
    .op("gpu.binary", &[], &attributes);
    editor.retire(module);
    Some(())
}
