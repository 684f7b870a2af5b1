//! The enumerations of the source dialects and of LLVM's, and `!gpu.mma_matrix`. The C API reaches none of them.

use crate::handles::{Attribute, Context, Type};

pub use bridge::Enumeration;

#[cxx::bridge(namespace = "spirvify")]
mod bridge {
    /// Those of which attributes are made.
    enum Enumeration {
        GpuDimension,
        GpuAllReduceOperation,
        VectorCombiningKind,
        LlvmLinkage,
    }

    struct RawMatrix {
        rows: u32,
        columns: u32,
        /// Null for any other type.
        element: usize,
        operand: String,
    }

    unsafe extern "C++" {
        include!("Enums.h");

        unsafe fn enum_case_of(attribute: usize) -> String;
        unsafe fn enum_attribute(context: usize, enumeration: Enumeration, name: &str) -> usize;
        unsafe fn fast_math_of(attribute: usize) -> u32;
        unsafe fn fast_math_attribute(context: usize, bits: u32) -> usize;
        unsafe fn first_object_handler(context: usize) -> usize;
        unsafe fn mma_matrix_of(ty: usize) -> RawMatrix;
    }
}

impl<'c> Attribute<'c> {
    /// Panics unless the enumeration has a case of this name.
    pub fn enum_case(context: Context<'c>, enumeration: Enumeration, name: &str) -> Self {
        // SAFETY: the shim loads the dialect; the context owns the result.
        let attribute = unsafe {
            Self::from_address(bridge::enum_attribute(context.address(), enumeration, name))
        };
        attribute.unwrap_or_else(|| panic!("no case is named '{name}'"))
    }

    /// The name of an enumeration's case: `x` for `#gpu<dim x>`. It is empty for any other attribute.
    pub fn case(self) -> String {
        // SAFETY: the attribute is live.
        unsafe { bridge::enum_case_of(self.address()) }
    }

    /// `#gpu.select_object`, with which a `gpu.binary` is its first object.
    pub fn first_object_handler(context: Context<'c>) -> Self {
        // SAFETY: the shim loads the dialect; the context owns the result.
        unsafe { Self::from_address(bridge::first_object_handler(context.address())) }
            .expect("a handler")
    }

    /// `#arith.fastmath` with these bits of `arith::FastMathFlags`.
    pub fn fast_math(context: Context<'c>, bits: u8) -> Self {
        // SAFETY: the shim loads the dialect; the context owns the result.
        unsafe { Self::from_address(bridge::fast_math_attribute(context.address(), bits.into())) }
            .expect("flags")
    }

    /// The inverse of [`Self::fast_math`]; none for any other attribute.
    pub fn fast_math_bits(self) -> u8 {
        // SAFETY: the attribute is live.
        unsafe { bridge::fast_math_of(self.address()) as u8 }
    }
}

pub struct MmaMatrix<'c> {
    pub rows: u32,
    pub columns: u32,
    pub element: Type<'c>,
    /// `AOp`, `BOp` or `COp`.
    pub operand: String,
}

impl<'c> Type<'c> {
    pub fn as_mma_matrix(self) -> Option<MmaMatrix<'c>> {
        // SAFETY: the type is live, and the context owns its element.
        unsafe {
            let bridge::RawMatrix {
                rows,
                columns,
                element,
                operand,
            } = bridge::mma_matrix_of(self.address());
            Some(MmaMatrix {
                rows,
                columns,
                element: Self::from_address(element)?,
                operand,
            })
        }
    }
}
