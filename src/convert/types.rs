//! The MLIR type for each type of the typed IR, and the tables of what that only passes along.

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;
use spirvify_emulate::numbers::soft_f64;
use spirvify_ir::{Composite, ForeignOp, ForeignType, Module, NESTED_LANES, Texel, Ty};
use spirvify_mlir::{Attribute, Context, OpName, Type, TypeKind};
use spirvify_types::Element;
use std::cell::{Ref, RefCell};

/// What the typed IR's foreign types and ops stand for.
#[derive(Default)]
pub struct Foreign<'c> {
    types: PrimaryMap<ForeignType, Type<'c>>,
    /// Each op's name and attributes.
    ops: PrimaryMap<ForeignOp, (String, Attribute<'c>)>,
}

impl Foreign<'_> {
    /// The same tables, for as long as this handle to their context lasts.
    pub fn adopted_by<'c>(&self, context: Context<'c>) -> Foreign<'c> {
        Foreign {
            types: self
                .types
                .values()
                .map(|&ty| context.adopt_type(ty))
                .collect(),
            ops: self
                .ops
                .values()
                .map(|(name, it)| (name.clone(), context.adopt_attribute(*it)))
                .collect(),
        }
    }
}

pub struct TypeMap<'a, 'c> {
    module: &'a Module<'a>,
    context: Context<'c>,
    foreign: RefCell<Foreign<'c>>,
    from_mlir: RefCell<FxHashMap<Type<'c>, Ty>>,
    in_mlir: RefCell<FxHashMap<Ty, Type<'c>>>,
}

impl<'a, 'c> TypeMap<'a, 'c> {
    pub fn new(module: &'a Module<'a>, context: Context<'c>, foreign: Foreign<'c>) -> Self {
        Self {
            module,
            context,
            foreign: foreign.into(),
            from_mlir: RefCell::default(),
            in_mlir: RefCell::default(),
        }
    }

    pub fn foreign(&self) -> Ref<'_, Foreign<'c>> {
        self.foreign.borrow()
    }

    /// A type that comes out as `ty`, and that the typed IR does not look into.
    pub fn foreign_type(&self, ty: Type<'c>) -> Ty {
        let add = || {
            self.module
                .ty(Composite::Foreign(self.foreign.borrow_mut().types.push(ty)))
        };
        *self.from_mlir.borrow_mut().entry(ty).or_insert_with(add)
    }

    /// An op that comes out with this name and this dictionary of attributes.
    pub fn foreign_op(&self, name: &str, attributes: Attribute<'c>) -> ForeignOp {
        self.foreign
            .borrow_mut()
            .ops
            .push((name.to_owned(), attributes))
    }

    pub fn op_in_mlir(&self, op: ForeignOp) -> (OpName<'c>, Attribute<'c>) {
        let (name, attributes) = &self.foreign().ops[op];
        (self.context.any_op_name(name), *attributes)
    }

    pub fn in_mlir(&self, ty: Ty) -> Type<'c> {
        if let Some(&known) = self.in_mlir.borrow().get(&ty) {
            return known;
        }
        let made = self.make(ty);
        self.in_mlir.borrow_mut().insert(ty, made);
        made
    }

    fn make(&self, ty: Ty) -> Type<'c> {
        let ty = soft_f64::lowered_type(self.module, ty);
        let Some(composite) = self.module.composite(ty) else {
            return with_lanes(Type::number(self.context, ty.scalar().into()), ty.lanes());
        };
        let nested = |ty| nested_type(self.in_mlir(ty));
        match composite {
            Composite::Pointer(pointee, class) => Type::spirv_pointer(nested(pointee), class),
            Composite::Array {
                element,
                length,
                stride,
            } => Type::spirv_array(nested(element), length, stride),
            Composite::Struct(members) => {
                Type::spirv_struct(&members.into_iter().map(nested).collect::<Vec<_>>(), &[])
            }
            Composite::Block(contents) => Type::spirv_struct(&[nested(contents)], &[0]),
            Composite::Matrix {
                rows,
                columns,
                scalar,
                role,
            } => Type::spirv_matrix(
                Type::number(self.context, scalar.into()),
                rows,
                columns,
                role,
            ),
            Composite::Image { texel, dimensions } => {
                Type::spirv_image(self.channel(texel), dimensions)
            }
            Composite::SampledImage(image) => Type::spirv_sampled_image(self.in_mlir(image)),
            Composite::Channels(texel, count) => with_lanes(self.channel(texel), count.into()),
            Composite::Foreign(id) => self.foreign().types[id],
        }
    }

    fn channel(&self, texel: Texel) -> Type<'c> {
        match texel {
            Texel::Float => Type::number(self.context, Element::F32),
            integer => Type::integer_with_sign(self.context, 32, integer == Texel::Signed),
        }
    }
}

fn with_lanes(scalar: Type<'_>, lanes: usize) -> Type<'_> {
    if lanes == 1 {
        scalar
    } else {
        Type::vector(&[lanes as i64], scalar)
    }
}

/// For a vector of more than [`NESTED_LANES`], the number of its pieces and their type.
pub fn pieces_of(ty: Type<'_>) -> Option<(i64, Type<'_>)> {
    let TypeKind::Vector { shape, element, .. } = ty.kind() else {
        return None;
    };
    let count = shape[0]? / NESTED_LANES as i64;
    (count > 1).then(|| (count, Type::vector(&[NESTED_LANES as i64], element)))
}

/// What `ty` is inside a pointer, an array or a struct, where MLIR cannot parse a vector of 8 or 16 lanes.
pub fn nested_type(ty: Type<'_>) -> Type<'_> {
    pieces_of(ty).map_or(ty, |(count, piece)| {
        Type::spirv_array(piece, Some(count as u32), None)
    })
}
