//! What upstream's `lower-affine` would abort on.

use spirvify_emulate::numbers::Combiner;
use spirvify_mlir::Operation;

pub const NOT_A_REDUCTION: &str =
    "'assign' is not a reduction, since the order of the points is open; use affine.for";

/// The kinds of an `affine.parallel`'s reductions; `None` if one is `assign`.
pub fn reductions(parallel: Operation<'_>) -> Option<Vec<Combiner>> {
    parallel
        .integers("reductions")
        .into_iter()
        .map(Combiner::from_atomic_kind)
        .collect()
}

/// `None` after an error, if `lower-affine` cannot run on `root`.
pub fn check_lowerable(root: Operation<'_>) -> Option<()> {
    match root
        .find_all(|op| op.name() == "affine.parallel" && reductions(op).is_none())
        .first()
    {
        Some(op) => op.location().fail(NOT_A_REDUCTION),
        None => Some(()),
    }
}
