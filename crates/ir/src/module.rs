//! What the functions of one module share: types, symbols, global variables and routines.

use crate::fast_math::FastMath;
use crate::function::{Detail, Function};
use crate::global::{Global, Symbol};
use crate::interner::Interner;
use crate::modifiers::{Modifiers, ModifiersId};
use crate::types::{Composite, CompositeId, Ty};
use cranelift_entity::PrimaryMap;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spirv::{BuiltIn, StorageClass};
use spirvify_target::Target;
use std::cell::{Cell, Ref, RefCell};

/// A function that the builder made for a long sequence: see [`Builder::routine`](crate::Builder::routine).
pub struct Routine {
    pub symbol: Symbol,
    pub function: Function,
    pub result: Ty,
}

pub(crate) type Types = SmallVec<Ty, 4>;

/// How to call a routine. Several results come back in a struct of these members.
#[derive(Clone)]
pub(crate) struct Callee {
    pub symbol: Symbol,
    pub result: Ty,
    pub members: Types,
}

/// A sequence's name, the types of its operands, and the flags that it was built under.
pub(crate) type RoutineKey = (&'static str, Types, FastMath);

pub struct Module<'a> {
    pub target: Target,
    composites: RefCell<Interner<CompositeId, Composite>>,
    modifiers: RefCell<Interner<ModifiersId, Modifiers>>,

    names: RefCell<PrimaryMap<Symbol, String>>,
    is_input_name: Box<dyn Fn(&str) -> bool + 'a>,
    new_names: RefCell<FxHashSet<String>>,
    /// Tells this one's new names from those of the others that fill the same `spirv.module`.
    batch: usize,

    globals: RefCell<FxHashMap<Symbol, Global>>,
    built_ins: RefCell<FxHashMap<BuiltIn, Symbol>>,
    pub(crate) routines: RefCell<Vec<Routine>>,
    /// `None` for a sequence that is too short to be called.
    pub(crate) callees: RefCell<FxHashMap<RoutineKey, Option<Callee>>>,
    pub(crate) size: Cell<usize>,
}

impl<'a> Module<'a> {
    /// A module that is all of its `spirv.module`.
    pub fn new(target: Target) -> Self {
        Self::for_batch(target, |_| false, 0)
    }

    /// One of several that fill a `spirv.module`, in which some names are taken already.
    pub fn for_batch(
        target: Target,
        is_input_name: impl Fn(&str) -> bool + 'a,
        batch: usize,
    ) -> Self {
        Self {
            target,
            composites: RefCell::default(),
            modifiers: RefCell::default(),
            names: RefCell::default(),
            is_input_name: Box::new(is_input_name),
            new_names: RefCell::default(),
            batch,
            globals: RefCell::default(),
            built_ins: RefCell::default(),
            routines: RefCell::default(),
            callees: RefCell::default(),
            size: Cell::new(0),
        }
    }

    /// The instructions and blocks that were built so far, needed or not.
    pub fn size(&self) -> usize {
        self.size.get()
    }

    pub fn ty(&self, composite: Composite) -> Ty {
        Ty::Composite(self.composites.borrow_mut().intern(composite))
    }

    pub fn pointer(&self, pointee: Ty, class: StorageClass) -> Ty {
        self.ty(Composite::Pointer(pointee, class))
    }

    pub fn composite(&self, ty: Ty) -> Option<Composite> {
        let Ty::Composite(id) = ty else { return None };
        Some(self.composites.borrow().values[id].clone())
    }

    pub fn pointee(&self, pointer: Ty) -> Ty {
        match self.composite(pointer) {
            Some(Composite::Pointer(pointee, _)) => pointee,
            other => panic!("{pointer:?} is not a pointer, but {other:?}"),
        }
    }

    /// The type of a lane, an element or a member; `None` if `ty` has none at this position.
    pub(crate) fn member_type(&self, ty: Ty, position: usize) -> Option<Ty> {
        if ty.lanes() > 1 {
            return (position < ty.lanes()).then(|| ty.with_lanes(1));
        }
        match self.composite(ty)? {
            Composite::Array {
                element, length, ..
            } => length
                .is_none_or(|length| position < length as usize)
                .then_some(element),
            Composite::Struct(members) => members.get(position).copied(),
            Composite::Block(contents) => (position == 0).then_some(contents),
            _ => None,
        }
    }

    /// The detail of an instruction that has these modifiers.
    pub fn detail(&self, modifiers: Modifiers) -> Detail {
        Detail::Modifiers(self.modifiers.borrow_mut().intern(modifiers))
    }

    pub fn modifiers(&self, id: ModifiersId) -> Modifiers {
        self.modifiers.borrow().values[id]
    }

    /// A symbol with exactly this name.
    pub fn symbol(&self, name: String) -> Symbol {
        self.names.borrow_mut().push(name)
    }

    /// A symbol named after `stem` that is unlike any other.
    pub fn fresh_symbol(&self, stem: &str) -> Symbol {
        let stem = if self.batch == 0 {
            stem.to_owned()
        } else {
            format!("{stem}.{}.", self.batch)
        };
        let (mut name, mut number) = (stem.clone(), self.names.borrow().len());
        while (self.is_input_name)(&name) || !self.new_names.borrow_mut().insert(name.clone()) {
            name = format!("{stem}_{number}");
            number += 1;
        }
        self.symbol(name)
    }

    /// A symbol for what `name` describes in full, so that all batches name it alike.
    pub(crate) fn common_symbol(&self, mut name: String) -> Symbol {
        while (self.is_input_name)(&name) {
            name.push('_');
        }
        self.symbol(name)
    }

    pub fn name(&self, symbol: Symbol) -> String {
        self.names.borrow()[symbol].clone()
    }

    /// Declares a global variable. It counts once a live instruction takes its address.
    pub fn add_global(&self, stem: &str, global: Global) -> Symbol {
        let symbol = self.fresh_symbol(stem);
        self.globals.borrow_mut().insert(symbol, global);
        symbol
    }

    pub(crate) fn has_global(&self, symbol: Symbol) -> bool {
        self.globals.borrow().contains_key(&symbol)
    }

    pub fn global(&self, symbol: Symbol) -> Ref<'_, Global> {
        Ref::map(self.globals.borrow(), |globals| &globals[&symbol])
    }

    pub fn built_in(&self, built_in: BuiltIn, ty: Ty) -> Symbol {
        *self
            .built_ins
            .borrow_mut()
            .entry(built_in)
            .or_insert_with(|| {
                let global = Global {
                    built_in: Some(built_in),
                    ..Global::new(self.pointer(ty, StorageClass::Input))
                };
                let symbol = self.common_symbol(format!("__builtin__{built_in:?}__"));
                self.globals.borrow_mut().insert(symbol, global);
                symbol
            })
    }

    /// Each comes after those that it calls.
    pub fn routines(&self) -> Ref<'_, [Routine]> {
        Ref::map(self.routines.borrow(), Vec::as_slice)
    }
}
