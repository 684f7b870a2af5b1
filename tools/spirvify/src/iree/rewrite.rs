//! Changes to the arithmetic that IREE writes.

use spirvify::mlir::{Attribute, Editor, Inserter, InsertionPoint, Operation};

const UNSIGNED_LESS: i64 = 6;

fn ops_named<'c>(root: Operation<'c>, name: &str) -> Vec<Operation<'c>> {
    let mut found = Vec::new();
    root.walk(|op| found.extend((op.name() == name).then_some(op)));
    found
}

/// IREE's polynomials for `exp` and the like do not need each `math.fma` to round once, which is slow to ensure.
pub fn relax_polynomials<'c>(editor: &Editor<'c>, root: Operation<'c>) {
    let contract = Attribute::parse(root.context(), "#arith.fastmath<contract>").expect("a flag of arith");
    ops_named(root, "math.fma").into_iter().for_each(|op| editor.set_attribute(op, "fastmath", contract));
}

/// IREE emulates `i64` with a subtraction that also gives the borrow.
pub fn expand_newer_ops<'c>(editor: &Editor<'c>, root: Operation<'c>) {
    let is_less = [("predicate", Attribute::integer(root.context(), 64, UNSIGNED_LESS))];
    for op in ops_named(root, "newer.subui_extended") {
        let before = Inserter { editor, location: op.location(), at: InsertionPoint::Before(op) };
        let (operands, difference, borrow) = ([op.operand(0), op.operand(1)], op.result(0), op.result(1));
        editor.replace_uses(difference, before.value("arith.subi", &operands, difference.ty(), &[]));
        editor.replace_uses(borrow, before.value("arith.cmpi", &operands, borrow.ty(), &is_less));
        editor.retire(op);
    }
}
