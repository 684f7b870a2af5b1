// What a program that owns its context needs beyond MLIR's C API.
#pragma once

#include "Bridge.h"

#include <memory>

namespace spirvify {

/// Renders a context's diagnostics, with their source lines, into a string.
class Sources {
public:
  virtual ~Sources() = default;
  /// Returns a new builtin.module, or null after a diagnostic.
  virtual Handle parse(rust::Str name,
                       rust::Slice<const std::uint8_t> bytes) const = 0;
  virtual rust::String take_diagnostics() const = 0;
};

std::unique_ptr<Sources> attach_sources(Handle context);

} // namespace spirvify
