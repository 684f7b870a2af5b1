//! Makes SPIR-V and LLVM ops in the place of one op.
//!
//! ```text
//! llvm("intr.abs", [%a : si32])    ->    %0 = cast %a to i32;  %1 = llvm.intr.abs %0;  cast %1 to si32
//! ```

use rustc_hash::FxHashMap;
use spirvify_mlir::{
    Attribute, Editor, Inserter, InsertionPoint, Operation, Type, TypeKind, Value,
};
use spirvify_types::Element;
use std::cell::{Cell, RefCell};

/// What lasts for the whole pass.
pub struct Shared<'a, 'c> {
    pub editor: &'a Editor<'c>,
    client_api: &'a str,
    types: RefCell<FxHashMap<Type<'c>, Option<Type<'c>>>>,
    pub has_casts: Cell<bool>,
}

impl<'a, 'c> Shared<'a, 'c> {
    pub fn new(editor: &'a Editor<'c>, client_api: &'a str) -> Self {
        Self {
            editor,
            client_api,
            types: RefCell::default(),
            has_casts: Cell::new(false),
        }
    }

    /// `None` if upstream cannot convert it.
    pub fn llvm_type(&self, ty: Type<'c>) -> Option<Type<'c>> {
        *self
            .types
            .borrow_mut()
            .entry(ty)
            .or_insert_with(|| ty.in_llvm(self.client_api))
    }
}

type Attributes<'a, 'c> = &'a [(&'a str, Attribute<'c>)];

/// Makes ops before the one that they replace. All values have SPIR-V's types.
pub struct Rewriter<'a, 'c> {
    pub shared: &'a Shared<'a, 'c>,
    pub inserter: Inserter<'a, 'c>,
    pub op: Operation<'c>,
}

impl<'a, 'c> Rewriter<'a, 'c> {
    pub fn before(shared: &'a Shared<'a, 'c>, op: Operation<'c>) -> Self {
        let inserter = Inserter {
            editor: shared.editor,
            location: op.location(),
            at: InsertionPoint::Before(op),
        };
        Self {
            shared,
            inserter,
            op,
        }
    }

    pub fn result_type(&self) -> Type<'c> {
        self.op.result(0).ty()
    }

    pub fn number_type(&self, element: Element) -> Type<'c> {
        Type::number(self.op.context(), element)
    }

    pub fn bytes_type(&self, count: u32) -> Type<'c> {
        Type::llvm_array(count, self.number_type(Element::Int(8)))
    }

    pub fn integer(&self, width: u32, value: i64) -> Attribute<'c> {
        Attribute::integer(self.op.context(), width, value)
    }

    pub fn cast(&self, value: Value<'c>, ty: Type<'c>) -> Value<'c> {
        if value.ty() == ty {
            return value;
        }
        self.shared.has_casts.set(true);
        self.inserter
            .value("builtin.unrealized_conversion_cast", &[value], ty, &[])
    }

    /// A type that upstream cannot convert stays, and its pass reports where it came from.
    pub fn converted(&self, ty: Type<'c>) -> Type<'c> {
        self.shared.llvm_type(ty).unwrap_or(ty)
    }

    /// An LLVM op, with casts from and to SPIR-V's types around it.
    pub fn llvm(
        &self,
        name: &str,
        operands: &[Value<'c>],
        ty: Type<'c>,
        attributes: Attributes<'_, 'c>,
    ) -> Value<'c> {
        let operands: Vec<_> = operands
            .iter()
            .map(|&value| self.cast(value, self.converted(value.ty())))
            .collect();
        self.cast(
            self.inserter.value(
                &format!("llvm.{name}"),
                &operands,
                self.converted(ty),
                attributes,
            ),
            ty,
        )
    }

    pub fn spirv(&self, name: &str, operands: &[Value<'c>], ty: Type<'c>) -> Value<'c> {
        self.inserter
            .value(&format!("spirv.{name}"), operands, ty, &[])
    }

    /// A number in every lane.
    pub fn literal(&self, ty: Type<'c>, number: f64) -> Value<'c> {
        let bits = match ty.element().float_format() {
            Some(format) => format.encode(number),
            None => (number as i64).cast_unsigned() & (u64::MAX >> (64 - width_of(ty))),
        };
        self.llvm(
            "mlir.constant",
            &[],
            ty,
            &[("value", Attribute::from_words(self.converted(ty), &[bits]))],
        )
    }
}

/// `None` for a scalar.
pub fn lanes_of(ty: Type<'_>) -> Option<i64> {
    if let TypeKind::Vector { shape, .. } = ty.kind() {
        shape[0]
    } else {
        None
    }
}

/// The shape of `model` with another element.
pub fn shaped_like<'c>(model: Type<'c>, element: Type<'c>) -> Type<'c> {
    lanes_of(model).map_or(element, |lanes| Type::vector(&[lanes], element))
}

/// Of one lane.
pub fn width_of(ty: Type<'_>) -> u32 {
    match ty.element().kind() {
        TypeKind::Integer { width, .. } => width,
        _ => ty.element().float_width().expect("a number"),
    }
}

pub fn pointee(pointer: Type<'_>) -> Type<'_> {
    pointer.contents().members[0]
}
