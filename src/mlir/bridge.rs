//! What the C API lacks for reading and building IR: interned op names, folding, the bits of constants,
//! the thread pool and the target.

use super::{Attribute, Context, Operation, Type, TypeKind};
use mlir_sys::mlirFloatTypeGetWidth;
use smallvec::{SmallVec, smallvec};
use std::marker::PhantomData;

pub use ffi::TargetFacts;

#[allow(clippy::too_many_arguments)]
#[cxx::bridge(namespace = "spirvify")]
pub(super) mod ffi {
    /// What a `spirv.target_env` says.
    #[derive(Clone, Default)]
    struct TargetFacts {
        /// The `x` of SPIR-V 1.x.
        minor_version: u32,
        /// Capabilities and extensions, implied ones included.
        features: Vec<String>,
        subgroup_size: u32,
        max_workgroup_bytes: u32,
        max_workgroup_invocations: u32,
    }

    unsafe extern "C++" {
        include!("Bridge.h");

        unsafe fn lookup_op_name(context: usize, name: &str) -> usize;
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
        unsafe fn run_in_parallel(context: usize, count: usize, task: fn(usize, usize), data: usize);
        unsafe fn read_target_env(attribute: usize, facts: &mut TargetFacts) -> bool;
    }
}

/// # Safety
/// `T` is a handle.
pub(super) unsafe fn addresses<T>(handles: &[T]) -> &[usize] {
    // SAFETY: a handle is one transparent pointer.
    unsafe { std::slice::from_raw_parts(handles.as_ptr().cast(), handles.len()) }
}

/// An interned op name: cheap to compare, and no lookup when an op is created.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct OpName<'c>(pub(super) usize, PhantomData<&'c ()>);

impl<'c> Context<'c> {
    /// Panics unless a loaded dialect registers the name.
    pub fn op_name(self, name: &str) -> OpName<'c> {
        // SAFETY: the context is live.
        let address = unsafe { ffi::lookup_op_name(self.address(), name) };
        assert!(address != 0, "'{name}' is not registered");
        OpName(address, PhantomData)
    }

    /// Calls `task` with each number below `count`, on this thread and those of the pool.
    pub(super) fn for_each_index(self, count: usize, task: &(dyn Fn(usize) + Sync)) {
        // SAFETY: `data` is the address of `task`, which outlives the call below.
        let call = |data: usize, index| unsafe { (*(data as *const &(dyn Fn(usize) + Sync)))(index) };
        // SAFETY: the context is live, and the call returns once every task has.
        unsafe { ffi::run_in_parallel(self.address(), count, call, &raw const task as usize) };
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
        unsafe { Attribute::from_address(ffi::attribute_dictionary(self.address())) }.expect("a dictionary")
    }

    /// The results that MLIR's folder computes from constants of the operands' types.
    pub fn fold(self, operands: &[Attribute<'c>]) -> Option<SmallVec<[Attribute<'c>; 2]>> {
        assert_eq!(operands.len(), self.operand_count());
        let mut results: SmallVec<[usize; 2]> = smallvec![0; self.result_count()];
        // SAFETY: there is a constant for each operand; the context owns the results.
        unsafe {
            let folded = ffi::fold_to_constants(self.address(), addresses(operands), &mut results);
            folded.then(|| results.iter().map(|&result| Attribute::from_address(result)).collect())?
        }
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
            // SAFETY: this is a float type.
            TypeKind::Float => unsafe { mlirFloatTypeGetWidth(element.raw()) }.div_ceil(64) as usize,
            TypeKind::Index => 1,
            _ => panic!("{ty} has no constants"),
        };
        assert!(step > 0 && [step, step * lanes].contains(&words.len()), "the words do not fill {ty}");
        // SAFETY: the words fill one lane or all of them; the context owns the result.
        unsafe { Self::from_address(ffi::constant_from_words(ty.address(), words)) }.expect("a constant")
    }

    pub fn as_target_env(self) -> Option<TargetFacts> {
        let mut facts = TargetFacts::default();
        // SAFETY: the attribute is live.
        unsafe { ffi::read_target_env(self.address(), &mut facts) }.then_some(facts)
    }
}

impl TargetFacts {
    /// Whether the target has this capability or extension.
    pub fn has(&self, feature: &str) -> bool {
        self.features.iter().any(|known| known == feature)
    }
}
