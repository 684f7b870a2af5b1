//! Shorthands for the ops of the source dialects that distribution makes.

use crate::analysis::sizes::{constant_index, op_name_of};
use crate::analysis::types::FromMlir;
use spirvify_emulate::numbers::IntPredicate;
use spirvify_mlir::{
    Attribute, Block, Context, Editor, Enumeration, Inserter, InsertionPoint, Operation, Type,
    Value,
};
use spirvify_program::{Operator, Size};
use spirvify_types::Element;

#[derive(Clone, Copy)]
pub struct Emit<'e, 'c> {
    pub at: Inserter<'e, 'c>,
    pub context: Context<'c>,
}

pub type Values<'c> = Vec<Value<'c>>;

pub fn types_of<'c>(values: &[Value<'c>]) -> Vec<Type<'c>> {
    values.iter().map(|value| value.ty()).collect()
}

impl<'e, 'c> Emit<'e, 'c> {
    pub fn before(editor: &'e Editor<'c>, op: Operation<'c>) -> Self {
        Self {
            at: Inserter {
                editor,
                location: op.location(),
                at: InsertionPoint::Before(op),
            },
            context: op.context(),
        }
    }

    pub fn at_end_of(self, block: Block<'c>) -> Self {
        Self {
            at: Inserter {
                at: InsertionPoint::EndOf(block),
                ..self.at
            },
            ..self
        }
    }

