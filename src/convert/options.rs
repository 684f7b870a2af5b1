//! The options of `convert-to-spirv`.

use crate::vectors::{SPLIT_BODIES, SPLIT_SIGNATURES};
use spirvify_mlir::{Operation, OptionInfo, PassOptions};

const GPU_MODULES: OptionInfo = OptionInfo::new(
    "convert-gpu-modules",
    "false",
    "Convert only GPU modules, and keep each beside its SPIR-V module",
);
const NEST: OptionInfo = OptionInfo::new(
    "nest-in-gpu-module",
    "false",
    "With convert-gpu-modules, put each SPIR-V module inside its GPU module",
);
const WIDE_INDEX: OptionInfo = OptionInfo::new(
    "use-64bit-index",
    "false",
    "Make index 64 bits wide instead of 32",
);
const FAST_REDUCTIONS: OptionInfo = OptionInfo::new(
    "fast-reductions",
    "false",
    "Assume that float reductions see no NaN, ignore the sign of zero and may be reordered",
);
const CONTRACT_FLOATS: OptionInfo = OptionInfo::new(
    "contract-floats",
    "false",
    "Let the driver fuse and reorder float arithmetic, as if each op had fastmath<contract>",
);
const NONNEGATIVE_REM: OptionInfo = OptionInfo::new(
    "assume-nonnegative-index-rem",
    "false",
    "Assume that index.rems sees no negative operand",
);
const WORKGROUP_SCOPE: OptionInfo = OptionInfo::new(
    "assume-workgroup-scope",
    "false",
    "Assume that on OpenCL a non-uniform group instruction can span a workgroup",
);
const KEEP_DIALECTS: OptionInfo = OptionInfo::new(
    "keep-dialects",
    "",
    "Leave the ops of these dialects, separated by commas, for later passes",
);

pub const ALL: &[OptionInfo] = &[
    SPLIT_SIGNATURES,
    SPLIT_BODIES,
    GPU_MODULES,
    NEST,
    WIDE_INDEX,
    FAST_REDUCTIONS,
    CONTRACT_FLOATS,
    NONNEGATIVE_REM,
    WORKGROUP_SCOPE,
    KEEP_DIALECTS,
];

/// `docs/passes.md` explains each.
pub struct Options {
    pub split_signatures: bool,
    pub split_bodies: bool,
    pub only_gpu_modules: bool,
    pub nest_in_gpu_module: bool,
    pub index_width: u32,
    pub fast_reductions: bool,
    pub contract_floats: bool,
    pub nonnegative_index_rem: bool,
    pub workgroup_scope: bool,
    pub kept_dialects: Vec<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self::from_pass(&PassOptions::defaults(ALL))
    }
}

impl Options {
    pub(super) fn from_pass(given: &PassOptions) -> Self {
        let dialects = given.text(&KEEP_DIALECTS).split(',').map(str::trim);
        Self {
            split_signatures: given.flag(&SPLIT_SIGNATURES),
            split_bodies: given.flag(&SPLIT_BODIES),
            only_gpu_modules: given.flag(&GPU_MODULES),
            nest_in_gpu_module: given.flag(&NEST),
            index_width: if given.flag(&WIDE_INDEX) { 64 } else { 32 },
            fast_reductions: given.flag(&FAST_REDUCTIONS),
            contract_floats: given.flag(&CONTRACT_FLOATS),
            nonnegative_index_rem: given.flag(&NONNEGATIVE_REM),
            workgroup_scope: given.flag(&WORKGROUP_SCOPE),
            kept_dialects: dialects
                .filter(|name| !name.is_empty())
                .map(String::from)
                .collect(),
        }
    }

    pub(super) fn keeps_dialect(&self, dialect: &str) -> bool {
        self.kept_dialects.iter().any(|kept| kept == dialect)
    }

    /// Functions and modules are converted, whatever their dialect.
    pub(super) fn keeps(&self, op_name: &str) -> bool {
        op_name
            .split_once('.')
            .is_some_and(|(dialect, _)| self.keeps_dialect(dialect))
            && !matches!(
                op_name,
                "gpu.module" | "gpu.func" | "gpu.return" | "func.func" | "func.return"
            )
    }

    pub(super) fn keeps_anything_in(&self, module: Operation<'_>) -> bool {
        !self.kept_dialects.is_empty() && module.contains(|op| self.keeps(&op.name()))
    }
}
