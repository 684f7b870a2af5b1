//! Reading and making attributes.

use crate::handles::{AffineMap, Attribute, Context, IntegerSet, Type};
use crate::raw::{borrow_bytes, printed, string_ref, text_of};
use mlir_sys::*;
use smallvec::SmallVec;
use std::borrow::Cow;
use std::fmt;

impl<'c> Attribute<'c> {
    pub fn unit(context: Context<'c>) -> Self {
        // SAFETY: the context owns the result.
        unsafe { Self::from_raw(mlirUnitAttrGet(context.raw())) }
    }

    pub fn boolean(context: Context<'c>, value: bool) -> Self {
        // SAFETY: the context owns the result.
        unsafe { Self::from_raw(mlirBoolAttrGet(context.raw(), value.into())) }
    }

    /// The `#gpu.object` of a `gpu.binary` that holds these bytes.
    pub fn gpu_object(target: Self, bytes: &[u8]) -> Self {
        /// `gpu::CompilationTarget::Fatbin`, the default.
        const FORMAT: u32 = 4;
        let bytes = MlirStringRef {
            data: bytes.as_ptr().cast(),
            length: bytes.len(),
        };
        // SAFETY: the bytes are copied into the context, which has loaded the dialect of a `gpu.module`.
        unsafe {
            Self::from_raw(mlirGPUObjectAttrGet(
                target.context().raw(),
                target.raw(),
                FORMAT,
                bytes,
                mlirAttributeGetNull(),
            ))
        }
    }

    /// `@outer::@inner`, from two string attributes.
    pub fn nested_reference(outer: Self, inner: Self) -> Self {
        assert!(outer.as_string().is_some(), "a symbol's name is a string");
        let nested = inner.symbol_reference().raw();
        // SAFETY: `outer` is a string attribute, and `nested` is one flat reference.
        unsafe {
            Self::from_raw(mlirSymbolRefAttrGet(
                outer.context().raw(),
                mlirStringAttrGetValue(outer.raw()),
                1,
                &nested,
            ))
        }
    }

    pub fn string(context: Context<'c>, text: &str) -> Self {
        // SAFETY: the text is copied into the context.
        unsafe { Self::from_raw(mlirStringAttrGet(context.raw(), string_ref(text))) }
    }

    /// A reference to the symbol that this string attribute names.
    pub fn symbol_reference(self) -> Self {
        assert!(self.as_string().is_some(), "a symbol's name is a string");
        // SAFETY: this is a string attribute; the context owns the result.
        unsafe {
            Self::from_raw(mlirFlatSymbolRefAttrGet(
                mlirAttributeGetContext(self.raw()),
                mlirStringAttrGetValue(self.raw()),
            ))
        }
    }

    pub fn integer(context: Context<'c>, width: u32, value: i64) -> Self {
        // SAFETY: the type is an integer type; the context owns the result.
        unsafe {
            Self::from_raw(mlirIntegerAttrGet(
                Type::integer(context, width).raw(),
                value,
            ))
        }
    }

    pub fn of_type(ty: Type<'c>) -> Self {
        // SAFETY: the context owns the result.
        unsafe { Self::from_raw(mlirTypeAttrGet(ty.raw())) }
    }

    pub fn array(context: Context<'c>, elements: &[Self]) -> Self {
        // SAFETY: a handle has the layout of the C struct; the elements are copied.
        unsafe {
            Self::from_raw(mlirArrayAttrGet(
                context.raw(),
                elements.len() as isize,
                elements.as_ptr().cast(),
            ))
        }
    }

    /// `[1 : iN, 2 : iN]`.
    pub fn integer_array(
        context: Context<'c>,
        width: u32,
        values: impl IntoIterator<Item = i64>,
    ) -> Self {
        let elements: SmallVec<_, 8> = values
            .into_iter()
            .map(|v| Self::integer(context, width, v))
            .collect();
        Self::array(context, &elements)
    }

    pub fn dense_i32_array(context: Context<'c>, values: &[i32]) -> Self {
        // SAFETY: the values are copied.
        unsafe {
            Self::from_raw(mlirDenseI32ArrayGet(
                context.raw(),
                values.len() as isize,
                values.as_ptr(),
            ))
        }
    }

    pub fn dense_i64_array(context: Context<'c>, values: &[i64]) -> Self {
        // SAFETY: the values are copied.
        unsafe {
            Self::from_raw(mlirDenseI64ArrayGet(
                context.raw(),
                values.len() as isize,
                values.as_ptr(),
            ))
        }
    }

    /// The names must be distinct.
    pub fn dictionary(context: Context<'c>, entries: &[(&str, Self)]) -> Self {
        let named = |&(name, value): &(&str, Self)| MlirNamedAttribute {
            // SAFETY: the name is copied into the context.
            name: unsafe { mlirIdentifierGet(context.raw(), string_ref(name)) },
            attribute: value.raw(),
        };
        let entries: SmallVec<_, 8> = entries.iter().map(named).collect();
        // SAFETY: the entries are copied.
        unsafe {
            Self::from_raw(mlirDictionaryAttrGet(
                context.raw(),
                entries.len() as isize,
                entries.as_ptr(),
            ))
        }
    }

