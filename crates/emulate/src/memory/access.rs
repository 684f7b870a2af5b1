//! Loads and stores through a view.

use crate::numbers::{Extension, Num};
use smallvec::SmallVec;
use spirvify_ir::{Op, Scalar, StorageClassFacts, Ty, Val, Vals};
use spirvify_target::{Result, refuse};
use spirvify_types::{Element, Slots};
use std::ops::Range;
use super::view::View;
use super::root::{CellPointer, Root};
use super::storage::Cell;

/// A row of a vector element, or a scalar element, and a slot in it.
#[derive(Clone, Copy)]
pub(super) struct Address<'b> {
    row: Val<'b>,
    slot: Val<'b>,
}

/// Where a slot of packed memory lies in its word.
pub(super) struct Field<'b> {
    pub word: CellPointer<'b>,
    pub shift: Val<'b>,
    pub bits: u32,
}

impl<'b> Field<'b> {
    pub fn mask(&self) -> Val<'b> {
        self.shift.literal(u32::MAX >> (32 - self.bits)) << self.shift
    }

    /// The bits of the slot's new contents, in their place.
    pub fn placed(&self, contents: Num<'b>) -> Val<'b> {
        contents.resize(Element::I32, Extension::Zero).val << self.shift
    }

    pub fn contents(&self, word: Val<'b>) -> Num<'b> {
        Num::from(word >> self.shift).resize(Element::Int(self.bits), Extension::Any)
    }
}

impl<'b> View<'b> {
    /// How many elements lie between the base pointer and the one at `indices`.
    pub fn element_index(&self, indices: &[Val<'b>]) -> Val<'b> {
        let terms = indices.iter().zip(&self.dimensions);
        self.b().sharing(|| terms.fold(self.offset, |sum, (&index, dimension)| add_last(sum, index * dimension.stride)))
    }

    /// `indices` has one entry for each dimension of the memref and then of its element.
    pub(super) fn address(&self, indices: &[Val<'b>]) -> Address<'b> {
        let (outer, inner) = indices.split_at(self.dimensions.len());
        let (slot, rows) = inner.split_last().map_or((self.b().index(0), inner), |(&slot, rows)| (slot, rows));
        self.b().sharing(|| {
            let element = self.element_index(outer);
            let row = rows.iter().zip(&self.ty.element.shape).fold(element, |row, (&index, &size)| row * size + index);
            Address { row, slot }
        })
    }

    /// The addresses of `count` slots along the last dimension.
    fn run(&self, first: Address<'b>, count: usize) -> SmallVec<Address<'b>, 4> {
        let step = self.dimensions.last().filter(|_| self.slots.row_stride == 1 && self.ty.element.shape.is_empty());
        let nth = |n: usize| match (n, step) {
            (0, _) => first,
            (_, Some(last)) => Address { row: first.row + last.stride * n, ..first },
            (_, None) => Address { slot: first.slot + n, ..first },
        };
        self.b().sharing(|| (0..count).map(nth).collect())
    }

    /// Neighbours along the last dimension.
    pub fn load(&self, indices: &[Val<'b>], lanes: usize) -> Num<'b> {
        let (first, element) = (self.address(indices), self.ty.element.element);
        let val = self.through_roots(&|root| match element {
            Element::Complex(_) => {
                let pair = self.load_slots(root, first, 2).val;
                self.b().bundle(&[pair.lane(0), pair.lane(1)])
            }
            _ => self.load_slots(root, first, lanes).val,
        });
        Num { val, element: element.concrete(self.b().target()) }
    }

    pub fn store(&self, indices: &[Val<'b>], value: Num<'b>) {
        let (b, first) = (self.b(), self.address(indices));
        let slots = match value.element {
            Element::Complex(_) => value.real().with(b.assemble(&[(value.real().val, 0), (value.imaginary().val, 0)])),
            _ => value,
        };
        if let [root] = &self.roots[..] {
            return self.store_slots(root, first, slots);
        }
        for root in &self.roots {
            b.when(self.points_into(root), || self.store_slots(root, first, slots));
        }
    }

    /// A pointer to the cell at which an element starts, and `stride` elements as a number of such cells.
    pub fn strided_pointer(&self, indices: &[Val<'b>], stride: i64) -> Result<(Val<'b>, i64)> {
        let ([root], slots) = (&self.roots[..], self.slots) else {
            refuse!("its memref must be one known buffer; move the op into the branches that choose it")
        };
        if root.storage.class.is_private() || root.storage.groups_cells() {
            refuse!("its memref must be in global or workgroup memory; copy the tile there");
        }
        let corner = self.ty.element.shape.iter().map(|_| self.b().index(0));
        let address = self.address(&indices.iter().copied().chain(corner).collect::<Vals>());
        let first = match (root.storage.cell, self.field(root, address)) {
            (Cell::Row(..), _) => root.cell(self.row_index(address), None),
            (_, Some(field)) => field.word,
            (_, None) => self.cells(root, address)[0],
        };
        let cell_bits = first.ty.lanes().next_power_of_two() as i64 * i64::from(first.ty.scalar().width());
        let bits = stride.saturating_mul(slots.element_bits() as i64);
        if bits % cell_bits != 0 {
            refuse!(
                "the target reaches this buffer in units of {cell_bits} bits, which its rows do not fill; pad the rows"
            );
        }
        Ok((first.pointer, bits / cell_bits))
    }

    /// What `read` gives for the root that the view points into.
    pub(super) fn through_roots(&self, read: &dyn Fn(&Root<'b>) -> Val<'b>) -> Val<'b> {
        self.through_some_roots(0..self.roots.len(), read)
    }

    /// Halving keeps the nesting within SPIR-V's limit.
    fn through_some_roots(&self, Range { start, end }: Range<usize>, read: &dyn Fn(&Root<'b>) -> Val<'b>) -> Val<'b> {
        if start + 1 == end {
            return read(&self.roots[start]);
        }
        let (middle, half) = (start.midpoint(end), |range| move || self.through_some_roots(range, read));
        self.b().choose(self.selector.unsigned_less(middle), half(start..middle), half(middle..end))
    }

    fn load_slots(&self, root: &Root<'b>, first: Address<'b>, count: usize) -> Num<'b> {
        let (b, slots) = (self.b(), self.slots);
        if let Some(row) = self.whole_row(root, first, count) {
            return Num::from_parts(slots.number, &[row.load()]);
        }
        if let Some(words) = self.whole_words(root, first, count) {
            let lanes = words.iter().flat_map(|fields| {
                let word = fields[0].word.load();
                fields.iter().map(move |field| (field.contents(word).val, 0))
            });
            let val = b.assemble(&lanes.collect::<SmallVec<_, 4>>());
            return decode(slots,Num { val, element: Element::Int(slots.bits) });
        }
        let mut together = self.load_slot(root, first);
        if count > 1 {
            let others = self.run(first, count).into_iter().skip(1).map(|address| self.load_slot(root, address).val);
            together.val = b.assemble(
                &[together.val].into_iter().chain(others).map(|slot| (slot, 0)).collect::<SmallVec<_, 4>>(),
            );
        }
        if let Cell::Bits(_) = root.storage.cell { decode(slots,together) } else { together }
    }

    fn store_slots(&self, root: &Root<'b>, first: Address<'b>, value: Num<'b>) {
        if let Some(row) = self.whole_row(root, first, value.lanes()) {
            return row.store(value.val);
        }
        let contents = if let Cell::Bits(_) = root.storage.cell { encode(self.slots,value) } else { value };
        if value.lanes() == 1 {
            return self.store_slot(root, first, contents);
        }
        if let Some(words) = self.whole_words(root, first, value.lanes()) {
            let mut lanes = (0..).map(|lane| contents.with(contents.val.lane(lane)));
            for fields in words {
                let placed = fields.iter().zip(&mut lanes).map(|(field, lane)| field.placed(lane));
                fields[0].word.store(placed.reduce(|low, high| low | high).expect("a word has fields"));
            }
            return;
        }
        for (lane, address) in self.run(first, value.lanes()).into_iter().enumerate() {
            self.store_slot(root, address, contents.with(contents.val.lane(lane)));
        }
    }

    fn whole_row(&self, root: &Root<'b>, first: Address<'b>, count: usize) -> Option<CellPointer<'b>> {
        let is_whole =
            matches!(root.storage.cell, Cell::Row(_, lanes) if lanes == count) && first.slot.as_integer() == Some(0);
        is_whole.then(|| root.cell(self.row_index(first), None))
    }

    /// The fields of each word, if packed lanes of a vector element fill words. Those need one plain access each.
    fn whole_words(&self, root: &Root<'b>, first: Address<'b>, count: usize) -> Option<Vec<Vec<Field<'b>>>> {
        let (b, Slots { bits, row_stride, .. }) = (self.b(), self.slots);
        let is_packed = root.storage.cell == Cell::Bits(Scalar::I32) && bits < 32 && !self.ty.element.shape.is_empty();
        let per_word = is_packed.then_some(32 / bits as usize)?;
        let start = usize::try_from(self.base.as_integer()? + first.slot.as_integer()?).ok()?;
        let fields = |position: usize| {
            let word = root.cell(b.sharing(|| first.row * (row_stride / per_word) + position), None);
            (0..32).step_by(bits as usize).map(|shift| Field { word, shift: b.integer(Ty::I32, shift), bits }).collect()
        };
        let is_aligned = [row_stride, start, count].iter().all(|slots| slots % per_word == 0);
        is_aligned.then(|| (start / per_word..(start + count) / per_word).map(fields).collect())
    }

    fn row_index(&self, address: Address<'b>) -> Val<'b> {
        self.b().sharing(|| self.base / self.slots.row_stride + address.row)
    }

    fn slot_index(&self, address: Address<'b>) -> Val<'b> {
        if self.slots.row_stride == 1 && self.base.as_integer() == Some(0) {
            return address.row;
        }
        self.b().sharing(|| add_last(self.base, address.row * self.slots.row_stride) + address.slot)
    }

    /// The cells that make up a slot that is not packed, low one first.
    pub(super) fn cells(&self, root: &Root<'b>, address: Address<'b>) -> SmallVec<CellPointer<'b>, 2> {
        let count = match root.storage.cell {
            Cell::Row(..) => return [root.cell(self.row_index(address), Some(address.slot))].into(),
            Cell::Part(_) => self.slots.number.parts(self.b().target()).1,
            Cell::Bits(scalar) => (self.slots.bits / scalar.width()) as usize,
        };
        let slot = self.slot_index(address);
        let index = |cell: usize| if count == 1 { slot } else { self.b().sharing(|| slot * count + cell) };
        (0..count).map(|cell| root.cell(index(cell), None)).collect()
    }

    /// `None` unless several slots share a word.
    pub(super) fn field(&self, root: &Root<'b>, address: Address<'b>) -> Option<Field<'b>> {
        let bits = self.slots.bits;
        if root.storage.cell != Cell::Bits(Scalar::I32) || bits >= 32 {
            return None;
        }
        let (slot, per_word) = (self.slot_index(address), 32 / bits);
        let (word, shift) =
            self.b().sharing(|| (slot >> per_word.ilog2(), (slot.resize(Scalar::I32, false) & (per_word - 1)) * bits));
        Some(Field { word: root.cell(word, None), shift, bits })
    }

    /// A number, or in packed memory an integer as wide as the slot.
    fn load_slot(&self, root: &Root<'b>, address: Address<'b>) -> Num<'b> {
        if let Some(field) = self.field(root, address) {
            return field.contents(field.word.load());
        }
        let cells: Vals = self.cells(root, address).into_iter().map(CellPointer::load).collect();
        match root.storage.cell {
            Cell::Bits(_) if cells.len() > 1 => Num::from_words(Element::Int(self.slots.bits), &cells),
            Cell::Bits(_) => cells[0].into(),
            _ => Num::from_parts(self.slots.number, &cells),
        }
    }

    fn store_slot(&self, root: &Root<'b>, address: Address<'b>, contents: Num<'b>) {
        if let Some(field) = self.field(root, address) {
            let (others, placed) = (!field.mask(), field.placed(contents));
            if root.storage.class.is_private() {
                return field.word.store(field.word.load() & others | placed);
            }
            // Other invocations may be storing to the rest of the word.
            field.word.atomic(Op::AtomicAnd, others, false);
            field.word.atomic(Op::AtomicOr, placed, false);
            return;
        }
        let cells = self.cells(root, address);
        let values = if root.storage.cell == Cell::Bits(Scalar::I32) { contents.words() } else { contents.val.parts() };
        for (cell, value) in cells.into_iter().zip(values) {
            cell.store(value);
        }
    }
}

/// `sum + term`, with any constant added last, where the next constant can merge with it.
fn add_last<'b>(sum: Val<'b>, term: Val<'b>) -> Val<'b> {
    let has_offset = |value: Val| value.op() == Op::IAdd && value.operand(1).is_constant();
    match (sum, term) {
        _ if sum.is_constant() || term.is_constant() => sum + term,
        (offset, other) | (other, offset) if has_offset(offset) => {
            add_last(offset.operand(0), other) + offset.operand(1)
        }
        _ => sum + term,
    }
}

/// The number in a slot's bits.
pub(super) fn decode(slots: Slots, contents: Num<'_>) -> Num<'_> {
    let number = slots.number.concrete(contents.b().target());
    contents.resize(Element::Int(number.width()), Extension::Any).bits_as(number)
}

pub(super) fn encode(slots: Slots, value: Num<'_>) -> Num<'_> {
    let extension = if slots.number == Element::Index { Extension::Sign } else { Extension::Zero };
    value.to_bits().resize(Element::Int(slots.bits), extension)
}
