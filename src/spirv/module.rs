//! What the functions of one module share: types, symbols and global variables.

use super::routine::Routines;
use super::{Composite, NESTED_LANES, StorageClass, Ty};
use crate::target::Target;
use rustc_hash::{FxHashMap, FxHashSet};
use std::borrow::Borrow;
use std::cell::{Cell, RefCell};
use std::hash::Hash;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Symbol(pub(super) u32);

#[derive(Clone)]
pub struct Global {
    pub pointer: Ty,
    /// Further attributes of the `spirv.GlobalVariable`, as they are written in a dictionary.
    pub attributes: String,
    /// The bits of each element of an array of scalars.
    pub initializer: Option<Vec<u64>>,
}

impl Global {
    pub fn new(pointer: Ty, attributes: String) -> Self {
        Self { pointer, attributes, initializer: None }
    }
}

/// Numbers distinct values in the order in which they come.
struct Interner<T> {
    values: Vec<T>,
    numbers: FxHashMap<T, u32>,
}

impl<T: Clone + Eq + Hash> Interner<T> {
    fn new() -> RefCell<Self> {
        RefCell::new(Self { values: Vec::new(), numbers: FxHashMap::default() })
    }

    fn intern<Key: ToOwned<Owned = T> + Eq + Hash + ?Sized>(&mut self, key: &Key) -> u32
    where
        T: Borrow<Key>,
    {
        self.numbers.get(key).copied().unwrap_or_else(|| {
            self.values.push(key.to_owned());
            self.numbers.insert(key.to_owned(), self.values.len() as u32 - 1);
            self.values.len() as u32 - 1
        })
    }
}

pub struct Module<'a> {
    pub target: Target,
    composites: RefCell<Interner<Composite>>,
    dictionaries: RefCell<Interner<String>>,
    names: RefCell<Vec<String>>,
    is_input_name: Box<dyn Fn(&str) -> bool + 'a>,
    new_names: RefCell<FxHashSet<String>>,
    /// Tells this one's new names from those of the others that fill the same `spirv.module`.
    batch: usize,
    globals: RefCell<FxHashMap<Symbol, Global>>,
    built_ins: RefCell<FxHashMap<&'static str, Symbol>>,
    pub(super) routines: RefCell<Routines>,
    /// The instructions and blocks that were built so far, needed or not.
    pub size: Cell<usize>,
}

impl<'a> Module<'a> {
    pub fn new(target: Target, is_input_name: impl Fn(&str) -> bool + 'a, batch: usize) -> Self {
        Self {
            target,
            composites: Interner::new(),
            dictionaries: Interner::new(),
            names: RefCell::default(),
            is_input_name: Box::new(is_input_name),
            new_names: RefCell::default(),
            batch,
            globals: RefCell::default(),
            built_ins: RefCell::default(),
            routines: RefCell::default(),
            size: Cell::new(0),
        }
    }

    pub fn ty(&self, composite: Composite) -> Ty {
        Ty::Composite(self.composites.borrow_mut().intern(&composite))
    }

    pub fn pointer(&self, pointee: Ty, class: StorageClass) -> Ty {
        self.ty(Composite::Pointer(pointee, class))
    }

    pub fn composite(&self, ty: Ty) -> Option<Composite> {
        let Ty::Composite(number) = ty else { return None };
        Some(self.composites.borrow().values[number as usize].clone())
    }

    pub fn pointee(&self, pointer: Ty) -> Ty {
        match self.composite(pointer) {
            Some(Composite::Pointer(pointee, _)) => pointee,
            _ => panic!("{} is not a pointer", self.spell(pointer)),
        }
    }

    /// The type as MLIR writes it.
    pub fn spell(&self, ty: Ty) -> String {
        let Some(composite) = self.composite(ty) else {
            return match ty {
                Ty::Number(scalar, 1) => scalar.to_string(),
                Ty::Number(scalar, lanes) => format!("vector<{lanes}x{scalar}>"),
                _ => "none".to_owned(),
            };
        };
        match composite {
            Composite::Pointer(pointee, class) => format!("!spirv.ptr<{}, {class:?}>", self.spell_nested(pointee)),
            Composite::Array { element, length, stride } => {
                let kind = length.map_or_else(|| "rtarray<".to_owned(), |length| format!("array<{length} x "));
                let stride = stride.map(|stride| format!(", stride={stride}")).unwrap_or_default();
                format!("!spirv.{kind}{}{stride}>", self.spell_nested(element))
            }
            Composite::Struct(members) => {
                let members: Vec<_> = members.into_iter().map(|member| self.spell_nested(member)).collect();
                format!("!spirv.struct<({})>", members.join(", "))
            }
            Composite::Block(contents) => format!("!spirv.struct<({} [0])>", self.spell_nested(contents)),
            Composite::Spelled(text) => text,
        }
    }

    fn spell_nested(&self, ty: Ty) -> String {
        match ty.lanes() / NESTED_LANES {
            0 | 1 => self.spell(ty),
            count => format!("!spirv.array<{count} x {}>", self.spell(ty.with_lanes(NESTED_LANES))),
        }
    }

    /// An instruction's attributes, as they are written between the braces of a dictionary.
    pub fn attributes(&self, entries: &str) -> super::Detail {
        super::Detail::Attributes(self.dictionaries.borrow_mut().intern(entries))
    }

    pub(super) fn attribute_text(&self, number: u32) -> String {
        self.dictionaries.borrow().values[number as usize].clone()
    }

    /// A symbol with exactly this name.
    pub fn symbol(&self, name: String) -> Symbol {
        let mut names = self.names.borrow_mut();
        names.push(name);
        Symbol(names.len() as u32 - 1)
    }

    /// A symbol named after `stem` that is unlike any other.
    pub fn fresh_symbol(&self, stem: &str) -> Symbol {
        let stem = if self.batch == 0 { stem.to_owned() } else { format!("{stem}.{}.", self.batch) };
        let numbered = (self.names.borrow().len()..).map(|number| format!("{stem}_{number}"));
        let is_free = |name: &String| !(self.is_input_name)(name) && self.new_names.borrow_mut().insert(name.clone());
        self.symbol(std::iter::once(stem.clone()).chain(numbered).find(is_free).expect("some number is free"))
    }

    /// A symbol for what `name` describes in full, so that all batches name it alike.
    pub(super) fn common_symbol(&self, mut name: String) -> Symbol {
        while (self.is_input_name)(&name) {
            name.push('_');
        }
        self.symbol(name)
    }

    pub fn name(&self, symbol: Symbol) -> String {
        self.names.borrow()[symbol.0 as usize].clone()
    }

    /// Declares a global variable. It is emitted once a function takes its address.
    pub fn add_global(&self, stem: &str, global: Global) -> Symbol {
        let symbol = self.fresh_symbol(stem);
        self.globals.borrow_mut().insert(symbol, global);
        symbol
    }

    pub fn global_type(&self, symbol: Symbol) -> Ty {
        self.globals.borrow()[&symbol].pointer
    }

    pub(super) fn global(&self, symbol: Symbol) -> Option<Global> {
        self.globals.borrow().get(&symbol).cloned()
    }

    pub fn built_in(&self, name: &'static str, ty: Ty) -> Symbol {
        *self.built_ins.borrow_mut().entry(name).or_insert_with(|| {
            let global = Global::new(self.pointer(ty, StorageClass::Input), format!("built_in = \"{name}\""));
            let symbol = self.common_symbol(format!("__builtin__{name}__"));
            self.globals.borrow_mut().insert(symbol, global);
            symbol
        })
    }
}
