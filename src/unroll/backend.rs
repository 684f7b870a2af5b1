//! The vector logic's operations on fragments, as ops of `arith`, `vector`, `memref` and `scf`.

use super::fragment::{Values, constant_of, made_by, with_lanes, words_of};
use super::unroller::Unroller;
use crate::vectors::{Backend, Vector};
use smallvec::SmallVec;
use spirvify_emulate::numbers::{Combiner, IntPredicate};
use spirvify_mlir::{Attribute, Enumeration, Operation, Type, TypeKind, Value};
use spirvify_target::Result;
use spirvify_types::{Element, Shape, VectorType};
use std::rc::Rc;

/// `vector.load` and `vector.store` need this.
fn has_contiguous_rows(buffer: Value<'_>) -> bool {
    matches!(buffer.ty().kind(), TypeKind::MemRef { layout: Some(layout), .. } if layout.strides.last() == Some(&Some(1)))
}

impl<'c> Backend<'c> for Unroller<'_, 'c> {
    type Fragment = Value<'c>;
    type Buffer = Value<'c>;

    fn lengths(&self) -> &'static [usize] {
        self.lengths.get()
    }

    fn index_width(&self) -> u32 {
        Element::Index.width()
    }

    fn vector(&self, value: Value<'c>) -> Result<Rc<Vector<Value<'c>>>> {
        if let Some(known) = self.vectors.borrow().get(&value) {
            return Ok(known.clone());
        }
        // The value comes from an op that was not unrolled, or is an argument.
        let ty = self.type_of(value)?;
        if !self.caches.is_illegal(value.ty(), self.lengths())? {
            return Ok(Vector::whole(ty, value).into());
        }
        let vector = Rc::new(self.cut_at_definition(value, ty));
        self.vectors.borrow_mut().insert(value, vector.clone());
        Ok(vector)
    }

    fn vector_to_update(
        &self,
        value: Value<'c>,
        _user: Operation<'c>,
    ) -> Result<Rc<Vector<Value<'c>>>> {
        let vector = self.vector(value)?;
        if value.has_one_use() {
            self.vectors.borrow_mut().remove(&value);
        }
        Ok(vector)
    }

    fn type_of(&self, value: Value<'c>) -> Result<VectorType> {
        self.caches.numbers(value.ty())
    }

    fn buffer(&self, value: Value<'c>) -> Result<Value<'c>> {
        Ok(value)
    }

    fn constant(&self, element: Element, words: &[u64]) -> Value<'c> {
        self.constant_from(self.type_for(element, words.len() / element.words()), words)
    }

    fn undefined(&self, element: Element, lanes: usize) -> Value<'c> {
        self.value("ub.poison", &[], self.type_for(element, lanes), &[])
    }

    fn is_constant(&self, fragment: Value<'c>) -> bool {
        constant_of(fragment).is_some()
    }

    fn as_integer(&self, fragment: Value<'c>) -> Option<i64> {
        let (words, element) = (words_of(fragment)?, self.describe(fragment).element);
        let unused_bits = 64_u32.checked_sub(element.width())?;
        (words.len() == 1 && !element.is_float())
            .then(|| (words[0] << unused_bits) as i64 >> unused_bits)
    }

    fn assemble(&self, picks: &[(Value<'c>, usize)]) -> Value<'c> {
        // All lanes of one fragment, in order, are that fragment.
        let first = picks[0].0;
        if picks
            .iter()
            .enumerate()
            .all(|(lane, &pick)| pick == (first, lane))
            && self.lanes(first) == picks.len()
        {
            return first;
        }
        let scalars: Values = picks
            .iter()
            .map(|&(fragment, lane)| self.extract(fragment, lane))
            .collect();
        let ty = with_lanes(scalars[0].ty(), scalars.len());
        match scalars[..] {
            [only] => only,
            _ if scalars.iter().all(|&scalar| scalar == scalars[0]) => {
                self.shared("vector.broadcast", &scalars[..1], ty, &[])
            }
            _ => self.shared("vector.from_elements", &scalars, ty, &[]),
        }
    }

    fn with_lane(&self, fragment: Value<'c>, lane: usize, scalar: Value<'c>) -> Value<'c> {
        let lanes = self.lanes(fragment);
        // A chain of insertions collapses into one op.
        if lanes == 1
            || ["vector.insert", "vector.from_elements"]
                .iter()
                .any(|name| made_by(fragment, name).is_some())
        {
            let pick = |place| {
                if place == lane {
                    (scalar, 0)
                } else {
                    (fragment, place)
                }
            };
            return self.assemble(&(0..lanes).map(pick).collect::<SmallVec<_, 4>>());
        }
        self.shared(
            "vector.insert",
            &[self.scalar_if_single(scalar), fragment],
            fragment.ty(),
            &self.position(&[lane as i64]),
        )
    }

    fn lane_at(&self, fragment: Value<'c>, position: Value<'c>) -> Value<'c> {
        if self.lanes(fragment) == 1 {
            return fragment;
        }
        let operands = [fragment, self.scalar_if_single(position)];
        self.value(
            "vector.extract",
            &operands,
            fragment.ty().element(),
            &self.position(&[Type::DYNAMIC]),
        )
    }

    fn with_lane_at(
        &self,
        fragment: Value<'c>,
        position: Value<'c>,
        scalar: Value<'c>,
    ) -> Value<'c> {
        if self.lanes(fragment) == 1 {
            return scalar;
        }
        let operands = [
            self.scalar_if_single(scalar),
            fragment,
            self.scalar_if_single(position),
        ];
        self.value(
            "vector.insert",
            &operands,
            fragment.ty(),
            &self.position(&[Type::DYNAMIC]),
        )
    }

    fn scalars(&self, fragment: Value<'c>, lanes: usize) -> Vec<Value<'c>> {
        if lanes == 1
            || self.is_constant(fragment)
            || made_by(fragment, "vector.from_elements").is_some()
        {
            return (0..lanes)
                .map(|lane| self.extract(fragment, lane))
                .collect();
        }
        let types = vec![fragment.ty().element(); lanes];
        self.create_removable(
            "vector.to_elements",
            &[fragment],
            &types,
            self.dictionary(&[]),
        )
        .results()
        .collect()
    }

    fn compute(&self, name: &str, operands: &[Value<'c>], result: Element) -> Value<'c> {
        self.folded(self.apply(name, operands, &[result], self.dictionary(&[])))
    }

    fn compare(&self, predicate: IntPredicate, left: Value<'c>, right: Value<'c>) -> Value<'c> {
        let predicate = [(
            "predicate",
            Attribute::integer(self.context, 64, predicate as i64),
        )];
        let ty = self.type_for(Element::BOOL, self.lanes(left));
        self.shared(
            "arith.cmpi",
            &[self.scalar_if_single(left), self.scalar_if_single(right)],
            ty,
            &predicate,
        )
    }

    fn reinterpret(&self, fragment: Value<'c>, to: Element, lanes: usize) -> Option<Value<'c>> {
        let ty = Type::vector(&[lanes as i64], self.type_for(to, 1));
        Some(self.value("vector.bitcast", &[self.as_vector(fragment)], ty, &[]))
    }

    fn reduce(&self, how: Combiner, fragment: Value<'c>, start: Option<Value<'c>>) -> Value<'c> {
        let operands: Values = [fragment]
            .into_iter()
            .chain(start)
            .map(|operand| self.scalar_if_single(operand))
            .collect();
        if self.lanes(fragment) == 1 {
            let element = self.describe(fragment).element;
            return start.map_or(operands[0], |start| {
                self.combine(how, element, start, operands[0])
            });
        }
        let kind = Attribute::enum_case(
            self.context,
            Enumeration::VectorCombiningKind,
            how.keyword(),
        );
        self.value(
            "vector.reduction",
            &operands,
            fragment.ty().element(),
            &[("kind", kind)],
        )
    }

    fn reduce_at_once(&self, how: Combiner, fragment: Value<'c>) -> Option<Value<'c>> {
        Some(self.reduce(how, fragment, None))
    }

    fn may_reorder(&self) -> bool {
        self.may_reorder.get()
    }

    fn choose(
        &self,
        condition: Value<'c>,
        then: &dyn Fn() -> Value<'c>,
        otherwise: Value<'c>,
    ) -> Value<'c> {
        if let Some(known) = self.as_integer(condition) {
            return if known == 0 { otherwise } else { then() };
        }
        let (condition, otherwise) = (
            self.scalar_if_single(condition),
            self.scalar_if_single(otherwise),
        );
        let op = self.branch(
            condition,
            &[otherwise.ty()],
            &[&|| [self.scalar_if_single(then())].into(), &|| {
                [otherwise].into()
            }],
        );
        self.removable.borrow_mut().push(op);
        op.result(0)
    }

    fn when(&self, condition: Value<'c>, then: &dyn Fn()) {
        let side = || {
            then();
            Values::new()
        };
        match self.as_integer(condition) {
            Some(0) => {}
            Some(_) => then(),
            None => drop(self.branch(self.scalar_if_single(condition), &[], &[&side])),
        }
    }

    fn element_shape(&self, _buffer: &Value<'c>) -> Shape {
        Shape::new()
    }

    fn size(&self, buffer: &Value<'c>, dimension: usize) -> Value<'c> {
        let TypeKind::MemRef { shape, .. } = buffer.ty().kind() else {
            unreachable!("a buffer is a memref")
        };
        let ask = || {
            self.shared(
                "memref.dim",
                &[*buffer, self.index(dimension)],
                self.type_for(Element::Index, 1),
                &[],
            )
        };
        shape[dimension].map_or_else(ask, |size| self.index(size as usize))
    }

    fn load(&self, buffer: &Value<'c>, indices: &[Value<'c>], lanes: usize) -> Value<'c> {
        let element = buffer.ty().element();
        if lanes > 1 && has_contiguous_rows(*buffer) {
            return self.value(
                "vector.load",
                &self.address_operands(*buffer, indices, 0),
                with_lanes(element, lanes),
                &[],
            );
        }
        let load = |lane| {
            (
                self.value(
                    "memref.load",
                    &self.address_operands(*buffer, indices, lane),
                    element,
                    &[],
                ),
                0,
            )
        };
        self.assemble(&(0..lanes).map(load).collect::<SmallVec<_, 4>>())
    }

    fn store(&self, buffer: &Value<'c>, indices: &[Value<'c>], fragment: Value<'c>) {
        let store = |name, value, lane| {
            let mut operands = self.address_operands(*buffer, indices, lane);
            operands.insert(0, value);
            self.effect(name, &operands);
        };
        match self.lanes(fragment) {
            2.. if has_contiguous_rows(*buffer) => store("vector.store", fragment, 0),
            lanes => (0..lanes)
                .for_each(|lane| store("memref.store", self.extract(fragment, lane), lane)),
        }
    }

    fn advance(&self, index: Value<'c>, offset: usize) -> Value<'c> {
        let index = self.scalar_if_single(index);
        if offset == 0 {
            index
        } else {
            self.shared("arith.addi", &[index, self.index(offset)], index.ty(), &[])
        }
    }
}
