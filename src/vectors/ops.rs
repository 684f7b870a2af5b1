//! The ops of the `vector` dialect: reads each one's operands and attributes, and hands them on.

use super::contract::{Contraction, Input};
use super::rearrange::{self, gather, overwrite, permute, reshape, strided};
use super::shape::{lane_number, strides_of};
use super::transfer::{self, Addressing, scalars};
use super::vector::natural_width;
use super::{Backend, Position, Vector, bitcast, elementwise, mask, memory, position, reduce};
use VectorOp::*;
use smallvec::SmallVec;
use spirvify_emulate::numbers::Combiner;
use spirvify_mlir::{Attribute, Operation, Type};
use spirvify_target::{Result, refuse};
use spirvify_types::{Element, Shape, VectorType};
use std::rc::Rc;

/// One vector for each result of an op.
pub type Vectors<F> = SmallVec<Vector<F>, 2>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum VectorOp {
    BitCast,
    Broadcast,
    ConstantMask,
    Contract,
    CreateMask,
    Deinterleave,
    Extract,
    ExtractSlice,
    FromElements,
    Insert,
    InsertSlice,
    Interleave,
    Load,
    Mask,
    Masked(Addressing),
    MultiReduction,
    OuterProduct,
    Reduction,
    Scan,
    ShapeCast,
    Shuffle,
    Step,
    Store,
    ToElements,
    TransferRead,
    TransferWrite,
    Transpose,
}

impl VectorOp {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name.strip_prefix("vector.")? {
            "bitcast" => BitCast,
            "broadcast" => Broadcast,
            "compressstore" | "expandload" => Masked(Addressing::Compressed),
            "constant_mask" => ConstantMask,
            "contract" => Contract,
            "create_mask" => CreateMask,
            "deinterleave" => Deinterleave,
            "extract" => Extract,
            "extract_strided_slice" => ExtractSlice,
            "from_elements" => FromElements,
            "gather" | "scatter" => Masked(Addressing::Indexed),
            "insert" => Insert,
            "insert_strided_slice" => InsertSlice,
            "interleave" => Interleave,
            "load" => Load,
            "mask" => Mask,
            "maskedload" | "maskedstore" => Masked(Addressing::Contiguous),
            "multi_reduction" => MultiReduction,
            "outerproduct" => OuterProduct,
            "reduction" => Reduction,
            "scan" => Scan,
            "shape_cast" => ShapeCast,
            "shuffle" => Shuffle,
            "step" => Step,
            "store" => Store,
            "to_elements" => ToElements,
            "transfer_read" => TransferRead,
            "transfer_write" => TransferWrite,
            "transpose" => Transpose,
            _ => return None,
        })
    }

    pub fn lower<'c, B: Backend<'c>>(
        self,
        b: &B,
        op: Operation<'c>,
    ) -> Result<Vectors<B::Fragment>> {
        Reader { b, op, mask: None }.lower(self)
    }
}

/// Reads one op.
struct Reader<'a, 'c, B: Backend<'c>> {
    b: &'a B,
    op: Operation<'c>,
    /// From a `vector.mask` around the op.
    mask: Option<Rc<Vector<B::Fragment>>>,
}

impl<'c, B: Backend<'c>> Reader<'_, 'c, B> {
    /// Takes the ops that may have no result or several, and hands on the others.
    fn lower(&self, kind: VectorOp) -> Result<Vectors<B::Fragment>> {
        let (b, op) = (self.b, self.op);
        Ok(match kind {
            Mask => self.mask_region()?,
            Scan => self.scan()?.into(),
            Masked(addressing) => transfer::masked(b, op, addressing, self.mask.clone())?
                .into_iter()
                .collect(),
            TransferWrite => transfer::write(b, op, self.mask.clone()).map(|()| Vectors::new())?,
            Store => {
                memory::store(
                    b,
                    &b.buffer(op.operand(1))?,
                    &self.scalars_from(2)?,
                    &*self.operand(0)?,
                );
                Vectors::new()
            }
            Deinterleave => {
                let (source, ty) = (self.operand(0)?, b.type_of(op.result(0))?);
                (0..2)
                    .map(|parity| gather(b, ty.clone(), |lane| source.pick(2 * lane + parity)))
                    .collect()
            }
            ToElements => {
                let source = self.operand(0)?;
                let lanes = source
                    .spans()
                    .zip(&source.fragments)
                    .flat_map(|(span, &fragment)| b.scalars(fragment, span.len()));
                lanes
                    .map(|scalar| Vector::whole(VectorType::new(source.ty.element, &[]), scalar))
                    .collect()
            }
            _ => [self.single_result(kind, b.type_of(op.result(0))?)?].into(),
        })
    }

