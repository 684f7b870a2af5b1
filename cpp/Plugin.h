#pragma once

namespace spirvify {

/// Adds the passes of src/passes.rs to MLIR's registry. Later calls do nothing.
void registerPasses() noexcept;

} // namespace spirvify
