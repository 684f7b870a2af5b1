// The enumerations of the source dialects and of LLVM's, and !gpu.mma_matrix.
#pragma once

#include "Bridge.h"

namespace spirvify {

enum class Enumeration : std::uint8_t;
struct RawMatrix;

rust::String enum_case_of(Handle attribute);
Handle enum_attribute(Handle context, Enumeration enumeration, rust::Str name);
std::uint32_t fast_math_of(Handle attribute);
Handle fast_math_attribute(Handle context, std::uint32_t bits);
Handle first_object_handler(Handle context);
RawMatrix mma_matrix_of(Handle type);

} // namespace spirvify
