//! How a kernel's parameters reach it. The conversion builds the kernel's side from a [`KernelAbi`], and
//! the host's side, a [`Dispatch`], is made from the same value. `docs/abi.md` has the rules for users.
//!
//! ```text
//! @main(%from: memref<?x5xf32>,                           set 0, binding 0; push constant 0: its rows
//!       %factor: f32,                                     set 0, binding 1
//!       %to: memref<8xf32, strided<[?], offset: ?>>)      set 0, binding 2; push constants 1, 2: offset, stride
//! ```
//!
//! A scalar that asks for `PushConstant` has no binding, and takes a push constant for each 32 of its bits.
//! The buffers that the conversion adds come after all stated bindings of set 0: one for each shared global,
//! and last one for the push constants, if they are too many to push.
//!
//! OpenCL has neither bindings nor push constants: there, each buffer's numbers follow it as parameters.

use crate::schedule::{Binding, Buffer, Dispatch, PushConstant, Slot};
use crate::size::Size;
use spirvify_types::{Field, MemRefType};
use std::ops::Range;

/// The least that Vulkan allows.
const PUSHED_BYTES: u32 = 128;

#[derive(Default, Debug)]
pub struct KernelAbi {
    pub parameters: Vec<ParameterAbi>,
    /// For each push constant, the field of its memref that it holds; `None` for a word of a scalar.
    pub push_constants: Vec<Option<Field>>,
}

#[derive(Debug)]
pub struct ParameterAbi {
    /// `None` for a scalar that is pushed.
    pub slot: Option<Slot>,
    /// The positions of the push constants that describe it.
    pub push_constants: Range<usize>,
}

/// What a dispatch passes for one parameter.
#[derive(Clone, Debug)]
pub enum Operand {
    Argument(usize),
    /// With the sizes that its type leaves open.
    Scratch(usize, Vec<Size>),
}

impl KernelAbi {
    /// Adds the next parameter. Unless the source states a slot, parameter *i* is at set 0, binding *i*.
    pub fn add_parameter(&mut self, memref: Option<&MemRefType>, stated: Option<Slot>) {
        let slot = stated.unwrap_or(Slot {
            set: 0,
            binding: self.parameters.len() as u32,
        });
        let first = self.push_constants.len();
        self.push_constants.extend(
            memref
                .into_iter()
                .flat_map(MemRefType::dynamic_fields)
                .map(Some),
        );
        self.parameters.push(ParameterAbi {
            slot: Some(slot),
            push_constants: first..self.push_constants.len(),
        });
    }

    /// Adds the next parameter, which is a scalar that takes so many bits in memory, as push constants.
    pub fn add_pushed_scalar(&mut self, bits: u64) {
        let first = self.push_constants.len();
        self.push_constants
            .resize(first + bits.div_ceil(32) as usize, None);
        self.parameters.push(ParameterAbi {
            slot: None,
            push_constants: first..self.push_constants.len(),
        });
    }

    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        self.parameters
            .iter()
            .filter_map(|parameter| parameter.slot)
    }

    /// The dispatch that passes these operands, one for each parameter.
    pub fn dispatch(
        &self,
        entry: String,
        workgroups: Option<[Size; 3]>,
        operands: &[Operand],
    ) -> Dispatch {
        assert_eq!(operands.len(), self.parameters.len());
        let mut dispatch = Dispatch {
            entry,
            workgroups,
            bindings: Vec::new(),
            push_constant_buffer: None,
            push_constants: Vec::new(),
        };
        for (parameter, operand) in self.parameters.iter().zip(operands) {
            let fields = &self.push_constants[parameter.push_constants.clone()];
            let buffer = match operand {
                &Operand::Argument(position) => {
                    for (word, field) in fields.iter().enumerate() {
                        let constant = field.map(|field| field_of_argument(position, field));
                        dispatch
                            .push_constants
                            .push(constant.unwrap_or(PushConstant::Word(position, word)));
                    }
                    Buffer::Argument(position)
                }
                Operand::Scratch(position, sizes) => {
                    assert_eq!(sizes.len(), fields.len(), "scratch has the identity layout");
                    dispatch
                        .push_constants
                        .extend(sizes.iter().cloned().map(PushConstant::Size));
                    Buffer::Scratch(*position)
                }
            };
            let binding = |slot| Binding {
                slot,
                buffer,
                field_count: fields.len(),
            };
            dispatch.bindings.extend(parameter.slot.map(binding));
        }
        dispatch
    }
}

fn field_of_argument(position: usize, field: Field) -> PushConstant {
    match field {
        Field::Offset => PushConstant::Offset(position),
        Field::Size(dimension) => PushConstant::Size(Size::Dimension(position, dimension)),
        Field::Stride(dimension) => PushConstant::Stride(position, dimension),
    }
}

/// Where the next buffer goes that the conversion adds.
pub fn slot_after(taken: impl IntoIterator<Item = Slot>) -> Slot {
    let in_set = taken.into_iter().filter(|slot| slot.set == 0);
    Slot {
        set: 0,
        binding: in_set
            .map(|slot| slot.binding.saturating_add(1))
            .max()
            .unwrap_or(0),
    }
}

/// The storage buffer that holds a kernel's push constants in their stead, if a device may not take so many.
pub fn push_constant_buffer(
    count: usize,
    index_bits: u32,
    taken: impl IntoIterator<Item = Slot>,
) -> Option<Slot> {
    (push_constant_offset(count, index_bits) > PUSHED_BYTES).then(|| slot_after(taken))
}

/// In bytes. Each push constant is an `index`.
pub fn push_constant_offset(position: usize, index_bits: u32) -> u32 {
    position as u32 * (index_bits / 8)
}

#[cfg(test)]
mod tests {
    use super::*;
    use spirvify_types::{Element, VectorType};

    #[test]
    fn each_parameter_has_a_slot_and_its_own_push_constants() {
        let mut rows = MemRefType::dense(VectorType::new(Element::F32, &[]), &[1, 5]);
        rows.sizes[0] = None;
        let mut strided = rows.clone();
        (
            strided.layout.offset,
            strided.layout.strides[0],
            strided.layout.is_identity,
        ) = (None, None, false);

        let mut abi = KernelAbi::default();
        abi.add_parameter(Some(&strided), None);
        abi.add_parameter(None, Some(Slot { set: 1, binding: 7 }));
        abi.add_parameter(Some(&rows), None);
        let operands = [
            Operand::Argument(4),
            Operand::Argument(5),
            Operand::Scratch(0, vec![Size::Scalar(5)]),
        ];
        let dispatch = abi.dispatch("main".into(), None, &operands);

        let bindings = dispatch
            .bindings
            .iter()
            .map(|it| (it.slot.set, it.slot.binding, it.buffer, it.field_count));
        assert_eq!(
            Vec::from_iter(bindings),
            [
                (0, 0, Buffer::Argument(4), 3),
                (1, 7, Buffer::Argument(5), 0),
                (0, 2, Buffer::Scratch(0), 1)
            ]
        );
        let size = PushConstant::Size;
        assert_eq!(
            dispatch.push_constants,
            [
                PushConstant::Offset(4),
                size(Size::Dimension(4, 0)),
                PushConstant::Stride(4, 0),
                size(Size::Scalar(5))
            ]
        );
    }
}
