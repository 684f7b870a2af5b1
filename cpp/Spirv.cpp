#include "Spirv.h"

#include "spirvify/src/mlir/spirv.rs.h"

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/SPIRVToLLVM/SPIRVToLLVM.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/Target/SPIRV/Serialization.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace spirvify {
namespace {

template <typename T> T attributeAs(Handle handle) {
  return dyn_cast<T>(
      Attribute::getFromOpaquePointer(reinterpret_cast<void *>(handle)));
}

Type typeOf(Handle handle) {
  return Type::getFromOpaquePointer(reinterpret_cast<void *>(handle));
}

Handle handleOf(Type type) {
  return reinterpret_cast<Handle>(type.getAsOpaquePointer());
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

Layout layout_of(Handle handle) {
  Layout layout{};
  TypeSwitch<Type>(typeOf(handle))
      .Case([&](spirv::PointerType pointer) {
        layout.members.push_back(handleOf(pointer.getPointeeType()));
      })
      .Case<spirv::ArrayType, spirv::RuntimeArrayType>([&](auto array) {
        layout.members.push_back(handleOf(array.getElementType()));
        layout.stride = array.getArrayStride();
      })
      .Case([&](spirv::StructType members) {
        layout.is_struct = true;
        for (auto [i, member] : llvm::enumerate(members.getElementTypes())) {
          layout.members.push_back(handleOf(member));
          if (members.hasOffset())
            layout.offsets.push_back(members.getMemberOffset(i));
        }
      });
  return layout;
}

Handle llvm_type_of(Handle handle, rust::Str client) {
  Type type = typeOf(handle);
  LLVMTypeConverter converter(type.getContext());
  auto api = spirv::symbolizeClientAPI({client.data(), client.size()});
  populateSPIRVToLLVMTypeConversion(converter,
                                    api.value_or(spirv::ClientAPI::Unknown));
  return handleOf(converter.convertType(type));
}

bool serialize(Handle handle, bool with_locations, rust::Vec<uint32_t> &words) {
  auto module =
      dyn_cast<spirv::ModuleOp>(reinterpret_cast<Operation *>(handle));
  SmallVector<uint32_t, 0> binary;
  spirv::SerializationOptions options;
  options.emitDebugInfo = with_locations;
  if (!module || failed(spirv::serialize(module, binary, options)))
    return false;
  llvm::copy(binary, std::back_inserter(words));
  return true;
}

} // namespace spirvify
