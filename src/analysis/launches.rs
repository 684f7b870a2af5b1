//! What a program says of the grid that a kernel runs on.

use super::sizes::constant_index;
use rustc_hash::FxHashMap;
use spirvify_mlir::{Id, Operation};

/// The passes that move each `gpu.launch`'s body, with its constants, into a `gpu.module`.
pub(crate) const OUTLINE: &str = "gpu-launch-sink-index-computations,gpu-kernel-outlining";

pub(crate) fn is_launch(op: Operation<'_>) -> bool {
    op.name() == "gpu.launch"
}

/// Whether a `gpu.launch` still holds its kernel.
pub fn has_launch(op: Operation<'_>) -> bool {
    op.contains(is_launch)
}

/// What the `gpu.launch_func` ops of one `gpu.module` agree on: by the name of each kernel, the constant size of
/// each [`Extent`].
#[derive(Clone, Default)]
pub(crate) struct Launches(FxHashMap<Id, [Option<[i32; 3]>; 2]>);

impl Launches {
    /// Those in the given host code, by the name of their `gpu.module`.
    pub fn by_module<'c>(hosts: impl IntoIterator<Item = Operation<'c>>) -> FxHashMap<Id, Self> {
        let mut modules = FxHashMap::<Id, Self>::default();
        for launch in hosts
            .into_iter()
            .flat_map(|host| host.find_all(|op| op.name() == "gpu.launch_func"))
        {
            let reference = launch.required("kernel");
            let [module, kernel] = [reference.referenced_name(), reference.leaf_name()]
                .map(|it| it.expect("a name").id());
            let sizes = [Extent::Grid, Extent::Workgroup].map(|extent| extent.of_launch(launch));
            let agreed = modules
                .entry(module)
                .or_default()
                .0
                .entry(kernel)
                .or_insert(sizes);
            for (agreed, size) in agreed.iter_mut().zip(sizes) {
                *agreed = agreed.filter(|&agreed| Some(agreed) == size);
            }
        }
        modules
    }

    /// Takes those of one `gpu.module` out of what [`Self::by_module`] found.
    pub fn take(modules: &mut FxHashMap<Id, Self>, module: Operation<'_>) -> Self {
        module
            .attribute("sym_name")
            .and_then(|name| modules.remove(&name.id()))
            .unwrap_or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Extent {
    /// Workgroups in the grid.
    Grid,
    /// Invocations in a workgroup.
    Workgroup,
}

impl Extent {
    pub fn attribute(self) -> &'static str {
        if self == Self::Grid {
            "known_grid_size"
        } else {
            "known_block_size"
        }
    }

    /// From the kernel's attributes; else from its launches, if all have the same constants.
    pub fn of(self, kernel: Operation<'_>, launches: &Launches) -> Option<[i32; 3]> {
        self.stated(kernel)
            .or_else(|| launches.0.get(&kernel.attribute("sym_name")?.id())?[self as usize])
    }

    fn stated(self, kernel: Operation<'_>) -> Option<[i32; 3]> {
        let abi = kernel.entry_point_abi();
        let in_abi = abi
            .map(|abi| abi.workgroup_size)
            .filter(|size| self == Self::Workgroup && !size.is_empty());
        let known = || {
            let size = kernel
                .attribute(self.attribute())
                .or(kernel.attribute(&format!("gpu.{}", self.attribute())))?;
            Some(
                size.integers()
                    .into_iter()
                    .map(|count| count as i32)
                    .collect(),
            )
        };
        in_abi
            .or_else(known)
            .map(|size| [0, 1, 2].map(|axis| size.get(axis).copied().unwrap_or(1)))
    }

    fn of_launch(self, launch: Operation<'_>) -> Option<[i32; 3]> {
        let first: usize = if self == Self::Grid { 1 } else { 4 };
        let count = |axis: usize| {
            constant_index(launch.operand_group(first + axis)[0])?
                .try_into()
                .ok()
        };
        Some([count(0)?, count(1)?, count(2)?])
    }
}

/// How many lanes a subgroup must have for this op, where it says so with constants.
pub(crate) fn lanes_spanned(op: Operation<'_>) -> Option<i64> {
    let number = |op: Operation, name| op.attribute(name)?.as_integer();
    match &*op.name() {
        "gpu.shuffle" => number(
            op.operand(2)
                .defining_op()
                .filter(|op| op.name() == "arith.constant")?,
            "value",
        ),
        "gpu.rotate" => number(op, "width"),
        "gpu.subgroup_reduce" => {
            Some(number(op, "cluster_size")? * number(op, "cluster_stride").unwrap_or(1))
        }
        _ => None,
    }
}
