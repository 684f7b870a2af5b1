//! Atomic updates: one instruction where the target has it, else compare-and-exchange.
//!
//! ```text
//! addi on i32   =>   old = AtomicIAdd cell, x
//! mulf on f32   =>   seen = Load cell
//!                    loop {
//!                        found = AtomicCompareExchange cell, bits(float(seen) * x), seen
//!                        if found == seen { break } else { seen = found }
//!                    }
//! ```

use super::access::{decode, encode};
use super::root::{CellPointer, Root};
use super::storage::Cell;
use super::view::View;
use crate::numbers::{Combiner, Num};
use spirv::{MemorySemantics, Scope};
use spirvify_ir::{Detail, Modifiers, Op, StorageClass, StorageClassFacts, Val};
use spirvify_target::{Capability, Result, Target, extension, refuse};
use spirvify_types::{Element, FloatFormat};

/// The instruction that applies `how`, or exchanges for `None`.
fn instruction(how: Option<Combiner>, element: Element, target: &Target) -> Option<Op> {
    use Combiner::*;
    let has_float_add =
        |capability| target.has(capability) && target.has_extension(extension::ATOMIC_FLOAT_ADD);
    match (element, how) {
        (Element::Float(FloatFormat::F32), Some(Add))
            if has_float_add(Capability::AtomicFloat32AddEXT) =>
        {
            Some(Op::AtomicFAdd)
        }
        (Element::Float(FloatFormat::F64), Some(Add))
            if has_float_add(Capability::AtomicFloat64AddEXT) && !element.is_soft_f64(target) =>
        {
            Some(Op::AtomicFAdd)
        }
        (Element::Int(32 | 64), None) => Some(Op::AtomicExchange),
        (Element::Int(32 | 64), Some(how)) => match how {
            Add => Some(Op::AtomicIAdd),
            And => Some(Op::AtomicAnd),
            Or => Some(Op::AtomicOr),
            Xor => Some(Op::AtomicXor),
            MinSigned => Some(Op::AtomicSMin),
            MaxSigned => Some(Op::AtomicSMax),
            MinUnsigned => Some(Op::AtomicUMin),
            MaxUnsigned => Some(Op::AtomicUMax),
            _ => None,
        },
        _ => None,
    }
}

pub fn has_instruction(how: Option<Combiner>, element: Element, target: &Target) -> bool {
    instruction(how, element, target).is_some()
}

impl<'b> View<'b> {
    /// Combines an element with `operand`, or replaces it for `None`, and returns the old value.
    pub fn atomic_combine(
        &self,
        indices: &[Val<'b>],
        how: Option<Combiner>,
        operand: Num<'b>,
    ) -> Result<Num<'b>> {
        let direct = instruction(how, self.ty.element.element, self.b().target())
            .map(|op| (op, operand.val));
        self.atomic(indices, direct, &|old| {
            how.map_or(operand, |how| how.apply(old, operand))
        })
    }

