//! Plans how the vectors among each function's arguments and results are split.
//!
//! ```text
//! (vector<2x4xf32>, i32) -> vector<6xf32>
//!     ->   (vector<4xf32>, vector<4xf32>, i32) -> (vector<3xf32>, vector<3xf32>)
//! ```

use super::legality::{lengths_at, splittable};
use crate::vectors::{Vector, signature_width};
use rustc_hash::{FxHashMap, FxHashSet};
use spirvify_mlir::{Attribute, Operation, Type, TypeKind};

/// One argument or result.
pub struct Slot<'c> {
    pub ty: Type<'c>,
    /// The types of its fragments, if it is split.
    pub parts: Option<Vector<Type<'c>>>,
}

impl<'c> Slot<'c> {
    fn new(ty: Type<'c>, lengths: &[usize]) -> Self {
        let parts = splittable(ty, lengths).ok().flatten().map(|vector| {
            let width = signature_width(&vector, lengths);
            Vector::build(vector, width, |_| {
                Type::vector(&[width as i64], ty.element())
            })
        });
        Self { ty, parts }
    }

    pub fn types(&self) -> &[Type<'c>] {
        self.parts
            .as_ref()
            .map_or(std::slice::from_ref(&self.ty), |parts| &parts.fragments)
    }
}

pub fn types_of<'c>(slots: &[Slot<'c>]) -> Vec<Type<'c>> {
    slots.iter().flat_map(Slot::types).copied().collect()
}

/// The new signature of a function.
pub struct Split<'c> {
    pub inputs: Vec<Slot<'c>>,
    pub results: Vec<Slot<'c>>,
}

impl<'c> Split<'c> {
    /// `None` if it stays: for a declaration, a kernel, and a function without an illegal vector.
    fn of(function: Operation<'c>) -> Option<Self> {
        function.region(0).entry()?;
        let (inputs, results) = function.signature();
        let has_vector = inputs
            .iter()
            .chain(&results)
            .any(|ty| matches!(ty.kind(), TypeKind::Vector { .. }));
        if !has_vector || function.is_kernel() {
            return None;
        }
        let lengths = lengths_at(function);
        let slots = |types: Vec<_>| types.into_iter().map(|ty| Slot::new(ty, lengths)).collect();
        let split = Self {
            inputs: slots(inputs),
            results: slots(results),
        };
        let changes = split
            .inputs
            .iter()
            .chain(&split.results)
            .any(|slot| slot.parts.is_some());
        changes.then_some(split)
    }

    /// Those of a function or a call. Each fragment inherits the attributes of its vector.
    pub fn attributes(&self, op: Operation<'c>) -> Vec<(&'c str, Attribute<'c>)> {
        let spread = |all: Attribute<'c>, slots: &[Slot]| {
            let copies = all
                .elements()
                .into_iter()
                .zip(slots)
                .flat_map(|(own, slot)| vec![own; slot.types().len()]);
            Attribute::array(op.context(), &copies.collect::<Vec<_>>())
        };
        let mut attributes = op.attributes().entries();
        for (name, value) in &mut attributes {
            match *name {
                "arg_attrs" => *value = spread(*value, &self.inputs),
                "res_attrs" => *value = spread(*value, &self.results),
                "function_type" => {
                    let (inputs, results) = (types_of(&self.inputs), types_of(&self.results));
                    *value = Attribute::of_type(Type::function(op.context(), &inputs, &results));
                }
                _ => {}
            }
        }
        attributes
    }
}

/// The functions, by their parent and name, and how each is split if it is.
#[derive(Default)]
pub struct Signatures<'c>(FxHashMap<(Operation<'c>, Attribute<'c>), Option<Split<'c>>>);

fn key_of(function: Operation<'_>) -> Option<(Operation<'_>, Attribute<'_>)> {
    function.parent().zip(function.attribute("sym_name"))
}

impl<'c> Signatures<'c> {
    pub fn plan(root: Operation<'c>) -> Self {
        let mut functions = FxHashMap::default();
        root.walk(|op| {
            if op.name() == "func.func"
                && let Some(key) = key_of(op)
            {
                functions.insert(key, Split::of(op));
            }
        });
        if functions.values().all(Option::is_none) {
            return Self::default();
        }

        // A function that anything but a call names must keep its type.
        let mut named = FxHashSet::default();
        root.walk(|op| {
            if op.name() != "func.call" {
                op.attributes()
                    .visit_referenced_names(&mut |name| named.extend([name]));
            }
        });
        for ((_, name), split) in &mut functions {
            if named.contains(name) {
                *split = None;
            }
        }
        Self(functions)
    }

    /// For a function, a call of it, or a return from it.
    pub fn of(&self, op: Operation<'c>, name: &str) -> Option<&Split<'c>> {
        let split = match name {
            "func.func" => self.0.get(&key_of(op)?),
            "func.return" => self.0.get(&key_of(op.parent()?)?),
            "func.call" => {
                let callee = op.required("callee").referenced_name()?;
                std::iter::successors(op.parent(), |op| op.parent())
                    .find_map(|module| self.0.get(&(module, callee)))
            }
            _ => None,
        };
        split?.as_ref()
    }
}
