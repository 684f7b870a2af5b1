//! What the lowering has to build from other things, because the target lacks it.

use crate::analysis::types::{FromMlir, SourceType};
use spirvify_emulate::memory::{has_instruction, is_storable};
use spirvify_emulate::numbers::Combiner;
use spirvify_ir::StorageClassFacts;
use spirvify_mlir::{Operation, Type};
use spirvify_target::{Scalar, Target};
use spirvify_types::Element;

/// A sentence for each thing about a source op that is emulated.
pub(super) fn of(op: Operation<'_>, target: &Target) -> Vec<String> {
    let types = op.operands().chain(op.results()).map(|value| value.ty());
    types
        .filter_map(|ty| of_type(ty, target))
        .chain(of_atomic(op, target))
        .collect()
}

fn of_type(ty: Type<'_>, target: &Target) -> Option<String> {
    match SourceType::of(ty).ok()? {
        SourceType::Numbers(numbers) => of_number(real_part(numbers.element, target), target),
        SourceType::MemRef(buffer) => {
            let (element, class) = (
                real_part(buffer.element.element, target),
                buffer.space.class(target),
            );
            let scalar = own_scalar(element).filter(|&scalar| scalar != Scalar::Bool)?;
            let is_packed = !class.is_private() && !is_storable(scalar, class, target);
            is_packed.then(|| format!("{element} in {class:?} memory is kept in plain integers"))
        }
        _ => None,
    }
}

fn real_part(element: Element, target: &Target) -> Element {
    if let Element::Complex(format) = element {
        Element::Float(format)
    } else {
        element.concrete(target)
    }
}

/// SPIR-V's type for a number, whether or not the target has it.
fn own_scalar(element: Element) -> Option<Scalar> {
    Scalar::ALL
        .into_iter()
        .find(|&scalar| Element::from(scalar) == element)
}

fn of_number(element: Element, target: &Target) -> Option<String> {
    if element.is_soft_f64(target) {
        return Some("f64 is computed in software, in 2 x i32, for lack of Float64".into());
    }
    let (holder, count) = element.parts(target);
    let reason = match own_scalar(element) {
        Some(own) if own == holder => return None,
        Some(own) => format!("for lack of {:?}", own.capability()?),
        None => "since SPIR-V has no such type".into(),
    };
    Some(format!("{element} is held in {count} x {holder}, {reason}"))
}

fn of_atomic(op: Operation<'_>, target: &Target) -> Option<String> {
    let kind = op
        .attribute("kind")
        .filter(|_| op.name() == "memref.atomic_rmw")?
        .as_integer()?;
    let (how, element) = (
        Combiner::from_atomic_kind(kind),
        Element::from_type(op.result(0).ty())
            .ok()??
            .concrete(target),
    );
    let name = how.map_or("exchange", Combiner::keyword);
    (!has_instruction(how, element, target))
        .then(|| format!("an atomic {name} of {element} is a loop of compare-and-exchange"))
}
