// The SPIR-V dialect's ABI attributes, types and serializer, none of
// which MLIR's C API reaches.
#pragma once

#include "Bridge.h"

namespace spirvify {

struct EntryPointAbi;
struct InterfaceAbi;
struct Layout;

bool read_entry_point_abi(Handle attribute, EntryPointAbi &abi);
bool read_interface_abi(Handle attribute, InterfaceAbi &abi);
Layout layout_of(Handle type);
Handle llvm_type_of(Handle type, rust::Str client_api);
bool serialize(Handle module, bool with_locations,
               rust::Vec<std::uint32_t> &words);

} // namespace spirvify
