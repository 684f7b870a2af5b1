//! A thin safe layer over MLIR's C API and the shim.
//!
//! Handles are `Copy` and borrow the IR that they point into. Nothing here frees IR while a handle
//! can reach it: an [`Editor`] only detaches ops, and destroys them once its scope has ended.
#![allow(unsafe_code)]

mod affine;
mod attribute;
mod availability;
mod bridge;
mod context;
mod edit;
mod float;
mod flow;
mod inserter;
mod ir;
mod jit;
mod map;
mod parallel;
mod rearrange;
mod spirv;
mod symbols;
mod types;

pub use affine::{AffineExpr, AffineMap, AffineNode, AffineOperator, IntegerSet};
pub use attribute::Attribute;
pub use availability::Availability;
pub use bridge::{OpName, TargetFacts};
pub use context::{Diagnostics, Module, OwnedContext};
pub use edit::{Editor, InsertionPoint, NewOp};
pub use float::FloatFormat;
pub use inserter::Inserter;
pub use ir::{Block, Context, Location, Operation, Region, Value};
pub use jit::Jit;
pub use map::HandleMap;
pub use spirv::{Contents, EntryPointAbi, InterfaceAbi};
pub use symbols::{ENTRY_POINT_ABI, Symbols};
pub use types::{MemRefLayout, Type, TypeKind};

use mlir_sys::{MlirStringCallback, MlirStringRef};
use std::borrow::Cow;
use std::ffi::c_void;

/// Declares a handle: a non-null pointer to an MLIR object that lives for `'c`.
macro_rules! handle {
    ($(#[$doc:meta])* $name:ident, $raw:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        #[repr(transparent)]
        pub struct $name<'c>(std::ptr::NonNull<std::ffi::c_void>, std::marker::PhantomData<&'c ()>);

        // SAFETY: MLIR's objects may be read from any thread. Only an `Editor` changes them, and
        // `Editor::in_parallel` says what threads may change.
        unsafe impl Send for $name<'_> {}
        // SAFETY: as above.
        unsafe impl Sync for $name<'_> {}

        // Not every handle needs every conversion.
        #[allow(dead_code)]
        impl $name<'_> {
            /// # Safety
            /// `raw` is null, or points to an object that outlives the handle.
            pub(crate) unsafe fn try_from_raw(raw: mlir_sys::$raw) -> Option<Self> {
                // SAFETY: the caller's promise.
                unsafe { Self::from_address(raw.ptr as usize) }
            }

            /// # Safety
            /// As for `try_from_raw`.
            pub(crate) unsafe fn from_raw(raw: mlir_sys::$raw) -> Self {
                // SAFETY: the caller's promise.
                unsafe { Self::try_from_raw(raw) }.expect(concat!("null ", stringify!($name)))
            }

            /// # Safety
            /// As for `try_from_raw`.
            pub(crate) unsafe fn from_address(address: usize) -> Option<Self> {
                std::ptr::NonNull::new(address as *mut _).map(|p| Self(p, std::marker::PhantomData))
            }

            pub(crate) fn raw(self) -> mlir_sys::$raw {
                mlir_sys::$raw { ptr: self.0.as_ptr() as _ }
            }

            pub(crate) fn address(self) -> usize {
                self.0.as_ptr() as usize
            }
        }
    };
}
use handle;

fn string_ref(text: &str) -> MlirStringRef {
    MlirStringRef { data: text.as_ptr().cast(), length: text.len() }
}

/// # Safety
/// `text` points to bytes that live for `'a`.
unsafe fn borrow_bytes<'a>(text: MlirStringRef) -> &'a [u8] {
    if text.length == 0 {
        return &[];
    }
    // SAFETY: the caller's promise; the pointer of a non-empty string is not null.
    unsafe { std::slice::from_raw_parts(text.data.cast(), text.length) }
}

/// The lossy conversion alone takes several times as long on ASCII.
fn text_of(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

/// Collects what one of the C API's printing functions writes.
fn printed(print: impl FnOnce(MlirStringCallback, *mut c_void)) -> String {
    unsafe extern "C" fn append(chunk: MlirStringRef, bytes: *mut c_void) {
        // SAFETY: `bytes` is the vector below, and `chunk` lives for this call.
        unsafe { (*bytes.cast::<Vec<u8>>()).extend_from_slice(borrow_bytes(chunk)) }
    }
    let mut bytes = Vec::<u8>::new();
    print(Some(append), (&raw mut bytes).cast());
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Turns a position into the C API's index type, after checking that it is below `count`.
fn checked(position: usize, count: usize) -> isize {
    assert!(position < count, "position {position} is not below {count}");
    position as isize
}
