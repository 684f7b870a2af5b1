//! Allocations, which become variables in private or workgroup memory.
//!
//! An allocation in a loop reuses its variable each time round, unless the loop carries the previous
//! one along. Then there are several, and it takes one that no carried memref points into.

use crate::convert::lowering::Lowering;
use spirvify_emulate::memory::{Place, Root, Storage, View};
use spirvify_ir::{Global, Val};
use spirvify_mlir::Value;
use spirvify_target::{Result, StorageClass, limits, refuse};
use spirvify_types::{MemRefType, MemorySpace};
use std::rc::Rc;

impl<'b, 'c> Lowering<'b, 'c> {
    /// New memory for `value`, with these dynamic sizes.
    pub fn allocate(&self, value: Value<'c>, sizes: &[Val<'b>]) -> Result<View<'b>> {
        let ty = self.memref_type(value.ty())?;
        let class = if ty.space == MemorySpace::Class(StorageClass::Workgroup) {
            StorageClass::Workgroup
        } else {
            StorageClass::Function
        };
        let storage = Storage::new(
            &ty.element,
            Some(largest_extent(&ty, sizes)?),
            class,
            self.b.target(),
            &self.batch.summary.usage,
        )?;

        let mut known = self.allocations.roots.borrow_mut();
        let roots = known
            .entry((value, self.allocations.inlined_calls.borrow().clone()))
            .or_default();
        roots.retain(|root| root.storage == storage);
        let carried = self.allocations.carried.borrow();
        let shares_a_root = |view: &&Rc<View<'b>>| {
            view.roots
                .iter()
                .any(|held| roots.iter().any(|own| Rc::ptr_eq(own, held)))
        };
        let holders: Vec<_> = carried.iter().filter(shares_a_root).collect();
        while roots.len() <= holders.len() {
            roots.push(self.new_root(storage));
        }
        let is_held = |root| {
            holders.iter().fold(self.b.boolean(false), |so_far, view| {
                so_far | view.points_into(root)
            })
        };
        let first_free =
            |later, (position, root)| is_held(root).select(later, self.b.index(position as i64));
        let selector = roots[..holders.len()]
            .iter()
            .enumerate()
            .rfold(self.b.index(holders.len() as i64), first_free);

        let mut sizes = sizes.iter().copied();
        Ok(View {
            selector,
            ..View::new(self.b, ty, roots[..=holders.len()].into(), || {
                sizes.next().expect("counted")
            })
        })
    }

    pub fn new_root(&self, storage: Storage) -> Rc<Root<'b>> {
        let module = self.b.module;
        Root::new(
            storage,
            match storage.class {
                StorageClass::Function => Place::Pointer(self.b.allocate(storage.pointee(module))),
                _ => Place::Global(
                    module.add_global("workgroup_memory", Global::new(storage.pointer(module))),
                ),
            },
        )
    }
}

/// How many elements the allocation may need.
fn largest_extent(ty: &MemRefType, sizes: &[Val<'_>]) -> Result<i128> {
    if ty.dynamic_fields().count() != sizes.len() {
        refuse!(
            "an allocation needs a static offset and strides, or no layout; allocate without one and take a view"
        );
    }
    let mut bounds = sizes.iter().map(|size| *size.range().end());
    let largest: Vec<_> = ty
        .sizes
        .iter()
        .map(|size| size.or_else(|| bounds.next()).map(|size| size.max(0)))
        .collect();
    let count = largest
        .iter()
        .flatten()
        .fold(1_i128, |count, &size| count.saturating_mul(size.into()));
    if !sizes.is_empty() && count > limits::BOUNDED_ALLOCATION {
        refuse!(
            "a device cannot allocate at run time, and this size has no bound of up to {} elements; \
             limit it with affine.min or arith.minsi, or pass a buffer in",
            limits::BOUNDED_ALLOCATION
        );
    }
    let at_most = MemRefType {
        sizes: largest,
        element: ty.element.clone(),
        layout: ty.layout.clone(),
        space: ty.space,
    };
    Ok(if ty.layout.is_identity {
        count
    } else {
        at_most.extent().expect("all is static")
    })
}
