//! Ops that make one view from another. They touch no memory.

use crate::convert::lowered::Lowered;
use crate::convert::lowering::Lowering;
use spirvify_emulate::memory::{Dimension, View};
use spirvify_emulate::numbers::{Extension, Num};
use spirvify_ir::{Val, Vals};
use spirvify_mlir::{Attribute, Operation, Type};
use spirvify_target::{Result, refuse};
use spirvify_types::{Element, MemRefType, Slots};
use std::rc::Rc;

impl<'b, 'c> Lowering<'b, 'c> {
    fn source_and_result(&self, op: Operation<'c>) -> Result<(Rc<View<'b>>, Rc<MemRefType>)> {
        Ok((
            self.view(op.operand(0))?,
            self.memref_type(op.result(0).ty())?,
        ))
    }

    /// Each result is its operand under another type.
    pub(super) fn retype(&self, op: Operation<'c>) -> Result<()> {
        for (operand, result) in op.operands().zip(op.results()) {
            let source = self.view(operand)?;
            self.bind(
                result,
                source
                    .reshaped(
                        self.memref_type(result.ty())?,
                        source.offset,
                        source.dimensions.clone(),
                    )
                    .into(),
            );
        }
        Ok(())
    }

    /// The offsets, and the sizes and strides.
    fn slice(&self, op: Operation<'c>) -> Result<(Vals<'b>, Vec<Dimension<'b>>)> {
        let mixed = |(group, name)| self.mixed(&op.integers(name), op.operand_group(group));
        let [offsets, sizes, strides] = [
            (1, "static_offsets"),
            (2, "static_sizes"),
            (3, "static_strides"),
        ]
        .map(mixed);
        Ok((
            offsets?,
            sizes?
                .into_iter()
                .zip(strides?)
                .map(|(size, stride)| Dimension { size, stride })
                .collect(),
        ))
    }

    pub(super) fn subview(&self, op: Operation<'c>) -> Result<()> {
        let ((source, ty), (offsets, mut dimensions)) =
            (self.source_and_result(op)?, self.slice(op)?);
        for (dimension, outer) in dimensions.iter_mut().zip(&source.dimensions) {
            dimension.stride = self.b.sharing(|| dimension.stride * outer.stride);
        }
        let kept = kept_dimensions(&op.integers("static_sizes"), &dimensions, &ty);
        self.define(
            op,
            source.reshaped(ty, source.element_index(&offsets), kept),
        )
    }

    pub(super) fn reinterpret_cast(&self, op: Operation<'c>) -> Result<()> {
        let ((source, ty), (offsets, dimensions)) = (self.source_and_result(op)?, self.slice(op)?);
        self.define(op, source.reshaped(ty, offsets[0], dimensions))
    }

    pub(super) fn expand_shape(&self, op: Operation<'c>) -> Result<()> {
        let ((source, ty), sizes) = (
            self.source_and_result(op)?,
            self.mixed(&op.integers("static_output_shape"), op.operands().skip(1))?,
        );
        let mut dimensions: Vec<_> = sizes
            .into_iter()
            .map(|size| Dimension {
                size,
                stride: self.b.index(1),
            })
            .collect();
        for (group, outer) in groups(op).iter().zip(&source.dimensions) {
            group.iter().rfold(outer.stride, |stride, &member| {
                dimensions[member].stride = stride;
                stride * dimensions[member].size
            });
        }
        self.define(op, source.reshaped(ty, source.offset, dimensions))
    }

    pub(super) fn collapse_shape(&self, op: Operation<'c>) -> Result<()> {
        let (source, ty) = self.source_and_result(op)?;
        // The stride of a dimension of size one means nothing, so the innermost other one gives it.
        let merge = |outer: Dimension<'b>, inner: Dimension<'b>| {
            let is_contiguous = source.ty.layout.is_identity;
            let stride = if is_contiguous {
                inner.stride
            } else {
                inner.size.equals(1).select(outer.stride, inner.stride)
            };
            Dimension {
                size: outer.size * inner.size,
                stride,
            }
        };
        let merged = |group: Vec<usize>| {
            group
                .into_iter()
                .map(|member| source.dimensions[member])
                .reduce(merge)
                .expect("a member")
        };
        self.define(
            op,
            source.reshaped(ty, source.offset, groups(op).into_iter().map(merged)),
        )
    }

