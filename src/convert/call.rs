//! Calls. Each goes to the callee's version for its buffers, and a callee that returns a memref is inlined.
//!
//! ```text
//! call @f(%global_a)    ->   spirv.FunctionCall @f()        whose body uses @a
//! call @f(%global_b)         spirv.FunctionCall @f_1()      whose body uses @b
//! ```

use super::context::BatchContext;
use super::emit::ParameterDecoration;
use super::instance::{BufferKey, Buffers, Decorated, Instance};
use super::lowered::Lowered;
use super::lowering::{Lowering, Row};
use super::parts::{PartLayout, Types, part_types, rebuild_all, widen_all};
use super::plan::Destination;
use crate::analysis::types::SourceType;
use spirvify_emulate::memory::{Place, Root, Roots, Storage};
use spirvify_ir::{Builder, Detail, Function, Op, Symbol, Vals};
use spirvify_mlir::{Operation, Type};
use spirvify_target::{Result, StorageClass, limits, refuse};

pub const ROWS: &[Row] = &[(&["func.call"], |l, op| l.call(op))];

impl BufferKey {
    /// Adds the parameters for the roots that are pointers.
    pub fn receive<'b>(&self, b: &'b Builder, decorated: &mut Decorated<'b>) -> Roots<'b> {
        let mut parameter = |storage: Storage| {
            let pointer = b.add_argument(Function::ENTRY, storage.pointer(b.module));
            if storage.class == StorageClass::PhysicalStorageBuffer {
                decorated.push((pointer, ParameterDecoration::Aliased));
            }
            Place::Pointer(pointer)
        };
        self.roots
            .iter()
            .map(|&(storage, global)| {
                Root::new(
                    storage,
                    global.map_or_else(|| parameter(storage), Place::Global),
                )
            })
            .collect()
    }
}

impl Buffers {
    pub fn pointer_count(&self) -> usize {
        self.0
            .iter()
            .flat_map(|key| &key.roots)
            .filter(|root| root.1.is_none())
            .count()
    }

    /// The types of all parts, for layouts whose roots are not filled in yet.
    pub fn part_types<'b>(&self, b: &'b Builder, layouts: &[PartLayout<'b>]) -> Types {
        let (mut keys, mut types) = (self.0.iter(), Types::new());
        for layout in layouts {
            if let (PartLayout::MemRef { .. }, Some(key)) = (layout, keys.clone().next()) {
                types.extend(std::iter::repeat_n(
                    b.index_type(),
                    usize::from(key.roots.len() > 1) + usize::from(key.has_base),
                ));
                keys.next();
            }
            layout.part_types(b, &mut types);
        }
        types
    }
}

impl<'c> BatchContext<'_, 'c> {
    /// Whether the function is lowered for its own signature, rather than only for its callers.
    pub fn is_needed_as_written(&self, function: Operation<'c>) -> bool {
        if !self.summary.called.contains(&function.id()) || function.region(0).entry().is_none() {
            return true;
        }
        let (inputs, outputs) = function.signature();
        let is_private = function.attribute("sym_visibility").is_some();
        let has_outside_callers =
            matches!(self.plan.destination, Destination::InPlace) && !is_private;
        has_outside_callers || !(self.has_memref(&inputs) || self.has_memref(&outputs))
    }

    fn has_memref(&self, types: &[Type<'c>]) -> bool {
        types.iter().any(|&ty| {
            self.source_type(ty)
                .is_ok_and(|ty| matches!(*ty, SourceType::MemRef(_)))
        })
    }
}

impl<'b, 'c> Lowering<'b, 'c> {
    fn call(&self, op: Operation<'c>) -> Result<()> {
        let callee = self.callee(op)?;
        let (arguments, (inputs, outputs)) = (self.operands(op)?, callee.signature());
        if self.batch.has_memref(&outputs) && callee.region(0).entry().is_some() {
            let results = self
                .allocations
                .inlining(op, || self.region(callee.region(0), arguments, &outputs))?;
            return self.define_all(op, results);
        }
        let (mut layouts, results) = (
            self.signature_layouts(&inputs)?,
            self.signature_layouts(&outputs)?,
        );
        widen_all(&mut layouts, &arguments);
        let (buffers, operands) = self.send_arguments(&layouts, &arguments)?;
        let (symbol, parts) = (
            self.instance(callee, &layouts, buffers)?,
            part_types(self.b, &results),
        );
        let packed = self.b.effect(
            Op::FunctionCall,
            self.packed_type(&parts)?,
            &operands,
            Detail::Symbol(symbol),
        );
        self.define_all(
            op,
            rebuild_all(self.b, &results, self.unpack(packed, &parts)),
        )
    }

