//! What a memref is once its ops are gone.
//!
//! ```text
//! memref<?x8xf32>                               offset 0            sizes [%n, 8]   strides [8, 1]
//! its subview [%i, 2] [4, 3] [1, 2]        =>   offset %i * 8 + 2   sizes [4, 3]    strides [8, 2]
//! ```

use super::root::{Root, Roots};
use smallvec::SmallVec;
use spirvify_ir::{Builder, Val, Vals};
use spirvify_types::{Field, MemRefType, Slots};
use std::rc::Rc;

#[derive(Clone, Copy)]
pub struct Dimension<'b> {
    pub size: Val<'b>,
    pub stride: Val<'b>,
}

#[derive(Clone)]
pub struct View<'b> {
    pub ty: Rc<MemRefType>,
    /// Follows from `ty`, but every access asks for it several times.
    pub slots: Slots,
    /// The arrays that this may point into; more than one after a choice between memrefs.
    pub roots: Roots<'b>,
    /// The position in `roots` of the one that it does point into.
    pub selector: Val<'b>,
    /// Bytes before the memref's base pointer. Only `memref.view` moves that.
    pub base: Val<'b>,
    /// In elements, as the strides are.
    pub offset: Val<'b>,
    pub dimensions: SmallVec<Dimension<'b>, 4>,
}

impl<'b> View<'b> {
    /// A view of the start of `root`. `dynamic` gives [`MemRefType::dynamic_fields`], in order.
    pub fn new(
        b: &'b Builder,
        ty: Rc<MemRefType>,
        roots: Roots<'b>,
        mut dynamic: impl FnMut() -> Val<'b>,
    ) -> Self {
        let mut field =
            |known: Option<i64>| known.map_or_else(&mut dynamic, |value| b.index(value));
        let offset = field(ty.layout.offset);
        let sizes: Vals = ty.sizes.iter().map(|&size| field(size)).collect();
        let dimensions = match ty.layout.is_identity {
            true => contiguous(&sizes),
            false => sizes
                .iter()
                .zip(&ty.layout.strides)
                .map(|(&size, &stride)| Dimension {
                    size,
                    stride: field(stride),
                })
                .collect(),
        };
        let zero = b.index(0);
        Self {
            slots: Slots::of(&ty.element),
            ty,
            roots,
            selector: zero,
            base: zero,
            offset,
            dimensions,
        }
    }

    pub fn b(&self) -> &'b Builder<'b> {
        self.offset.b
    }

    /// The same memory under another type. What that type says of the layout is taken from it.
    pub fn reshaped(
        &self,
        ty: Rc<MemRefType>,
        offset: Val<'b>,
        dimensions: impl IntoIterator<Item = Dimension<'b>>,
    ) -> Self {
        let known =
            |stated: Option<i64>, computed| stated.map_or(computed, |value| self.b().index(value));
        let stated = ty.sizes.iter().zip(&ty.layout.strides);
        let dimensions = dimensions
            .into_iter()
            .zip(stated)
            .map(|(computed, (&size, &stride))| Dimension {
                size: known(size, computed.size),
                stride: known(stride, computed.stride),
            });
        Self {
            offset: known(ty.layout.offset, offset),
            dimensions: dimensions.collect(),
            ty,
            ..self.clone()
        }
    }

    /// The same memory as another element type, from `bytes` after the start of this view, which has no offset.
    pub fn recast(
        &self,
        ty: Rc<MemRefType>,
        bytes: Val<'b>,
        mut dynamic_sizes: impl FnMut() -> Val<'b>,
    ) -> Self {
        let view = Self::new(self.b(), ty, self.roots.clone(), &mut dynamic_sizes);
        Self {
            selector: self.selector,
            base: self.base + bytes,
            ..view
        }
    }

    /// The values of [`MemRefType::dynamic_fields`] for `ty`.
    pub fn dynamic_fields(&self, ty: &MemRefType) -> Vals<'b> {
        let value = |field| match field {
            Field::Offset => self.offset,
            Field::Size(dimension) => self.dimensions[dimension].size,
            Field::Stride(dimension) => self.dimensions[dimension].stride,
        };
        ty.dynamic_fields().map(value).collect()
    }

    /// The position of this view's root among `roots`, which has all of its own.
    pub fn selector_among(&self, roots: &[Rc<Root<'b>>]) -> Val<'b> {
        let positions: Vec<_> = self
            .roots
            .iter()
            .map(|own| {
                roots
                    .iter()
                    .position(|root| Rc::ptr_eq(root, own))
                    .expect("listed")
            })
            .collect();
        if positions.iter().copied().eq(0..positions.len()) {
            return self.selector;
        }
        let positions: Vals = positions
            .into_iter()
            .map(|position| self.selector.literal(position))
            .collect();
        self.selector
            .pick_from(&positions)
            .expect("a view has a root")
    }

    /// Whether this view points into `root`.
    pub fn points_into(&self, root: &Rc<Root<'b>>) -> Val<'b> {
        match self.roots.iter().position(|own| Rc::ptr_eq(own, root)) {
            Some(position) => self.selector.equals(position),
            None => self.b().boolean(false),
        }
    }
}

/// The dimensions of the identity layout, in which the last one varies fastest.
fn contiguous<'b>(sizes: &[Val<'b>]) -> SmallVec<Dimension<'b>, 4> {
    let mut dimensions = SmallVec::<Dimension, 4>::new();
    for &size in sizes.iter().rev() {
        let stride = dimensions
            .first()
            .map_or_else(|| size.literal(1), |inner| inner.stride * inner.size);
        dimensions.insert(0, Dimension { size, stride });
    }
    dimensions
}
