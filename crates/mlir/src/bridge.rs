//! What the C API lacks for reading and building IR: interned op names, folding, the bits of constants,
//! freeing and the thread pool.

use crate::handles::{Attribute, Context, OpName, Operation, Type};
use crate::raw::string_ref;
use crate::types::TypeKind;
use mlir_sys::mlirContextGetOrLoadDialect;
use std::marker::PhantomData;

#[allow(clippy::too_many_arguments)]
#[cxx::bridge(namespace = "spirvify")]
pub(crate) mod ffi {

    unsafe extern "C++" {
        include!("Bridge.h");

        unsafe fn lookup_op_name(context: usize, name: &str, must_be_registered: bool) -> usize;
        unsafe fn op_name_of(op: usize) -> usize;
        unsafe fn attribute_dictionary(op: usize) -> usize;
        unsafe fn create_op(
            name: usize,
            location: usize,
            operands: &[usize],
            types: &[usize],
            attributes: usize,
            successors: &[usize],
            regions: usize,
            block: usize,
            before: usize,
        ) -> usize;
        unsafe fn fold_to_constants(op: usize, operands: &[usize], results: &mut [usize]) -> bool;
        unsafe fn read_constant_words(attribute: usize, words: &mut Vec<u64>) -> bool;
        unsafe fn constant_from_words(ty: usize, words: &[u64]) -> usize;
        unsafe fn registered_op_names(context: usize, dialect: &str) -> Vec<String>;
        unsafe fn is_isolated_from_above(op: usize) -> bool;
        unsafe fn destroy_ops(ops: &[usize]);
        unsafe fn run_in_parallel(
            context: usize,
            count: usize,
            task: fn(usize, usize, bool),
            data: usize,
        );
    }
}

/// # Safety
/// `T` is a handle.
pub(crate) unsafe fn addresses<T>(handles: &[T]) -> &[usize] {
    // SAFETY: a handle is one transparent pointer.
    unsafe { std::slice::from_raw_parts(handles.as_ptr().cast(), handles.len()) }
}

impl<'c> Context<'c> {
    /// Panics unless a loaded dialect registers the name.
    pub fn op_name(self, name: &str) -> OpName<'c> {
        // SAFETY: the context is live.
        let address = unsafe { ffi::lookup_op_name(self.address(), name, true) };
        assert!(address != 0, "'{name}' is not registered");
        OpName(address, PhantomData)
    }

    /// For an op of the input, whose dialect the context need not know.
    pub fn any_op_name(self, name: &str) -> OpName<'c> {
        // SAFETY: the context is live.
        OpName(
            unsafe { ffi::lookup_op_name(self.address(), name, false) },
            PhantomData,
        )
    }

    /// For a pass that is called directly, as the pass manager does with its dependent dialects.
    pub fn load_dialects(self, names: &[&str]) {
        names.iter().for_each(|name| self.load_dialect(name));
    }

    /// MLIR makes a dialect's types and attributes without looking whether it is loaded, and then crashes.
    pub(crate) fn load_dialect(self, name: &str) {
        // SAFETY: the context is live.
        let dialect = unsafe { mlirContextGetOrLoadDialect(self.raw(), string_ref(name)) };
        assert!(
            !dialect.ptr.is_null(),
            "the dialect '{name}' is not registered"
        );
    }

    /// Loads the dialect and lists its ops.
    pub fn op_names_of(self, dialect: &str) -> Vec<String> {
        // SAFETY: the context is live.
        unsafe { ffi::registered_op_names(self.address(), dialect) }
    }
}

impl<'c> Operation<'c> {
    pub fn op_name(self) -> OpName<'c> {
        // SAFETY: the op is live.
        OpName(unsafe { ffi::op_name_of(self.address()) }, PhantomData)
    }

    /// Inherent and discardable attributes in one dictionary.
    pub fn attributes(self) -> Attribute<'c> {
        // SAFETY: the op is live; the context owns the dictionary.
        unsafe { Attribute::from_address(ffi::attribute_dictionary(self.address())) }
            .expect("a dictionary")
    }
}

impl<'c> Attribute<'c> {
    /// Appends the bits of each number in a constant, low word first. A splat gives one element.
    pub fn read_words(self, words: &mut Vec<u64>) -> bool {
        // SAFETY: the attribute is live.
        unsafe { ffi::read_constant_words(self.address(), words) }
    }

    /// The inverse of [`Self::read_words`], for integers, floats and vectors of them.
    pub fn from_words(ty: Type<'c>, words: &[u64]) -> Self {
        let (lanes, element) = match ty.kind() {
            TypeKind::Vector { shape, element, .. } | TypeKind::Tensor { shape, element } => {
                (shape.iter().flatten().product::<i64>() as usize, element)
            }
            _ => (1, ty),
        };
        let step = match element.kind() {
            TypeKind::Integer { width, .. } => width.div_ceil(64) as usize,
            TypeKind::Float => element.float_width().expect("a float").div_ceil(64) as usize,
            TypeKind::Index => 1,
            _ => panic!("{ty} has no constants"),
        };
        assert!(
            step > 0 && [step, step * lanes].contains(&words.len()),
            "the words do not fill {ty}"
        );
        // SAFETY: the words fill one lane or all of them; the context owns the result.
        unsafe { Self::from_address(ffi::constant_from_words(ty.address(), words)) }
            .expect("a constant")
    }
}
