//! Control flow: everything becomes `spirv.mlir.selection` and `spirv.mlir.loop`.

mod branches;
mod choice;
mod loops;
mod order;
mod parallel;

pub use loops::Bounds;

use crate::convert::lowering::Row;
use crate::convert::values::result_types;

pub const ROWS: &[Row] = &[
    (&["scf.if"], |l, op| l.if_else(op, l.native(op.operand(0))?)),
    (&["scf.index_switch"], |l, op| l.index_switch(op)),
    (&["scf.for"], |l, op| l.scf_for(op)),
    (&["scf.while"], |l, op| l.scf_while(op)),
    (&["scf.parallel"], |l, op| l.scf_parallel(op)),
    (&["scf.forall"], |l, op| l.scf_forall(op)),
    (&["scf.execute_region", "memref.alloca_scope"], |l, op| {
        l.define_all(op, l.region(op.region(0), Vec::new(), &result_types(op))?)
    }),
    // A kernel cannot stop the program, so an assertion is taken to hold.
    (&["cf.assert"], |_, _| Ok(())),
];
