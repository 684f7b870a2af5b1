//! Reading and making types.

use super::{AffineMap, Attribute, Context, handle, printed, string_ref};
use mlir_sys::*;
use std::fmt;

handle!(Type, MlirType);

/// The builtin types that the lowering looks into. A dynamic size is `None`.
pub enum TypeKind<'c> {
    Index,
    Integer { width: u32, signless: bool },
    Float,
    Complex(Type<'c>),
    Vector { shape: Vec<Option<i64>>, element: Type<'c>, scalable: bool },
    Tensor { shape: Vec<Option<i64>>, element: Type<'c> },
    MemRef { shape: Vec<Option<i64>>, element: Type<'c>, layout: Option<MemRefLayout>, space: Option<Attribute<'c>> },
    UnrankedMemRef,
    Other,
}

/// A strided layout, in elements. A dynamic number is `None`.
#[derive(Clone)]
pub struct MemRefLayout {
    pub offset: Option<i64>,
    pub strides: Vec<Option<i64>>,
    pub is_identity: bool,
}

fn unless_dynamic(number: i64) -> Option<i64> {
    (number != Type::DYNAMIC).then_some(number)
}

impl<'c> Type<'c> {
    /// What stands for a dynamic number in a list of static ones.
    pub const DYNAMIC: i64 = i64::MIN;

    pub fn parse(context: Context<'c>, text: &str) -> Option<Self> {
        let terminated = format!("{text}\0");
        // SAFETY: the lexer reads up to the NUL after the text; the context owns the result.
        unsafe { Self::try_from_raw(mlirTypeParseGet(context.raw(), string_ref(&terminated[..text.len()]))) }
    }

    pub fn integer(context: Context<'c>, width: u32) -> Self {
        // SAFETY: the context owns the result.
        unsafe { Self::from_raw(mlirIntegerTypeGet(context.raw(), width)) }
    }

    pub fn vector(shape: &[i64], element: Self) -> Self {
        // SAFETY: the shape is copied; the context owns the result.
        unsafe { Self::from_raw(mlirVectorTypeGet(shape.len() as isize, shape.as_ptr(), element.raw())) }
    }

    pub fn tensor(shape: &[i64], element: Self) -> Self {
        // SAFETY: the shape is copied; the context owns the result.
        unsafe {
            Self::from_raw(mlirRankedTensorTypeGet(
                shape.len() as isize,
                shape.as_ptr(),
                element.raw(),
                mlirAttributeGetNull(),
            ))
        }
    }

    pub fn function(context: Context<'c>, inputs: &[Self], results: &[Self]) -> Self {
        let (input_count, result_count) = (inputs.len() as isize, results.len() as isize);
        // SAFETY: a handle has the layout of the C struct; the lists are copied.
        unsafe {
            Self::from_raw(mlirFunctionTypeGet(
                context.raw(),
                input_count,
                inputs.as_ptr().cast(),
                result_count,
                results.as_ptr().cast(),
            ))
        }
    }

    /// The inputs and results of a function type.
    pub fn signature(self) -> Option<(Vec<Self>, Vec<Self>)> {
        let raw = self.raw();
        // SAFETY: only a function type is read as one, and each position is in range.
        unsafe {
            mlirTypeIsAFunction(raw).then(|| {
                let inputs =
                    (0..mlirFunctionTypeGetNumInputs(raw)).map(|i| Self::from_raw(mlirFunctionTypeGetInput(raw, i)));
                let results =
                    (0..mlirFunctionTypeGetNumResults(raw)).map(|i| Self::from_raw(mlirFunctionTypeGetResult(raw, i)));
                (inputs.collect(), results.collect())
            })
        }
    }

    pub fn kind(self) -> TypeKind<'c> {
        let raw = self.raw();
        // SAFETY: each type is read as what it was just found to be.
        unsafe {
            let shape = || -> Vec<_> {
                (0..mlirShapedTypeGetRank(raw) as isize)
                    .map(|i| unless_dynamic(mlirShapedTypeGetDimSize(raw, i)))
                    .collect()
            };
            let element = || self.element();
            if mlirTypeIsAIndex(raw) {
                TypeKind::Index
            } else if mlirTypeIsAInteger(raw) {
                TypeKind::Integer { width: mlirIntegerTypeGetWidth(raw), signless: mlirIntegerTypeIsSignless(raw) }
            } else if mlirTypeIsAFloat(raw) {
                TypeKind::Float
            } else if mlirTypeIsAComplex(raw) {
                TypeKind::Complex(Self::from_raw(mlirComplexTypeGetElementType(raw)))
            } else if mlirTypeIsAVector(raw) {
                TypeKind::Vector { shape: shape(), element: element(), scalable: mlirVectorTypeIsScalable(raw) }
            } else if mlirTypeIsARankedTensor(raw) {
                TypeKind::Tensor { shape: shape(), element: element() }
            } else if mlirTypeIsAMemRef(raw) {
                let space = Attribute::try_from_raw(mlirMemRefTypeGetMemorySpace(raw));
                TypeKind::MemRef { shape: shape(), element: element(), layout: self.strided_layout(), space }
            } else if mlirTypeIsAUnrankedMemRef(raw) {
                TypeKind::UnrankedMemRef
            } else {
                TypeKind::Other
            }
        }
    }

    /// The element of a vector, a tensor or a memref; else the type itself.
    pub fn element(self) -> Self {
        // SAFETY: only a shaped type is read as one.
        unsafe {
            if mlirTypeIsAShaped(self.raw()) { Self::from_raw(mlirShapedTypeGetElementType(self.raw())) } else { self }
        }
    }

    /// The layout of a ranked memref.
    pub fn layout_map(self) -> Option<AffineMap<'c>> {
        // SAFETY: only a memref is read as one; the context owns the map.
        unsafe { mlirTypeIsAMemRef(self.raw()).then(|| AffineMap::from_raw(mlirMemRefTypeGetAffineMap(self.raw()))) }
    }

    /// # Safety
    /// This is a ranked memref type.
    unsafe fn strided_layout(self) -> Option<MemRefLayout> {
        // SAFETY: the caller's promise; `strides` has room for one entry per dimension.
        unsafe {
            let mut strides = vec![0; mlirShapedTypeGetRank(self.raw()) as usize];
            let mut offset = 0;
            let status = mlirMemRefTypeGetStridesAndOffset(self.raw(), strides.as_mut_ptr(), &mut offset);
            let map = Attribute::from_raw(mlirMemRefTypeGetLayout(self.raw())).as_affine_map();
            (status.value != 0).then(|| MemRefLayout {
                offset: unless_dynamic(offset),
                strides: strides.into_iter().map(unless_dynamic).collect(),
                is_identity: map.is_some_and(|map| mlirAffineMapIsIdentity(map.raw())),
            })
        }
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: the type is live, and the callback matches its data.
        f.write_str(&printed(|callback, data| unsafe { mlirTypePrint(self.raw(), callback, data) }))
    }
}
