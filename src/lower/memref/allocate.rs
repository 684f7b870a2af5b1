//! Allocations, which become variables in private or workgroup memory.
//!
//! An allocation in a loop reuses its variable each time round, unless the loop carries the previous
//! one along. Then there are several, and it takes one that no carried memref points into.

use crate::error::{Result, refuse};
use crate::limits;
use crate::lower::{Lowered, Lowering};
use crate::memory::{Place, Root, Roots, Storage, View};
use crate::mlir::{Operation, Value};
use crate::spirv::{Global, StorageClass, Val};
use crate::types::{MemRefType, MemorySpace};
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

#[derive(Default)]
pub struct Allocations<'b, 'c> {
    /// By the allocated value and the inlined calls that lead to it.
    roots: RefCell<FxHashMap<(Value<'c>, Vec<Operation<'c>>), Roots<'b>>>,
    inlined_calls: RefCell<Vec<Operation<'c>>>,
    inlined_count: Cell<usize>,
    /// The memrefs that the loops around the current op carry.
    carried: RefCell<Vec<Rc<View<'b>>>>,
    /// For each constant, its array and the store that fills it.
    pub(super) tables: RefCell<FxHashMap<Operation<'c>, (Rc<Root<'b>>, Val<'b>)>>,
}

impl<'b, 'c> Allocations<'b, 'c> {
    pub fn inlining<R>(&self, call: Operation<'c>, lower: impl FnOnce() -> Result<R>) -> Result<R> {
        if self.inlined_count.replace(self.inlined_count.get() + 1) >= limits::INLINED_CALLS {
            refuse!(
                "a call that returns a memref is inlined, and there are over {} of them; return an offset instead",
                limits::INLINED_CALLS
            );
        }
        self.inlined_calls.borrow_mut().push(call);
        let result = lower();
        self.inlined_calls.borrow_mut().pop();
        result
    }

    /// Runs `lower` with the memrefs among `values`, and those that it names to [`Self::carry`], in use.
    pub fn carrying<R>(&self, values: &[Lowered<'b>], lower: impl FnOnce() -> R) -> R {
        let outer = self.carried.borrow().len();
        self.carry(values);
        let result = lower();
        self.carried.borrow_mut().truncate(outer);
        result
    }

    pub fn carry(&self, values: &[Lowered<'b>]) {
        let views =
            values.iter().filter_map(|value| if let Lowered::MemRef(view) = value { Some(view.clone()) } else { None });
        self.carried.borrow_mut().extend(views);
    }
}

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
            &self.unit.survey.usage,
        )?;

        let mut known = self.allocations.roots.borrow_mut();
        let roots = known.entry((value, self.allocations.inlined_calls.borrow().clone())).or_default();
        roots.retain(|root| root.storage == storage);
        let carried = self.allocations.carried.borrow();
        let shares_a_root =
            |view: &&Rc<View<'b>>| view.roots.iter().any(|held| roots.iter().any(|own| Rc::ptr_eq(own, held)));
        let holders: Vec<_> = carried.iter().filter(shares_a_root).collect();
        while roots.len() <= holders.len() {
            roots.push(self.new_root(storage));
        }
        let is_held = |root| holders.iter().fold(self.b.boolean(false), |so_far, view| so_far | view.points_into(root));
        let first_free = |later, (position, root)| is_held(root).select(later, self.b.index(position as i64));
        let selector = roots[..holders.len()].iter().enumerate().rfold(self.b.index(holders.len() as i64), first_free);

        let mut sizes = sizes.iter().copied();
        Ok(View {
            selector,
            ..View::new(self.b, ty, roots[..=holders.len()].into(), || sizes.next().expect("counted"))
        })
    }

    pub fn new_root(&self, storage: Storage) -> Rc<Root<'b>> {
        let module = self.b.module;
        Root::new(
            storage,
            match storage.class {
                StorageClass::Function => Place::Pointer(self.b.allocate(storage.pointee(module))),
                _ => Place::Global(
                    module.add_global("workgroup_memory", Global::new(storage.pointer(module), String::new())),
                ),
            },
        )
    }
}

/// How many elements the allocation may need.
fn largest_extent(ty: &MemRefType, sizes: &[Val<'_>]) -> Result<i128> {
    if ty.dynamic_fields().count() != sizes.len() {
        refuse!("an allocation needs a static offset and strides, or no layout; allocate without one and take a view");
    }
    let mut bounds = sizes.iter().map(|size| *size.range().end());
    let largest: Vec<_> = ty.sizes.iter().map(|size| size.or_else(|| bounds.next()).map(|size| size.max(0))).collect();
    let count = largest.iter().flatten().fold(1_i128, |count, &size| count.saturating_mul(size.into()));
    if !sizes.is_empty() && count > limits::BOUNDED_ALLOCATION {
        refuse!(
            "a device cannot allocate at run time, and this size has no bound of up to {} elements; \
             limit it with affine.min or arith.minsi, or pass a buffer in",
            limits::BOUNDED_ALLOCATION
        );
    }
    let at_most =
        MemRefType { sizes: largest, element: ty.element.clone(), layout: ty.layout.clone(), space: ty.space };
    Ok(if ty.layout.is_identity { count } else { at_most.extent().expect("all is static") })
}
