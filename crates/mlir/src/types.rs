//! Reading and making types.

use crate::handles::{AffineMap, Attribute, Context, Type};
use crate::raw::{borrow_bytes, printed, text_of};
use mlir_sys::*;
use spirvify_types::{Element, FloatFormat, MemRefLayout};
use std::borrow::Cow;
use std::fmt;

/// The builtin types that the lowering looks into. A dynamic size is `None`.
pub enum TypeKind<'c> {
    Index,
    Integer {
        width: u32,
        signless: bool,
    },
    Float,
    Complex(Type<'c>),
    Vector {
        shape: Vec<Option<i64>>,
        element: Type<'c>,
        scalable: bool,
    },
    Tensor {
        shape: Vec<Option<i64>>,
        element: Type<'c>,
    },
    MemRef {
        shape: Vec<Option<i64>>,
        element: Type<'c>,
        layout: Option<MemRefLayout>,
        space: Option<Attribute<'c>>,
    },
    UnrankedMemRef,
    Other,
}

type Constructor = unsafe extern "C" fn(MlirContext) -> MlirType;

/// MLIR's type for each format.
const FLOATS: [(FloatFormat, Constructor); 15] = [
    (FloatFormat::F32, mlirF32TypeGet),
    (FloatFormat::F64, mlirF64TypeGet),
    (FloatFormat::F16, mlirF16TypeGet),
    (FloatFormat::BF16, mlirBF16TypeGet),
    (FloatFormat::F8E5M2, mlirFloat8E5M2TypeGet),
    (FloatFormat::F8E4M3, mlirFloat8E4M3TypeGet),
    (FloatFormat::F8E3M4, mlirFloat8E3M4TypeGet),
    (FloatFormat::F8E4M3FN, mlirFloat8E4M3FNTypeGet),
    (FloatFormat::F8E5M2FNUZ, mlirFloat8E5M2FNUZTypeGet),
    (FloatFormat::F8E4M3FNUZ, mlirFloat8E4M3FNUZTypeGet),
    (FloatFormat::F8E4M3B11FNUZ, mlirFloat8E4M3B11FNUZTypeGet),
    (FloatFormat::F8E8M0FNU, mlirFloat8E8M0FNUTypeGet),
    (FloatFormat::F6E2M3FN, mlirFloat6E2M3FNTypeGet),
    (FloatFormat::F6E3M2FN, mlirFloat6E3M2FNTypeGet),
    (FloatFormat::F4E2M1FN, mlirFloat4E2M1FNTypeGet),
];

fn unless_dynamic(number: i64) -> Option<i64> {
    (number != Type::DYNAMIC).then_some(number)
}

impl<'c> Type<'c> {
    /// What stands for a dynamic number in a list of static ones.
    pub const DYNAMIC: i64 = i64::MIN;

    pub fn number(context: Context<'c>, element: Element) -> Self {
        let float = |format| {
            FLOATS
                .iter()
                .find(|row| row.0 == format)
                .expect("each format has a row")
                .1
        };
        // SAFETY: the context owns the result.
        unsafe {
            Self::from_raw(match element {
                Element::Int(width) => return Self::integer(context, width),
                Element::Index => mlirIndexTypeGet(context.raw()),
                Element::Float(format) => float(format)(context.raw()),
                Element::Complex(format) => mlirComplexTypeGet(float(format)(context.raw())),
            })
        }
    }

    /// `siN` or `uiN`.
    pub fn integer_with_sign(context: Context<'c>, width: u32, is_signed: bool) -> Self {
        let construct = if is_signed {
            mlirIntegerTypeSignedGet
        } else {
            mlirIntegerTypeUnsignedGet
        };
        // SAFETY: the context owns the result.
        unsafe { Self::from_raw(construct(context.raw(), width)) }
    }

    /// A static memref with the identity layout.
    pub fn memref(shape: &[i64], element: Self) -> Self {
        // SAFETY: the shape is copied; the context owns the result.
        unsafe {
            let rank = shape.len() as isize;
            Self::from_raw(mlirMemRefTypeContiguousGet(
                element.raw(),
                rank,
                shape.as_ptr(),
                mlirAttributeGetNull(),
            ))
        }
    }

    pub fn llvm_array(length: u32, element: Self) -> Self {
        element.context().load_dialect("llvm");
        // SAFETY: the dialect is loaded; the context owns the result.
        unsafe { Self::from_raw(mlirLLVMArrayTypeGet(element.raw(), length)) }
    }

    pub fn llvm_pair(first: Self, second: Self) -> Self {
        let (context, members) = (first.context(), [first.raw(), second.raw()]);
        context.load_dialect("llvm");
        // SAFETY: the dialect is loaded, and the members are copied.
        unsafe {
            Self::from_raw(mlirLLVMStructTypeLiteralGet(
                context.raw(),
                2,
                members.as_ptr(),
                false,
            ))
        }
    }

