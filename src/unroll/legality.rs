//! Which types the pass splits.

use crate::analysis::target;
use crate::analysis::types::FromMlir;
use spirvify_mlir::{Operation, Type, TypeKind};
use spirvify_target::Result;
use spirvify_types::{Element, VectorType};

/// The legal lengths of vectors at an op, longest first.
pub fn lengths_at(op: Operation<'_>) -> &'static [usize] {
    target::at(op, 32).vector_lengths()
}

/// The type as one to split; `None` for a legal vector, a scalable one, and any other type.
pub fn splittable(ty: Type<'_>, lengths: &[usize]) -> Result<Option<VectorType>> {
    match ty.kind() {
        TypeKind::Vector {
            shape,
            scalable: false,
            ..
        } => match shape[..] {
            [] => Ok(None),
            [Some(length)] if lengths.contains(&(length as usize)) => Ok(None),
            _ => VectorType::from_type(ty),
        },
        _ => Ok(None),
    }
}

/// Whether `arith` computes with the type, and any run of lanes in a buffer can be accessed alone.
pub fn can_be_taken_apart(ty: Type<'_>) -> bool {
    let is_number = |ty: Type| {
        matches!(
            ty.kind(),
            TypeKind::Index | TypeKind::Float | TypeKind::Integer { signless: true, .. }
        ) && matches!(Element::from_type(ty), Ok(Some(_)))
    };
    let fills_bytes = |element: Element| element.width() >= 8 && element.width().is_power_of_two();
    match ty.kind() {
        TypeKind::Vector {
            element, scalable, ..
        } => !scalable && is_number(element),
        TypeKind::MemRef { element, .. } => {
            is_number(element)
                && Element::from_type(element)
                    .ok()
                    .flatten()
                    .is_some_and(fills_bytes)
        }
        _ => is_number(ty),
    }
}
