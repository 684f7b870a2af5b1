#include "Handles.h"
#include "Spirv.h"
#include "spirvify-mlir/src/spirv.rs.h"

#include "mlir/Dialect/SPIRV/IR/SPIRVAttributes.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/IR/Builders.h"

using namespace mlir;

// Each SpirvKind, and the dialect's name for it.
#define SPIRV_ENUMS(ROW)                                                       \
  ROW(AddressingModel, AddressingModel)                                        \
  ROW(CooperativeMatrixLayout, CooperativeMatrixLayoutKHR)                     \
  ROW(CooperativeMatrixOperands, CooperativeMatrixOperandsKHR)                 \
  ROW(Decoration, Decoration)                                                  \
  ROW(ExecutionMode, ExecutionMode)                                            \
  ROW(ExecutionModel, ExecutionModel)                                          \
  ROW(FunctionControl, FunctionControl)                                        \
  ROW(GroupOperation, GroupOperation)                                          \
  ROW(LoopControl, LoopControl)                                                \
  ROW(MemoryAccess, MemoryAccess)                                              \
  ROW(MemoryModel, MemoryModel)                                                \
  ROW(MemorySemantics, MemorySemantics)                                        \
  ROW(PackedVectorFormat, PackedVectorFormat)                                  \
  ROW(Scope, Scope)                                                            \
  ROW(SelectionControl, SelectionControl)                                      \
  ROW(StorageClass, StorageClass)

namespace spirvify {
namespace {

MLIRContext *spirvContext(Handle context) {
  return contextWith<spirv::SPIRVDialect>(context);
}

} // namespace

Handle spirv_enum_attribute(Handle context, SpirvKind kind, uint32_t number) {
  switch (kind) {
#define MAKE(Kind, Name)                                                       \
  case SpirvKind::Kind:                                                        \
    if (auto value = spirv::symbolize##Name(number))                           \
      return wrap(spirv::Name##Attr::get(spirvContext(context), *value));      \
    break;
    SPIRV_ENUMS(MAKE)
  }
  return 0;
}

bool read_spirv_enum(Handle handle, SpirvKind kind, uint32_t &number) {
  switch (kind) {
#define READ(Kind, Name)                                                       \
  case SpirvKind::Kind:                                                        \
    if (auto attribute = attributeAs<spirv::Name##Attr>(handle))               \
      return number = static_cast<uint32_t>(attribute.getValue()), true;       \
    break;
    SPIRV_ENUMS(READ)
  }
  return false;
}

Handle entry_point_abi_attribute(Handle handle,
                                 rust::Slice<const int32_t> size) {
  MLIRContext *context = spirvContext(handle);
  auto sizes = DenseI32ArrayAttr::get(context, {size.data(), size.size()});
  return wrap(spirv::EntryPointABIAttr::get(context, sizes, {}, {}));
}

bool read_entry_point_abi(Handle handle, EntryPointAbi &abi) {
  auto attribute = attributeAs<spirv::EntryPointABIAttr>(handle);
  if (!attribute)
    return false;
  if (DenseI32ArrayAttr size = attribute.getWorkgroupSize())
    llvm::copy(size.asArrayRef(), std::back_inserter(abi.workgroup_size));
  abi.subgroup_size = attribute.getSubgroupSize().value_or(0);
  return true;
}

Handle interface_abi_attribute(Handle context, const RawInterfaceAbi &abi) {
  auto storage = abi.has_storage_class
                     ? spirv::symbolizeStorageClass(abi.storage_class)
                     : std::nullopt;
  return wrap(spirv::InterfaceVarABIAttr::get(abi.set, abi.binding, storage,
                                              spirvContext(context)));
}

bool read_interface_abi(Handle handle, RawInterfaceAbi &abi) {
  auto attribute = attributeAs<spirv::InterfaceVarABIAttr>(handle);
  if (!attribute)
    return false;
  auto storage = attribute.getStorageClass();
  abi = {attribute.getDescriptorSet(), attribute.getBinding(),
         storage.has_value(), storage ? static_cast<uint32_t>(*storage) : 0};
  return true;
}

Handle triple_attribute(Handle context, const Triple &triple) {
  SmallVector<spirv::Capability> capabilities;
  for (uint32_t number : triple.capabilities)
    capabilities.push_back(static_cast<spirv::Capability>(number));
  SmallVector<spirv::Extension> extensions;
  for (const rust::String &name : triple.extensions)
    extensions.push_back(*spirv::symbolizeExtension(unwrap(rust::Str(name))));
  auto version = static_cast<spirv::Version>(triple.minor_version);
  return wrap(spirv::VerCapExtAttr::get(version, capabilities, extensions,
                                        spirvContext(context)));
}

bool read_triple(Handle handle, Triple &triple) {
  auto attribute = attributeAs<spirv::VerCapExtAttr>(handle);
  if (!attribute)
    return false;
  triple.minor_version = static_cast<uint32_t>(attribute.getVersion());
  for (spirv::Capability capability : attribute.getCapabilities())
    triple.capabilities.push_back(static_cast<uint32_t>(capability));
  for (spirv::Extension extension : attribute.getExtensions())
    triple.extensions.push_back(stringifyExtension(extension).str());
  return true;
}

Handle target_env_attribute(Handle handle, const RawLimits &limits,
                            bool is_opencl) {
  auto triple = attributeAs<spirv::VerCapExtAttr>(handle);
  auto unlessZero = [](int size) {
    return size ? std::optional(size) : std::nullopt;
  };
  SmallVector<int32_t> size(limits.max_workgroup_size.begin(),
                            limits.max_workgroup_size.end());
  auto resources = spirv::ResourceLimitsAttr::get(
      triple.getContext(), limits.max_workgroup_bytes,
      limits.max_workgroup_invocations,
      Builder(triple.getContext()).getI32ArrayAttr(size), limits.subgroup_size,
      unlessZero(limits.subgroup_size_range[0]),
      unlessZero(limits.subgroup_size_range[1]), {}, {});
  auto api = is_opencl ? spirv::ClientAPI::OpenCL : spirv::ClientAPI::Vulkan;
  return wrap(spirv::TargetEnvAttr::get(triple, resources, api));
}

bool read_target_env(Handle handle, Triple &triple, RawLimits &limits) {
  auto attribute = attributeAs<spirv::TargetEnvAttr>(handle);
  if (!attribute)
    return false;
  spirv::ResourceLimitsAttr resources = attribute.getResourceLimits();
  limits.max_workgroup_bytes = resources.getMaxComputeSharedMemorySize();
  limits.max_workgroup_invocations =
      resources.getMaxComputeWorkgroupInvocations();
  for (auto [size, stated] : llvm::zip(limits.max_workgroup_size,
                                       resources.getMaxComputeWorkgroupSize()))
    if (auto number = dyn_cast<IntegerAttr>(stated))
      size = number.getValue().getLimitedValue(INT32_MAX);
  limits.subgroup_size = resources.getSubgroupSize();
  limits.subgroup_size_range[0] = resources.getMinSubgroupSize().value_or(0);
  limits.subgroup_size_range[1] = resources.getMaxSubgroupSize().value_or(0);
  return read_triple(wrap(attribute.getTripleAttr()), triple);
}

bool is_extension(rust::Str name) {
  return spirv::symbolizeExtension(unwrap(name)).has_value();
}

} // namespace spirvify