    pub fn is_dictionary(self) -> bool {
        // SAFETY: the attribute is live.
        unsafe { mlirAttributeIsADictionary(self.raw()) }
    }

    /// The entries of a dictionary whose names are UTF-8; none for another attribute.
    pub fn entries(self) -> Vec<(&'c str, Self)> {
        if !self.is_dictionary() {
            return Vec::new();
        }
        // SAFETY: this is a dictionary, each position is in range, and the context owns the entries.
        unsafe {
            (0..mlirDictionaryAttrGetNumElements(self.raw()))
                .map(|i| mlirDictionaryAttrGetElement(self.raw(), i))
                .filter_map(|entry| Self::from_named(entry))
                .collect()
        }
    }

    /// # Safety
    /// A context that lives for `'c` owns the entry.
    pub(crate) unsafe fn from_named(entry: MlirNamedAttribute) -> Option<(&'c str, Self)> {
        // SAFETY: the caller's promise.
        unsafe {
            Some((
                str::from_utf8(borrow_bytes(mlirIdentifierStr(entry.name))).ok()?,
                Self::from_raw(entry.attribute),
            ))
        }
    }

    pub fn as_string(self) -> Option<Cow<'c, str>> {
        // SAFETY: only a string attribute is read as one; the context owns its bytes.
        unsafe {
            mlirAttributeIsAString(self.raw())
                .then(|| text_of(borrow_bytes(mlirStringAttrGetValue(self.raw()))))
        }
    }

    /// The outermost name in a symbol reference, as a string attribute.
    pub fn referenced_name(self) -> Option<Self> {
        // SAFETY: only a symbol reference is read as one; the context owns the result.
        unsafe {
            mlirAttributeIsASymbolRef(self.raw()).then(|| {
                let name = mlirSymbolRefAttrGetRootReference(self.raw());
                Self::from_raw(mlirStringAttrGet(mlirAttributeGetContext(self.raw()), name))
            })
        }
    }

    pub fn as_boolean(self) -> Option<bool> {
        // SAFETY: only a boolean attribute is read as one.
        unsafe { mlirAttributeIsABool(self.raw()).then(|| mlirBoolAttrGetValue(self.raw())) }
    }

    pub fn is_array(self) -> bool {
        // SAFETY: the attribute is live.
        unsafe { mlirAttributeIsAArray(self.raw()) }
    }

    /// The value of an integer of at most 64 bits, sign-extended.
    pub fn as_integer(self) -> Option<i64> {
        // SAFETY: only an integer attribute is read as one.
        unsafe {
            mlirAttributeIsAInteger(self.raw()).then(|| mlirIntegerAttrGetValueSInt(self.raw()))
        }
    }

    pub fn as_type(self) -> Option<Type<'c>> {
        // SAFETY: only a type attribute is read as one.
        unsafe {
            mlirAttributeIsAType(self.raw())
                .then(|| Type::from_raw(mlirTypeAttrGetValue(self.raw())))
        }
    }

    pub fn as_affine_map(self) -> Option<AffineMap<'c>> {
        // SAFETY: only an affine map attribute is read as one.
        unsafe {
            mlirAttributeIsAAffineMap(self.raw())
                .then(|| AffineMap::from_raw(mlirAffineMapAttrGetValue(self.raw())))
        }
    }

    pub fn as_integer_set(self) -> Option<IntegerSet<'c>> {
        // SAFETY: only an integer set attribute is read as one.
        unsafe {
            mlirAttributeIsAIntegerSet(self.raw())
                .then(|| IntegerSet::from_raw(mlirIntegerSetAttrGetValue(self.raw())))
        }
    }

    /// The elements of an array attribute; none for another attribute.
    pub fn elements(self) -> Vec<Self> {
        let raw = self.raw();
        // SAFETY: only an array is read as one, and each position is in range.
        unsafe {
            let count = if mlirAttributeIsAArray(raw) {
                mlirArrayAttrGetNumElements(raw)
            } else {
                0
            };
            (0..count)
                .map(|i| Self::from_raw(mlirArrayAttrGetElement(raw, i)))
                .collect()
        }
    }

    /// The integers of an array attribute or a dense array.
    pub fn integers(self) -> Vec<i64> {
        let raw = self.raw();
        // SAFETY: each kind of array is read as what it is, and each position is in range.
        unsafe {
            let positions = || 0..mlirDenseArrayGetNumElements(raw);
            if mlirAttributeIsADenseI64Array(raw) {
                positions()
                    .map(|i| mlirDenseI64ArrayGetElement(raw, i))
                    .collect()
            } else if mlirAttributeIsADenseI32Array(raw) {
                positions()
                    .map(|i| mlirDenseI32ArrayGetElement(raw, i).into())
                    .collect()
            } else {
                self.elements()
                    .into_iter()
                    .filter_map(Self::as_integer)
                    .collect()
            }
        }
    }
}

impl fmt::Display for Attribute<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: the attribute is live, and the callback matches its data.
        f.write_str(&printed(|callback, data| unsafe {
            mlirAttributePrint(self.raw(), callback, data)
        }))
    }
}
