//! Creating ops by name.

use crate::edit::{Editor, InsertionPoint, NewOp};
use crate::handles::{Attribute, Location, Operation, Type, Value};

/// Creates ops by name at one place, for code that makes too few to be worth caching names.
#[derive(Clone, Copy)]
pub struct Inserter<'e, 'c> {
    pub editor: &'e Editor<'c>,
    pub location: Location<'c>,
    pub at: InsertionPoint<'c>,
}

impl<'c> Inserter<'_, 'c> {
    pub fn op(
        self,
        name: &str,
        operands: &[Value<'c>],
        attributes: &[(&str, Attribute<'c>)],
    ) -> Operation<'c> {
        self.create(name, operands, &[], attributes, 0)
    }

    pub fn value(
        self,
        name: &str,
        operands: &[Value<'c>],
        ty: Type<'c>,
        attributes: &[(&str, Attribute<'c>)],
    ) -> Value<'c> {
        self.create(name, operands, &[ty], attributes, 0).result(0)
    }

    /// An op with one region of one empty block.
    pub fn container(self, name: &str, attributes: &[(&str, Attribute<'c>)]) -> Operation<'c> {
        let op = self.create(name, &[], &[], attributes, 1);
        self.editor.append_block(op.region(0));
        op
    }

    pub fn create(
        self,
        name: &str,
        operands: &[Value<'c>],
        results: &[Type<'c>],
        attributes: &[(&str, Attribute<'c>)],
        regions: usize,
    ) -> Operation<'c> {
        let context = self.location.context();
        let (name, attributes) = (
            context.op_name(name),
            Attribute::dictionary(context, attributes),
        );
        let op = NewOp {
            name,
            location: self.location,
            operands,
            results,
            attributes,
            successors: &[],
            regions,
        };
        self.editor.create(&op, self.at)
    }
}
