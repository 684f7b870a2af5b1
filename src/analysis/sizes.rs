//! Reads an `index` value as a [`Size`], which a host can work out from a function's arguments.
//!
//! ```text
//! %n = memref.dim %arg1, %c0        ->   ceil_div(dimension(1, 0), 16)
//! %m = arith.ceildivsi %n, %c16
//! ```

use spirvify_mlir::{Attribute, TypeKind, Value};
use spirvify_program::{Operator, Size};

/// An operator's first row is the op that computes it.
const OPS: [(Operator, &str); 9] = [
    (Operator::Add, "arith.addi"),
    (Operator::Sub, "arith.subi"),
    (Operator::Mul, "arith.muli"),
    (Operator::Div, "arith.divsi"),
    (Operator::CeilDiv, "arith.ceildivsi"),
    (Operator::Min, "arith.minsi"),
    (Operator::Max, "arith.maxsi"),
    (Operator::Div, "arith.divui"),
    (Operator::CeilDiv, "arith.ceildivui"),
];

/// A value that is used twice is written out twice, so a tree could otherwise grow exponentially.
const MOST_NODES: usize = 256;

/// The op that computes an operator.
pub fn op_name_of(operator: Operator) -> &'static str {
    OPS[operator as usize].1
}

/// `None` if the value depends on more than the function's `arguments`, or on what they hold.
pub fn host_size<'c>(value: Value<'c>, arguments: &[Value<'c>]) -> Option<Size> {
    Reader {
        arguments,
        nodes: 0,
    }
    .number(value)
}

/// The value of an `index` that follows from constants alone.
pub fn constant_index(value: Value<'_>) -> Option<i64> {
    host_size(value, &[])?.known()
}

struct Reader<'a, 'c> {
    arguments: &'a [Value<'c>],
    nodes: usize,
}

impl<'c> Reader<'_, 'c> {
    fn position(&self, value: Value<'c>) -> Option<usize> {
        self.arguments
            .iter()
            .position(|&argument| argument == value)
    }

    fn visit(&mut self) -> Option<()> {
        self.nodes += 1;
        (self.nodes <= MOST_NODES).then_some(())
    }

    fn number(&mut self, value: Value<'c>) -> Option<Size> {
        self.visit()?;
        if !matches!(value.ty().kind(), TypeKind::Index) {
            return None;
        }
        let Some(op) = value.defining_op() else {
            return self.position(value).map(Size::Scalar);
        };
        match &*op.name() {
            "arith.constant" | "index.constant" => op
                .attribute("value")
                .and_then(Attribute::as_integer)
                .map(Size::Known),
            "arith.index_cast" => self.position(op.operand(0)).map(Size::Scalar),
            "memref.dim" => {
                let dimension = self.number(op.operand(1))?.known()?;
                self.dimension(op.operand(0), dimension.try_into().ok()?)
            }
            name => {
                let &(operator, _) = OPS.iter().find(|row| row.1 == name)?;
                let (left, right) = (self.number(op.operand(0))?, self.number(op.operand(1))?);
                let sign_matters = name.ends_with("ui")
                    && [&left, &right]
                        .iter()
                        .any(|size| size.known().is_some_and(i64::is_negative));
                (!sign_matters).then(|| left.with(operator, right))
            }
        }
    }

    fn dimension(&mut self, memref: Value<'c>, dimension: usize) -> Option<Size> {
        self.visit()?;
        let TypeKind::MemRef { shape, .. } = memref.ty().kind() else {
            return None;
        };
        if let Some(size) = *shape.get(dimension)? {
            return Some(Size::Known(size));
        }
        let Some(op) = memref.defining_op() else {
            return Some(Size::Dimension(self.position(memref)?, dimension));
        };
        let dynamic_before = shape[..dimension]
            .iter()
            .filter(|size| size.is_none())
            .count();
        match &*op.name() {
            "memref.cast" => self.dimension(op.operand(0), dimension),
            "memref.alloc" | "memref.alloca" => self.number(op.operand(dynamic_before)),
            "memref.subview" => self.number(op.operand_group(2)[dynamic_before]),
            _ => None,
        }
    }
}