    pub(super) fn reshape(&self, op: Operation<'c>) -> Result<()> {
        let ((source, ty), shape) = (self.source_and_result(op)?, self.view(op.operand(1))?);
        let size = |dimension: usize| {
            shape
                .load(&[self.b.index(dimension as i64)], 1)
                .resize(Element::Index, Extension::Sign)
                .val
        };
        let mut sizes = (0..ty.sizes.len())
            .filter(|&dimension| ty.sizes[dimension].is_none())
            .map(size)
            .collect::<Vals>()
            .into_iter();
        self.define(
            op,
            source.recast(ty, self.b.index(0), || sizes.next().expect("counted")),
        )
    }

    pub(super) fn transpose(&self, op: Operation<'c>) -> Result<()> {
        let (source, ty) = self.source_and_result(op)?;
        let order = op
            .required("permutation")
            .as_affine_map()
            .expect("a map")
            .result_dimensions();
        self.define(
            op,
            source.reshaped(
                ty,
                source.offset,
                order
                    .into_iter()
                    .flatten()
                    .map(|dimension| source.dimensions[dimension]),
            ),
        )
    }

    pub(super) fn view_of_bytes(&self, op: Operation<'c>) -> Result<()> {
        let ((source, ty), mut numbers) = (
            self.source_and_result(op)?,
            self.natives(op.operands().skip(1))?.into_iter(),
        );
        let bytes = numbers.next().expect("a shift");
        self.define(
            op,
            source.recast(ty, bytes, || numbers.next().expect("a size for each")),
        )
    }

    pub(super) fn type_cast(&self, op: Operation<'c>) -> Result<()> {
        let (source, ty) = self.source_and_result(op)?;
        let (old, new) = (source.slots, Slots::of(&ty.element));
        let rows_stay = source.ty.element.shape.last() == ty.element.shape.last();

        // Padding does no harm after the only row.
        let has_no_gaps = |slots: Slots, ty: &MemRefType| {
            slots.row_stride == ty.element.row_length()
                || (slots.rows == 1 && ty.extent() == Some(1))
        };
        if old.bits != new.bits
            || !(rows_stay || (has_no_gaps(old, &source.ty) && has_no_gaps(new, &ty)))
        {
            refuse!(
                "rows of vectors are padded to a power of two, so the lanes do not line up; use vector.load and vector.store"
            );
        }
        self.define(
            op,
            source.recast(ty, self.b.index(0), || unreachable!("the shape is static")),
        )
    }

    pub(super) fn strided_metadata(&self, op: Operation<'c>) -> Result<()> {
        let (source, ty) = self.source_and_result(op)?;
        let (sizes, strides) = (
            source.dimensions.iter().map(|d| d.size),
            source.dimensions.iter().map(|d| d.stride),
        );
        let numbers = [source.offset]
            .into_iter()
            .chain(sizes)
            .chain(strides)
            .map(|number| Lowered::Number(number.into()));
        self.define_all(
            op,
            [source.reshaped(ty, self.b.index(0), []).into()]
                .into_iter()
                .chain(numbers),
        )
    }

    pub(super) fn dim(&self, op: Operation<'c>) -> Result<()> {
        let sizes: Vals = self
            .view(op.operand(0))?
            .dimensions
            .iter()
            .map(|dimension| dimension.size)
            .collect();
        let Some(size) = self.native(op.operand(1))?.pick_from(&sizes) else {
            refuse!("it has no dimensions")
        };
        self.define(op, Num::from(size))
    }
}

fn groups(op: Operation<'_>) -> Vec<Vec<usize>> {
    let members = |group: Attribute| {
        group
            .integers()
            .into_iter()
            .map(|member| member as usize)
            .collect()
    };
    op.required("reassociation")
        .elements()
        .into_iter()
        .map(members)
        .collect()
}

/// Drops the dimensions of size one that a rank-reducing subview leaves out. Where that is open, the
/// strides of the result decide, as they do in MLIR.
fn kept_dimensions<'b>(
    static_sizes: &[i64],
    dimensions: &[Dimension<'b>],
    result: &MemRefType,
) -> Vec<Dimension<'b>> {
    let mut kept = Vec::new();
    for (position, (&size, &dimension)) in static_sizes.iter().zip(dimensions).enumerate() {
        let Some(&wanted) = result.sizes.get(kept.len()) else {
            break;
        };
        let must_keep = size != 1 || dimensions.len() - position == result.sizes.len() - kept.len();
        let stride_fits = result.layout.strides[kept.len()] == Val::as_integer(dimension.stride);
        let later_unit = static_sizes.get(position + 1) == Some(&1);
        if must_keep
            || (wanted == (size != Type::DYNAMIC).then_some(size) && (stride_fits || !later_unit))
        {
            kept.push(dimension);
        }
    }
    kept
}
