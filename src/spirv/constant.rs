//! Making constants and recognising them.

use super::{Builder, Detail, Function, Op, Scalar, Ty, Val};
use smallvec::SmallVec;

pub type Lanes = SmallVec<[u64; 4]>;

/// A type and its lanes' bits. No lanes stands for an undefined value.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct ConstantKey(Ty, Lanes);

impl Builder<'_> {
    /// A constant with the given bits in each lane or array element, made once, at the function's start.
    pub fn constant(&self, ty: Ty, lanes: &[u64]) -> Val<'_> {
        let key = constant_key(ty, lanes);
        let id = *self.constants.borrow_mut().entry(key).or_insert_with_key(|key| {
            let id = self.detached_constant(key).id;
            self.function.borrow_mut().prologue.push(id);
            id
        });
        self.val(id)
    }

    /// A constant that stands at the current point, as the source's own constants do.
    pub fn constant_here(&self, ty: Ty, lanes: &[u64]) -> Val<'_> {
        let key = constant_key(ty, lanes);
        let value = self.append(self.detached_constant(&key));
        // What is being built inside a construct comes after all that the entry block has so far.
        if self.block.get() == Function::ENTRY {
            self.constants.borrow_mut().entry(key).or_insert(value.id);
        }
        value
    }

    fn detached_constant(&self, ConstantKey(ty, lanes): &ConstantKey) -> Val<'_> {
        if lanes.is_empty() {
            return self.detached(Op::Undef, *ty, &[], Detail::None);
        }
        let words = self.function.borrow_mut().add_words(lanes.iter().copied());
        self.detached(Op::Constant, *ty, &[], words)
    }

    pub fn undefined(&self, ty: Ty) -> Val<'_> {
        self.constant(ty, &[])
    }

    /// The same bits in every lane.
    pub fn uniform(&self, ty: Ty, bits: u64) -> Val<'_> {
        self.constant(ty, &[bits; 16][..ty.lanes()])
    }

    pub fn integer(&self, ty: Ty, value: i64) -> Val<'_> {
        self.uniform(ty, value as u64)
    }

    /// The nearest value of a float type.
    pub fn float(&self, ty: Ty, value: f64) -> Val<'_> {
        let bits = match ty.scalar() {
            Scalar::F16 => half::f16::from_f64(value).to_bits().into(),
            Scalar::F32 => (value as f32).to_bits().into(),
            Scalar::F64 => value.to_bits(),
            other => panic!("{other} is not a float"),
        };
        self.uniform(ty, bits)
    }

    pub fn boolean(&self, value: bool) -> Val<'_> {
        self.uniform(Ty::BOOL, value.into())
    }

    pub fn index_type(&self) -> Ty {
        Ty::Number(if self.target().index_width == 64 { Scalar::I64 } else { Scalar::I32 }, 1)
    }

    pub fn index(&self, value: i64) -> Val<'_> {
        self.integer(self.index_type(), value)
    }
}

fn constant_key(ty: Ty, lanes: &[u64]) -> ConstantKey {
    let mask = if let Ty::Number(scalar, _) = ty { scalar.mask() } else { u64::MAX };
    ConstantKey(ty, lanes.iter().map(|bits| bits & mask).collect())
}

impl Val<'_> {
    pub fn is_constant(self) -> bool {
        self.op() == Op::Constant
    }

    /// The bits of each lane of a constant.
    pub fn constant_lanes(self) -> Option<Lanes> {
        let function = self.b.function();
        let instruction = function.get(self.id);
        (instruction.op == Op::Constant).then(|| Lanes::from_slice(function.words_of(instruction)))
    }

    /// The bits of a constant whose lanes are all the same.
    pub fn uniform_bits(self) -> Option<u64> {
        let function = self.b.function();
        let instruction = function.get(self.id);
        if instruction.op != Op::Constant {
            return None;
        }
        let lanes = function.words_of(instruction);
        lanes.iter().all(|bits| *bits == lanes[0]).then_some(lanes[0])
    }

    /// The signed value of an integer constant whose lanes are all the same.
    pub fn as_integer(self) -> Option<i64> {
        self.uniform_bits().map(|bits| self.scalar().sign_extend(bits))
    }

    pub fn as_boolean(self) -> Option<bool> {
        self.uniform_bits().map(|bits| bits != 0)
    }
}
