//! Runs a function on the CPU, through MLIR's own lowering to LLVM.

use super::aligned::Aligned;
use anyhow::{Context, Result, ensure};
use spirvify::analysis::affine::check_lowerable;
use spirvify::select::hide_all_but;
use spirvify_mlir::{Jit, Module, OwnedContext, Symbols, Type, TypeKind};
use spirvify_program::View;
use spirvify_run::case::{Case, Memory};

/// Only for code with tensors, because bufferization refuses some control flow.
const BUFFERIZE: &[&str] = &[
    "convert-elementwise-to-linalg",
    "one-shot-bufferize{bufferize-function-boundaries=true}",
    "convert-bufferization-to-memref",
];

const SIMPLIFY: &[&str] = &[
    "convert-linalg-to-loops",
    "scf-forall-to-for",
    "func.func(lower-vector-mask,lower-vector-multi-reduction)",
    "convert-vector-to-scf{full-unroll=true}",
    "convert-complex-to-standard",
    "memref-expand",
    "expand-strided-metadata",
    "lower-affine",
    "math-expand-ops{ops=clampf}",
    "convert-math-to-funcs",
    "convert-scf-to-cf",
];

/// Only for code with floats that LLVM lacks.
const SOFT_FLOAT: &[&str] = &[
    "math-extend-to-supported-types{extra-types=f16,bf16 target-type=f32}",
    // Takes the other floats away from the next pass, which would make calls of them too.
    "convert-arith-to-llvm",
    "convert-arith-to-apfloat",
];

const TO_LLVM: &[&str] = &[
    "convert-math-to-llvm{approximate-log1p=false}",
    "convert-math-to-libm",
    "convert-vector-to-llvm",
    // Before `arith-expand`, whose `minimumf` and `maximumf` ignore the sign of zero.
    "convert-arith-to-llvm",
    "arith-expand",
    "convert-to-llvm",
    "reconcile-unrealized-casts",
];

const LIBRARIES: [&str; 3] = [
    "mlir_c_runner_utils",
    "mlir_float16_utils",
    "mlir_apfloat_wrappers",
];

/// Returns the final contents of the buffers, as the device would have them. `function` takes the case's arguments.
pub fn run(
    context: &OwnedContext,
    source: &Module<'_>,
    function: &str,
    case: &Case,
) -> Result<Vec<Vec<u8>>> {
    let libraries =
        LIBRARIES.map(|name| format!("{}/lib/lib{name}.so", env!("MLIR_SYS_220_PREFIX")));
    let mut module = source.clone();
    keep_only(&mut module, function)?;
    context.check(lower(&mut module))?;
    let jit = Jit::new(&module, &libraries).ok_or_else(|| context.take_diagnostics())?;

    let (mut memory, mut descriptors) = (Vec::new(), Vec::new());
    for (layout, bytes) in case.layouts.iter().zip(&case.inputs) {
        let buffer = memory.push_mut(Aligned::new(&layout.convert(
            bytes,
            Memory::Device,
            Memory::Cpu,
        )));
        descriptors.push(descriptor(&layout.view, buffer));
    }
    // Each argument is passed by its address, and each field of a descriptor is an argument.
    let mut arguments = Vec::<*mut u8>::new();
    for (layout, descriptor) in case.layouts.iter().zip(&mut descriptors) {
        match layout.argument.scalar {
            true => arguments.push(descriptor[0] as *mut u8),
            false => arguments.extend(
                descriptor
                    .iter_mut()
                    .map(|field| std::ptr::from_mut(field).cast()),
            ),
        }
    }
    #[allow(unsafe_code)]
    // SAFETY: the arguments are the function's scalars and its memrefs' descriptors. Running the
    // user's program is the purpose of this process, and its supervisor reports a crash.
    let ran = unsafe { jit.call(function, &mut arguments) };
    ensure!(ran, "@{function} cannot be linked");
    let results = case.layouts.iter().zip(&mut memory);
    Ok(results
        .map(|(layout, memory)| layout.convert(memory.bytes(), Memory::Cpu, Memory::Device))
        .collect())
}

/// Removes the device code, and leaves to `symbol-dce` all that the function does not reach.
fn keep_only(module: &mut Module<'_>, function: &str) -> Result<()> {
    module.root().edit(|editor, root| {
        editor.retire_children(root, |op| op.name().ends_with(".module"));
        let found = Symbols::of(root).named(function);
        let function = found.with_context(|| format!("@{function} is not at the top level"))?;
        hide_all_but(editor, root, &[function]);
        Ok(())
    })
}

/// False after a diagnostic.
fn lower(module: &mut Module<'_>) -> bool {
    // First, so that only the code that runs decides which passes are needed.
    if !module.root().run("symbol-dce") || check_lowerable(module.operation()).is_none() {
        return false;
    }
    let mut passes = Vec::<&str>::new();
    if has_type(module, |ty| matches!(ty.kind(), TypeKind::Tensor { .. })) {
        passes.extend(BUFFERIZE);
    }
    passes.extend(SIMPLIFY);
    if has_type(module, is_tiny_float) {
        passes.extend(SOFT_FLOAT);
    }
    passes.extend(TO_LLVM);
    module.root().run(&passes.join(","))
}

fn has_type(module: &Module<'_>, is_wanted: impl Fn(Type<'_>) -> bool) -> bool {
    module
        .operation()
        .contains(|op| op.results().any(|result| is_wanted(result.ty())))
}

fn is_tiny_float(ty: Type<'_>) -> bool {
    ty.element()
        .float_format()
        .is_some_and(|format| format.width() < 16)
}

/// The allocated and aligned pointers, the offset, the sizes and the strides.
fn descriptor(view: &View, memory: &mut Aligned) -> Vec<u64> {
    let address = memory.bytes().as_mut_ptr() as u64;
    [
        &[address, address, view.offset][..],
        &view.sizes,
        &view.strides,
    ]
    .concat()
}
