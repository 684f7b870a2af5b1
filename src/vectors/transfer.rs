//! Reading the operands of the ops that move vectors to and from buffers.
//!
//! ```text
//! vector.transfer_read %m[%i, %j] with (d0, d1) -> (d1, 0, d0) : vector<3x5x2xf32>
//!     ->    read a vector<2x3xf32> at %m[%i, %j], then transpose and broadcast it
//! ```

use super::elementwise::compute;
use super::memory::{Access, running_counts};
use super::rearrange::permute;
use super::{Backend, Vector};
use spirvify_mlir::{Operation, Value};
use spirvify_target::Result;
use spirvify_types::{Element, Shape, VectorType};
use std::rc::Rc;

type Mask<F> = Option<Rc<Vector<F>>>;

pub(super) fn scalars<'c, B: Backend<'c>>(b: &B, values: &[Value<'c>]) -> Result<Vec<B::Fragment>> {
    values.iter().map(|&value| b.scalar(value)).collect()
}

/// A transfer, seen as a vector whose dimensions are in the buffer's order, with no broadcast.
/// Masks have that shape too.
struct Transfer {
    /// For each dimension in that order: the buffer's dimension and the op's vector's.
    order: Vec<(usize, usize)>,
    shape: Shape,
    checked: Shape,
}

impl Transfer {
    fn new(op: Operation<'_>, shape: &[usize], buffer_rank: usize) -> Self {
        // Pair the dimensions. The map leaves out those of a buffer's elements, and a broadcast has no partner.
        let mapped = op
            .required("permutation_map")
            .as_affine_map()
            .expect("a map")
            .result_dimensions();
        let of_elements = (buffer_rank..).map(Some).take(shape.len() - mapped.len());
        let pairs = mapped.into_iter().chain(of_elements).enumerate();
        let mut order: Vec<_> = pairs
            .filter_map(|(own, dimension)| Some((dimension?, own)))
            .collect();
        order.sort_unstable();
        let in_bounds = op.integers("in_bounds");
        let checked = (0..order.len())
            .filter(|&position| in_bounds.get(order[position].1) == Some(&0))
            .collect();
        Self {
            shape: order.iter().map(|&(_, own)| shape[own]).collect(),
            order,
            checked,
        }
    }

    fn access<'a, 'c, B: Backend<'c>>(
        &self,
        b: &'a B,
        buffer: &'a B::Buffer,
        indices: &[B::Fragment],
        mask: &'a Mask<B::Fragment>,
    ) -> Access<'a, 'c, B> {
        let mut access = Access::new(b, buffer, indices, &self.shape);
        access.dimensions = self.order.iter().map(|&(dimension, _)| dimension).collect();
        (access.checked, access.mask) = (self.checked.clone(), mask.as_deref());
        access
    }
}

/// The mask operand of a transfer, together with that of a `vector.mask` around it.
fn with_own_mask<'c, B: Backend<'c>>(
    b: &B,
    op: Operation<'c>,
    outer: Mask<B::Fragment>,
) -> Result<Mask<B::Fragment>> {
    let own = op
        .operand_group(3)
        .first()
        .map(|&mask| b.vector(mask))
        .transpose()?;
    Ok(both_masks(b, own, outer))
}

fn both_masks<'c, B: Backend<'c>>(
    b: &B,
    first: Mask<B::Fragment>,
    second: Mask<B::Fragment>,
) -> Mask<B::Fragment> {
    match (first, second) {
        (Some(first), Some(second)) => {
            let ty = second.ty.clone();
            Some(compute(b, "arith.andi", &[first, second], ty).into())
        }
        (first, second) => first.or(second),
    }
}

pub(super) fn read<'c, B: Backend<'c>>(
    b: &B,
    op: Operation<'c>,
    mask: Mask<B::Fragment>,
) -> Result<Vector<B::Fragment>> {
    let (buffer, indices) = (b.buffer(op.operand(0))?, scalars(b, &op.operand_group(1))?);
    let (padding, ty) = (b.vector(op.operand_group(2)[0])?, b.type_of(op.result(0))?);
    let (transfer, mask) = (
        Transfer::new(op, &ty.shape, indices.len()),
        with_own_mask(b, op, mask)?,
    );

    // Read in the buffer's order, and then move the lanes to the op's.
    let dense = transfer
        .access(b, &buffer, &indices, &mask)
        .read(VectorType::new(ty.element, &transfer.shape), |lane| {
            padding.pick(lane % padding.ty.lanes())
        });
    let dimensions: Vec<_> = (0..ty.shape.len())
        .map(|own| transfer.order.iter().position(|pair| pair.1 == own))
        .collect();
    Ok(permute(b, &dense, &ty.shape, &dimensions))
}

pub(super) fn write<'c, B: Backend<'c>>(
    b: &B,
    op: Operation<'c>,
    mask: Mask<B::Fragment>,
) -> Result<()> {
    let (vector, buffer, indices) = (
        b.vector(op.operand(0))?,
        b.buffer(op.operand(1))?,
        scalars(b, &op.operand_group(2))?,
    );
    let (transfer, mask) = (
        Transfer::new(op, &vector.ty.shape, indices.len()),
        with_own_mask(b, op, mask)?,
    );

    // Move the lanes to the buffer's order, and then write.
    let dimensions: Vec<_> = transfer.order.iter().map(|&(_, own)| Some(own)).collect();
    transfer.access(b, &buffer, &indices, &mask).write(&permute(
        b,
        &vector,
        &transfer.shape,
        &dimensions,
    ));
    Ok(())
}

/// Which element each lane of a masked access goes to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Addressing {
    /// `maskedload` and `maskedstore`.
    Contiguous,
    /// `expandload` and `compressstore`.
    Compressed,
    /// `gather` and `scatter`.
    Indexed,
}

/// All six take a buffer, indices, perhaps distances, a mask, and a vector to store or to fall back on.
pub(super) fn masked<'c, B: Backend<'c>>(
    b: &B,
    op: Operation<'c>,
    addressing: Addressing,
    outer: Mask<B::Fragment>,
) -> Result<Option<Vector<B::Fragment>>> {
    let operands: Vec<_> = op.operands().collect();
    let mask_at = operands.len() - 2;
    let indices_end = mask_at - usize::from(addressing == Addressing::Indexed);
    let (buffer, indices) = (
        b.buffer(operands[0])?,
        scalars(b, &operands[1..indices_end])?,
    );
    let mask = both_masks(b, Some(b.vector(operands[mask_at])?), outer).expect("a mask");
    let vector = b.vector(operands[mask_at + 1])?;

    let mut access = Access::new(b, &buffer, &indices, &vector.ty.shape);
    access.mask = Some(&mask);
    access.distances = match addressing {
        Addressing::Contiguous => None,
        Addressing::Compressed => Some(running_counts(b, &mask)),
        Addressing::Indexed => Some(as_indices(b, b.vector(operands[indices_end])?)),
    };
    if op.result_count() == 0 {
        access.write(&vector);
        return Ok(None);
    }
    Ok(Some(
        access.read(vector.ty.clone(), |lane| vector.pick(lane)),
    ))
}

fn as_indices<'c, B: Backend<'c>>(b: &B, mut vector: Rc<Vector<B::Fragment>>) -> Vec<B::Fragment> {
    let ty = vector.ty.of(Element::Index);
    if vector.ty != ty {
        vector = compute(b, "arith.index_cast", &[vector], ty).into();
    }
    (0..vector.ty.lanes())
        .map(|lane| b.lane(&vector, lane))
        .collect()
}
