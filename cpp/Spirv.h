// The SPIR-V dialect's attributes, types and serializer. An enumerant is its
// number in the specification, and a `read_` function fails on any other
// attribute.
#pragma once

#include "Bridge.h"

namespace spirvify {

enum class SpirvKind : std::uint8_t;
struct EntryPointAbi;
struct Layout;
struct RawInterfaceAbi;
struct RawLimits;
struct Triple;

// SpirvAttributes.cpp
Handle spirv_enum_attribute(Handle context, SpirvKind kind,
                            std::uint32_t number);
bool read_spirv_enum(Handle attribute, SpirvKind kind, std::uint32_t &number);
Handle
entry_point_abi_attribute(Handle context,
                          rust::Slice<const std::int32_t> workgroup_size);
bool read_entry_point_abi(Handle attribute, EntryPointAbi &abi);
Handle interface_abi_attribute(Handle context, const RawInterfaceAbi &abi);
bool read_interface_abi(Handle attribute, RawInterfaceAbi &abi);
Handle triple_attribute(Handle context, const Triple &triple);
bool read_triple(Handle attribute, Triple &triple);
Handle target_env_attribute(Handle triple, const RawLimits &limits,
                            bool is_opencl);
bool read_target_env(Handle attribute, Triple &triple, RawLimits &limits);
bool is_extension(rust::Str name);

// Spirv.cpp
Handle pointer_type(Handle pointee, std::uint32_t storage_class);
/// A length or a stride of zero stands for none.
Handle array_type(Handle element, std::uint32_t length, std::uint32_t stride);
Handle struct_type(Handles members, rust::Slice<const std::uint32_t> offsets);
Handle image_type(Handle texel, std::uint32_t dimensions);
Handle sampled_image_type(Handle image);
Handle matrix_type(Handle element, std::uint32_t rows, std::uint32_t columns,
                   std::uint32_t role);
Layout layout_of(Handle type);
Handle llvm_type_of(Handle type, rust::Str client_api);
bool serialize(Handle module, bool with_locations,
               rust::Vec<std::uint32_t> &words);

} // namespace spirvify