    pub fn index_type(self) -> Type<'c> {
        Type::number(self.context, Element::Index)
    }

    /// The attribute that tells how many operands each group of an op has.
    pub fn segments(self, sizes: &[usize]) -> (&'static str, Attribute<'c>) {
        let sizes: Vec<_> = sizes.iter().map(|&size| size as i32).collect();
        (
            "operandSegmentSizes",
            Attribute::dense_i32_array(self.context, &sizes),
        )
    }

    /// Gives an op's region its block, and returns the place at the end of that and its arguments.
    pub fn open(
        self,
        op: Operation<'c>,
        region: usize,
        arguments: &[Type<'c>],
    ) -> (Self, Values<'c>) {
        let Inserter {
            editor, location, ..
        } = self.at;
        let block = editor.append_block(op.region(region));
        (
            self.at_end_of(block),
            arguments
                .iter()
                .map(|&ty| editor.add_argument(block, ty, location))
                .collect(),
        )
    }

    /// A number with these low bits, or a vector with that number in each lane.
    pub fn constant(self, bits: u64, ty: Type<'c>) -> Value<'c> {
        let element = Element::from_type(ty.element())
            .ok()
            .flatten()
            .expect("a number");
        let mut words = vec![0; element.words()];
        words[0] = bits;
        self.at.value(
            "arith.constant",
            &[],
            ty,
            &[("value", Attribute::from_words(ty, &words))],
        )
    }

    pub fn index(self, value: i64) -> Value<'c> {
        self.constant(value.cast_unsigned(), self.index_type())
    }

    /// An op whose result has the type of its operands.
    pub fn binary(self, name: &str, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        self.at.value(name, &[a, b], a.ty(), &[])
    }

    /// Arithmetic on `index`, without the ops that would change nothing.
    pub fn compute(self, a: Value<'c>, op: Operator, b: Value<'c>) -> Value<'c> {
        // Let `Size` simplify, with a placeholder for an operand that is not a constant.
        let leaf =
            |value, position| constant_index(value).map_or(Size::Scalar(position), Size::Known);
        match leaf(a, 0).with(op, leaf(b, 1)) {
            Size::Known(value) => self.index(value),
            Size::Scalar(position) => [a, b][position],
            _ => self.binary(op_name_of(op), a, b),
        }
    }

    pub fn compare(self, a: Value<'c>, predicate: IntPredicate, b: Value<'c>) -> Value<'c> {
        let predicate = Attribute::integer(self.context, 64, predicate as i64);
        self.at.value(
            "arith.cmpi",
            &[a, b],
            Type::integer(self.context, 1),
            &[("predicate", predicate)],
        )
    }

    pub fn select(self, condition: Value<'c>, then: Value<'c>, otherwise: Value<'c>) -> Value<'c> {
        self.at.value(
            "arith.select",
            &[condition, then, otherwise],
            then.ty(),
            &[],
        )
    }

    pub fn cast(self, value: Value<'c>, ty: Type<'c>) -> Value<'c> {
        if value.ty() == ty {
            value
        } else {
            self.at.value("arith.index_cast", &[value], ty, &[])
        }
    }

    /// Computes a size from the function's `arguments`.
    pub fn size(self, size: &Size, arguments: &[Value<'c>]) -> Value<'c> {
        match *size {
            Size::Known(value) => self.index(value),
            Size::Scalar(argument) => self.cast(arguments[argument], self.index_type()),
            Size::Dimension(argument, dimension) => self.at.value(
                "memref.dim",
                &[arguments[argument], self.index(dimension as i64)],
                self.index_type(),
                &[],
            ),
            Size::Binary { op, ref of } => self.binary(
                op_name_of(op),
                self.size(&of[0], arguments),
                self.size(&of[1], arguments),
            ),
        }
    }

    /// One of the `gpu` dialect's ids and sizes.
    pub fn id(self, name: &str, axis: usize) -> Value<'c> {
        let dimension = Attribute::enum_case(
            self.context,
            Enumeration::GpuDimension,
            ["x", "y", "z"][axis],
        );
        self.at
            .value(name, &[], self.index_type(), &[("dimension", dimension)])
    }

    pub fn allocate(self, ty: Type<'c>, sizes: &[Value<'c>]) -> Value<'c> {
        self.at.value(
            "memref.alloc",
            sizes,
            ty,
            &[self.segments(&[sizes.len(), 0])],
        )
    }

    pub fn allocate_list(self, length: i64, element: Type<'c>) -> Value<'c> {
        self.allocate(Type::memref(&[length], element), &[])
    }

    pub fn load(self, buffer: Value<'c>, position: Value<'c>, ty: Type<'c>) -> Value<'c> {
        self.at.value("memref.load", &[buffer, position], ty, &[])
    }

    pub fn store(self, value: Value<'c>, buffer: Value<'c>, position: Value<'c>) {
        self.at.op("memref.store", &[value, buffer, position], &[]);
    }

    /// An `scf.for` over unsigned numbers: from, to and step.
    pub fn unsigned_for_loop(
        self,
        range: [Value<'c>; 3],
        initial: &[Value<'c>],
        body: impl FnOnce(Self, Value<'c>, &[Value<'c>]) -> Values<'c>,
    ) -> Values<'c> {
        let unsigned = [("unsignedCmp", Attribute::unit(self.context))];
        self.for_loop(&unsigned, range, initial, body)
    }

    /// An `scf.for`. `body` gets the counter and the loop-carried values, and returns the next ones.
    pub fn for_loop(
        self,
        attributes: &[(&str, Attribute<'c>)],
        range: [Value<'c>; 3],
        initial: &[Value<'c>],
        body: impl FnOnce(Self, Value<'c>, &[Value<'c>]) -> Values<'c>,
    ) -> Values<'c> {
        let operands = [&range, initial].concat();
        let op = self
            .at
            .create("scf.for", &operands, &types_of(initial), attributes, 1);
        let (inside, arguments) = self.open(op, 0, &types_of(&operands[2..]));
        inside.at.op(
            "scf.yield",
            &body(inside, arguments[0], &arguments[1..]),
            &[],
        );
        op.results().collect()
    }

    /// An `scf.if` whose results have the types of `model`.
    pub fn if_else(
        self,
        condition: Value<'c>,
        model: &[Value<'c>],
        then: impl FnOnce(Self) -> Values<'c>,
        otherwise: impl FnOnce(Self) -> Values<'c>,
    ) -> Values<'c> {
        let op = self
            .at
            .create("scf.if", &[condition], &types_of(model), &[], 2);
        let [yes, no] = [0, 1].map(|region| self.open(op, region, &[]).0);
        yes.at.op("scf.yield", &then(yes), &[]);
        no.at.op("scf.yield", &otherwise(no), &[]);
        op.results().collect()
    }
}