    fn single_result(&self, kind: VectorOp, ty: VectorType) -> Result<Vector<B::Fragment>> {
        let (b, op) = (self.b, self.op);
        Ok(match kind {
            BitCast => bitcast::bitcast(b, self.operand(0)?, ty),
            Broadcast => rearrange::broadcast(b, &*self.operand(0)?, &ty.shape),
            ShapeCast => reshape(b, &*self.operand(0)?, &ty.shape),
            Shuffle => rearrange::shuffle(
                b,
                [&*self.operand(0)?, &*self.operand(1)?],
                &op.integers("mask"),
                ty,
            ),
            ConstantMask => mask::constant(b, ty, &op.integers("mask_dim_sizes")),
            CreateMask => mask::create(b, ty, &self.scalars_from(0)?),
            Step => Vector::build(ty.clone(), natural_width(&ty, b.lengths()), |span| {
                b.integers(Element::Index, span)
            }),
            Load => memory::load(b, &b.buffer(op.operand(0))?, &self.scalars_from(1)?, ty),
            TransferRead => transfer::read(b, op, self.mask.clone())?,
            Contract => self.contract(ty)?,
            OuterProduct => self.outer_product(ty)?,
            MultiReduction => self.multi_reduction(ty)?,
            Reduction => {
                let start = self.scalars_from(1)?.pop();
                Vector::whole(
                    ty,
                    reduce::reduction(
                        b,
                        self.combiner(),
                        self.operand(0)?,
                        start,
                        self.mask.clone(),
                    ),
                )
            }
            _ => self.moved_lanes(kind, ty)?,
        })
    }

    /// The ops whose result has only lanes of their operands.
    fn moved_lanes(&self, kind: VectorOp, ty: VectorType) -> Result<Vector<B::Fragment>> {
        let (b, op, source) = (self.b, self.op, self.operand(0)?);
        let destination = || {
            b.vector_to_update(op.operand(1), op)
                .map(Rc::unwrap_or_clone)
        };
        Ok(match kind {
            Extract => position::extract(b, &source, &self.positions(&source.ty, 1)?, ty),
            Insert => position::insert(b, &source, destination()?, &self.positions(&ty, 2)?),
            ExtractSlice => strided(
                b,
                &source,
                &ty.shape,
                lane_number(&source.ty, &op.integers("offsets")),
                &strides_of(&source.ty.shape),
            ),
            InsertSlice => {
                let mut whole = destination()?;
                overwrite(
                    b,
                    &mut whole,
                    lane_number(&ty, &op.integers("offsets")),
                    &source,
                );
                whole
            }
            Transpose => {
                let dimensions: Vec<_> = op
                    .integers("permutation")
                    .into_iter()
                    .map(|dimension| Some(dimension as usize))
                    .collect();
                permute(b, &source, &ty.shape, &dimensions)
            }
            Interleave => {
                let sources = [source, self.operand(1)?];
                gather(b, ty, |lane| sources[lane % 2].pick(lane / 2))
            }
            FromElements => {
                let elements = self.scalars_from(0)?;
                gather(b, ty, |lane| (elements[lane], 0))
            }
            _ => unreachable!("handled by the callers"),
        })
    }

    fn operand(&self, position: usize) -> Result<Rc<Vector<B::Fragment>>> {
        self.b.vector(self.op.operand(position))
    }

    fn optional_operand(&self, position: usize) -> Result<Option<Rc<Vector<B::Fragment>>>> {
        (position < self.op.operand_count())
            .then(|| self.operand(position))
            .transpose()
    }

    fn scalars_from(&self, first: usize) -> Result<Vec<B::Fragment>> {
        scalars(
            self.b,
            &self.op.operands().skip(first).collect::<SmallVec<_, 8>>(),
        )
    }

    fn combiner(&self) -> Combiner {
        self.op.attribute("kind").map_or(Combiner::Add, |kind| {
            Combiner::from_keyword(&kind.case()).expect("a kind")
        })
    }

