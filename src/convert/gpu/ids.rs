//! Where an invocation is in the grid, and how large the parts of the grid are.

use crate::convert::lowering::Lowering;
use spirv::BuiltIn;
use spirvify_emulate::numbers::Num;
use spirvify_ir::{Ty, Val};
use spirvify_mlir::Operation;
use spirvify_target::{Result, Scalar, refuse};

pub fn axis(op: Operation<'_>) -> usize {
    let name = op.required("dimension").case();
    ["x", "y", "z"]
        .iter()
        .position(|&axis| axis == name)
        .expect("an axis")
}

impl<'b, 'c> Lowering<'b, 'c> {
    pub fn define_index(&self, op: Operation<'c>, value: Val<'b>) -> Result<()> {
        self.define(
            op,
            Num::from(value.resize(self.b.index_type().scalar(), false)),
        )
    }

    fn built_in(&self, name: BuiltIn, ty: Ty, lane: usize) -> Val<'b> {
        let value = self
            .b
            .address_of(self.b.module.built_in(name, ty))
            .load(ty)
            .lane(lane);
        value.assume_range(0..=i32::MAX.into());
        value
    }

    pub fn id(&self, name: BuiltIn, axis: usize) -> Val<'b> {
        let scalar = if self.b.flavor().has_wide_ids {
            self.b.index_type().scalar()
        } else {
            Scalar::I32
        };
        self.built_in(name, Ty::number(scalar, 3), axis)
    }

    pub(super) fn subgroup_number(&self, name: BuiltIn) -> Result<Val<'b>> {
        if let Some(capability) = self.b.flavor().subgroup_capability {
            self.b.target().require(capability, "it")?;
        }
        Ok(self.built_in(name, Ty::I32, 0))
    }

    pub(super) fn lane(&self) -> Result<Val<'b>> {
        self.subgroup_number(BuiltIn::SubgroupLocalInvocationId)
    }

    pub(super) fn subgroup_size(&self) -> Result<Val<'b>> {
        self.subgroup_number(self.b.flavor().subgroup_size)
    }

    /// That of this function if it states one, else that of each kernel of the module, which might call it.
    fn possible_workgroup_sizes(&self) -> Vec<Option<[i32; 3]>> {
        let function = self.origins.borrow()[0].op;
        match self.batch.summary.workgroup_size(function) {
            None if !function.is_kernel() => self.batch.summary.workgroup_sizes.clone(),
            own => vec![own],
        }
    }

    /// Vulkan has the size only as a constant.
    pub fn workgroup_size(&self, axis: usize) -> Result<Val<'b>> {
        let sizes: Vec<_> = self
            .possible_workgroup_sizes()
            .into_iter()
            .map(|size| Some(size?[axis]))
            .collect();
        match sizes.first().copied().flatten() {
            Some(size) if sizes.iter().all(|&other| other == Some(size)) => {
                Ok(self.b.index(size.into()))
            }
            _ if self.b.flavor().has_workgroup_size_built_in => {
                Ok(self.id(BuiltIn::WorkgroupSize, axis))
            }
            _ => refuse!(
                "it needs the workgroup size, on which the module's kernels do not agree; \
                 give the function gpu.known_block_size, or inline it"
            ),
        }
    }

    /// A bound on the invocations of the workgroup.
    pub(super) fn most_invocations(&self) -> u32 {
        let limit = self.b.target().limits.max_workgroup_invocations;
        let count = |size: [i32; 3]| {
            size.iter()
                .fold(1, |all: u32, &side| all.saturating_mul(side.max(1) as u32))
        };
        self.possible_workgroup_sizes()
            .into_iter()
            .map(|size| size.map_or(limit, count))
            .max()
            .unwrap_or(limit)
    }

    /// This invocation's position in the workgroup, and how many there are.
    pub(super) fn place_in_workgroup(&self) -> Result<(Val<'b>, Val<'b>)> {
        let (mut position, mut count) = (self.b.integer(Ty::I32, 0), self.b.integer(Ty::I32, 1));
        for axis in 0..3 {
            let size = self.workgroup_size(axis)?.resize(Scalar::I32, false);
            if size.as_integer() != Some(1) {
                position = position
                    + self
                        .id(BuiltIn::LocalInvocationId, axis)
                        .resize(Scalar::I32, false)
                        * count;
                count = count * size;
            }
        }
        Ok((position, count))
    }
}
