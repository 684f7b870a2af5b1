//! Splitting the vectors among a function's arguments and results, at its definition, returns and calls.

use crate::vectors::{Backend, Vector, regroup, signature_width};
use rustc_hash::{FxHashMap, FxHashSet};
use spirvify_mlir::{Attribute, Inserter, InsertionPoint, Operation, Type, TypeKind, Value};
use spirvify_target::Result;
use std::rc::Rc;
use super::{Unroller, lengths_at, splittable};

/// One argument or result.
struct Slot<'c> {
    ty: Type<'c>,
    /// The types of its fragments, if it is split.
    parts: Option<Vector<Type<'c>>>,
}

impl<'c> Slot<'c> {
    fn new(ty: Type<'c>, lengths: &[usize]) -> Self {
        let parts = splittable(ty, lengths).ok().flatten().map(|vector| {
            let width = signature_width(&vector, lengths);
            Vector::build(vector, width, |_| Type::vector(&[width as i64], ty.element()))
        });
        Self { ty, parts }
    }

    fn types(&self) -> &[Type<'c>] {
        self.parts.as_ref().map_or(std::slice::from_ref(&self.ty), |parts| &parts.fragments)
    }
}

fn types_of<'c>(slots: &[Slot<'c>]) -> Vec<Type<'c>> {
    slots.iter().flat_map(Slot::types).copied().collect()
}

pub(super) struct Split<'c> {
    inputs: Vec<Slot<'c>>,
    results: Vec<Slot<'c>>,
}

impl<'c> Split<'c> {
    fn of(function: Operation<'c>) -> Option<Self> {
        function.region(0).entry()?;
        let (inputs, results) = function.signature();
        let has_vector = inputs.iter().chain(&results).any(|ty| matches!(ty.kind(), TypeKind::Vector { .. }));

        let lengths = (has_vector && !function.is_kernel()).then(|| lengths_at(function))?;
        let [inputs, results] =
            [inputs, results].map(|types| types.into_iter().map(|ty| Slot::new(ty, lengths)).collect());
        Some(Self { inputs, results })
            .filter(|split| split.inputs.iter().chain(&split.results).any(|slot| slot.parts.is_some()))
    }

    /// Those of a function or a call. Each fragment inherits the attributes of its vector.
    fn attributes(&self, op: Operation<'c>) -> Vec<(&'c str, Attribute<'c>)> {
        let spread = |all: Attribute<'c>, slots: &[Slot]| {
            let copies = all.elements().into_iter().zip(slots).flat_map(|(own, slot)| vec![own; slot.types().len()]);
            Attribute::array(op.context(), &copies.collect::<Vec<_>>())
        };
        let updated = |(name, value)| match name {
            "arg_attrs" => (name, spread(value, &self.inputs)),
            "res_attrs" => (name, spread(value, &self.results)),
            "function_type" => (
                name,
                Attribute::of_type(Type::function(op.context(), &types_of(&self.inputs), &types_of(&self.results))),
            ),
            _ => (name, value),
        };
        op.attributes().entries().into_iter().map(updated).collect()
    }
}

/// The functions, by their parent and name, and how each is split if it is.
#[derive(Default)]
pub(super) struct Signatures<'c>(FxHashMap<(Operation<'c>, Attribute<'c>), Option<Split<'c>>>);

fn key_of(function: Operation<'_>) -> Option<(Operation<'_>, Attribute<'_>)> {
    function.parent().zip(function.attribute("sym_name"))
}

impl<'c> Signatures<'c> {
    pub fn plan(root: Operation<'c>) -> Self {
        let mut functions = FxHashMap::default();
        root.walk(|op| {
            functions.extend((op.name() == "func.func").then(|| key_of(op).map(|key| (key, Split::of(op)))).flatten())
        });
        if functions.values().all(Option::is_none) {
            return Self::default();
        }
        // A function that anything but a call names must keep its type.
        let mut named = FxHashSet::default();
        root.walk(|op| {
            if op.name() != "func.call" {
                op.attributes().visit_referenced_names(&mut |name| named.extend([name]));
            }
        });
        functions.iter_mut().filter(|(key, _)| named.contains(&key.1)).for_each(|(_, split)| *split = None);
        Self(functions)
    }

