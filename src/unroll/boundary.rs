//! Where unrolled ops meet others: cutting a whole vector, joining one, and removing what nothing needs.

use crate::vectors::{Backend, Vector, natural_width, point_of};
use rustc_hash::{FxHashMap, FxHashSet};
use spirvify_mlir::{Attribute, Block, InsertionPoint, Operation, Region, Type, Value};
use spirvify_types::VectorType;
use std::ops::Range;
use super::{Cursor, Unroller};
use super::fragment::{made_by, words_of};

fn start_of(span: &Range<usize>, ty: &VectorType) -> Vec<i64> {
    point_of(span.start, &ty.shape).into_iter().map(|coordinate| coordinate as i64).collect()
}

impl<'c> Unroller<'_, 'c> {
    fn integer_list(&self, values: &[i64]) -> Attribute<'c> {
        Attribute::integer_array(self.context, 64, values.iter().copied())
    }

    /// The fragments serve every user, so they are made where the value is.
    pub(super) fn cut_at_definition(&self, value: Value<'c>, ty: VectorType) -> Vector<Value<'c>> {
        let at = value.defining_op().map_or_else(|| InsertionPoint::start_of(value.block()), InsertionPoint::after);
        let width = natural_width(&ty, self.lengths());
        self.elsewhere(at, Some(value.block()), || {
            self.cut_literal(value, &ty, width).unwrap_or_else(|| self.cut(value, ty, width))
        })
    }

    /// A constant or poison becomes smaller ones, and goes unless another op needs it whole.
    fn cut_literal(&self, value: Value<'c>, ty: &VectorType, width: usize) -> Option<Vector<Value<'c>>> {
        let (words, step) = (words_of(value), ty.element.words());
        if !self.caches.can_be_taken_apart(value.ty()) || (words.is_none() && made_by(value, "ub.poison").is_none()) {
            return None;
        }
        self.removable.borrow_mut().extend(value.defining_op());
        Some(Vector::build(ty.clone(), width, |span| match &words {
            None => self.undefined(ty.element, span.len()),
            Some(splat) if splat.len() == step => self.constant_from(self.type_for(ty.element, span.len()), splat),
            Some(words) => self.constant(ty.element, &words[span.start * step..span.end * step]),
        }))
    }

    pub(super) fn cut(&self, value: Value<'c>, ty: VectorType, width: usize) -> Vector<Value<'c>> {
        let (element, rank) = (value.ty().element(), ty.shape.len());
        Vector::build(ty.clone(), width, |span| {
            let (start, lanes) = (start_of(&span, &ty), span.len() as i64);
            let row_of = |whole, row| {
                self.value("vector.extract", &[whole], Type::vector(&[lanes], element), &self.position(row))
            };
            // Without unrolling, the slices are those of upstream's signature conversion.
            if self.unrolls_bodies && span.len() == ty.row_length() {
                return row_of(value, &start[..rank - 1]);
            }
            let (ones, zeros) = (vec![1; rank], vec![0; rank - 1]);
            let sizes = [&ones[1..], &[lanes]].concat();
            let attributes = [("offsets", &start), ("sizes", &sizes), ("strides", &ones)];
            let attributes = attributes.map(|(name, values)| (name, self.integer_list(values)));
            let slice =
                self.value("vector.extract_strided_slice", &[value], Type::vector(&sizes, element), &attributes);
            if rank == 1 { slice } else { row_of(slice, &zeros) }
        })
    }

    fn join(&self, vector: &Vector<Value<'c>>, ty: Type<'c>) -> Value<'c> {
        if vector.ty.shape.len() <= 1 && self.lengths().contains(&vector.ty.lanes()) {
            let picks: Vec<_> = (0..vector.ty.lanes()).map(|lane| vector.pick(lane)).collect();
            return self.retyped(self.assemble(&picks), ty);
        }
        let zero = self.constant_from(ty, &vec![0; vector.ty.element.words()]);
        vector.spans().zip(&vector.fragments).fold(zero, |whole, (span, &fragment)| {
            let offsets = self.integer_list(&start_of(&span, &vector.ty));
            let attributes = [("offsets", offsets), ("strides", self.integer_list(&[1]))];
            self.value("vector.insert_strided_slice", &[self.as_vector(fragment), whole], ty, &attributes)
        })
    }

    /// Gives each op that stays the whole vectors that it uses, and then removes the old ops and the needless new ones.
    pub(super) fn remove_old_ops(&self) {
        let (replaced, mut dead) = (self.replaced.take(), Dead::default());
        replaced.iter().for_each(|&(op, _)| dead.add(op));
        for &(op, lengths) in &replaced {
            self.lengths.set(lengths);
            self.cursor.set(Cursor { location: op.location(), ..self.cursor.get() });
            for old in op.results().filter(|&old| dead.is_needed(old)) {
                let vector = self.vectors.borrow()[&old].clone();
                let whole = self.elsewhere(InsertionPoint::Before(op), op.block(), || self.join(&vector, old.ty()));
                self.editor.replace_uses(old, whole);
            }
        }
        let kept = self.kept.take();
        for op in self.removable.take().into_iter().rev() {
            if !op.results().any(|result| dead.is_needed(result) || kept.contains(&result)) {
                dead.add(op);
            }
        }
        dead.outermost.iter().for_each(|&op| self.editor.retire(op));
    }

    /// Joins each block to its only predecessor, so that no vector need be whole to pass between them.
    pub(super) fn merge_chains(&self, region: Region<'c>) {
        let mut entrances = FxHashMap::<_, usize>::default();
        for successor in region.blocks().filter_map(Block::terminator).flat_map(Operation::successors) {
            *entrances.entry(successor).or_default() += 1;
        }
        for block in region.blocks_by_dominance() {
            while let Some(branch) = block.terminator().filter(|op| op.name() == "cf.br" && op.operand_count() > 0) {
                let Some(next) = branch.successors().find(|&next| next != block && entrances[&next] == 1) else {
                    break;
                };
                next.arguments().zip(branch.operands()).for_each(|(old, new)| self.editor.replace_uses(old, new));
                next.operations().for_each(|op| self.editor.move_op(op, InsertionPoint::EndOf(block)));
                self.editor.retire(branch);
                self.editor.retire_block(next);
            }
        }
    }
}

#[derive(Default)]
struct Dead<'c> {
    outermost: Vec<Operation<'c>>,
    all: FxHashSet<Operation<'c>>,
}

impl<'c> Dead<'c> {
    fn add(&mut self, op: Operation<'c>) {
        if self.all.insert(op) {
            self.outermost.push(op);
            op.walk(|inner| self.all.extend([inner]));
        }
    }

    fn is_needed(&self, value: Value<'c>) -> bool {
        value.users().into_iter().any(|user| !self.all.contains(&user))
    }
}
