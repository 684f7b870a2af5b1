//! The options of both passes that split vectors.

use spirvify_mlir::OptionInfo;

pub const SPLIT_SIGNATURES: OptionInfo = OptionInfo::new(
    "run-signature-conversion",
    "true",
    "Split vectors in signatures and calls into legal sizes",
);

pub const SPLIT_BODIES: OptionInfo = OptionInfo::new(
    "run-vector-unrolling",
    "true",
    "Split vectors in function bodies into legal sizes",
);
