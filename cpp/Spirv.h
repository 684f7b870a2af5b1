// The SPIR-V dialect's ABI attributes, availability tables and serializer, none
// of which MLIR's C API reaches.
#pragma once

#include "Edit.h"

namespace spirvify {

struct Availability;
struct EntryPointAbi;
struct InterfaceAbi;

bool read_entry_point_abi(Handle attribute, EntryPointAbi &abi);
bool read_interface_abi(Handle attribute, InterfaceAbi &abi);
Availability built_in_availability(rust::Str name);
Availability capability_availability(rust::Str name);
bool serialize(Handle module, rust::Vec<std::uint32_t> &words);

} // namespace spirvify