    /// Replaces an element with what `update` makes of it, and returns the old value.
    pub fn atomic_update(
        &self,
        indices: &[Val<'b>],
        update: &dyn Fn(Num<'b>) -> Num<'b>,
    ) -> Result<Num<'b>> {
        self.atomic(indices, None, update)
    }

    fn atomic(
        &self,
        indices: &[Val<'b>],
        direct: Option<(Op, Val<'b>)>,
        update: &dyn Fn(Num<'b>) -> Num<'b>,
    ) -> Result<Num<'b>> {
        let (b, element) = (self.b(), self.ty.element.element);
        let is_direct =
            |root: &Root| direct.is_some() && (root.storage.is_plain() || !element.is_float());
        for root in self
            .roots
            .iter()
            .filter(|root| !root.storage.class.is_private())
        {
            self.check_atomic(root, is_direct(root))?;
        }
        let val = self.through_roots(&|root| match direct {
            // No other invocation sees private memory, so a load and a store will do.
            _ if root.storage.class.is_private() => {
                let only = Self {
                    roots: self
                        .roots
                        .iter()
                        .filter(|own| std::ptr::eq(&***own, root))
                        .cloned()
                        .collect(),
                    selector: b.index(0),
                    ..self.clone()
                };
                let old = only.load(indices, 1);
                only.store(indices, update(old));
                old.val
            }
            Some((op, operand)) if is_direct(root) => {
                self.cells(root, self.address(indices))[0].atomic(op, operand, true)
            }
            _ => self.exchange_loop(root, indices, update).val,
        });
        Ok(Num {
            val,
            element: element.concrete(b.target()),
        })
    }

    fn check_atomic(&self, root: &Root<'b>, is_direct: bool) -> Result<()> {
        let (target, element, bits) = (self.b().target(), self.ty.element.element, self.slots.bits);
        if bits > 64 || matches!(element, Element::Complex(_)) || !self.ty.element.shape.is_empty()
        {
            refuse!(
                "SPIR-V updates only scalars of at most 64 bits atomically; update each part by itself"
            );
        }
        if self.is_surely_misaligned() {
            refuse!(
                "an atomic update needs an offset that is a multiple of the element's size; align the view"
            );
        }
        if bits == 64 && !(is_direct && element.is_float()) {
            target.require(
                Capability::Int64Atomics,
                format_args!("an atomic update of {element}"),
            )?;
            if root.storage.cell_type().scalar().width() != 64 {
                refuse!(
                    "a view of bytes cannot be updated 64 bits at a time; give {element} a buffer of its own"
                );
            }
        }
        Ok(())
    }

    fn exchange_loop(
        &self,
        root: &Root<'b>,
        indices: &[Val<'b>],
        update: &dyn Fn(Num<'b>) -> Num<'b>,
    ) -> Num<'b> {
        assert!(
            matches!(root.storage.cell, Cell::Bits(_)),
            "the module's usage asks for words"
        );
        let (slots, address) = (self.slots, self.address(indices));
        // A packed element is exchanged with its whole word, so a change to a neighbour also means another try.
        let field = self.field(root, address);
        let cell = field
            .as_ref()
            .map_or_else(|| self.cells(root, address)[0], |field| field.word);
        let number = |word: Val<'b>| {
            decode(
                slots,
                field
                    .as_ref()
                    .map_or(word.into(), |field| field.contents(word)),
            )
        };
        let attempt = |words: &[Val<'b>]| {
            let (seen, new) = (words[0], encode(slots, update(number(words[0]))));
            let found = cell.compare_exchange(
                seen,
                field
                    .as_ref()
                    .map_or(new.val, |field| seen & !field.mask() | field.placed(new)),
            );
            (found.differs(seen), [found].into())
        };
        number(
            self.b()
                .loop_with_arguments(&[cell.load()], attempt, |_, found| found.into())[0],
        )
    }
}

/// What makes a barrier or an atomic order the plain accesses to `memory` around it.
pub fn acquire_and_release(memory: MemorySemantics, target: &Target) -> MemorySemantics {
    let mut semantics = MemorySemantics::ACQUIRE_RELEASE | memory;
    if target.has_vulkan_memory_model {
        semantics |= MemorySemantics::MAKE_AVAILABLE | MemorySemantics::MAKE_VISIBLE;
    }
    semantics
}

impl<'b> CellPointer<'b> {
    /// An `ordered` update acquires and releases, as the CPU's does; otherwise it is only indivisible.
    pub(super) fn atomic(self, op: Op, operand: Val<'b>, ordered: bool) -> Val<'b> {
        self.pointer.b.effect(
            op,
            self.ty,
            &[self.pointer, operand],
            self.ordering(ordered),
        )
    }

    fn compare_exchange(self, expected: Val<'b>, new: Val<'b>) -> Val<'b> {
        self.pointer.b.effect(
            Op::AtomicCompareExchange,
            self.ty,
            &[self.pointer, new, expected],
            self.ordering(true),
        )
    }

    fn ordering(self, ordered: bool) -> Detail {
        let b = self.pointer.b;
        let scope = match self.class {
            StorageClass::Workgroup => Scope::Workgroup,
            // That model has a capability of its own for the device's scope.
            _ if b.target().has_vulkan_memory_model => Scope::QueueFamily,
            _ => Scope::Device,
        };
        // On the CPU an atomic orders all memory, and not only the kind that it is in.
        let semantics = if ordered {
            acquire_and_release(
                MemorySemantics::WORKGROUP_MEMORY | b.flavor().global_semantics,
                b.target(),
            )
        } else {
            MemorySemantics::empty()
        };
        b.module.detail(Modifiers::Atomic { scope, semantics })
    }
}
