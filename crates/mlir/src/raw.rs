//! Strings and positions on their way to and from the C API.

use mlir_sys::{MlirStringCallback, MlirStringRef};
use std::borrow::Cow;
use std::ffi::c_void;

pub(crate) fn string_ref(text: &str) -> MlirStringRef {
    MlirStringRef {
        data: text.as_ptr().cast(),
        length: text.len(),
    }
}

/// # Safety
/// `text` points to bytes that live for `'a`.
pub(crate) unsafe fn borrow_bytes<'a>(text: MlirStringRef) -> &'a [u8] {
    if text.length == 0 {
        return &[];
    }
    // SAFETY: the caller's promise; the pointer of a non-empty string is not null.
    unsafe { std::slice::from_raw_parts(text.data.cast(), text.length) }
}

/// The lossy conversion alone takes several times as long on ASCII.
pub(crate) fn text_of(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

/// Collects what one of the C API's printing functions writes.
pub(crate) fn printed(print: impl FnOnce(MlirStringCallback, *mut c_void)) -> String {
    unsafe extern "C" fn append(chunk: MlirStringRef, bytes: *mut c_void) {
        // SAFETY: `bytes` is the vector below, and `chunk` lives for this call.
        unsafe { (*bytes.cast::<Vec<u8>>()).extend_from_slice(borrow_bytes(chunk)) }
    }
    let mut bytes = Vec::<u8>::new();
    print(Some(append), (&raw mut bytes).cast());
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Turns a position into the C API's index type, after checking that it is below `count`.
pub(crate) fn checked(position: usize, count: usize) -> isize {
    assert!(position < count, "position {position} is not below {count}");
    position as isize
}