    /// For a function, a call of it, or a return from it.
    pub fn of(&self, op: Operation<'c>, name: &str) -> Option<&Split<'c>> {
        let split = match name {
            "func.func" => self.0.get(&key_of(op)?),
            "func.return" => self.0.get(&key_of(op.parent()?)?),
            "func.call" => {
                let callee = op.required("callee").referenced_name()?;
                std::iter::successors(op.parent(), |op| op.parent()).find_map(|module| self.0.get(&(module, callee)))
            }
            _ => None,
        };
        split?.as_ref()
    }
}

impl<'c> Unroller<'_, 'c> {
    /// Returns the function that takes the place of `old`.
    pub(super) fn split_function(&self, old: Operation<'c>, split: &Split<'c>) -> Operation<'c> {
        let inserter = Inserter { editor: self.editor, location: old.location(), at: InsertionPoint::Before(old) };
        let new = inserter.container("func.func", &split.attributes(old));
        let entry = new.body(0);
        let stand_in = |(argument, slot): (Value<'c>, &Slot<'c>)| {
            let mut parts = slot.types().iter().map(|&ty| self.editor.add_argument(entry, ty, argument.location()));
            if slot.parts.is_none() {
                return parts.next().expect("the argument itself");
            }
            // An old op that holds the argument's place, and is joined like any other if that is needed.
            let inserter = Inserter { location: argument.location(), at: InsertionPoint::EndOf(entry), ..inserter };
            let whole = inserter.value("builtin.unrealized_conversion_cast", &[], slot.ty, &[]);
            self.receive(whole, slot, &mut parts);
            self.replaced.borrow_mut().extend(whole.defining_op().map(|op| (op, lengths_at(old))));
            whole
        };
        let arguments: Vec<_> = old.body(0).arguments().zip(&split.inputs).map(stand_in).collect();
        self.editor.replace_function(old, new, &arguments);
        new
    }

    pub(super) fn split_call(&self, old: Operation<'c>, split: &Split<'c>) -> Result<()> {
        let (operands, attributes) = (self.send(old, &split.inputs)?, self.dictionary(&split.attributes(old)));
        let mut parts = self.create("func.call", &operands, &types_of(&split.results), attributes, 0).results();
        old.results().zip(&split.results).for_each(|(result, slot)| self.receive(result, slot, &mut parts));
        self.replace(old);
        Ok(())
    }

    pub(super) fn split_return(&self, old: Operation<'c>, split: &Split<'c>) -> Result<()> {
        self.create("func.return", &self.send(old, &split.results)?, &[], old.attributes(), 0);
        self.replace(old);
        Ok(())
    }

    /// Takes what stands for `old` from the front of `values`.
    fn receive(&self, old: Value<'c>, slot: &Slot<'c>, values: &mut impl Iterator<Item = Value<'c>>) {
        let mut next = || values.next().expect("a value for each type");
        match &slot.parts {
            Some(parts) => {
                let vector = Vector::build(parts.ty.clone(), parts.width, |_| next());
                self.vectors.borrow_mut().insert(old, Rc::new(vector));
            }
            None => self.editor.replace_uses(old, next()),
        }
    }

    /// The operands of `op`, split.
    fn send(&self, op: Operation<'c>, slots: &[Slot<'c>]) -> Result<Vec<Value<'c>>> {
        let mut values = Vec::new();
        for (value, slot) in op.operands().zip(slots) {
            match &slot.parts {
                None => values.push(value),
                Some(parts) if self.unrolls_bodies && self.is_split_or_constant(value) => {
                    let vector = self.vector(value)?;
                    values
                        .extend(regroup(self, &vector, parts.width).fragments.iter().map(|&part| self.as_vector(part)));
                }
                Some(parts) => values.extend(self.cut(value, parts.ty.clone(), parts.width).fragments),
            }
        }
        Ok(values)
    }

    fn is_split_or_constant(&self, value: Value<'c>) -> bool {
        self.vectors.borrow().contains_key(&value) || self.is_constant(value)
    }
}
