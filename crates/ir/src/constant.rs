//! Making constants and recognising them.

use crate::builder::{Builder, ConstantKey, Lanes, Val};
use crate::function::{Detail, Function, InstId};
use crate::opcode::Op;
use crate::types::Ty;
use spirvify_target::Scalar;
use spirvify_types::FloatFormat;

impl Builder<'_> {
    /// A constant with the given bits in each lane or array element, made once, at the function's start.
    pub fn constant(&self, ty: Ty, lanes: &[u64]) -> Val<'_> {
        self.val(self.known_constant(ty, lanes, || {
            let id = self.detached_constant(ty, lanes).id;
            self.function.borrow_mut().prologue.push(id);
            id
        }))
    }

    /// A constant that stands at the current point, as the source's own constants do.
    pub fn constant_here(&self, ty: Ty, lanes: &[u64]) -> Val<'_> {
        let value = self.append(self.detached_constant(ty, lanes));
        // What is being built inside a construct comes after all that the entry block has so far.
        if self.block.get() == Function::ENTRY {
            self.known_constant(ty, lanes, || value.id);
        }
        value
    }

    /// The constant with these bits that the whole function sees, made by `otherwise` if there is none yet.
    fn known_constant(&self, ty: Ty, lanes: &[u64], otherwise: impl FnOnce() -> InstId) -> InstId {
        match lanes {
            [first, rest @ ..] if rest.iter().all(|bits| bits == first) => *self
                .uniform_constants
                .borrow_mut()
                .entry((ty, first & mask(ty)))
                .or_insert_with(otherwise),
            _ => *self
                .constants
                .borrow_mut()
                .entry(ConstantKey(
                    ty,
                    lanes.iter().map(|bits| bits & mask(ty)).collect(),
                ))
                .or_insert_with(otherwise),
        }
    }

    fn detached_constant(&self, ty: Ty, lanes: &[u64]) -> Val<'_> {
        if lanes.is_empty() {
            return self.detached(Op::Undef, ty, &[], Detail::None);
        }
        let words = self
            .function
            .borrow_mut()
            .add_words(lanes.iter().map(|bits| bits & mask(ty)));
        self.detached(Op::Constant, ty, &[], words)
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
            Scalar::F16 => FloatFormat::F16.encode(value),
            Scalar::F32 => FloatFormat::F32.encode(value),
            Scalar::F64 => FloatFormat::F64.encode(value),
            other => panic!("{other} is not a float"),
        };
        self.uniform(ty, bits)
    }

    pub fn boolean(&self, value: bool) -> Val<'_> {
        self.uniform(Ty::BOOL, value.into())
    }

    pub fn index_type(&self) -> Ty {
        Ty::Number(
            if self.target().index_width == 64 {
                Scalar::I64
            } else {
                Scalar::I32
            },
            1,
        )
    }

    pub fn index(&self, value: i64) -> Val<'_> {
        self.integer(self.index_type(), value)
    }
}

fn mask(ty: Ty) -> u64 {
    if let Ty::Number(scalar, _) = ty {
        scalar.mask()
    } else {
        u64::MAX
    }
}

impl Val<'_> {
    pub fn is_constant(self) -> bool {
        self.op() == Op::Constant
    }

    /// The bits of each lane of a constant.
    pub fn constant_lanes(self) -> Option<Lanes> {
        self.read_constant(|lanes| Some(Lanes::from(lanes)))
    }

    /// The bits of a constant whose lanes are all the same.
    pub fn uniform_bits(self) -> Option<u64> {
        self.read_constant(|lanes| {
            lanes
                .iter()
                .all(|bits| *bits == lanes[0])
                .then_some(lanes[0])
        })
    }

    fn read_constant<R>(self, read: impl FnOnce(&[u64]) -> Option<R>) -> Option<R> {
        let function = self.is_constant().then(|| self.b.function())?;
        read(function.words_of(function.get(self.id)))
    }

    /// The signed value of an integer constant whose lanes are all the same.
    pub fn as_integer(self) -> Option<i64> {
        self.uniform_bits()
            .map(|bits| self.scalar().sign_extend(bits))
    }

    pub fn as_boolean(self) -> Option<bool> {
        self.uniform_bits().map(|bits| bits != 0)
    }
}
