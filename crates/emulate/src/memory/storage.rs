//! How a memref's elements lie in a SPIR-V array. In memory that others see, the bytes are the CPU's.
//!
//! ```text
//! memref<8xf32>             =>   array<8 x f32>              cells are parts
//! memref<8xvector<4xf32>>   =>   array<8 x vector<4xf32>>    cells are rows
//! memref<8xi8>, no Int8     =>   array<2 x i32>              cells are bits
//! ```

use crate::numbers::part_bits;
use rustc_hash::FxHashSet;
use spirvify_ir::{Composite, Module, NESTED_LANES, Scalar, StorageClass, StorageClassFacts, Ty};
use spirvify_target::{Capability, Result, Target, extension, refuse};
use spirvify_types::{Element, Slots, VectorType};

/// What a module does that forces its buffers into whole words.
#[derive(Default)]
pub struct Usage {
    /// `memref.view` occurs, so bytes may be read as anything.
    pub views_bytes: bool,
    /// A `vector.type_cast` takes the rows of a vector apart, so they cannot be cells.
    pub splits_rows: bool,
    /// The types that are updated by compare-and-exchange.
    pub exchanged: FxHashSet<Element>,
}

/// What an element of the SPIR-V array is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Cell {
    /// One for each part of a number, as it is held in registers.
    Part(Scalar),
    /// One for each row of a vector.
    Row(Scalar, usize),
    /// Integers that hold the CPU's bytes; several slots may share one, or one slot take several.
    Bits(Scalar),
}

/// The storage class, the cells and the length of the array that holds a memref.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Storage {
    pub class: StorageClass,
    pub(super) cell: Cell,
    /// In cells; `None` when only the host knows.
    length: Option<u32>,
}

impl Storage {
    /// For `count` elements, or an unknown number.
    pub fn new(
        element: &VectorType,
        count: Option<i128>,
        class: StorageClass,
        target: &Target,
        usage: &Usage,
    ) -> Result<Self> {
        match class {
            StorageClass::StorageBuffer => {
                target.require_extension(extension::STORAGE_BUFFER, "a storage buffer")?
            }
            StorageClass::PhysicalStorageBuffer => target.require(
                Capability::PhysicalStorageBufferAddresses,
                "this memory space",
            )?,
            _ => {}
        }
        let (slots, cell) = (
            Slots::of(element),
            Cell::choose(element, class, target, usage),
        );
        let host_sees_it = !class.is_private() && class != StorageClass::Workgroup;
        if host_sees_it && !element.shape.is_empty() && slots.bits != slots.number.width() {
            refuse!(
                "a buffer cannot hold vectors of {}; use a power of two of bits",
                slots.number
            );
        }
        let length = count
            .map(|count| cell.count(slots, count, target))
            .transpose()?;
        Ok(Self {
            class,
            cell,
            length,
        })
    }

    pub fn has_static_size(self) -> bool {
        self.length.is_some()
    }

    /// Whether each number is one cell, held as it is in registers.
    pub fn is_plain(self) -> bool {
        matches!(self.cell, Cell::Part(_))
    }

    pub(super) fn cell_type(self) -> Ty {
        match self.cell {
            Cell::Part(scalar) | Cell::Bits(scalar) => Ty::number(scalar, 1),
            Cell::Row(scalar, lanes) => Ty::number(scalar, lanes),
        }
    }

    /// Vulkan wants a uniform buffer's array stride to be 16 bytes, so its cells go in fours.
    pub(super) fn groups_cells(self) -> bool {
        self.class == StorageClass::Uniform
    }

    pub(super) fn is_wrapped(self, target: &Target) -> bool {
        target.flavor().has_descriptors && self.class.has_explicit_layout()
    }

    /// OpenCL has no run-time arrays: the pointer is to the first cell.
    pub(super) fn is_bare_pointer(self, target: &Target) -> bool {
        target.flavor().has_addresses && self.length.is_none()
    }

    pub fn pointee(self, module: &Module) -> Ty {
        let (mut element, mut length) = (self.cell_type(), self.length);
        if self.is_bare_pointer(&module.target) {
            return element;
        }
        if self.groups_cells() {
            (element, length) = (element.with_lanes(4), length.map(|cells| cells.div_ceil(4)));
        }
        let is_wrapped = self.is_wrapped(&module.target);
        let stride = is_wrapped
            .then(|| element.lanes().next_power_of_two() as u32 * element.scalar().width() / 8);
        let array = module.ty(Composite::Array {
            element,
            length,
            stride,
        });
        if is_wrapped {
            module.ty(Composite::Block(array))
        } else {
            array
        }
    }

    pub fn pointer(self, module: &Module) -> Ty {
        module.pointer(self.pointee(module), self.class)
    }

    /// The cells' bits for a constant of scalars, given as `Attribute::read_words` gives it.
    pub fn initial_cells(self, element: Element, words: &[u64], target: &Target) -> Vec<u64> {
        let cells = self.length.expect("a constant has a size") as usize;
        let elements = words.chunks(element.words());
        let mut bits: Vec<u64> = match self.cell {
            Cell::Part(_) => {
                let parts = element.parts(target).1;
                elements
                    .cycle()
                    .flat_map(|lane| {
                        (0..parts).map(move |part| part_bits(element, lane, part, target))
                    })
                    .take(cells)
                    .collect()
            }
            _ => packed_cells(element, words, self.cell_type().scalar(), cells),
        };
        bits.resize(cells, 0);
        bits
    }

