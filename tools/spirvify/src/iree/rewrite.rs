//! Changes to the arithmetic that IREE writes.

use spirvify_emulate::numbers::IntPredicate;
use spirvify_ir::FastMath;
use spirvify_mlir::{Attribute, Editor, Inserter, InsertionPoint, Operation};

/// IREE's polynomials for `exp` and the like do not need each `math.fma` to round once, which is slow to ensure.
pub fn relax_polynomials<'c>(editor: &Editor<'c>, root: Operation<'c>) {
    let contract = Attribute::fast_math(root.context(), FastMath::CONTRACT.bits());
    for op in root.find_all(|op| op.name() == "math.fma") {
        editor.set_attribute(op, "fastmath", contract);
    }
}

/// IREE emulates `i64` with a subtraction that also gives the borrow.
pub fn expand_newer_ops<'c>(editor: &Editor<'c>, root: Operation<'c>) {
    let is_less = [(
        "predicate",
        Attribute::integer(root.context(), 64, IntPredicate::Ult as i64),
    )];
    for op in root.find_all(|op| op.name() == "newer.subui_extended") {
        let before = Inserter {
            editor,
            location: op.location(),
            at: InsertionPoint::Before(op),
        };
        let (operands, difference, borrow) =
            ([op.operand(0), op.operand(1)], op.result(0), op.result(1));
        editor.replace_uses(
            difference,
            before.value("arith.subi", &operands, difference.ty(), &[]),
        );
        editor.replace_uses(
            borrow,
            before.value("arith.cmpi", &operands, borrow.ty(), &is_less),
        );
        editor.retire(op);
    }
}
