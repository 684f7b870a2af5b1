//! Calls.
//!
//! Logical addressing cannot pass a pointer to a buffer, so a function that takes memrefs is lowered
//! once for each set of roots that it is called with. One that returns a memref is inlined.

use super::carrier::{Carrier, Types, part_types, rebuild_all, widen_all};
use super::plan::Destination;
use super::signature::Decorated;
use super::support::Row;
use super::unit::Unit;
use super::{Lowered, Lowering};
use crate::error::{Result, refuse};
use crate::limits;
use crate::memory::{Place, Root, Roots, Storage};
use crate::mlir::{Operation, Type};
use crate::spirv::{Builder, Detail, Function, Op, StorageClass, Symbol, Val, Vals};
use crate::types::SourceType;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::cell::RefCell;
use std::collections::VecDeque;

pub const ROWS: &[Row] = &[(&["func.call"], |l, op| l.call(op))];

/// What a callee must know of one memref argument. A root without a symbol is passed as a pointer.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct BufferKey {
    roots: SmallVec<[(Storage, Option<Symbol>); 1]>,
    pub has_base: bool,
}

impl BufferKey {
    /// Adds the parameters for the roots that are pointers.
    pub fn receive<'b>(&self, b: &'b Builder, decorated: &mut Decorated<'b>) -> Roots<'b> {
        let mut parameter = |storage: Storage| {
            let pointer = b.add_argument(Function::ENTRY, storage.pointer(b.module));
            if storage.class == StorageClass::PhysicalStorageBuffer {
                decorated.push((pointer, "spirv.decoration = #spirv.decoration<Aliased>".to_owned()));
            }
            Place::Pointer(pointer)
        };
        self.roots
            .iter()
            .map(|&(storage, global)| Root::new(storage, global.map_or_else(|| parameter(storage), Place::Global)))
            .collect()
    }
}

/// One key for each memref argument.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Buffers(pub Vec<BufferKey>);

impl Buffers {
    pub fn pointer_count(&self) -> usize {
        self.0.iter().flat_map(|key| &key.roots).filter(|root| root.1.is_none()).count()
    }

    /// The types of all parts, for carriers whose roots are not filled in yet.
    pub fn part_types<'b>(&self, b: &'b Builder, carriers: &[Carrier<'b>]) -> Types {
        let (mut keys, mut types) = (self.0.iter(), Types::new());
        for carrier in carriers {
            if let (Carrier::MemRef { .. }, Some(key)) = (carrier, keys.clone().next()) {
                types.extend(std::iter::repeat_n(
                    b.index_type(),
                    usize::from(key.roots.len() > 1) + usize::from(key.has_base),
                ));
                keys.next();
            }
            carrier.part_types(b, &mut types);
        }
        types
    }
}

/// One version of a function.
pub struct Instance<'c> {
    pub function: Operation<'c>,
    /// `None` for the function's own name.
    pub symbol: Option<Symbol>,
    /// `None` for the buffers that the signature suggests.
    buffers: Option<Buffers>,
}

impl<'c> Instance<'c> {
    pub fn as_written(function: Operation<'c>) -> Self {
        Self { function, symbol: None, buffers: None }
    }

    pub fn buffers<'b>(&self, l: &Lowering<'b, 'c>, carriers: &[Carrier<'b>]) -> Result<Buffers> {
        self.buffers.clone().map_or_else(|| l.suggested_buffers(carriers), Ok)
    }
}

#[derive(Default)]
pub struct Instances<'c> {
    symbols: RefCell<FxHashMap<(Operation<'c>, Buffers), Symbol>>,
    /// The functions whose own name one of their versions has.
    named: RefCell<FxHashSet<Operation<'c>>>,
    pending: RefCell<VecDeque<Instance<'c>>>,
}

impl<'c> Instances<'c> {
    pub fn next_pending(&self) -> Option<Instance<'c>> {
        self.pending.borrow_mut().pop_front()
    }
}

impl<'c> Unit<'_, 'c> {
    /// Whether the function is lowered for its own signature, rather than only for its callers.
    pub fn is_needed_as_written(&self, function: Operation<'c>) -> bool {
        if !self.survey.called.contains(&function) || function.region(0).entry().is_none() {
            return true;
        }
        let (inputs, outputs) = function.signature();
        let is_private = function.attribute("sym_visibility").is_some();
        let has_outside_callers = matches!(self.destination, Destination::InPlace) && !is_private;
        has_outside_callers || !(self.has_memref(&inputs) || self.has_memref(&outputs))
    }

    fn has_memref(&self, types: &[Type<'c>]) -> bool {
        types.iter().any(|&ty| self.source_type(ty).is_ok_and(|ty| matches!(*ty, SourceType::MemRef(_))))
    }
}

