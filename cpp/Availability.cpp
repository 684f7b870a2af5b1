#include "Availability.h"

#include "spirvify/src/mlir/availability.rs.h"

#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"

using namespace mlir;

namespace spirvify {
namespace {

template <typename Enum>
rust::Vec<rust::String> namesOf(ArrayRef<Enum> values) {
  rust::Vec<rust::String> names;
  for (Enum value : values)
    names.push_back(spirv::stringifyEnum(value).str());
  return names;
}

template <typename Enum>
rust::Vec<rust::String> namesOf(std::optional<ArrayRef<Enum>> values) {
  return namesOf(values.value_or(ArrayRef<Enum>()));
}

uint32_t numberOf(std::optional<spirv::Version> version) {
  return static_cast<uint32_t>(version.value_or(spirv::Version::V_1_0));
}

template <typename Enum> Availability availabilityOf(rust::Str name) {
  Availability result{};
  auto value = spirv::symbolizeEnum<Enum>({name.data(), name.size()});
  if (!value)
    return result;
  result.minor_version = numberOf(spirv::getMinVersion(*value));
  result.extensions = namesOf(spirv::getExtensions(*value));
  if constexpr (!std::is_same_v<Enum, spirv::Capability>)
    result.capabilities = namesOf(spirv::getCapabilities(*value));
  return result;
}

void append(ArrayRef<ArrayRef<spirv::Capability>> lists,
            rust::Vec<Availability> &all) {
  for (ArrayRef<spirv::Capability> choices : lists)
    all.push_back({0, 0, namesOf(choices), {}});
}

void append(ArrayRef<ArrayRef<spirv::Extension>> lists,
            rust::Vec<Availability> &all) {
  for (ArrayRef<spirv::Extension> choices : lists)
    all.push_back({0, 0, {}, namesOf(choices)});
}

} // namespace

rust::Vec<Availability> op_availability(Handle handle) {
  auto *op = reinterpret_cast<Operation *>(handle);
  rust::Vec<Availability> all;
  if (auto query = dyn_cast<spirv::QueryMinVersionInterface>(op))
    all.push_back({numberOf(query.getMinVersion()), 0, {}, {}});
  if (auto query = dyn_cast<spirv::QueryMaxVersionInterface>(op))
    all.push_back({0, numberOf(query.getMaxVersion()), {}, {}});
  if (auto query = dyn_cast<spirv::QueryCapabilityInterface>(op))
    append(query.getCapabilities(), all);
  if (auto query = dyn_cast<spirv::QueryExtensionInterface>(op))
    append(query.getExtensions(), all);
  return all;
}

rust::Vec<Availability> type_availability(Handle handle) {
  rust::Vec<Availability> all;
  auto type = dyn_cast<spirv::SPIRVType>(
      Type::getFromOpaquePointer(reinterpret_cast<void *>(handle)));
  if (!type)
    return all;
  SmallVector<ArrayRef<spirv::Capability>> capabilities;
  SmallVector<ArrayRef<spirv::Extension>> extensions;
  type.getCapabilities(capabilities);
  type.getExtensions(extensions);
  append(capabilities, all);
  append(extensions, all);
  return all;
}

Availability built_in_availability(rust::Str name) {
  return availabilityOf<spirv::BuiltIn>(name);
}

Availability capability_availability(rust::Str name) {
  return availabilityOf<spirv::Capability>(name);
}

Availability decoration_availability(rust::Str name) {
  return availabilityOf<spirv::Decoration>(name);
}

bool is_feature(rust::Str name) {
  StringRef text(name.data(), name.size());
  return spirv::symbolizeCapability(text) || spirv::symbolizeExtension(text);
}

rust::Vec<rust::String> implied_capabilities(rust::Str name) {
  auto value = spirv::symbolizeCapability({name.data(), name.size()});
  if (!value)
    return {};
  return namesOf(ArrayRef(spirv::getRecursiveImpliedCapabilities(*value)));
}

rust::Vec<rust::String> implied_extensions(uint32_t minor_version) {
  auto version = spirv::symbolizeVersion(minor_version);
  if (!version)
    return {};
  return namesOf(spirv::getImpliedExtensions(*version));
}

} // namespace spirvify
