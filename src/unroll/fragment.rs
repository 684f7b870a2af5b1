//! Making small ops. A fragment of one lane is a scalar or a vector, whichever came to hand.

use super::unroller::Unroller;
use crate::vectors::Backend;
use smallvec::SmallVec;
use spirvify_mlir::{Attribute, InsertionPoint, NewOp, Operation, Type, Value};
use spirvify_types::{Element, VectorType};

pub(super) type Values<'c> = SmallVec<Value<'c>, 4>;
pub(super) type Attributes<'a, 'c> = &'a [(&'a str, Attribute<'c>)];

pub(super) fn with_lanes(element: Type<'_>, lanes: usize) -> Type<'_> {
    if lanes == 1 {
        element
    } else {
        Type::vector(&[lanes as i64], element)
    }
}

/// The op that defines a value, if it has this name.
pub(super) fn made_by<'c>(value: Value<'c>, name: &str) -> Option<Operation<'c>> {
    value.defining_op().filter(|op| op.name() == name)
}

pub(super) fn constant_of(value: Value<'_>) -> Option<Attribute<'_>> {
    made_by(value, "arith.constant")?.attribute("value")
}

/// The words of a constant: those of every lane, or of one if all are the same.
pub(super) fn words_of(value: Value<'_>) -> Option<Vec<u64>> {
    let mut words = Vec::new();
    constant_of(value)?.read_words(&mut words).then_some(words)
}

impl<'c> Unroller<'_, 'c> {
    pub(super) fn describe(&self, fragment: Value<'c>) -> VectorType {
        self.caches
            .numbers(fragment.ty())
            .expect("a fragment holds numbers")
    }

    pub(super) fn lanes(&self, fragment: Value<'c>) -> usize {
        self.describe(fragment).lanes()
    }

    pub(super) fn type_for(&self, element: Element, lanes: usize) -> Type<'c> {
        self.caches.types.get((element, lanes), || {
            with_lanes(Type::number(self.context, element), lanes)
        })
    }

    pub(super) fn dictionary(&self, attributes: Attributes<'_, 'c>) -> Attribute<'c> {
        Attribute::dictionary(self.context, attributes)
    }

    /// An op that stays whether or not it is used.
    pub(super) fn create(
        &self,
        name: &str,
        operands: &[Value<'c>],
        results: &[Type<'c>],
        attributes: Attribute<'c>,
        regions: usize,
    ) -> Operation<'c> {
        let (cursor, name) = (self.cursor.get(), self.context.op_name(name));
        let op = NewOp {
            name,
            location: cursor.location,
            operands,
            results,
            attributes,
            successors: &[],
            regions,
        };
        self.editor.create(&op, cursor.at)
    }

    /// An op without results.
    pub(super) fn effect(&self, name: &str, operands: &[Value<'c>]) {
        self.create(name, operands, &[], self.dictionary(&[]), 0);
    }

    /// An op that goes at the end if nothing uses it.
    pub(super) fn create_removable(
        &self,
        name: &str,
        operands: &[Value<'c>],
        results: &[Type<'c>],
        attributes: Attribute<'c>,
    ) -> Operation<'c> {
        let op = self.create(name, operands, results, attributes, 0);
        self.removable.borrow_mut().push(op);
        op
    }

    pub(super) fn value(
        &self,
        name: &str,
        operands: &[Value<'c>],
        ty: Type<'c>,
        attributes: Attributes<'_, 'c>,
    ) -> Value<'c> {
        self.create_removable(name, operands, &[ty], self.dictionary(attributes))
            .result(0)
    }

    /// The result of an op without effects, folded if its operands are constants, and made only once.
    pub(super) fn shared(
        &self,
        name: &'static str,
        operands: &[Value<'c>],
        ty: Type<'c>,
        attributes: Attributes<'_, 'c>,
    ) -> Value<'c> {
        let attributes = self.dictionary(attributes);
        self.caches.shared.get(
            (
                self.cursor.get().scope,
                name,
                operands.into(),
                attributes,
                ty,
            ),
            || self.folded(self.create_removable(name, operands, &[ty], attributes)),
        )
    }

    /// The result of an op, or a constant if it folds to one.
    pub(super) fn folded(&self, op: Operation<'c>) -> Value<'c> {
        let constants: Option<SmallVec<_, 4>> = op.operands().map(constant_of).collect();
        let (result, mut words) = (op.result(0), Vec::new());
        match constants.and_then(|constants| self.editor.fold(op, &constants)) {
            Some(folded) if folded[0].read_words(&mut words) => {
                self.constant_from(result.ty(), &words)
            }
            _ => result,
        }
    }

    /// Each constant is made once, at the start of the block that the walk is in.
    pub(super) fn constant_from(&self, ty: Type<'c>, words: &[u64]) -> Value<'c> {
        let block = self
            .cursor
            .get()
            .constants_block
            .expect("the walk is in a block");
        let value = Attribute::from_words(ty, words);
        self.caches.constants.get((block, value), || {
            let make = || self.value("arith.constant", &[], ty, &[("value", value)]);
            self.with_cursor_at(InsertionPoint::start_of(block), Some(block), make)
        })
    }

    /// An elementwise op on one group of fragments.
    pub(super) fn apply(
        &self,
        name: &str,
        group: &[Value<'c>],
        results: &[Element],
        attributes: Attribute<'c>,
    ) -> Operation<'c> {
        let operands: Values = group
            .iter()
            .map(|&fragment| self.scalar_if_single(fragment))
            .collect();
        let lanes = operands
            .iter()
            .map(|&fragment| self.lanes(fragment))
            .max()
            .expect("an operand");
        let results: SmallVec<_, 2> = results
            .iter()
            .map(|&element| self.type_for(element, lanes))
            .collect();
        let name = if name == "vector.fma" && lanes == 1 {
            "math.fma"
        } else {
            name
        };
        self.create_removable(name, &operands, &results, attributes)
    }

    /// One lane as a scalar; more lanes as they are.
    pub(super) fn scalar_if_single(&self, fragment: Value<'c>) -> Value<'c> {
        if self.lanes(fragment) == 1 {
            self.extract(fragment, 0)
        } else {
            fragment
        }
    }

    /// The same lanes in a type that may differ in how it holds a single one.
    pub(super) fn retyped(&self, fragment: Value<'c>, ty: Type<'c>) -> Value<'c> {
        if fragment.ty() == ty {
            return fragment;
        }
        let scalar = self.extract(fragment, 0);
        if scalar.ty() == ty {
            scalar
        } else {
            self.shared("vector.broadcast", &[scalar], ty, &[])
        }
    }

    pub(super) fn as_vector(&self, fragment: Value<'c>) -> Value<'c> {
        self.retyped(
            fragment,
            Type::vector(&[self.lanes(fragment) as i64], fragment.ty().element()),
        )
    }

    pub(super) fn position(&self, point: &[i64]) -> [(&'static str, Attribute<'c>); 1] {
        [(
            "static_position",
            Attribute::dense_i64_array(self.context, point),
        )]
    }

    /// A lane as a scalar, taken from the op that put it in where that is at hand.
    pub(super) fn extract(&self, mut fragment: Value<'c>, lane: usize) -> Value<'c> {
        let element = fragment.ty().element();
        if element == fragment.ty() {
            return fragment;
        }
        let position = &[lane as i64][..self.describe(fragment).shape.len()];
        if let Some(op) = fragment.defining_op() {
            match &*op.name() {
                "vector.from_elements" => return op.operand(lane),
                "vector.broadcast" if op.operand(0).ty() == element => return op.operand(0),
                "vector.insert" if op.operand_count() == 2 && op.operand(0).ty() == element => {
                    if op.integers("static_position") == position {
                        return op.operand(0);
                    }
                    fragment = op.operand(1);
                }
                _ => {}
            }
        }
        self.shared(
            "vector.extract",
            &[fragment],
            element,
            &self.position(position),
        )
    }

    /// An `scf.if` whose regions yield what the closures make.
    pub(super) fn branch(
        &self,
        condition: Value<'c>,
        results: &[Type<'c>],
        sides: &[&dyn Fn() -> Values<'c>],
    ) -> Operation<'c> {
        let op = self.create("scf.if", &[condition], results, self.dictionary(&[]), 2);
        for (region, side) in op.regions().zip(sides) {
            let at = InsertionPoint::EndOf(self.editor.append_block(region));
            self.with_cursor_at(at, self.cursor.get().constants_block, || {
                self.effect("scf.yield", &side())
            });
        }
        op
    }

    /// The buffer and the indices of a load or store, `offset` elements further along the last dimension.
    pub(super) fn address_operands(
        &self,
        buffer: Value<'c>,
        indices: &[Value<'c>],
        offset: usize,
    ) -> Values<'c> {
        let mut operands: Values = [buffer]
            .into_iter()
            .chain(indices.iter().map(|&index| self.scalar_if_single(index)))
            .collect();
        if offset > 0 {
            operands[indices.len()] = self.advance(operands[indices.len()], offset);
        }
        operands
    }
}
