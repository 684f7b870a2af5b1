//! Loads and stores through a view.
//!
//! ```text
//! memref<?xi8> on a target without 8-bit storage:
//!
//! load  %m[%i]       =>   word = Load cells[i >> 2];  shift = (i & 3) * 8;  word >> shift
//! store %v, %m[%i]   =>   AtomicAnd cells[i >> 2], ~(0xff << shift)
//!                         AtomicOr  cells[i >> 2], (v & 0xff) << shift
//! ```
//!
//! A *slot* is the place of one number in the CPU's layout, and a *cell* is an element of the SPIR-V array.

use super::root::{CellPointer, Root};
use super::storage::Cell;
use super::view::View;
use crate::numbers::{Extension, Num};
use smallvec::SmallVec;
use spirvify_ir::{Op, Scalar, StorageClassFacts, Ty, Val, Vals};
use spirvify_target::{Result, refuse};
use spirvify_types::{Element, Slots};
use std::ops::Range;

/// A row of a vector element, or a scalar element, and a slot in it.
#[derive(Clone, Copy)]
pub(super) struct Address<'b> {
    pub row: Val<'b>,
    pub slot: Val<'b>,
}

/// Where a slot of packed memory lies in its word.
pub(super) struct Field<'b> {
    pub word: CellPointer<'b>,
    pub shift: Val<'b>,
    pub bits: u32,
}

impl<'b> Field<'b> {
    /// The slot of `bits` bits that has this position in an array of words.
    pub fn at(root: &Root<'b>, slot: Val<'b>, bits: u32) -> Self {
        let per_word = 32 / bits;
        let (word, shift) = slot.b.sharing(|| {
            (
                slot >> per_word.ilog2(),
                (slot.resize(Scalar::I32, false) & (per_word - 1)) * bits,
            )
        });
        Self {
            word: root.cell(word, None),
            shift,
            bits,
        }
    }

