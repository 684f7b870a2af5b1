#include "Spirv.h"
#include "Handles.h"

#include "spirvify-mlir/src/spirv.rs.h"

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/SPIRVToLLVM/SPIRVToLLVM.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/Target/SPIRV/Serialization.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace spirvify {
Handle pointer_type(Handle pointee, uint32_t storage_class) {
  auto storage = spirv::symbolizeStorageClass(storage_class);
  return storage
             ? wrap(spirv::PointerType::get(unwrap<Type>(pointee), *storage))
             : 0;
}

Handle array_type(Handle handle, uint32_t length, uint32_t stride) {
  Type element = unwrap<Type>(handle);
  return length ? wrap(spirv::ArrayType::get(element, length, stride))
                : wrap(spirv::RuntimeArrayType::get(element, stride));
}

Handle struct_type(Handles members, rust::Slice<const uint32_t> offsets) {
  return wrap(spirv::StructType::get(unwrapAll<Type>(members),
                                     {offsets.data(), offsets.size()}));
}

Handle image_type(Handle texel, uint32_t dimensions) {
  return wrap(spirv::ImageType::get(
      unwrap<Type>(texel), static_cast<spirv::Dim>(dimensions - 1),
      spirv::ImageDepthInfo::DepthUnknown, spirv::ImageArrayedInfo::NonArrayed,
      spirv::ImageSamplingInfo::SingleSampled,
      spirv::ImageSamplerUseInfo::NeedSampler));
}

Handle sampled_image_type(Handle image) {
  return wrap(spirv::SampledImageType::get(unwrap<Type>(image)));
}

Handle matrix_type(Handle element, uint32_t rows, uint32_t columns,
                   uint32_t role) {
  return wrap(spirv::CooperativeMatrixType::get(
      unwrap<Type>(element), rows, columns, spirv::Scope::Subgroup,
      static_cast<spirv::CooperativeMatrixUseKHR>(role)));
}

Layout layout_of(Handle handle) {
  Layout layout{};
  TypeSwitch<Type>(unwrap<Type>(handle))
      .Case([&](spirv::PointerType pointer) {
        layout.is_pointer = true;
        layout.storage_class = static_cast<uint32_t>(pointer.getStorageClass());
        layout.members.push_back(wrap(pointer.getPointeeType()));
      })
      .Case<spirv::ArrayType, spirv::RuntimeArrayType>([&](auto array) {
        layout.members.push_back(wrap(array.getElementType()));
        layout.stride = array.getArrayStride();
        if (auto sized = dyn_cast<spirv::ArrayType>(Type(array)))
          layout.length = sized.getNumElements();
      })
      .Case([&](spirv::StructType members) {
        layout.is_struct = true;
        for (auto [i, member] : llvm::enumerate(members.getElementTypes())) {
          layout.members.push_back(wrap(member));
          if (members.hasOffset())
            layout.offsets.push_back(members.getMemberOffset(i));
        }
      });
  return layout;
}

Handle llvm_type_of(Handle handle, rust::Str client) {
  Type type = unwrap<Type>(handle);
  LLVMTypeConverter converter(type.getContext());
  auto api = spirv::symbolizeClientAPI({client.data(), client.size()});
  populateSPIRVToLLVMTypeConversion(converter,
                                    api.value_or(spirv::ClientAPI::Unknown));
  return wrap(converter.convertType(type));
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
