#include "Spirv.h"

#include "spirvify/src/mlir/spirv.rs.h"

#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/Target/SPIRV/Serialization.h"

using namespace mlir;

namespace spirvify {
namespace {

template <typename T> T attributeAs(Handle handle) {
  return dyn_cast<T>(
      Attribute::getFromOpaquePointer(reinterpret_cast<void *>(handle)));
}

template <typename Enum>
rust::Vec<rust::String> namesOf(std::optional<ArrayRef<Enum>> values) {
  rust::Vec<rust::String> names;
  for (Enum value : values.value_or(ArrayRef<Enum>()))
    names.push_back(spirv::stringifyEnum(value).str());
  return names;
}

template <typename Enum> Availability availabilityOf(rust::Str name) {
  auto value = spirv::symbolizeEnum<Enum>({name.data(), name.size()});
  if (!value)
    return {};
  auto version = spirv::getMinVersion(*value).value_or(spirv::Version::V_1_0);
  Availability result{static_cast<uint32_t>(version),
                      {},
                      namesOf(spirv::getExtensions(*value))};
  if constexpr (!std::is_same_v<Enum, spirv::Capability>)
    result.capabilities = namesOf(spirv::getCapabilities(*value));
  return result;
}

} // namespace

bool read_entry_point_abi(Handle handle, EntryPointAbi &abi) {
  auto attribute = attributeAs<spirv::EntryPointABIAttr>(handle);
  if (!attribute)
    return false;
  if (DenseI32ArrayAttr size = attribute.getWorkgroupSize())
    llvm::copy(size.asArrayRef(), std::back_inserter(abi.workgroup_size));
  abi.subgroup_size = attribute.getSubgroupSize().value_or(0);
  return true;
}

bool read_interface_abi(Handle handle, InterfaceAbi &abi) {
  auto attribute = attributeAs<spirv::InterfaceVarABIAttr>(handle);
  if (!attribute)
    return false;
  abi.set = attribute.getDescriptorSet();
  abi.binding = attribute.getBinding();
  if (auto storage = attribute.getStorageClass())
    abi.storage_class = spirv::stringifyStorageClass(*storage).str();
  return true;
}

Availability built_in_availability(rust::Str name) {
  return availabilityOf<spirv::BuiltIn>(name);
}

Availability capability_availability(rust::Str name) {
  return availabilityOf<spirv::Capability>(name);
}

bool serialize(Handle handle, rust::Vec<uint32_t> &words) {
  auto module =
      dyn_cast<spirv::ModuleOp>(reinterpret_cast<Operation *>(handle));
  SmallVector<uint32_t, 0> binary;
  if (!module || failed(spirv::serialize(module, binary)))
    return false;
  llvm::copy(binary, std::back_inserter(words));
  return true;
}

} // namespace spirvify