    pub fn store(&self, contents: Num<'b>) {
        let (others, placed) = (!self.mask(), self.placed(contents));
        if self.word.class.is_private() {
            return self.word.store(self.word.load() & others | placed);
        }
        // Other invocations may be storing to the rest of the word.
        self.word.atomic(Op::AtomicAnd, others, false);
        self.word.atomic(Op::AtomicOr, placed, false);
    }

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
        self.b().sharing(|| {
            let mut sum = self.offset;
            for (&index, dimension) in indices.iter().zip(&self.dimensions) {
                sum = add_last(sum, index * dimension.stride);
            }
            sum
        })
    }

    /// `indices` has one entry for each dimension of the memref and then of its element.
    pub(super) fn address(&self, indices: &[Val<'b>]) -> Address<'b> {
        let (outer, inner) = indices.split_at(self.dimensions.len());
        let (slot, rows) = inner
            .split_last()
            .map_or((self.b().index(0), inner), |(&slot, rows)| (slot, rows));
        self.b().sharing(|| {
            let element = self.element_index(outer);
            let row = rows
                .iter()
                .zip(&self.ty.element.shape)
                .fold(element, |row, (&index, &size)| row * size + index);
            Address { row, slot }
        })
    }

    /// The addresses of `count` slots along the last dimension.
    pub(super) fn consecutive(&self, first: Address<'b>, count: usize) -> SmallVec<Address<'b>, 4> {
        // Scalar elements follow each other by the last stride, and the lanes of a vector element slot by slot.
        let step = self
            .dimensions
            .last()
            .filter(|_| self.slots.row_stride == 1 && self.ty.element.shape.is_empty());
        let nth = |n: usize| match (n, step) {
            (0, _) => first,
            (_, Some(last)) => Address {
                row: first.row + last.stride * n,
                ..first
            },
            (_, None) => Address {
                slot: first.slot + n,
                ..first
            },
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
        Num {
            val,
            element: element.concrete(self.b().target()),
        }
    }

    pub fn store(&self, indices: &[Val<'b>], value: Num<'b>) {
        let (b, first) = (self.b(), self.address(indices));
        let slots = match value.element {
            Element::Complex(_) => value
                .real()
                .with(b.assemble(&[(value.real().val, 0), (value.imaginary().val, 0)])),
            _ => value,
        };
        if let [root] = &self.roots[..] {
            return self.store_slots(root, first, slots);
        }
        for root in &self.roots {
            b.when(self.points_into(root), || {
                self.store_slots(root, first, slots)
            });
        }
    }

    /// A pointer to the cell at which an element starts, and `stride` elements as a number of such cells.
    pub fn strided_pointer(&self, indices: &[Val<'b>], stride: i64) -> Result<(Val<'b>, i64)> {
        let ([root], slots) = (&self.roots[..], self.slots) else {
            refuse!(
                "its memref must be one known buffer; move the op into the branches that choose it"
            )
        };
        if self.is_surely_misaligned() {
            refuse!("its memref's offset is not a multiple of the element's size; align the view");
        }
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
        let cell_bits =
            first.ty.lanes().next_power_of_two() as i64 * i64::from(first.ty.scalar().width());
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
    fn through_some_roots(
        &self,
        Range { start, end }: Range<usize>,
        read: &dyn Fn(&Root<'b>) -> Val<'b>,
    ) -> Val<'b> {
        if start + 1 == end {
            return read(&self.roots[start]);
        }
        let (middle, half) = (start.midpoint(end), |range| {
            move || self.through_some_roots(range, read)
        });
        self.b().choose(
            self.selector.unsigned_less(middle),
            half(start..middle),
            half(middle..end),
        )
    }

    fn load_slots(&self, root: &Root<'b>, first: Address<'b>, count: usize) -> Num<'b> {
        let Some(is_aligned) = self.alignment_test(root) else {
            return self.load_aligned(root, first, count);
        };
        let val = self.b().choose(
            is_aligned,
            || self.load_aligned(root, first, count).val,
            || self.load_bytewise(root, first, count).val,
        );
        Num {
            val,
            element: self.slots.number.concrete(self.b().target()),
        }
    }

    fn store_slots(&self, root: &Root<'b>, first: Address<'b>, value: Num<'b>) {
        let Some(is_aligned) = self.alignment_test(root) else {
            return self.store_aligned(root, first, value);
        };
        self.b()
            .when(is_aligned, || self.store_aligned(root, first, value));
        self.b()
            .when(!is_aligned, || self.store_bytewise(root, first, value));
    }

    fn load_aligned(&self, root: &Root<'b>, first: Address<'b>, count: usize) -> Num<'b> {
        let (b, slots) = (self.b(), self.slots);
        // Take the widest access that the layout allows: a row that is one cell, whole words, or slot by slot.
        if let Some(row) = self.whole_row(root, first, count) {
            return Num::from_parts(slots.number, &[row.load()]);
        }
        if let Some(words) = self.whole_words(root, first, count) {
            let mut lanes = SmallVec::<_, 4>::new();
            for fields in &words {
                let word = fields[0].word.load();
                lanes.extend(fields.iter().map(|field| (field.contents(word).val, 0)));
            }
            let val = b.assemble(&lanes);
            return decode(
                slots,
                Num {
                    val,
                    element: Element::Int(slots.bits),
                },
            );
        }
        let mut together = self.load_slot(root, first);
        if count > 1 {
            let mut lanes = SmallVec::<_, 4>::from([(together.val, 0)]);
            for &address in &self.consecutive(first, count)[1..] {
                lanes.push((self.load_slot(root, address).val, 0));
            }
            together.val = b.assemble(&lanes);
        }
        if let Cell::Bits(_) = root.storage.cell {
            decode(slots, together)
        } else {
            together
        }
    }

    fn store_aligned(&self, root: &Root<'b>, first: Address<'b>, value: Num<'b>) {
        if let Some(row) = self.whole_row(root, first, value.lanes()) {
            return row.store(value.val);
        }
        let contents = if let Cell::Bits(_) = root.storage.cell {
            encode(self.slots, value)
        } else {
            value
        };
        if value.lanes() == 1 {
            return self.store_slot(root, first, contents);
        }
        if let Some(words) = self.whole_words(root, first, value.lanes()) {
            let mut lanes = (0..).map(|lane| contents.with(contents.val.lane(lane)));
            for fields in words {
                let placed = fields
                    .iter()
                    .zip(&mut lanes)
                    .map(|(field, lane)| field.placed(lane));
                fields[0].word.store(
                    placed
                        .reduce(|low, high| low | high)
                        .expect("a word has fields"),
                );
            }
            return;
        }
        for (lane, address) in self
            .consecutive(first, value.lanes())
            .into_iter()
            .enumerate()
        {
            self.store_slot(root, address, contents.with(contents.val.lane(lane)));
        }
    }

    fn whole_row(
        &self,
        root: &Root<'b>,
        first: Address<'b>,
        count: usize,
    ) -> Option<CellPointer<'b>> {
        let is_whole = matches!(root.storage.cell, Cell::Row(_, lanes) if lanes == count)
            && first.slot.as_integer() == Some(0);
        is_whole.then(|| root.cell(self.row_index(first), None))
    }

    /// The fields of each word, if packed lanes of a vector element fill words. Those need one plain access each.
    fn whole_words(
        &self,
        root: &Root<'b>,
        first: Address<'b>,
        count: usize,
    ) -> Option<Vec<Vec<Field<'b>>>> {
        let (
            b,
            Slots {
                bits, row_stride, ..
            },
        ) = (self.b(), self.slots);
        let is_packed = root.storage.cell == Cell::Bits(Scalar::I32)
            && bits < 32
            && !self.ty.element.shape.is_empty();
        let per_word = is_packed.then_some(32 / bits as usize)?;
        let start =
            usize::try_from(self.base_in_slots().as_integer()? + first.slot.as_integer()?).ok()?;
        let fields = |position: usize| {
            let word = root.cell(
                b.sharing(|| first.row * (row_stride / per_word) + position),
                None,
            );
            (0..32)
                .step_by(bits as usize)
                .map(|shift| Field {
                    word,
                    shift: b.integer(Ty::I32, shift),
                    bits,
                })
                .collect()
        };
        // Every row, and the first and last of these lanes, must lie at the edge of a word.
        let is_aligned = [row_stride, start, count]
            .iter()
            .all(|slots| slots % per_word == 0);
        is_aligned.then(|| {
            (start / per_word..(start + count) / per_word)
                .map(fields)
                .collect()
        })
    }

    /// For an aligned view.
    fn base_in_slots(&self) -> Val<'b> {
        match self.slots.bits {
            _ if self.base.as_integer() == Some(0) => self.base,
            bits @ ..8 => self.base * (8 / bits),
            bits => self.base / (bits / 8),
        }
    }

    fn row_index(&self, address: Address<'b>) -> Val<'b> {
        self.b()
            .sharing(|| self.base_in_slots() / self.slots.row_stride + address.row)
    }

    fn slot_index(&self, address: Address<'b>) -> Val<'b> {
        if self.slots.row_stride == 1 && self.base.as_integer() == Some(0) {
            return address.row;
        }
        self.b().sharing(|| {
            add_last(self.base_in_slots(), address.row * self.slots.row_stride) + address.slot
        })
    }

    /// The cells that make up a slot that is not packed, low one first.
    pub(super) fn cells(
        &self,
        root: &Root<'b>,
        address: Address<'b>,
    ) -> SmallVec<CellPointer<'b>, 2> {
        let count = match root.storage.cell {
            Cell::Row(..) => {
                return [root.cell(self.row_index(address), Some(address.slot))].into();
            }
            Cell::Part(_) => self.slots.number.parts(self.b().target()).1,
            Cell::Bits(scalar) => (self.slots.bits / scalar.width()) as usize,
        };
        let slot = self.slot_index(address);
        let index = |cell: usize| {
            if count == 1 {
                slot
            } else {
                self.b().sharing(|| slot * count + cell)
            }
        };
        (0..count)
            .map(|cell| root.cell(index(cell), None))
            .collect()
    }

    /// `None` unless several slots share a word.
    pub(super) fn field(&self, root: &Root<'b>, address: Address<'b>) -> Option<Field<'b>> {
        let bits = self.slots.bits;
        if root.storage.cell != Cell::Bits(Scalar::I32) || bits >= 32 {
            return None;
        }
        Some(Field::at(root, self.slot_index(address), bits))
    }

    /// A number, or in packed memory an integer as wide as the slot.
    fn load_slot(&self, root: &Root<'b>, address: Address<'b>) -> Num<'b> {
        if let Some(field) = self.field(root, address) {
            return field.contents(field.word.load());
        }
        let cells: Vals = self
            .cells(root, address)
            .into_iter()
            .map(CellPointer::load)
            .collect();
        match root.storage.cell {
            Cell::Bits(_) if cells.len() > 1 => {
                Num::from_words(Element::Int(self.slots.bits), &cells)
            }
            Cell::Bits(_) => cells[0].into(),
            _ => Num::from_parts(self.slots.number, &cells),
        }
    }

    fn store_slot(&self, root: &Root<'b>, address: Address<'b>, contents: Num<'b>) {
        if let Some(field) = self.field(root, address) {
            return field.store(contents);
        }
        let cells = self.cells(root, address);
        let values = if root.storage.cell == Cell::Bits(Scalar::I32) {
            contents.words()
        } else {
            contents.val.parts()
        };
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
    contents
        .resize(Element::Int(number.width()), Extension::Any)
        .bits_as(number)
}

pub(super) fn encode(slots: Slots, value: Num<'_>) -> Num<'_> {
    let extension = if slots.number == Element::Index {
        Extension::Sign
    } else {
        Extension::Zero
    };
    value.to_bits().resize(Element::Int(slots.bits), extension)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::{Place, Storage, Usage};
    use crate::numbers::Combiner;
    use crate::testing::{Kernel, mask, module, random_integer, with_noise};
    use spirvify_ir::{Global, StorageClass, Symbol};
    use spirvify_types::{MemRefType, VectorType};
    use std::rc::Rc;

    const ELEMENTS: usize = 11;

    /// A buffer of `ELEMENTS` elements in a global variable, and the bits that the CPU would have in it.
    struct Buffer {
        ty: VectorType,
        storage: Storage,
        global: Symbol,
        bits: Vec<bool>,
    }

    impl Buffer {
        fn new(
            module: &spirvify_ir::Module,
            ty: VectorType,
            class: StorageClass,
            usage: &Usage,
        ) -> Self {
            let storage =
                Storage::new(&ty, Some(ELEMENTS as i128), class, &module.target, usage).unwrap();
            let global = module.add_global("buffer", Global::new(storage.pointer(module)));
            let cell = storage.cell_type();
            let bits =
                vec![false; storage.cell_count() * cell.lanes() * cell.scalar().width() as usize];
            Self {
                ty,
                storage,
                global,
                bits,
            }
        }

        fn view<'b>(&self, b: &'b spirvify_ir::Builder<'b>) -> View<'b> {
            let ty = Rc::new(MemRefType::dense(self.ty.clone(), &[ELEMENTS]));
            View::new(
                b,
                ty,
                [Root::new(self.storage, Place::Global(self.global))].into(),
                || unreachable!(),
            )
        }

        fn read(&self, start: usize, count: usize) -> u128 {
            self.bits[start..start + count]
                .iter()
                .rev()
                .fold(0, |high, &bit| high << 1 | u128::from(bit))
        }

        fn write(&mut self, start: usize, count: usize, value: u128) {
            for place in 0..count {
                self.bits[start + place] = value >> place & 1 == 1;
            }
        }

        fn words(&self) -> Vec<u64> {
            let width = self.storage.cell_type().scalar().width() as usize;
            (0..self.bits.len())
                .step_by(width)
                .map(|start| self.read(start, width) as u64)
                .collect()
        }

        /// Runs a kernel on the current contents. Returns its result and the contents that it leaves.
        fn run(&self, kernel: &mut Kernel, arguments: &[u128]) -> (u128, Vec<u64>) {
            kernel.interpreter.set_global(self.global, &self.words());
            let result = kernel.run(arguments);
            (
                result,
                kernel
                    .interpreter
                    .global(self.global)
                    .iter()
                    .map(|word| word.unwrap())
                    .collect(),
            )
        }
    }

    /// Stores and loads one number at a time. `slot` is the bits that the CPU gives it, `row` the slots of an element.
    fn check_layout(target: &str, number: &str, shape: &[usize], slot: usize, row: usize) {
        let (module, mut random) = (module(target), fastrand::Rng::with_seed(1));
        let element: Element = number.parse().unwrap();
        let (width, ty) = (element.width(), VectorType::new(element, shape));
        let mut buffer = Buffer::new(
            &module,
            ty.clone(),
            StorageClass::StorageBuffer,
            &Usage::default(),
        );
        let parameters = [Element::Index, Element::Index, Element::Int(width)];
        let mut store = Kernel::new(&module, &parameters, |b, x| {
            buffer
                .view(b)
                .store(&[x[0].val, x[1].val][..=shape.len()], x[2].bits_as(element));
            x[0]
        });
        let mut load = Kernel::new(&module, &parameters[..2], |b, x| {
            buffer
                .view(b)
                .load(&[x[0].val, x[1].val][..=shape.len()], 1)
                .to_bits()
        });
        for _ in 0..200 {
            let (index, lane) = (random.usize(..ELEMENTS), random.usize(..ty.row_length()));
            let (start, value) = (
                (index * row + lane) * slot,
                random_integer(&mut random, width),
            );
            let arguments = [
                index as u128,
                lane as u128,
                with_noise(&mut random, value, width),
            ];
            let context = format!("{shape:?} x {number} on {target}: {arguments:#x?}");
            assert_eq!(
                buffer.run(&mut load, &arguments[..2]).0,
                buffer.read(start, width as usize),
                "{context}"
            );
            let (_, stored) = buffer.run(&mut store, &arguments);
            buffer.write(start, slot, value);
            assert_eq!(stored, buffer.words(), "{context}");
        }
    }

    #[test]
    fn scalars_lie_where_the_cpu_has_them() {
        let integers = [
            ("i1", 8),
            ("i2", 2),
            ("i4", 4),
            ("i7", 8),
            ("i8", 8),
            ("i16", 16),
            ("i24", 32),
            ("i40", 64),
        ];
        let others = [
            ("i64", 64),
            ("i65", 128),
            ("f32", 32),
            ("bf16", 16),
            ("f4E2M1FN", 4),
            ("complex<f32>", 64),
        ];
        for target in ["base", "full", "base+Int8+Int16"] {
            for (number, slot) in integers.into_iter().chain(others) {
                check_layout(target, number, &[], slot, 1);
            }
        }
    }

    #[test]
    fn the_lanes_of_a_vector_lie_in_a_padded_row() {
        for target in ["base", "full"] {
            for (number, lanes, slot, row) in [
                ("i1", 5, 1, 8),
                ("i8", 3, 8, 4),
                ("i16", 4, 16, 4),
                ("i64", 3, 64, 4),
            ] {
                check_layout(target, number, &[lanes], slot, row);
            }
        }
    }

    #[test]
    fn a_packed_vector_that_fills_words_is_moved_whole() {
        let (module, element) = (module("base"), Element::Int(16));
        let mut buffer = Buffer::new(
            &module,
            VectorType::new(element, &[4]),
            StorageClass::StorageBuffer,
            &Usage::default(),
        );
        let mut reverse_into_next = Kernel::new(&module, &[Element::Index], |b, x| {
            let row = buffer.view(b).load(&[x[0].val, b.index(0)], 4);
            let reversed = b.assemble(&[3, 2, 1, 0].map(|lane| (row.val, lane)));
            buffer
                .view(b)
                .store(&[x[0].val + 1, b.index(0)], row.with(reversed));
            assert!(!spirvify_ir::print(&module, &b.function()).contains("Atomic"));
            x[0]
        });
        buffer.write(2 * 64, 64, 0x8004_8003_8002_8001);
        let (_, stored) = buffer.run(&mut reverse_into_next, &[2]);
        buffer.write(3 * 64, 64, 0x8001_8002_8003_8004);
        assert_eq!(stored, buffer.words());
    }

    #[test]
    fn an_atomic_update_leaves_the_rest_of_its_word_alone() {
        let mut random = fastrand::Rng::with_seed(2);
        for (target, width) in [
            ("base", 4),
            ("base", 8),
            ("base", 32),
            ("full", 8),
            ("full", 16),
        ] {
            let (module, element) = (module(target), Element::Int(width));
            let usage = Usage {
                exchanged: [element].into_iter().collect(),
                ..Usage::default()
            };
            let mut buffer = Buffer::new(
                &module,
                VectorType::new(element, &[]),
                StorageClass::Workgroup,
                &usage,
            );
            let mut add = Kernel::new(&module, &[Element::Index, element], |b, x| {
                buffer
                    .view(b)
                    .atomic_combine(&[x[0].val], Some(Combiner::Add), x[1])
                    .unwrap()
            });
            for _ in 0..100 {
                let (index, term) = (random.usize(..ELEMENTS), random_integer(&mut random, width));
                let (start, count) = (index * width as usize, width as usize);
                let (old, found) = (
                    buffer.read(start, count),
                    buffer.run(&mut add, &[index as u128, term]),
                );
                buffer.write(start, count, (old + term) & mask(width));
                assert_eq!(found, (old, buffer.words()), "{element} on {target}");
            }
        }
    }
}
