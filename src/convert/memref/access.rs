//! Ops that read and write buffers.

use crate::analysis::types::{FromMlir, ImageType};
use crate::convert::control::Bounds;
use crate::convert::lowered::Lowered;
use crate::convert::lowering::Lowering;
use crate::vectors;
use crate::vectors::Backend;
use smallvec::SmallVec;
use spirvify_emulate::memory::View;
use spirvify_emulate::numbers::{Combiner, Num};
use spirvify_ir::Val;
use spirvify_mlir::Operation;
use spirvify_target::{Error, Result, StorageClass, refuse};
use std::cell::RefCell;

fn numbers<'b>(indices: &[Val<'b>]) -> SmallVec<Num<'b>, 4> {
    indices.iter().map(|&index| index.into()).collect()
}

fn check_writable(view: &View) -> Result<()> {
    use StorageClass::*;
    match view
        .roots
        .iter()
        .map(|root| root.storage.class)
        .find(|class| matches!(class, Uniform | UniformConstant | PushConstant | Input))
    {
        Some(class) => refuse!("{class:?} memory is read-only; write to a buffer in global memory"),
        None => Ok(()),
    }
}

impl<'b, 'c> Lowering<'b, 'c> {
    /// For an op whose first operand is the buffer.
    pub fn load_at(&self, op: Operation<'c>, indices: &[Val<'b>]) -> Result<()> {
        let view = match self.value(op.operand(0))? {
            Lowered::Spirv(pointer) if op.name() != "affine.vector_load" => {
                let image = ImageType::from_type(op.operand(0).ty())?
                    .expect("no other memref is a bare pointer");
                return self.fetch(op, pointer, &image, indices);
            }
            other => other.into_view()?,
        };
        let ty = self.type_of(op.result(0))?;
        if ty.shape.is_empty() {
            return self.define(op, view.load(indices, 1));
        }
        self.define(op, vectors::load(self, &view, &numbers(indices), ty))
    }

    /// For an op whose first operands are the value and the buffer.
    pub fn store_at(&self, op: Operation<'c>, indices: &[Val<'b>]) -> Result<()> {
        let view = self.view(op.operand(1))?;
        match self.value(op.operand(0))? {
            Lowered::Number(scalar) if scalar.lanes() == 1 && view.ty.element.shape.is_empty() => {
                self.store_into(&view, indices, scalar)
            }
            _ => vectors::store(
                self,
                &view,
                &numbers(indices),
                &*self.vector(op.operand(0))?,
            ),
        }
        Ok(())
    }

    pub fn store_into(&self, view: &View<'b>, indices: &[Val<'b>], value: Num<'b>) {
        match check_writable(view) {
            Ok(()) => view.store(indices, value),
            Err(error) => self.batch.diagnostics.report(self.latest_op(), error),
        }
    }

    pub(super) fn copy(&self, op: Operation<'c>) -> Result<()> {
        let (source, target) = (self.view(op.operand(0))?, self.view(op.operand(1))?);
        let size = |dimension: usize| {
            let sizes = [&source, &target].map(|view| view.dimensions[dimension].size);
            sizes
                .into_iter()
                .find(|size| size.is_constant())
                .unwrap_or(sizes[0])
        };
        let (zero, one) = (self.b.index(0), self.b.index(1));
        let looped: Vec<_> = (0..source.dimensions.len())
            .filter(|&dimension| size(dimension) != one)
            .collect();
        let bounds: Vec<_> = looped
            .iter()
            .map(|&dimension| Bounds::of_indices(zero, size(dimension), one))
            .collect();
        self.loop_nest(&bounds, Vec::new(), &[], &|point, none| {
            let mut indices = vec![Num::from(zero); source.dimensions.len()];
            looped
                .iter()
                .zip(point)
                .for_each(|(&dimension, counter)| indices[dimension] = counter.scalar());
            vectors::store(
                self,
                &target,
                &indices,
                &vectors::load(self, &source, &indices, source.ty.element.clone()),
            );
            Ok(none)
        })?;
        Ok(())
    }

    pub(super) fn atomic_rmw(&self, op: Operation<'c>) -> Result<()> {
        let (view, indices) = (
            self.view(op.operand(1))?,
            self.natives(op.operands().skip(2))?,
        );
        check_writable(&view)?;
        let how = Combiner::from_atomic_kind(op.required("kind").as_integer().expect("a kind"));
        let Lowered::Number(operand) = self.value(op.operand(0))? else {
            refuse!("SPIR-V updates only scalars atomically; update each lane by itself")
        };
        self.define(op, view.atomic_combine(&indices, how, operand)?)
    }

    pub(super) fn generic_atomic_rmw(&self, op: Operation<'c>) -> Result<()> {
        let (view, indices) = (
            self.view(op.operand(0))?,
            self.natives(op.operands().skip(1))?,
        );
        check_writable(&view)?;
        let failure = RefCell::<Option<Error>>::default();
        let old = view.atomic_update(&indices, &|old| match self.region(
            op.region(0),
            vec![old.into()],
            &[op.result(0).ty()],
        ) {
            Ok(new) => new[0].scalar(),
            Err(error) => {
                failure.replace(Some(error));
                old
            }
        })?;
        failure
            .into_inner()
            .map_or_else(|| self.define(op, old), Err)
    }
}
