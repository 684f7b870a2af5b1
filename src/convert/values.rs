//! The map from each source value to what it has become.

use super::lowered::Lowered;
use super::lowering::Lowering;
use crate::analysis::types::SourceType;
use spirvify_emulate::memory::View;
use spirvify_emulate::numbers::Num;
use spirvify_ir::{Val, Vals};
use spirvify_mlir::{Operation, Type, Value};
use spirvify_target::{Result, refuse};
use spirvify_types::MemRefType;
use std::rc::Rc;

impl<'b, 'c> Lowering<'b, 'c> {
    pub fn bind(&self, value: Value<'c>, lowered: Lowered<'b>) {
        self.values.borrow_mut().insert(value, lowered);
    }

    /// Binds the one result of `op`.
    pub fn define(&self, op: Operation<'c>, lowered: impl Into<Lowered<'b>>) -> Result<()> {
        self.bind(op.result(0), lowered.into());
        Ok(())
    }

    pub fn define_all(
        &self,
        op: Operation<'c>,
        results: impl IntoIterator<Item = Lowered<'b>>,
    ) -> Result<()> {
        op.results()
            .zip(results)
            .for_each(|(result, lowered)| self.bind(result, lowered));
        Ok(())
    }

    pub fn value(&self, value: Value<'c>) -> Result<Lowered<'b>> {
        let known = self.values.borrow().get(&value).cloned();
        known.map_or_else(|| self.stand_in(value), Ok)
    }

    /// After an error, something of the right type lets the walk find the next one.
    #[cold]
    fn stand_in(&self, value: Value<'c>) -> Result<Lowered<'b>> {
        if self.batch.diagnostics.is_empty() {
            refuse!(
                "it uses a value from a later block; order the blocks so that definitions come first"
            );
        }
        self.undefined_value(value.ty())
    }

    pub fn undefined_value(&self, ty: Type<'c>) -> Result<Lowered<'b>> {
        let mut layout = self.layout(ty)?;
        self.give_any_root(&mut layout)?;
        Ok(layout.rebuild(self.b, &mut |ty| self.b.undefined(ty)))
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

    pub fn natives(&self, values: impl IntoIterator<Item = Value<'c>>) -> Result<Vals<'b>> {
        values.into_iter().map(|value| self.native(value)).collect()
    }

    /// A list of numbers of which some are attributes and the others, marked as dynamic, are operands.
    pub fn mixed(
        &self,
        numbers: &[i64],
        dynamic: impl IntoIterator<Item = Value<'c>>,
    ) -> Result<Vals<'b>> {
        let mut dynamic = dynamic.into_iter();
        let each = |&number| match number {
            Type::DYNAMIC => self.native(dynamic.next().expect("an operand for each")),
            _ => self.index_constant(number),
        };
        numbers.iter().map(each).collect()
    }

    pub fn index_constant(&self, value: i64) -> Result<Val<'b>> {
        self.batch.check_index(value).map(|()| self.b.index(value))
    }

    pub fn view(&self, value: Value<'c>) -> Result<Rc<View<'b>>> {
        self.value(value)?.into_view()
    }

    pub fn memref_type(&self, ty: Type<'c>) -> Result<Rc<MemRefType>> {
        match &*self.batch.source_type(ty)? {
            SourceType::MemRef(memref) => Ok(memref.clone()),
            _ => refuse!("it works on a tensor; bufferize first"),
        }
    }

    /// Keeps the map small in a long block: drops the results from `start` on whose users all come before `end`.
    pub fn forget_finished(&self, start: Operation<'c>, end: Operation<'c>) {
        let mut values = self.values.borrow_mut();
        for result in std::iter::successors(Some(start), |op| op.next())
            .take_while(|&op| op != end)
            .flat_map(Operation::results)
        {
            if result
                .users()
                .into_iter()
                .all(|user| self.batch.editor.precedes(user, end))
            {
                values.remove(&result);
            }
        }
    }

    /// Has the instructions that compute a value emitted even if nothing uses them.
    pub fn keep(&self, value: Value<'c>) {
        match self.values.borrow().get(&value) {
            Some(Lowered::Number(number)) => number.val.keep(),
            Some(Lowered::Vector(vector)) => vector
                .fragments
                .iter()
                .for_each(|fragment| fragment.val.keep()),
            Some(Lowered::Spirv(val)) => val.keep(),
            Some(Lowered::MemRef(_)) | None => {}
        }
    }
}

pub fn result_types(op: Operation<'_>) -> Vec<Type<'_>> {
    op.results().map(Value::ty).collect()
}
