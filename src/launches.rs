//! What a program says of the grid that a kernel runs on.

use crate::distribute::Size;
use crate::mlir::{Attribute, Operation};

/// The passes that move each `gpu.launch`'s body, with its constants, into a `gpu.module`.
pub const OUTLINE: &str = "gpu-launch-sink-index-computations,gpu-kernel-outlining";

#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    /// Workgroups in the grid.
    Grid,
    /// Invocations in a workgroup.
    Workgroup,
}

impl Extent {
    pub fn attribute(self) -> &'static str {
        if self == Self::Grid { "known_grid_size" } else { "known_block_size" }
    }

    /// From the kernel's attributes; else from its launches, if all have the same constants.
    pub fn of(self, kernel: Operation<'_>) -> Option<[i32; 3]> {
        self.stated(kernel).or_else(|| self.given(kernel, &launches_beside(kernel)))
    }

    /// Like [`Self::of`], but reads no IR besides the kernel and these `gpu.launch_func` ops.
    pub fn given(self, kernel: Operation<'_>, launches: &[Operation<'_>]) -> Option<[i32; 3]> {
        self.stated(kernel).or_else(|| {
            let name = |op: Operation| Some(op.attribute("sym_name")?.symbol_reference().to_string());
            let reference = format!("{}::{}", name(kernel.parent()?)?, name(kernel)?);
            let own = launches.iter().filter(|launch| launch.required("kernel").to_string() == reference);
            let sizes: Vec<_> = own.map(|&launch| self.of_launch(launch)).collect();
            sizes.first().copied()?.filter(|_| sizes.iter().all(|size| *size == sizes[0]))
        })
    }

    fn stated(self, kernel: Operation<'_>) -> Option<[i32; 3]> {
        let abi = kernel.attribute("spirv.entry_point_abi").and_then(Attribute::as_entry_point_abi);
        let in_abi = abi.map(|abi| abi.workgroup_size).filter(|size| self == Self::Workgroup && !size.is_empty());
        let known = || {
            let size = kernel.attribute(self.attribute()).or(kernel.attribute(&format!("gpu.{}", self.attribute())))?;
            Some(size.integers().into_iter().map(|count| count as i32).collect())
        };
        in_abi.or_else(known).map(|size| [0, 1, 2].map(|axis| size.get(axis).copied().unwrap_or(1)))
    }

    fn of_launch(self, launch: Operation<'_>) -> Option<[i32; 3]> {
        let first: usize = if self == Self::Grid { 1 } else { 4 };
        let count = |axis: usize| Size::constant(launch.operand_group(first + axis)[0])?.try_into().ok();
        Some([count(0)?, count(1)?, count(2)?])
    }
}

/// How many lanes a subgroup must have for this op, where it says so with constants.
pub fn lanes_spanned(op: Operation<'_>) -> Option<i64> {
    let number = |op: Operation, name| op.attribute(name)?.as_integer();
    match &*op.name() {
        "gpu.shuffle" => number(op.operand(2).defining_op().filter(|op| op.name() == "arith.constant")?, "value"),
        "gpu.rotate" => number(op, "width"),
        "gpu.subgroup_reduce" => Some(number(op, "cluster_size")? * number(op, "cluster_stride").unwrap_or(1)),
        _ => None,
    }
}

/// The `gpu.launch_func` ops beside the kernel's module.
fn launches_beside(kernel: Operation<'_>) -> Vec<Operation<'_>> {
    let mut launches = Vec::new();
    if let Some(host) = kernel.parent().and_then(Operation::parent) {
        host.walk(|op| launches.extend((op.name() == "gpu.launch_func").then_some(op)));
    }
    launches
}