    fn callee(&self, call: Operation<'c>) -> Result<Operation<'c>> {
        let callee = self
            .batch
            .referenced(call, "callee")
            .expect("the verifier found the callee");
        let name = call.required("callee");
        if self.batch.summary.recursive_calls.contains(&call.id()) {
            refuse!("the call of {name} is recursive, which SPIR-V forbids; rewrite it as a loop");
        }
        let is_linked_later = matches!(self.batch.plan.destination, Destination::InPlace)
            || callee.attribute("linkage_attributes").is_some();
        if callee.region(0).entry().is_none()
            && (!is_linked_later || self.batch.has_memref(&callee.signature().1))
        {
            refuse!("{name} has no body; define it in this module");
        }
        Ok(callee)
    }

    /// The mirror of `receive_arguments`.
    fn send_arguments(
        &self,
        layouts: &[PartLayout<'b>],
        arguments: &[Lowered<'b>],
    ) -> Result<(Buffers, Vals<'b>)> {
        let (mut buffers, mut pointers, mut all) = (Buffers::default(), Vals::new(), Vals::new());
        for (layout, argument) in layouts.iter().zip(arguments) {
            if let PartLayout::MemRef {
                roots, has_base, ..
            } = layout
            {
                let mut key = |root: &Root<'b>| match root.place_for_callee() {
                    Place::Global(symbol) => (root.storage, Some(symbol)),
                    Place::Pointer(pointer) | Place::Binding(pointer, _) => {
                        [&mut pointers, &mut all]
                            .into_iter()
                            .for_each(|list| list.push(pointer));
                        (root.storage, None)
                    }
                };
                buffers.0.push(BufferKey {
                    roots: roots.iter().map(|root| key(root)).collect(),
                    has_base: *has_base,
                });
            }
            self.flatten(layout, argument, &mut all);
        }
        if all.len() <= limits::PARAMETERS {
            return Ok((buffers, all));
        }
        all.retain(|part| !pointers.contains(part));
        pointers.insert(
            0,
            self.pack(
                self.packed_type(&all.iter().map(|part| part.ty()).collect::<Types>())?,
                &all,
            ),
        );
        Ok((buffers, pointers))
    }

    /// A pointer for each memref, to the storage that its type suggests.
    pub fn suggested_buffers(&self, layouts: &[PartLayout<'b>]) -> Result<Buffers> {
        let key = |layout: &PartLayout| match layout {
            PartLayout::MemRef { ty, .. } => {
                Some(self.argument_storage(ty).map(|storage| BufferKey {
                    roots: [(storage, None)].into(),
                    has_base: false,
                }))
            }
            _ => None,
        };
        layouts
            .iter()
            .filter_map(key)
            .collect::<Result<_>>()
            .map(Buffers)
    }

    /// The version of `callee` for these buffers, which is lowered later if it is new.
    fn instance(
        &self,
        callee: Operation<'c>,
        layouts: &[PartLayout<'b>],
        buffers: Buffers,
    ) -> Result<Symbol> {
        let (instances, key) = (&self.batch.instances, (callee, buffers));
        if let Some(&known) = instances.symbols.borrow().get(&key) {
            return Ok(known);
        }
        let (name, is_written) = (
            callee.symbol_name().unwrap_or_default().into_owned(),
            self.batch.is_needed_as_written(callee),
        );
        let is_as_written = is_written && self.suggested_buffers(layouts)? == key.1;
        let takes_own_name =
            is_as_written || (!is_written && instances.named.borrow_mut().insert(callee));
        let symbol = if takes_own_name {
            self.b.module.symbol(name)
        } else {
            self.b.module.fresh_symbol(&name)
        };
        if !is_as_written {
            if callee.region(0).entry().is_none() {
                refuse!(
                    "its callee has no body, so it can take only whole buffers of the types that it declares; define it in this module"
                );
            }
            instances.pending.borrow_mut().push_back(Instance {
                function: callee,
                symbol: Some(symbol),
                buffers: Some(key.1.clone()),
            });
        }
        instances.symbols.borrow_mut().insert(key, symbol);
        Ok(symbol)
    }
}
