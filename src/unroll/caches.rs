//! What the pass works out or makes only once: facts about types, constants, and ops without effects.

use super::legality::{can_be_taken_apart, splittable};
use crate::analysis::types::FromMlir;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirvify_ir::FastMath;
use spirvify_mlir::{Attribute, Block, Type, Value};
use spirvify_target::{Result, refuse};
use spirvify_types::{Element, VectorType};
use std::cell::RefCell;
use std::hash::Hash;

pub struct Memo<K, V>(RefCell<FxHashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    /// `compute` may use the memo too.
    pub fn get(&self, key: K, compute: impl FnOnce() -> V) -> V {
        if let Some(known) = self.0.borrow().get(&key) {
            return known.clone();
        }
        let value = compute();
        self.0.borrow_mut().insert(key, value.clone());
        value
    }
}

#[derive(Default)]
pub struct Caches<'c> {
    /// By type and longest legal length.
    illegal: Memo<(Type<'c>, usize), Result<bool>>,
    separable: Memo<Type<'c>, bool>,
    numbers: Memo<Type<'c>, Result<Option<VectorType>>>,
    /// By element and lanes.
    pub types: Memo<(Element, usize), Type<'c>>,
    flags: Memo<Attribute<'c>, FastMath>,
    /// By block and value.
    pub constants: Memo<(Block<'c>, Attribute<'c>), Value<'c>>,
    /// By scope, name, operands, attributes and type.
    pub shared: Memo<
        (
            usize,
            &'static str,
            SmallVec<Value<'c>, 4>,
            Attribute<'c>,
            Type<'c>,
        ),
        Value<'c>,
    >,
}

impl<'c> Caches<'c> {
    pub fn is_illegal(&self, ty: Type<'c>, lengths: &[usize]) -> Result<bool> {
        self.illegal
            .get((ty, lengths[0]), || Ok(splittable(ty, lengths)?.is_some()))
    }

    pub fn can_be_taken_apart(&self, ty: Type<'c>) -> bool {
        self.separable.get(ty, || can_be_taken_apart(ty))
    }

    pub fn numbers(&self, ty: Type<'c>) -> Result<VectorType> {
        let Some(numbers) = self.numbers.get(ty, || VectorType::from_type(ty))? else {
            refuse!("{ty} holds no numbers")
        };
        Ok(numbers)
    }

    pub fn fast_math(&self, flags: Attribute<'c>) -> FastMath {
        self.flags.get(flags, || {
            FastMath::from_bits_truncate(flags.fast_math_bits())
        })
    }
}