    pub fn llvm_function(inputs: &[Self], result: Self) -> Self {
        result.context().load_dialect("llvm");
        // SAFETY: the dialect is loaded, a handle has the layout of the C struct, and the list is copied.
        unsafe {
            Self::from_raw(mlirLLVMFunctionTypeGet(
                result.raw(),
                inputs.len() as isize,
                inputs.as_ptr().cast(),
                false,
            ))
        }
    }

    pub fn llvm_address_space(self) -> Option<u32> {
        // SAFETY: only an LLVM pointer is read as one.
        unsafe {
            let is_pointer = mlirTypeIDEqual(
                mlirTypeGetTypeID(self.raw()),
                mlirLLVMPointerTypeGetTypeID(),
            );
            is_pointer.then(|| mlirLLVMPointerTypeGetAddressSpace(self.raw()))
        }
    }

    /// `None` also for the floats that are not emulated, such as `f80`.
    pub fn float_format(self) -> Option<FloatFormat> {
        // SAFETY: the context is live, and the types are only compared.
        let is_this = |construct: Constructor| unsafe { construct(self.context().raw()) }.ptr == self.raw().ptr;
        self.float_width()?;
        FLOATS.iter().find(|row| is_this(row.1)).map(|row| row.0)
    }

    pub fn float_width(self) -> Option<u32> {
        // SAFETY: only a float type is read as one.
        unsafe { mlirTypeIsAFloat(self.raw()).then(|| mlirFloatTypeGetWidth(self.raw())) }
    }

    pub fn is_unsigned_integer(self) -> bool {
        // SAFETY: only an integer type is read as one.
        unsafe { mlirTypeIsAInteger(self.raw()) && mlirIntegerTypeIsUnsigned(self.raw()) }
    }

    /// The name of the type's dialect, whether or not the context knows that.
    pub fn dialect(self) -> Cow<'c, str> {
        // SAFETY: only an opaque type is read as one; the context owns the name.
        text_of(unsafe {
            borrow_bytes(match mlirTypeIsAOpaque(self.raw()) {
                true => mlirOpaqueTypeGetDialectNamespace(self.raw()),
                false => mlirDialectGetNamespace(mlirTypeGetDialect(self.raw())),
            })
        })
    }

    pub fn integer(context: Context<'c>, width: u32) -> Self {
        // SAFETY: the context owns the result.
        unsafe { Self::from_raw(mlirIntegerTypeGet(context.raw(), width)) }
    }

    pub fn vector(shape: &[i64], element: Self) -> Self {
        // SAFETY: the shape is copied; the context owns the result.
        unsafe {
            Self::from_raw(mlirVectorTypeGet(
                shape.len() as isize,
                shape.as_ptr(),
                element.raw(),
            ))
        }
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
                let inputs = (0..mlirFunctionTypeGetNumInputs(raw))
                    .map(|i| Self::from_raw(mlirFunctionTypeGetInput(raw, i)));
                let results = (0..mlirFunctionTypeGetNumResults(raw))
                    .map(|i| Self::from_raw(mlirFunctionTypeGetResult(raw, i)));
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
                TypeKind::Integer {
                    width: mlirIntegerTypeGetWidth(raw),
                    signless: mlirIntegerTypeIsSignless(raw),
                }
            } else if mlirTypeIsAFloat(raw) {
                TypeKind::Float
            } else if mlirTypeIsAComplex(raw) {
                TypeKind::Complex(Self::from_raw(mlirComplexTypeGetElementType(raw)))
            } else if mlirTypeIsAVector(raw) {
                TypeKind::Vector {
                    shape: shape(),
                    element: element(),
                    scalable: mlirVectorTypeIsScalable(raw),
                }
            } else if mlirTypeIsARankedTensor(raw) {
                TypeKind::Tensor {
                    shape: shape(),
                    element: element(),
                }
            } else if mlirTypeIsAMemRef(raw) {
                let space = Attribute::try_from_raw(mlirMemRefTypeGetMemorySpace(raw));
                TypeKind::MemRef {
                    shape: shape(),
                    element: element(),
                    layout: self.strided_layout(),
                    space,
                }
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
            if mlirTypeIsAShaped(self.raw()) {
                Self::from_raw(mlirShapedTypeGetElementType(self.raw()))
            } else {
                self
            }
        }
    }

    /// The layout of a ranked memref.
    pub fn layout_map(self) -> Option<AffineMap<'c>> {
        // SAFETY: only a memref is read as one; the context owns the map.
        unsafe {
            mlirTypeIsAMemRef(self.raw())
                .then(|| AffineMap::from_raw(mlirMemRefTypeGetAffineMap(self.raw())))
        }
    }

    /// # Safety
    /// This is a ranked memref type.
    unsafe fn strided_layout(self) -> Option<MemRefLayout> {
        // SAFETY: the caller's promise; `strides` has room for one entry per dimension.
        unsafe {
            let mut strides = vec![0; mlirShapedTypeGetRank(self.raw()) as usize];
            let mut offset = 0;
            let status =
                mlirMemRefTypeGetStridesAndOffset(self.raw(), strides.as_mut_ptr(), &mut offset);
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
        f.write_str(&printed(|callback, data| unsafe {
            mlirTypePrint(self.raw(), callback, data)
        }))
    }
}