    /// The position of an `extract` or `insert`, whose dynamic parts are the operands from `first_dynamic` on.
    fn positions(
        &self,
        ty: &VectorType,
        first_dynamic: usize,
    ) -> Result<SmallVec<Position<B::Fragment>, 4>> {
        let mut dynamic = self.scalars_from(first_dynamic)?.into_iter();
        let position = |(index, &size)| match index {
            Type::DYNAMIC => {
                Position::of(self.b, dynamic.next().expect("an operand for each"), size)
            }
            _ => Position::known(index, size),
        };
        Ok(self
            .op
            .integers("static_position")
            .into_iter()
            .zip(&ty.shape)
            .map(position)
            .collect())
    }

    fn input(&self, position: usize, dimensions: Shape) -> Result<Input<B::Fragment>> {
        Ok(Input {
            vector: self.operand(position)?,
            dimensions,
        })
    }

    /// The operand after the inputs, if there is one, is the accumulator.
    fn contraction(
        &self,
        inputs: Vec<Input<B::Fragment>>,
        result: VectorType,
        kept: Shape,
    ) -> Result<Vector<B::Fragment>> {
        let start = self.optional_operand(inputs.len())?;
        Contraction {
            how: self.combiner(),
            inputs,
            start,
            mask: self.mask.clone(),
            result,
            kept,
        }
        .run(self.b)
    }

    fn contract(&self, ty: VectorType) -> Result<Vector<B::Fragment>> {
        let dimensions = |map: Attribute| {
            map.as_affine_map()?
                .result_dimensions()
                .into_iter()
                .collect::<Option<Shape>>()
        };
        let maps: Option<Vec<_>> = self
            .op
            .required("indexing_maps")
            .elements()
            .into_iter()
            .map(dimensions)
            .collect();
        let Some([left, right, kept]) = maps.as_deref() else {
            refuse!("its maps are not permutations of dimensions")
        };
        self.contraction(
            vec![self.input(0, left.clone())?, self.input(1, right.clone())?],
            ty,
            kept.clone(),
        )
    }

    fn outer_product(&self, ty: VectorType) -> Result<Vector<B::Fragment>> {
        let rank = ty.shape.len();
        let inputs = vec![
            self.input(0, [0].into())?,
            self.input(1, (1..rank).collect())?,
        ];
        self.contraction(inputs, ty, (0..rank).collect())
    }

    fn multi_reduction(&self, ty: VectorType) -> Result<Vector<B::Fragment>> {
        let (source, reduced) = (self.operand(0)?, self.op.integers("reduction_dims"));
        let all: Shape = (0..source.ty.shape.len()).collect();
        let kept = all
            .iter()
            .copied()
            .filter(|&dimension| !reduced.contains(&(dimension as i64)))
            .collect();
        self.contraction(
            vec![Input {
                vector: source,
                dimensions: all,
            }],
            ty,
            kept,
        )
    }

    fn scan(&self) -> Result<[Vector<B::Fragment>; 2]> {
        let number = |name| self.op.required(name).as_integer().expect("an integer");
        let start = (number("inclusive") == 0)
            .then(|| self.operand(1))
            .transpose()?;
        Ok(reduce::scan(
            self.b,
            self.combiner(),
            &*self.operand(0)?,
            number("reduction_dim") as usize,
            start,
        ))
    }

    fn mask_region(&self) -> Result<Vectors<B::Fragment>> {
        let (b, mask) = (self.b, self.operand(0)?);

        // Lower the op inside with the mask. A region without one only yields values.
        let inner = self.op.body(0).first().expect("at least a yield");
        let mut results = match VectorOp::named(&inner.name()) {
            Some(kind) => Reader {
                b,
                op: inner,
                mask: Some(mask.clone()),
            }
            .lower(kind)?,
            None if inner.next().is_none() => inner
                .operands()
                .map(|value| b.vector(value).map(Rc::unwrap_or_clone))
                .collect::<Result<_>>()?,
            None => refuse!(
                "it masks '{}', which is not an op of the vector dialect; use arith.select on its result",
                inner.name()
            ),
        };

        // The lanes that are off take the pass-through value.
        if let (Some(fallback), Some(result)) = (self.optional_operand(1)?, results.first_mut()) {
            if mask.ty.shape != result.ty.shape {
                refuse!(
                    "its mask and its pass-through value differ in shape; pad the transfer instead"
                );
            }
            *result = elementwise::compute(
                b,
                "arith.select",
                &[mask, result.clone().into(), fallback],
                result.ty.clone(),
            );
        }
        Ok(results)
    }
}
