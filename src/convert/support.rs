//! Which code lowers which op, and why the others are refused.

use super::lowering::{Handler, Row};
use super::options::Options;
use super::{affine, call, constant, control, gpu, iree, kept, memref, tensor};
use crate::vectors::VectorOp;
use spirvify_emulate::numbers::Rule;

const TABLES: &[&[Row]] = &[
    constant::ROWS,
    memref::ROWS,
    control::ROWS,
    call::ROWS,
    affine::ROWS,
    gpu::ROWS,
    iree::ROWS,
    tensor::ROWS,
    kept::ROWS,
];

#[rustfmt::skip]
const STRUCTURAL: &[&str] = &[
    "affine.yield", "cf.br", "cf.cond_br", "cf.switch", "func.func", "func.return", "gpu.func", "gpu.module",
    "gpu.return", "gpu.yield", "memref.alloca_scope.return", "memref.atomic_yield", "memref.global", "scf.condition",
    "scf.forall.in_parallel", "scf.reduce", "scf.reduce.return", "scf.yield", "ub.unreachable", "vector.yield",
];

#[rustfmt::skip]
const REFUSED: &[(&[&str], &str)] = &[
    (&["func.call_indirect", "func.constant"], "SPIR-V has no function pointers; call the function directly"),
    (&["vector.vscale", "vector.scalable.extract", "vector.scalable.insert"], "SPIR-V has no scalable vectors; vectorize to a fixed size"),
    (&["vector.print"], "a device has no console; store the value in a buffer"),
    (&["memref.realloc"], "a device cannot allocate at run time; allocate the largest size once"),
    (&["memref.extract_aligned_pointer_as_index"], "a buffer has no address under logical addressing; index the memref instead"),
    (&["memref.dma_start", "memref.dma_wait", "affine.dma_start", "affine.dma_wait"], "SPIR-V has no DMA; use memref.copy"),
    (
        &["tensor.concat", "tensor.extract_slice", "tensor.gather", "tensor.generate", "tensor.insert_slice", "tensor.pad",
          "tensor.parallel_insert_slice", "tensor.scatter", "tensor.yield"],
        "only small tensors' constants, elements, shapes and elementwise ops convert; bufferize first",
    ),
];

/// What to try with an op of another dialect.
#[rustfmt::skip]
const ADVICE: &[(&[&str], &str)] = &[
    (&["linalg"], "bufferize, then run convert-linalg-to-parallel-loops or vectorize it"),
    (&["tosa", "stablehlo", "torch"], "lower it to linalg, bufferize, and run convert-linalg-to-parallel-loops"),
    (&["bufferization"], "run one-shot-bufferize{bufferize-function-boundaries} and convert-bufferization-to-memref"),
    (&["llvm", "nvvm", "rocdl", "nvgpu", "amdgpu"], "convert to SPIR-V before the pass that made it"),
];

pub fn advice_for_unknown(name: &str) -> &'static str {
    let dialect = name.split('.').next().unwrap_or_default();
    let general = "lower it to arith, math, vector, memref and scf first, or name its dialect in keep-dialects";
    ADVICE
        .iter()
        .find(|row| row.0.contains(&dialect))
        .map_or(general, |row| row.1)
}

impl Handler {
    pub fn named(name: &str, options: &Options) -> Self {
        if options.keeps(name) {
            return Self::Custom(kept::keep);
        }
        if name == "index.rems" && options.nonnegative_index_rem && options.index_width == 32 {
            return Self::Elementwise(Rule::NONNEGATIVE_REMAINDER);
        }
        Self::by_default(name)
    }

    fn by_default(name: &str) -> Self {
        let custom = || {
            TABLES
                .iter()
                .copied()
                .flatten()
                .find(|row| row.0.contains(&name))
                .map(|row| Self::Custom(row.1))
        };
        let refused = || {
            REFUSED
                .iter()
                .chain(gpu::REFUSED)
                .find(|row| row.0.contains(&name))
                .map(|row| Self::Refused(row.1))
        };
        (Rule::named(name).map(Self::Elementwise))
            .or_else(|| VectorOp::named(name).map(Self::Vector))
            .or_else(custom)
            .or_else(|| {
                name.starts_with("spirv.")
                    .then_some(Self::Custom(kept::keep))
            })
            .or_else(|| STRUCTURAL.contains(&name).then_some(Self::Structural))
            .or_else(refused)
            .unwrap_or(Self::Unknown)
    }
}

#[derive(Debug, PartialEq)]
pub enum Support {
    Converted,
    Refused(&'static str),
    Unknown,
}

/// What the pass does with the op that has this name.
pub fn support(name: &str) -> Support {
    match Handler::by_default(name) {
        Handler::Refused(reason) => Support::Refused(reason),
        Handler::Unknown => Support::Unknown,
        _ => Support::Converted,
    }
}
