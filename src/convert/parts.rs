//! How a value crosses a call, a branch or a loop's edge: as a flat list of SPIR-V values, its parts.
//!
//! ```text
//! vector<6xf32>           ->   vector<3xf32>, vector<3xf32>
//! i64, without Int64      ->   i32, i32
//! memref<?x4xf32>         ->   i32, the size that the type leaves open
//! ```

use super::lowered::Lowered;
use super::lowering::Lowering;
use crate::analysis::types::SourceType;
use crate::vectors;
use crate::vectors::Vector;
use spirvify_emulate::memory::{Place, Root, Roots, Storage, View};
use spirvify_emulate::numbers::Num;
use spirvify_ir::{Builder, Ty, Val, Vals, Variable};
use spirvify_mlir::Type;
use spirvify_target::{Result, StorageClass};
use spirvify_types::{MemRefType, VectorType};
use std::rc::Rc;

pub type Types = smallvec::SmallVec<Ty, 8>;

#[derive(Clone)]
pub enum PartLayout<'b> {
    Numbers {
        ty: VectorType,
        width: usize,
    },
    /// The roots stay behind, since logical pointers cannot be chosen between; a selector goes instead.
    MemRef {
        ty: Rc<MemRefType>,
        roots: Roots<'b>,
        has_base: bool,
    },
    Spirv(Ty),
}

impl<'b> PartLayout<'b> {
    /// Makes room for this value too, and says whether that changed anything.
    pub fn widen(&mut self, value: &Lowered<'b>) -> bool {
        let (
            Self::MemRef {
                roots, has_base, ..
            },
            Lowered::MemRef(view),
        ) = (self, value)
        else {
            return false;
        };
        let before = (roots.len(), *has_base);
        let new: Roots = view
            .roots
            .iter()
            .filter(|&root| !roots.iter().any(|known| Rc::ptr_eq(known, root)))
            .cloned()
            .collect();
        roots.extend(new);
        *has_base |= view.base.as_integer() != Some(0);
        before != (roots.len(), *has_base)
    }

    /// Makes a value from the parts that `next` gives, asking for each by its type.
    pub fn rebuild(&self, b: &'b Builder, next: &mut dyn FnMut(Ty) -> Val<'b>) -> Lowered<'b> {
        match self {
            Self::Numbers { ty, width } => {
                let (scalar, count) = ty.element.parts(b.target());
                let mut fragment = |lanes| match count {
                    1 => Num::from_parts(ty.element, &[next(Ty::number(scalar, lanes))]),
                    _ => Num::from_parts(
                        ty.element,
                        &(0..count)
                            .map(|_| next(Ty::number(scalar, lanes)))
                            .collect::<Vals>(),
                    ),
                };
                if *width == ty.lanes() {
                    fragment(*width).into()
                } else {
                    Vector::build(ty.clone(), *width, |span| fragment(span.len())).into()
                }
            }
            Self::MemRef {
                ty,
                roots,
                has_base,
            } => {
                let [selector, base] = [roots.len() > 1, *has_base].map(|is_carried| {
                    if is_carried {
                        next(b.index_type())
                    } else {
                        b.index(0)
                    }
                });
                View {
                    selector,
                    base,
                    ..View::new(b, ty.clone(), roots.clone(), || next(b.index_type()))
                }
                .into()
            }
            Self::Spirv(ty) => Lowered::Spirv(next(*ty)),
        }
    }

    pub fn part_types(&self, b: &'b Builder, types: &mut Types) {
        match self {
            Self::Numbers { ty, width } => {
                let (scalar, count) = ty.element.parts(b.target());
                let mut add =
                    |lanes| types.extend(std::iter::repeat_n(Ty::number(scalar, lanes), count));
                if *width == ty.lanes() {
                    add(*width)
                } else {
                    vectors::fragment_lengths(ty, *width).for_each(add)
                }
            }
            Self::MemRef {
                ty,
                roots,
                has_base,
            } => {
                let count = usize::from(roots.len() > 1)
                    + usize::from(*has_base)
                    + ty.dynamic_fields().count();
                types.extend(std::iter::repeat_n(b.index_type(), count));
            }
            Self::Spirv(ty) => types.push(*ty),
        }
    }
}

/// Makes room in each layout for its value, and says whether that changed any.
pub fn widen_all<'b>(layouts: &mut [PartLayout<'b>], values: &[Lowered<'b>]) -> bool {
    layouts
        .iter_mut()
        .zip(values)
        .map(|(layout, value)| layout.widen(value))
        .filter(|&changed| changed)
        .count()
        > 0
}

pub fn part_types<'b>(b: &'b Builder, layouts: &[PartLayout<'b>]) -> Types {
    let mut types = Types::new();
    layouts
        .iter()
        .for_each(|layout| layout.part_types(b, &mut types));
    types
}

