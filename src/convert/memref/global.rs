//! `memref.global`, and other constants that are looked up at run time.

use crate::convert::lowering::Lowering;
use spirvify_emulate::memory::{Place, Root, Storage, View};
use spirvify_ir::{Global, Symbol};
use spirvify_mlir::{Attribute, Operation};
use spirvify_target::{Result, StorageClass, limits, refuse};
use spirvify_types::{MemRefType, MemorySpace, VectorType};
use std::rc::Rc;

impl<'b, 'c> Lowering<'b, 'c> {
    pub(super) fn get_global(&self, op: Operation<'c>) -> Result<()> {
        let ty = self.memref_type(op.result(0).ty())?;
        let Some(global) = self.batch.referenced(op, "name") else {
            refuse!("its global is outside this module; move it in, or pass it as an argument")
        };
        let Some(initial) = global.attribute("initial_value") else {
            refuse!("its global has no definition; pass the buffer as an argument")
        };
        let initial = Some(initial).filter(|&initial| initial != Attribute::unit(op.context()));
        let root = match initial {
            Some(values) if global.attribute("constant").is_some() => {
                self.table_root(global, &ty, values)?
            }
            _ => {
                let known = self.batch.globals.borrow().get(&global).copied();
                let (symbol, storage) =
                    known.map_or_else(|| self.declare_global(global, &ty, initial), Ok)?;
                Root::new(storage, Place::Global(symbol))
            }
        };
        self.define(op, self.whole(ty, root))
    }

    /// A constant tensor as a buffer.
    pub fn constant_table(
        &self,
        owner: Operation<'c>,
        ty: &VectorType,
        values: Attribute<'c>,
    ) -> Result<View<'b>> {
        let ty = Rc::new(MemRefType::dense(
            VectorType::new(ty.element, &[]),
            &ty.shape,
        ));
        Ok(self.whole(ty.clone(), self.table_root(owner, &ty, values)?))
    }

    fn whole(&self, ty: Rc<MemRefType>, root: Rc<Root<'b>>) -> View<'b> {
        View::new(self.b, ty, [root].into(), || {
            unreachable!("a global is static")
        })
    }

    fn global_storage(&self, ty: &MemRefType, class: StorageClass) -> Result<Storage> {
        if ty.dynamic_fields().next().is_some() {
            refuse!("a global needs a static layout; give it constant sizes and strides");
        }
        Storage::new(
            &ty.element,
            ty.extent(),
            class,
            self.b.target(),
            &self.batch.summary.usage,
        )
    }

    fn initial_cells(
        &self,
        ty: &MemRefType,
        storage: Storage,
        values: Attribute<'c>,
    ) -> Result<Vec<u64>> {
        if storage.cell_count() > limits::CONSTANT_ELEMENTS {
            refuse!(
                "a SPIR-V constant holds at most {} words; pass the data in a buffer",
                limits::CONSTANT_ELEMENTS
            );
        }
        if !ty.element.shape.is_empty() || !ty.layout.is_identity {
            refuse!(
                "only a dense buffer of scalars can have an initial value; store to it instead"
            );
        }
        Ok(storage.initial_cells(
            ty.element.element,
            &self.constant_words(values, ty.element.element)?,
            self.b.target(),
        ))
    }

    /// A variable that is filled once, on entry. Drivers turn it into constant memory.
    fn table_root(
        &self,
        owner: Operation<'c>,
        ty: &MemRefType,
        values: Attribute<'c>,
    ) -> Result<Rc<Root<'b>>> {
        if let Some((root, fill)) = self.allocations.tables.borrow().get(&owner) {
            // The first use may have been in a pass over a loop that was thrown away.
            fill.keep();
            return Ok(root.clone());
        }
        let storage = self.global_storage(ty, StorageClass::Function)?;
        let contents = self.b.constant(
            storage.pointee(self.b.module),
            &self.initial_cells(ty, storage, values)?,
        );
        let (variable, fill) = self.b.allocate_with(contents);
        let root = Root::new(storage, Place::Pointer(variable));
        self.allocations
            .tables
            .borrow_mut()
            .insert(owner, (root.clone(), fill));
        Ok(root)
    }

    fn declare_global(
        &self,
        global: Operation<'c>,
        ty: &MemRefType,
        initial: Option<Attribute<'c>>,
    ) -> Result<(Symbol, Storage)> {
        let slot = self
            .batch
            .plan
            .shared_globals
            .iter()
            .find(|(id, _)| *id == global.id())
            .map(|(_, slot)| slot);
        let class = match (ty.space, initial) {
            _ if slot.is_some() => StorageClass::StorageBuffer,
            (MemorySpace::Class(StorageClass::Workgroup), Some(_)) => {
                refuse!("workgroup memory cannot have an initial value; store to it instead")
            }
            (MemorySpace::Class(StorageClass::Workgroup), None) => StorageClass::Workgroup,
            _ => self.b.flavor().mutable_globals,
        };
        let (module, storage) = (self.b.module, self.global_storage(ty, class)?);
        // The host fills a buffer.
        let initializer = initial
            .filter(|_| slot.is_none())
            .map(|values| self.initial_cells(ty, storage, values))
            .transpose()?;
        let variable = Global {
            initializer,
            binding: slot.map(|slot| [slot.set, slot.binding]),
            ..Global::new(storage.pointer(module))
        };
        let declared = (
            module.add_global(&global.symbol_name().unwrap_or_default(), variable),
            storage,
        );
        self.batch.globals.borrow_mut().insert(global, declared);
        Ok(declared)
    }
}
