//! Workgroup memory in which invocations leave numbers for each other. It stands in for the group
//! instructions that a target lacks, and holds any type, as 32-bit words.

use crate::analysis::sizes::constant_index;
use crate::convert::lowering::Lowering;
use spirv::{BuiltIn, MemorySemantics, Scope};
use spirvify_emulate::memory::{Place, Root, Storage, Usage, View};
use spirvify_emulate::numbers::Num;
use spirvify_ir::{Global, Op, Ty, Val, Vals};
use spirvify_mlir::Operation;
use spirvify_target::{Result, Scalar, StorageClass};
use spirvify_types::{Element, MemRefType, VectorType};

/// Vulkan's largest subgroup. The target's size is not relied on, since a device may choose another.
const LARGEST_SUBGROUP: u32 = 128;

/// One slot for each invocation.
pub struct ExchangeBuffer<'a, 'b, 'c> {
    l: &'a Lowering<'b, 'c>,
    scope: Scope,
    barrier: Op,
    words: View<'b>,
    /// Has the type of what the slots hold.
    model: Num<'b>,
}

impl<'a, 'b, 'c> ExchangeBuffer<'a, 'b, 'c> {
    pub fn new(l: &'a Lowering<'b, 'c>, scope: Scope, model: Num<'b>) -> Result<Self> {
        Self::named("exchange", l, scope, model)
    }

    /// Buffers with different names can be in use at the same time.
    pub fn named(
        name: &'static str,
        l: &'a Lowering<'b, 'c>,
        scope: Scope,
        model: Num<'b>,
    ) -> Result<Self> {
        let slots = l
            .most_invocations()
            .next_multiple_of(if scope == Scope::Subgroup {
                LARGEST_SUBGROUP
            } else {
                1
            });
        let shape = [to_words(model).len(), slots as usize];
        let ty = MemRefType::dense(VectorType::new(Element::I32, &[]), &shape);
        let storage = Storage::new(
            &ty.element,
            ty.extent(),
            StorageClass::Workgroup,
            l.b.target(),
            &Usage::default(),
        )?;
        let declare = || {
            l.b.module
                .add_global(name, Global::new(storage.pointer(l.b.module)))
        };
        let symbol = *l
            .batch
            .exchange_buffers
            .borrow_mut()
            .entry((name, scope, shape))
            .or_insert_with(declare);
        let roots = [Root::new(storage, Place::Global(symbol))].into();
        // lavapipe takes a subgroup's control barrier for the workgroup's, and gives up on subgroups that have more
        // of them than another. Where that could be, only memory is ordered, and the lanes must keep in step.

        let barrier = if scope == Scope::Workgroup || all_run(l.latest_op()) {
            Op::ControlBarrier
        } else {
            Op::MemoryBarrier
        };
        Ok(Self {
            l,
            scope,
            barrier,
            words: View::new(l.b, ty.into(), roots, || unreachable!("it is static")),
            model,
        })
    }

    pub fn write(&self, slot: Val<'b>, value: Num<'b>) {
        for (row, word) in to_words(value).into_iter().enumerate() {
            self.words.store(&self.indices(row, slot), word.into());
        }
    }

    pub fn read(&self, slot: Val<'b>) -> Num<'b> {
        let mut rows = 0..;
        map_words(self.model, |_| {
            self.words
                .load(&self.indices(rows.next().expect("endless"), slot), 1)
                .val
        })
    }

    /// Waits until all who share the buffer have done their reads and writes.
    pub fn synchronize(&self) {
        self.l
            .barrier(self.barrier, self.scope, MemorySemantics::WORKGROUP_MEMORY);
    }

    fn indices(&self, row: usize, slot: Val<'b>) -> [Val<'b>; 2] {
        [
            self.l.b.index(row as i64),
            slot.resize(self.l.b.index_type().scalar(), false),
        ]
    }
}

impl<'b> Lowering<'b, '_> {
    /// The slot of this subgroup's lane 0.
    pub(super) fn first_slot(&self) -> Result<Val<'b>> {
        Ok(self.subgroup_number(BuiltIn::SubgroupId)? * self.subgroup_size()?)
    }
}

/// Whether every invocation of the workgroup is sure to run an op equally often.
fn all_run(op: Operation<'_>) -> bool {
    let Some(parent) = op
        .parent()
        .filter(|parent| parent.region(0).blocks().count() == 1)
    else {
        return false;
    };
    let has_constant_bounds = || {
        parent
            .operands()
            .take(3)
            .all(|bound| constant_index(bound).is_some())
    };
    parent.is_kernel() || parent.name() == "scf.for" && has_constant_bounds() && all_run(parent)
}

fn to_words(value: Num<'_>) -> Vals<'_> {
    let mut words = Vals::new();
    map_words(value, |word| {
        words.push(word);
        word
    });
    words
}

/// Replaces each word of the registers that hold a number.
pub fn map_words<'b>(value: Num<'b>, mut map: impl FnMut(Val<'b>) -> Val<'b>) -> Num<'b> {
    map_registers(value, |register| {
        let lanes: Vec<_> = (0..register.lanes())
            .map(|lane| (map_scalar(register.lane(lane), &mut map), 0))
            .collect();
        register.b.assemble(&lanes)
    })
}

pub fn map_registers<'b>(value: Num<'b>, mut map: impl FnMut(Val<'b>) -> Val<'b>) -> Num<'b> {
    value.with(value.val.per_part(|_, part| map(part)))
}

fn map_scalar<'b>(scalar: Val<'b>, map: &mut impl FnMut(Val<'b>) -> Val<'b>) -> Val<'b> {
    if scalar.scalar() == Scalar::Bool {
        return map(scalar.select(scalar.b.integer(Ty::I32, 1), 0)).differs(0);
    }
    let bits = Num::from(scalar).to_bits();
    let words: Vals = bits.words().into_iter().map(map).collect();
    Num::from_words(bits.element, &words)
        .bits_as(scalar.scalar().into())
        .val
}
