//! What a program says of the grid that a kernel runs on.

use crate::distribute::Size;
use crate::mlir::{Attribute, Operation};
use rustc_hash::FxHashMap;

/// The passes that move each `gpu.launch`'s body, with its constants, into a `gpu.module`.
pub const OUTLINE: &str = "gpu-launch-sink-index-computations,gpu-kernel-outlining";

/// The `gpu.launch_func` ops of one `gpu.module`, by the name of their kernel.
#[derive(Clone, Default)]
pub struct Launches<'c>(FxHashMap<Attribute<'c>, Vec<Operation<'c>>>);

impl<'c> Launches<'c> {
    /// Looks through the module around `kernels`.
    pub fn of(kernels: Operation<'c>) -> Self {
        let is_own = |op: Operation| {
            op.name() == "gpu.launch_func" && op.required("kernel").referenced_name() == kernels.attribute("sym_name")
        };
        let mut launches = Self::default();
        kernels.parent().into_iter().flat_map(|host| host.find_all(is_own)).for_each(|launch| launches.add(launch));
        launches
    }

    pub fn add(&mut self, launch: Operation<'c>) {
        self.0.entry(launch.required("kernel").leaf_name().expect("a reference")).or_default().push(launch);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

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
    pub fn of<'c>(self, kernel: Operation<'c>, launches: &Launches<'c>) -> Option<[i32; 3]> {
        self.stated(kernel).or_else(|| {
            let mut sizes =
                launches.0.get(&kernel.attribute("sym_name")?)?.iter().map(|&launch| self.of_launch(launch));
            let first = sizes.next()?;
            first.filter(|_| sizes.all(|size| size == first))
        })
    }

    fn stated(self, kernel: Operation<'_>) -> Option<[i32; 3]> {
        let abi = kernel.entry_point_abi();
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
