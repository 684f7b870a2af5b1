//! Constants, and values that are undefined.

use super::lowered::Lowered;
use super::lowering::{Lowering, Row};
use crate::vectors;
use crate::vectors::{Backend, Vector};
use spirvify_emulate::numbers::Num;
use spirvify_mlir::{Attribute, Operation, Value};
use spirvify_target::{Result, refuse};
use spirvify_types::Element;

pub const ROWS: &[Row] = &[
    (
        &[
            "arith.constant",
            "index.constant",
            "index.bool.constant",
            "complex.constant",
        ],
        |l, op| l.bind_constant(op.result(0), op.required("value")),
    ),
    (&["index.sizeof"], |l, op| {
        l.define(op, Num::from(l.b.index(l.index_width().into())))
    }),
    (&["ub.poison"], poison),
];

fn poison<'c>(l: &Lowering<'_, 'c>, op: Operation<'c>) -> Result<()> {
    let mut layout = l.layout(op.result(0).ty())?;
    l.give_any_root(&mut layout)?;
    // With no lanes, this is an undefined value that stays where the source has it.
    l.define(
        op,
        layout.rebuild(l.b, &mut |ty| l.b.constant_here(ty, &[])),
    )
}

impl<'c> Lowering<'_, 'c> {
    pub fn bind_constant(&self, value: Value<'c>, constant: Attribute<'c>) -> Result<()> {
        let ty = self.type_of(value)?;
        let (element, words) = (ty.element, self.constant_words(constant, ty.element)?);
        let (step, is_splat) = (element.words(), words.len() == element.words());
        let width = vectors::natural_width(&ty, self.lengths());
        let repeated = if is_splat && width > 1 {
            words.repeat(width)
        } else {
            words
        };
        let lanes = |span: std::ops::Range<usize>| {
            if is_splat {
                &repeated[..span.len() * step]
            } else {
                &repeated[span.start * step..span.end * step]
            }
        };
        if width == ty.lanes() {
            let number = Num::constant_here(self.b, element, lanes(0..width));
            number.val.keep();
            self.constants.borrow_mut().insert(value, constant);
            self.bind(value, Lowered::Number(number));
        } else {
            self.bind(
                value,
                Vector::build(ty, width, |span| {
                    Num::constant(self.b, element, lanes(span))
                })
                .into(),
            );
        }
        Ok(())
    }

    pub fn constant_words(&self, constant: Attribute<'c>, element: Element) -> Result<Vec<u64>> {
        let mut words = Vec::new();
        if !constant.read_words(&mut words) {
            refuse!(
                "its value is not a dense list of numbers, or its resource's data is missing; write it as dense<...>, or keep the dialect_resources"
            );
        }
        if element == Element::Index {
            words
                .iter()
                .try_for_each(|&word| self.batch.check_index(word as i64))?;
        }
        Ok(words)
    }
}
