//! Runs a function on the CPU, through MLIR's own lowering to LLVM.

use crate::select::{discard, find_symbol, hide_all_but};
use anyhow::{Context, Result, ensure};
use spirvify_program::View;
use spirvify_run::case::{Case, Memory};
use spirvify::mlir::{Editor, FloatFormat, Jit, Module, Type, TypeKind};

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

const LIBRARIES: [&str; 3] = ["mlir_c_runner_utils", "mlir_float16_utils", "mlir_apfloat_wrappers"];

/// Enough for the natural alignment of a vector element of a thousand lanes.
const ALIGNMENT: usize = 8192;

/// Returns the final contents of the buffers, as the device would have them. `function` takes the case's arguments.
pub fn run(source: &Module<'_>, function: &str, case: &Case) -> Result<Vec<Vec<u8>>> {
    let libraries = LIBRARIES.map(|name| format!("{}/lib/lib{name}.so", env!("MLIR_SYS_220_PREFIX")));
    let jit = Jit::new(&lower(source.clone(), function)?, &libraries)?;

    let (mut memory, mut descriptors) = (Vec::new(), Vec::new());
    for (layout, bytes) in case.layouts.iter().zip(&case.inputs) {
        let buffer = memory.push_mut(Aligned::new(&layout.convert(bytes, Memory::Device, Memory::Cpu)));
        descriptors.push(descriptor(&layout.view, buffer));
    }
    // Each argument is passed by its address, and each field of a descriptor is an argument.
    let mut arguments = Vec::<*mut u8>::new();
    for (layout, descriptor) in case.layouts.iter().zip(&mut descriptors) {
        match layout.argument.scalar {
            true => arguments.push(descriptor[0] as *mut u8),
            false => arguments.extend(descriptor.iter_mut().map(|field| std::ptr::from_mut(field).cast())),
        }
    }
    #[allow(unsafe_code)]
    // SAFETY: the arguments are the function's scalars and its memrefs' descriptors. Running the
    // user's program is the purpose of this process, and its supervisor reports a crash.
    let ran = unsafe { jit.call(function, &mut arguments) };
    ensure!(ran, "@{function} cannot be linked");
    let results = case.layouts.iter().zip(&mut memory);
    Ok(results.map(|(layout, memory)| layout.convert(memory.bytes(), Memory::Cpu, Memory::Device)).collect())
}

fn lower<'c>(mut module: Module<'c>, function: &str) -> Result<Module<'c>> {
    Editor::scope(module.operation(), |editor, root| {
        discard(editor, root, |op| op.name().ends_with(".module"));
        let function = find_symbol(root, function).with_context(|| format!("@{function} is not at the top level"))?;
        hide_all_but(editor, root, &[function]);
        anyhow::Ok(())
    })?;
    module.run("symbol-dce")?;
    let mut passes = Vec::<&str>::new();
    if has_type(&module, |ty| matches!(ty.kind(), TypeKind::Tensor { .. })) {
        passes.extend(BUFFERIZE);
    }
    passes.extend(SIMPLIFY);
    if has_type(&module, is_tiny_float) {
        passes.extend(SOFT_FLOAT);
    }
    passes.extend(TO_LLVM);
    module.run(&passes.join(","))?;
    Ok(module)
}

fn has_type(module: &Module<'_>, is_wanted: impl Fn(Type<'_>) -> bool) -> bool {
    module.operation().contains(|op| op.results().any(|result| is_wanted(result.ty())))
}

fn is_tiny_float(ty: Type<'_>) -> bool {
    FloatFormat::of(ty.element()).is_some_and(|format| format.width() < 16)
}

/// The allocated and aligned pointers, the offset, the sizes and the strides.
fn descriptor(view: &View, memory: &mut Aligned) -> Vec<u64> {
    let address = memory.bytes().as_mut_ptr() as u64;
    [&[address, address, view.offset][..], &view.sizes, &view.strides].concat()
}

pub struct Aligned(Vec<u8>);

impl Aligned {
    pub fn new(bytes: &[u8]) -> Self {
        let mut aligned = Self(vec![0; bytes.len() + ALIGNMENT]);
        aligned.bytes()[..bytes.len()].copy_from_slice(bytes);
        aligned
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        let start = self.0.as_ptr().align_offset(ALIGNMENT);
        &mut self.0[start..]
    }
}
