// What MLIR's C API lacks for reading and building IR.
#pragma once

#include "rust/cxx.h"

#include <cstddef>
#include <cstdint>

namespace spirvify {

using Handle = std::size_t;
using Handles = rust::Slice<const Handle>;

Handle lookup_op_name(Handle context, rust::Str name, bool must_be_registered);
Handle op_name_of(Handle op);
Handle attribute_dictionary(Handle op);
Handle create_op(Handle name, Handle location, Handles operands, Handles types,
                 Handle attributes, Handles successors, std::size_t regions,
                 Handle block, Handle before);
bool fold_to_constants(Handle op, Handles operands,
                       rust::Slice<Handle> results);
bool read_constant_words(Handle attribute, rust::Vec<std::uint64_t> &words);
Handle constant_from_words(Handle type, rust::Slice<const std::uint64_t> words);
rust::Vec<rust::String> registered_op_names(Handle context, rust::Str dialect);

bool is_isolated_from_above(Handle op);
/// Destroys ops that are in no block, apart from those that other IR uses.
void destroy_ops(Handles ops);
/// The task is also told whether it runs on the calling thread.
void run_in_parallel(Handle context, std::size_t count,
                     rust::Fn<void(Handle, std::size_t, bool)> task,
                     Handle data);

} // namespace spirvify
