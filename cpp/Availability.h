// The SPIR-V dialect's availability interfaces and tables, which MLIR's C API
// does not reach.
#pragma once

#include "Bridge.h"

namespace spirvify {

struct Availability;

rust::Vec<Availability> op_availability(Handle op);
rust::Vec<Availability> type_availability(Handle type);
Availability built_in_availability(rust::Str name);
Availability capability_availability(rust::Str name);
Availability decoration_availability(rust::Str name);
bool is_feature(rust::Str name);
rust::Vec<rust::String> implied_capabilities(rust::Str name);
rust::Vec<rust::String> implied_extensions(std::uint32_t minor_version);

} // namespace spirvify