pub fn rebuild_all<'b>(
    b: &'b Builder,
    layouts: &[PartLayout<'b>],
    parts: impl IntoIterator<Item = Val<'b>>,
) -> Vec<Lowered<'b>> {
    let mut parts = parts.into_iter();
    layouts
        .iter()
        .map(|layout| layout.rebuild(b, &mut |_| parts.next().expect("a value for each part")))
        .collect()
}

/// Variables that hold a list of values.
pub struct StackSlots<'b> {
    pub layouts: Vec<PartLayout<'b>>,
    variables: Vec<Variable<'b>>,
}

impl<'b> StackSlots<'b> {
    pub fn new(b: &'b Builder, layouts: Vec<PartLayout<'b>>) -> Self {
        Self {
            variables: part_types(b, &layouts)
                .into_iter()
                .map(|ty| Variable::new(b, ty))
                .collect(),
            layouts,
        }
    }

    pub fn store_parts(&self, parts: &[Val<'b>]) {
        self.variables
            .iter()
            .zip(parts)
            .for_each(|(variable, &part)| variable.store(part));
    }

    pub fn store(&self, lowering: &Lowering<'b, '_>, values: &[Lowered<'b>]) {
        self.store_parts(&lowering.flatten_all(&self.layouts, values));
    }

    pub fn load(&self, b: &'b Builder) -> Vec<Lowered<'b>> {
        rebuild_all(
            b,
            &self.layouts,
            self.variables.iter().map(|variable| variable.load()),
        )
    }
}

impl<'b, 'c> Lowering<'b, 'c> {
    /// For a memref it has no roots yet.
    pub fn layout(&self, ty: Type<'c>) -> Result<PartLayout<'b>> {
        self.layout_by(ty, vectors::natural_width)
    }

    pub fn layout_by(
        &self,
        ty: Type<'c>,
        width: fn(&VectorType, &[usize]) -> usize,
    ) -> Result<PartLayout<'b>> {
        Ok(match &*self.batch.source_type(ty)? {
            SourceType::Numbers(ty) => PartLayout::Numbers {
                ty: ty.clone(),
                width: width(ty, self.b.target().vector_lengths()),
            },
            SourceType::MemRef(ty) => PartLayout::MemRef {
                ty: ty.clone(),
                roots: Roots::new(),
                has_base: false,
            },
            SourceType::Image(image) => PartLayout::Spirv(image.pointer(self.b.module)),
            SourceType::Matrix(matrix) => PartLayout::Spirv(matrix.in_spirv(self.b.module)),
            SourceType::Spirv => PartLayout::Spirv(self.batch.types.foreign_type(ty)),
        })
    }

    pub fn layouts(
        &self,
        types: impl IntoIterator<Item = Type<'c>>,
    ) -> Result<Vec<PartLayout<'b>>> {
        types.into_iter().map(|ty| self.layout(ty)).collect()
    }

    /// Gives a memref that no code defines something to point into.
    pub fn give_any_root(&self, layout: &mut PartLayout<'b>) -> Result<()> {
        if let PartLayout::MemRef { ty, roots, .. } = layout
            && roots.is_empty()
        {
            let storage = Storage::new(
                &ty.element,
                Some(1),
                StorageClass::Function,
                self.b.target(),
                &self.batch.summary.usage,
            )?;
            roots.push(Root::new(
                storage,
                Place::Pointer(self.b.allocate(storage.pointee(self.b.module))),
            ));
        }
        Ok(())
    }

    pub fn flatten(&self, layout: &PartLayout<'b>, value: &Lowered<'b>, parts: &mut Vals<'b>) {
        match (layout, value) {
            (PartLayout::Numbers { ty, width }, Lowered::Number(number))
                if *width == ty.lanes() =>
            {
                if number.val.is_bundle() {
                    parts.extend(number.val.parts())
                } else {
                    parts.push(number.val)
                }
            }
            (PartLayout::Numbers { ty, width }, _) => {
                let vector = value.to_vector(ty);
                parts.extend(
                    vectors::regroup(self, &vector, *width)
                        .fragments
                        .iter()
                        .flat_map(|fragment| fragment.val.parts()),
                );
            }
            (
                PartLayout::MemRef {
                    ty,
                    roots,
                    has_base,
                },
                Lowered::MemRef(view),
            ) => {
                parts.extend((roots.len() > 1).then(|| view.selector_among(roots)));
                parts.extend(has_base.then_some(view.base));
                parts.extend(view.dynamic_fields(ty));
            }
            (PartLayout::Spirv(_), Lowered::Spirv(val)) => parts.push(*val),
            _ => unreachable!("a value and its layout have one type"),
        }
    }

    pub fn flatten_all(&self, layouts: &[PartLayout<'b>], values: &[Lowered<'b>]) -> Vals<'b> {
        let mut parts = Vals::new();
        layouts
            .iter()
            .zip(values)
            .for_each(|(layout, value)| self.flatten(layout, value, &mut parts));
        parts
    }
}
