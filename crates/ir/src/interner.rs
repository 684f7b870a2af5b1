//! Gives equal values the same id.

use cranelift_entity::{EntityRef, PrimaryMap};
use rustc_hash::FxHashMap;
use std::hash::Hash;

pub(crate) struct Interner<Id: EntityRef, T> {
    pub values: PrimaryMap<Id, T>,
    ids: FxHashMap<T, Id>,
}

impl<Id: EntityRef, T> Default for Interner<Id, T> {
    fn default() -> Self {
        Self {
            values: PrimaryMap::new(),
            ids: FxHashMap::default(),
        }
    }
}

impl<Id: EntityRef, T: Clone + Eq + Hash> Interner<Id, T> {
    pub fn intern(&mut self, value: T) -> Id {
        *self
            .ids
            .entry(value)
            .or_insert_with_key(|value| self.values.push(value.clone()))
    }
}
