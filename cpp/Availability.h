// The SPIR-V dialect's availability interfaces and tables, which MLIR's C API
// does not reach.
#pragma once

#include "Bridge.h"

namespace spirvify {

struct RawAvailability;
rust::Vec<RawAvailability> op_availability(Handle op);
rust::Vec<RawAvailability> type_availability(Handle type);
RawAvailability built_in_availability(std::uint32_t number);
RawAvailability capability_availability(std::uint32_t number);
RawAvailability decoration_availability(std::uint32_t number);
rust::String capability_name(std::uint32_t number);

} // namespace spirvify
