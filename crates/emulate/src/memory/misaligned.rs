//! Accesses through a `memref.view` whose byte offset is not a multiple of its element's size. They go byte by byte.
//!
//! ```text
//! %v = memref.view %bytes[%at] : memref<16xi8> to memref<1xi32>
//! load %v[0]   =>   %at % 4 == 0 ? word[%at / 4] : bytes[%at] | bytes[%at + 1] << 8 | ...
//! ```
//!
//! The test is left out where the instructions that lead to the offset show the answer.

use super::access::{Address, Field, decode, encode};
use super::root::Root;
use super::storage::Cell;
use super::view::View;
use crate::numbers::Num;
use spirvify_ir::{Scalar, Val};

impl<'b> View<'b> {
    /// `None` if this view's slots are known to lie where those of `root` do.
    pub(super) fn alignment_test(&self, root: &Root<'b>) -> Option<Val<'b>> {
        let bytes = self.slots.bits / 8;
        // Only a buffer of bytes can be viewed, and that is held in words.
        let is_aligned = bytes <= 1
            || root.storage.cell != Cell::Bits(Scalar::I32)
            || self.base.is_multiple_of(bytes);
        (!is_aligned).then(|| self.b().sharing(|| self.base.unsigned_rem(bytes).equals(0)))
    }

    pub(super) fn is_surely_misaligned(&self) -> bool {
        let tests = self
            .roots
            .iter()
            .filter_map(|root| self.alignment_test(root));
        tests
            .filter_map(Val::as_boolean)
            .any(|is_aligned| !is_aligned)
    }

    /// Low one first.
    fn bytes_of(&self, root: &Root<'b>, address: Address<'b>) -> Vec<Field<'b>> {
        let size = self.slots.bits / 8;
        let first = self.base + (address.row * self.slots.row_stride + address.slot) * size;
        (0..size)
            .map(|byte| Field::at(root, first + byte, 8))
            .collect()
    }

    pub(super) fn load_bytewise(
        &self,
        root: &Root<'b>,
        first: Address<'b>,
        count: usize,
    ) -> Num<'b> {
        let mut lanes = Vec::new();
        for address in self.consecutive(first, count) {
            let bytes: Vec<_> = self
                .bytes_of(root, address)
                .iter()
                .map(|byte| byte.contents(byte.word.load()))
                .collect();
            lanes.push(decode(self.slots, Num::concatenate(&bytes)));
        }
        lanes[0].with(
            self.b()
                .assemble(&Vec::from_iter(lanes.iter().map(|lane| (lane.val, 0)))),
        )
    }

    pub(super) fn store_bytewise(&self, root: &Root<'b>, first: Address<'b>, value: Num<'b>) {
        for (lane, address) in self
            .consecutive(first, value.lanes())
            .into_iter()
            .enumerate()
        {
            let bits = encode(self.slots, value.with(value.val.lane(lane)));
            for (position, byte) in (0..).zip(self.bytes_of(root, address)) {
                byte.store(bits.bit_field(8 * position, 8));
            }
        }
    }
}
