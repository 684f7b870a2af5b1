//! The passes as a static library, for `libspirvify.so`. It is a crate of its own because Cargo optimizes across
//! crates only in one that is no Rust library as well.

/// `cpp/entry/Entry.cpp` calls this as the plugin loads.
// SAFETY: no other library has this name.
#[unsafe(no_mangle)]
pub extern "C" fn spirvify_register_passes() {
    spirvify::register_passes();
}
