//! What each source value has become.

use super::Lowering;
use crate::error::{Result, refuse};
use crate::memory::View;
use crate::mlir::{Operation, Type, Value};
use crate::numbers::Num;
use crate::spirv::Val;
use crate::types::{MemRefType, SourceType};
use crate::vectors::Vector;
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
            Self::Spirv(_) => refuse!("an image can only be read, one element at a time; use memref.load"),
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

impl<'b, 'c> Lowering<'b, 'c> {
    pub fn bind(&self, value: Value<'c>, lowered: Lowered<'b>) {
        self.values.borrow_mut().insert(value, lowered);
    }

    /// Binds the one result of `op`.
    pub fn define(&self, op: Operation<'c>, lowered: impl Into<Lowered<'b>>) -> Result<()> {
        self.bind(op.result(0), lowered.into());
        Ok(())
    }

    pub fn define_all(&self, op: Operation<'c>, results: impl IntoIterator<Item = Lowered<'b>>) -> Result<()> {
        op.results().zip(results).for_each(|(result, lowered)| self.bind(result, lowered));
        Ok(())
    }

    pub fn value(&self, value: Value<'c>) -> Result<Lowered<'b>> {
        let known = self.values.borrow().get(&value).cloned();
        known.map_or_else(|| self.stand_in(value), Ok)
    }

    /// After an error, something of the right type lets the walk find the next one.
    #[cold]
    fn stand_in(&self, value: Value<'c>) -> Result<Lowered<'b>> {
        if self.unit.diagnostics.is_empty() {
            refuse!("it uses a value from a later block; order the blocks so that definitions come first");
        }
        self.undefined_value(value.ty())
    }

    pub fn undefined_value(&self, ty: Type<'c>) -> Result<Lowered<'b>> {
        let mut carrier = self.carrier(ty)?;
        self.give_any_root(&mut carrier)?;
        Ok(carrier.rebuild(self.b, &mut |ty| self.b.undefined(ty)))
    }

    pub fn values(&self, values: impl IntoIterator<Item = Value<'c>>) -> Result<Vec<Lowered<'b>>> {
        values.into_iter().map(|value| self.value(value)).collect()
    }

    pub fn operands(&self, op: Operation<'c>) -> Result<Vec<Lowered<'b>>> {
        self.values(op.operands())
    }

    pub fn number(&self, value: Value<'c>) -> Result<Num<'b>> {
        Ok(self.value(value)?.scalar())
    }

    /// An `index` or an `i1`.
    pub fn native(&self, value: Value<'c>) -> Result<Val<'b>> {
        Ok(self.number(value)?.val)
    }

    pub fn natives(&self, values: impl IntoIterator<Item = Value<'c>>) -> Result<crate::spirv::Vals<'b>> {
        values.into_iter().map(|value| self.native(value)).collect()
    }

    /// A list of numbers of which some are attributes and the others, marked as dynamic, are operands.
    pub fn mixed(
        &self,
        numbers: &[i64],
        dynamic: impl IntoIterator<Item = Value<'c>>,
    ) -> Result<crate::spirv::Vals<'b>> {
        let mut dynamic = dynamic.into_iter();
        let each = |&number| match number {
            Type::DYNAMIC => self.native(dynamic.next().expect("an operand for each")),
            _ => self.index_constant(number),
        };
        numbers.iter().map(each).collect()
    }

    pub fn index_constant(&self, value: i64) -> Result<Val<'b>> {
        self.unit.check_index(value).map(|()| self.b.index(value))
    }

    pub fn view(&self, value: Value<'c>) -> Result<Rc<View<'b>>> {
        self.value(value)?.into_view()
    }

    pub fn memref_type(&self, ty: Type<'c>) -> Result<Rc<MemRefType>> {
        match &*self.unit.source_type(ty)? {
            SourceType::MemRef(memref) => Ok(memref.clone()),
            _ => refuse!("it works on a tensor; bufferize first"),
        }
    }

    /// Keeps the map small in a long block: drops the results from `start` on whose users all come before `end`.
    pub fn forget_finished(&self, start: Operation<'c>, end: Operation<'c>) {
        let mut values = self.values.borrow_mut();
        for result in
            std::iter::successors(Some(start), |op| op.next()).take_while(|&op| op != end).flat_map(Operation::results)
        {
            if !result.has_user(|user| !user.precedes(end)) {
                values.remove(&result);
            }
        }
    }

    /// Has the instructions that compute a value emitted even if nothing uses them.
    pub fn keep(&self, value: Value<'c>) {
        match self.values.borrow().get(&value) {
            Some(Lowered::Number(number)) => number.val.keep(),
            Some(Lowered::Vector(vector)) => vector.fragments.iter().for_each(|fragment| fragment.val.keep()),
            Some(Lowered::Spirv(val)) => val.keep(),
            Some(Lowered::MemRef(_)) | None => {}
        }
    }
}

pub fn result_types(op: Operation<'_>) -> Vec<Type<'_>> {
    op.results().map(Value::ty).collect()
}
