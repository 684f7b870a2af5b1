#pragma once

namespace spirvify {

/// Adds the passes that Rust has listed to MLIR's registry. Later calls do
/// nothing.
void register_table() noexcept;

} // namespace spirvify