impl<'b, 'c> Lowering<'b, 'c> {
    fn call(&self, op: Operation<'c>) -> Result<()> {
        let callee = self.callee(op)?;
        let (arguments, (inputs, outputs)) = (self.operands(op)?, callee.signature());
        if self.unit.has_memref(&outputs) && callee.region(0).entry().is_some() {
            let results = self.allocations.inlining(op, || self.region(callee.region(0), arguments, &outputs))?;
            return self.define_all(op, results);
        }
        let (mut carriers, results) = (self.signature_carriers(&inputs)?, self.signature_carriers(&outputs)?);
        widen_all(&mut carriers, &arguments);
        let (buffers, operands) = self.send_arguments(&carriers, &arguments)?;
        let (symbol, parts) = (self.instance(callee, &carriers, buffers)?, part_types(self.b, &results));
        let packed = self.b.effect(Op::FunctionCall, self.packed_type(&parts)?, &operands, Detail::Symbol(symbol));
        self.define_all(op, rebuild_all(self.b, &results, self.unpack(packed, &parts)))
    }

    fn callee(&self, call: Operation<'c>) -> Result<Operation<'c>> {
        let callee = self.unit.survey.referenced(call, "callee").expect("the verifier found the callee");
        let name = call.required("callee");
        if self.unit.survey.recursive_calls.contains(&call) {
            refuse!("the call of {name} is recursive, which SPIR-V forbids; rewrite it as a loop");
        }
        let is_linked_later =
            matches!(self.unit.destination, Destination::InPlace) || callee.attribute("linkage_attributes").is_some();
        if callee.region(0).entry().is_none() && (!is_linked_later || self.unit.has_memref(&callee.signature().1)) {
            refuse!("{name} has no body; define it in this module");
        }
        Ok(callee)
    }

    /// The mirror of `receive_arguments`.
    fn send_arguments(&self, carriers: &[Carrier<'b>], arguments: &[Lowered<'b>]) -> Result<(Buffers, Vals<'b>)> {
        let (mut buffers, mut pointers, mut all) = (Buffers::default(), Vals::new(), Vals::new());
        for (carrier, argument) in carriers.iter().zip(arguments) {
            if let Carrier::MemRef { roots, has_base, .. } = carrier {
                let mut key = |root: &Root<'b>| match root.place_for_callee() {
                    Place::Global(symbol) => (root.storage, Some(symbol)),
                    Place::Pointer(pointer) | Place::Binding(pointer, _) => {
                        [&mut pointers, &mut all].into_iter().for_each(|list| list.push(pointer));
                        (root.storage, None)
                    }
                };
                buffers.0.push(BufferKey { roots: roots.iter().map(|root| key(root)).collect(), has_base: *has_base });
            }
            self.flatten(carrier, argument, &mut all);
        }
        if all.len() <= limits::PARAMETERS {
            return Ok((buffers, all));
        }
        all.retain(|part: &mut Val| !pointers.contains(part));
        pointers.insert(0, self.pack(self.packed_type(&all.iter().map(|part| part.ty()).collect::<Types>())?, &all));
        Ok((buffers, pointers))
    }

    /// A pointer for each memref, to the storage that its type suggests.
    fn suggested_buffers(&self, carriers: &[Carrier<'b>]) -> Result<Buffers> {
        let key = |carrier: &Carrier| match carrier {
            Carrier::MemRef { ty, .. } => Some(
                self.argument_storage(ty)
                    .map(|storage| BufferKey { roots: smallvec::smallvec![(storage, None)], has_base: false }),
            ),
            _ => None,
        };
        carriers.iter().filter_map(key).collect::<Result<_>>().map(Buffers)
    }

    /// The version of `callee` for these buffers, which is lowered later if it is new.
    fn instance(&self, callee: Operation<'c>, carriers: &[Carrier<'b>], buffers: Buffers) -> Result<Symbol> {
        let (instances, key) = (&self.unit.instances, (callee, buffers));
        if let Some(&known) = instances.symbols.borrow().get(&key) {
            return Ok(known);
        }
        let (name, is_written) =
            (callee.symbol_name().unwrap_or_default().into_owned(), self.unit.is_needed_as_written(callee));
        let is_as_written = is_written && self.suggested_buffers(carriers)? == key.1;
        let takes_own_name = is_as_written || (!is_written && instances.named.borrow_mut().insert(callee));
        let symbol = if takes_own_name { self.b.module.symbol(name) } else { self.b.module.fresh_symbol(&name) };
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
