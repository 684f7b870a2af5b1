//! The passes that the plugin registers.

use crate::lower;
use crate::mlir::Operation;

pub struct PassInfo {
    pub name: &'static str,
    pub description: &'static str,
    pub options: &'static [OptionInfo],
    /// Dialects whose ops, types or attributes the pass may create.
    pub dependent_dialects: &'static [&'static str],
    /// Returns whether the pass succeeded.
    pub run: fn(Operation<'_>, &PassOptions) -> bool,
}

/// An option is a flag when its default is `true` or `false`, and text otherwise.
pub struct OptionInfo {
    pub name: &'static str,
    pub description: &'static str,
    pub default: &'static str,
}

/// The value of each option of a pass, by name.
pub struct PassOptions(pub Vec<(&'static str, String)>);

impl PassOptions {
    pub fn text(&self, name: &str) -> &str {
        let option = self.0.iter().find(|(known, _)| *known == name);
        &option.unwrap_or_else(|| panic!("the pass has no option '{name}'")).1
    }

    pub fn flag(&self, name: &str) -> bool {
        self.text(name) == "true"
    }
}

const fn option(name: &'static str, default: &'static str, description: &'static str) -> OptionInfo {
    OptionInfo { name, description, default }
}

const SIGNATURES: OptionInfo =
    option("run-signature-conversion", "true", "Split vectors in signatures and calls into legal sizes");
const BODIES: OptionInfo = option("run-vector-unrolling", "true", "Split vectors in function bodies into legal sizes");

pub static PASSES: &[PassInfo] = &[
    PassInfo {
        name: "convert-to-spirv",
        description: "Convert functions and GPU modules to SPIR-V",
        options: &[
            SIGNATURES,
            BODIES,
            option("convert-gpu-modules", "false", "Convert only GPU modules, and keep each beside its SPIR-V module"),
            option(
                "nest-in-gpu-module",
                "false",
                "With convert-gpu-modules, put each SPIR-V module inside its GPU module",
            ),
            option("use-64bit-index", "false", "Make index 64 bits wide instead of 32"),
            option(
                "fast-reductions",
                "false",
                "Assume that float reductions see no NaN, ignore the sign of zero and may be reordered",
            ),
            option("assume-nonnegative-index-rem", "false", "Assume that index.rems sees no negative operand"),
            option("keep-dialects", "", "Leave the ops of these dialects, separated by commas, for later passes"),
        ],
        dependent_dialects: &["spirv"],
        run: convert_to_spirv,
    },
    PassInfo {
        name: "finish-spirv",
        description: "Give each SPIR-V module its entry points, bindings and least requirements",
        options: &[],
        dependent_dialects: &["spirv"],
        run: crate::finish::run,
    },
    PassInfo {
        name: "unroll-vectors-for-spirv",
        description: "Split vectors into the sizes that SPIR-V has, staying in the source dialects",
        options: &[SIGNATURES, BODIES],
        dependent_dialects: &["arith", "math", "memref", "scf", "spirv", "ub", "vector"],
        run: crate::unroll::run,
    },
    PassInfo {
        name: "distribute-parallel-loops",
        description: "Turn a function's parallel nests into kernels, and the function into their launches",
        options: &[
            option("entry", "", "The function to distribute; by default, each that has a nest and is not called"),
            option("sequential", "false", "Leave the nests to one invocation"),
            option("points", "0", "The points that an invocation computes at once; 0 leaves that to the pass"),
        ],
        dependent_dialects: &["affine", "arith", "gpu", "memref", "scf", "spirv", "ub", "vector"],
        run: crate::distribute::run,
    },
    PassInfo {
        name: "vulkan-runner-pipeline",
        description: "Lower kernels and their host code for mlir-runner and libspirvify_runtime.so",
        options: &[option("spirv-webgpu-prepare", "false", "Expand the ops that WebGPU lacks")],
        dependent_dialects: &["affine", "arith", "cf", "gpu", "llvm", "memref", "spirv", "vector"],
        run: crate::runner::run,
    },
    PassInfo {
        name: "lower-spirv-to-llvm",
        description: "Convert SPIR-V to the LLVM dialect, with the ops that convert-spirv-to-llvm lacks",
        options: &[option("client-api", "Unknown", "The API whose address spaces stand for the storage classes")],
        dependent_dialects: &["llvm", "spirv"],
        run: crate::to_llvm::run,
    },
    PassInfo {
        name: "print-spirv-requirements",
        description: "Print the SPIR-V version, capabilities and extensions that the code needs, and what is emulated",
        options: &[
            option("each-op", "false", "List each SPIR-V op that the input has, and convert nothing"),
            option("use-64bit-index", "false", "As for convert-to-spirv"),
        ],
        dependent_dialects: &["spirv"],
        run: crate::requirements::run,
    },
];

fn convert_to_spirv(root: Operation<'_>, options: &PassOptions) -> bool {
    let options = lower::Options {
        split_signatures: options.flag(SIGNATURES.name),
        split_bodies: options.flag(BODIES.name),
        only_gpu_modules: options.flag("convert-gpu-modules"),
        nest_in_gpu_module: options.flag("nest-in-gpu-module"),
        index_width: if options.flag("use-64bit-index") { 64 } else { 32 },
        fast_reductions: options.flag("fast-reductions"),
        nonnegative_index_rem: options.flag("assume-nonnegative-index-rem"),
        kept_dialects: options
            .text("keep-dialects")
            .split(',')
            .map(str::trim)
            .filter(|name| !name.is_empty())
            .map(String::from)
            .collect(),
    };
    lower::convert(root, &options)
}
