#include "Availability.h"

#include "spirvify-mlir/src/availability.rs.h"

#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"

using namespace mlir;

namespace spirvify {
namespace {

using Availability = RawAvailability;

rust::Vec<rust::String> namesOf(ArrayRef<spirv::Extension> extensions) {
  rust::Vec<rust::String> names;
  for (spirv::Extension extension : extensions)
    names.push_back(stringifyExtension(extension).str());
  return names;
}

rust::Vec<uint32_t> numbersOf(ArrayRef<spirv::Capability> capabilities) {
  rust::Vec<uint32_t> numbers;
  for (spirv::Capability capability : capabilities)
    numbers.push_back(static_cast<uint32_t>(capability));
  return numbers;
}

uint32_t numberOf(std::optional<spirv::Version> version) {
  return static_cast<uint32_t>(version.value_or(spirv::Version::V_1_0));
}

template <typename Enum>
Availability availabilityOf(std::optional<Enum> value) {
  Availability result{};
  if (!value)
    return result;
  result.minor_version = numberOf(spirv::getMinVersion(*value));
  if (auto extensions = spirv::getExtensions(*value))
    result.extensions = namesOf(*extensions);
  if constexpr (!std::is_same_v<Enum, spirv::Capability>)
    if (auto capabilities = spirv::getCapabilities(*value))
      result.capabilities = numbersOf(*capabilities);
  return result;
}

void append(ArrayRef<ArrayRef<spirv::Capability>> lists,
            rust::Vec<Availability> &all) {
  for (ArrayRef<spirv::Capability> choices : lists)
    all.push_back({0, 0, numbersOf(choices), {}});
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

Availability built_in_availability(uint32_t number) {
  return availabilityOf(spirv::symbolizeBuiltIn(number));
}

Availability capability_availability(uint32_t number) {
  return availabilityOf(spirv::symbolizeCapability(number));
}

Availability decoration_availability(uint32_t number) {
  return availabilityOf(spirv::symbolizeDecoration(number));
}

rust::String capability_name(uint32_t number) {
  auto capability = spirv::symbolizeCapability(number);
  return capability ? stringifyCapability(*capability).str() : "";
}

} // namespace spirvify
