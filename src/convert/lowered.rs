//! What a source value can become.

use crate::vectors::Vector;
use spirvify_emulate::memory::View;
use spirvify_emulate::numbers::Num;
use spirvify_ir::Val;
use spirvify_target::{Result, refuse};
use std::rc::Rc;

#[derive(Clone)]
pub enum Lowered<'b> {
    /// A scalar, or a vector that is one fragment.
    Number(Num<'b>),
    Vector(Rc<Vector<Num<'b>>>),
    MemRef(Rc<View<'b>>),
    /// A value of one of the SPIR-V dialect's own types.
    Spirv(Val<'b>),
}

impl<'b> From<Vector<Num<'b>>> for Lowered<'b> {
    fn from(vector: Vector<Num<'b>>) -> Self {
        match vector.fragments[..] {
            [only] => Self::Number(only),
            _ => Self::Vector(vector.into()),
        }
    }
}

impl<'b> From<View<'b>> for Lowered<'b> {
    fn from(view: View<'b>) -> Self {
        Self::MemRef(view.into())
    }
}

impl<'b> From<Num<'b>> for Lowered<'b> {
    fn from(number: Num<'b>) -> Self {
        Self::Number(number)
    }
}

impl<'b> Lowered<'b> {
    pub fn into_view(self) -> Result<Rc<View<'b>>> {
        match self {
            Self::MemRef(view) => Ok(view),
            Self::Spirv(_) => {
                refuse!("an image can only be read, one element at a time; use memref.load")
            }
            _ => refuse!("it works on a tensor; bufferize first"),
        }
    }

    pub fn scalar(&self) -> Num<'b> {
        match self {
            Self::Number(number) => *number,
            _ => panic!("the verifier allows only a scalar here"),
        }
    }
}