    pub fn cell_count(self) -> usize {
        self.length.unwrap_or(0) as usize
    }
}

impl Cell {
    fn choose(element: &VectorType, class: StorageClass, target: &Target, usage: &Usage) -> Self {
        let slots = Slots::of(element);
        let (scalar, parts) = slots.number.parts(target);
        let storable_integer =
            |width| Scalar::integer(width).filter(|&scalar| is_storable(scalar, class, target));
        let is_as_in_registers = parts == 1
            && scalar != Scalar::Bool
            && slots.number.width() == slots.bits
            && scalar.width() == slots.bits
            && is_storable(scalar, class, target);
        let is_one_fragment = parts == 1 && (2..=NESTED_LANES).contains(&element.row_length());

        if (usage.views_bytes && *element == VectorType::new(Element::Int(8), &[]))
            || class == StorageClass::Uniform
        {
            // Any type can be read from words, and a uniform buffer has nothing narrower.
            Self::Bits(Scalar::I32)
        } else if !class.is_private() && usage.exchanged.contains(&element.element) {
            // Compare-and-exchange takes only integers of 32 or 64 bits.
            Self::Bits(storable_integer(slots.bits.max(32)).unwrap_or(Scalar::I32))
        } else if slots.number.is_soft_f64(target) {
            // Not even private memory can have a type that the target lacks.
            Self::Bits(storable_integer(64).unwrap_or(Scalar::I32))
        } else if !class.is_private() && !is_as_in_registers {
            // Shared memory has the CPU's bytes, which are not those of the register.
            Self::Bits(storable_integer(slots.bits).unwrap_or(Scalar::I32))
        } else if is_one_fragment
            && !usage.splits_rows
            && !(element.row_length() == 3 && class.has_explicit_layout())
        {
            // Upstream's ABI pass would give an array of three-lane vectors a stride that Vulkan rejects.
            Self::Row(scalar, element.row_length())
        } else {
            Self::Part(scalar)
        }
    }

    /// An array has at least one cell.
    fn count(self, slots: Slots, elements: i128, target: &Target) -> Result<u32> {
        let rows = elements.clamp(0, u64::MAX.into()) as u128 * slots.rows as u128;
        let slot_count = rows * slots.row_stride as u128;
        let cells = match self {
            Self::Row(..) => rows,
            Self::Part(_) => slot_count * slots.number.parts(target).1 as u128,
            Self::Bits(scalar) => {
                (slot_count * u128::from(slots.bits)).div_ceil(scalar.width().into())
            }
        };
        if cells.max(slot_count) >> (target.index_width - 1) != 0 {
            refuse!(
                "its size does not fit a {}-bit index; try use-64bit-index",
                target.index_width
            );
        }
        match u32::try_from(cells.max(1)) {
            Ok(cells) => Ok(cells),
            Err(_) => {
                refuse!("a SPIR-V array has fewer than 2^32 elements; give it a dynamic size")
            }
        }
    }
}

/// The first `count` words of a buffer that holds a constant, given as for [`Storage::initial_cells`].
pub fn initial_words(element: Element, words: &[u64], count: usize) -> Vec<u32> {
    packed_cells(element, words, Scalar::I32, count)
        .into_iter()
        .map(|word| word as u32)
        .collect()
}

/// The CPU's bytes for a list of scalars, which is repeated if it is too short, as integers of type `cell`.
fn packed_cells(element: Element, words: &[u64], cell: Scalar, count: usize) -> Vec<u64> {
    let (slots, width) = (
        Slots::of(&VectorType::new(element, &[])),
        cell.width() as usize,
    );
    let numbers: Vec<_> = words.chunks(slots.number.words()).collect();
    let bit = |at: usize| {
        let (slot, place) = (at / slots.bits as usize, at % slots.bits as usize);
        let word = numbers
            .get(slot % numbers.len().max(1))
            .and_then(|number| number.get(place / 64));
        word.map_or(0, |word| word >> (place % 64) & 1)
    };
    (0..count)
        .map(|cell| {
            (0..width)
                .map(|place| bit(cell * width + place) << place)
                .sum()
        })
        .collect()
}

pub fn is_storable(scalar: Scalar, class: StorageClass, target: &Target) -> bool {
    use Capability::*;
    // Memory that the host shares needs a capability for each narrow width.
    let (eight, sixteen) = match class {
        StorageClass::StorageBuffer | StorageClass::PhysicalStorageBuffer => {
            (Some(StorageBuffer8BitAccess), StorageBuffer16BitAccess)
        }
        StorageClass::PushConstant => (Some(StoragePushConstant8), StoragePushConstant16),
        StorageClass::Input | StorageClass::Output if target.flavor().has_descriptors => {
            (None, StorageInputOutput16)
        }
        _ => return target.has_scalar(scalar),
    };
    target.has_scalar(scalar)
        && match scalar.width() {
            8 => {
                eight.is_some_and(|eight| target.has(eight))
                    && target.has_extension(extension::STORAGE_8_BIT)
            }
            16 => target.has(sixteen) && target.has_extension(extension::STORAGE_16_BIT),
            _ => true,
        }
}
