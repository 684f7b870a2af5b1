//! What a module's global variables are.

use spirvify_mlir::{Operation, Type};
use spirvify_target::StorageClass;

/// The type of a `spirv.GlobalVariable`; `None` for another op.
pub fn pointer_type(op: Operation<'_>) -> Option<Type<'_>> {
    (op.name() == "spirv.GlobalVariable").then(|| op.required("type").as_type())?
}

pub fn storage_class(op: Operation<'_>) -> Option<StorageClass> {
    pointer_type(op)?.contents().storage_class
}
