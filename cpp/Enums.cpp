#include "Enums.h"
#include "Handles.h"
#include "spirvify-mlir/src/enums.rs.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Index/IR/IndexAttrs.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace spirvify {
namespace {

template <typename Dialect, typename Attr, typename Enum>
Handle attributeFor(Handle context, std::optional<Enum> value) {
  return value ? wrap(Attr::get(contextWith<Dialect>(context), *value)) : 0;
}

} // namespace

rust::String enum_case_of(Handle handle) {
  return TypeSwitch<Attribute, StringRef>(unwrap<Attribute>(handle))
      .Case<gpu::AddressSpaceAttr, gpu::AllReduceOperationAttr,
            gpu::DimensionAttr, gpu::MMAElementwiseOpAttr, gpu::ShuffleModeAttr,
            index::IndexCmpPredicateAttr, vector::CombiningKindAttr>(
          [](auto attribute) { return stringifyEnum(attribute.getValue()); })
      .Case([](LLVM::LinkageAttr attribute) {
        return stringifyEnum(attribute.getLinkage());
      })
      .Default(StringRef())
      .str();
}

Handle enum_attribute(Handle context, Enumeration enumeration, rust::Str text) {
  StringRef name = unwrap(text);
  switch (enumeration) {
  case Enumeration::GpuDimension:
    return attributeFor<gpu::GPUDialect, gpu::DimensionAttr>(
        context, gpu::symbolizeDimension(name));
  case Enumeration::GpuAllReduceOperation:
    return attributeFor<gpu::GPUDialect, gpu::AllReduceOperationAttr>(
        context, gpu::symbolizeAllReduceOperation(name));
  case Enumeration::VectorCombiningKind:
    return attributeFor<vector::VectorDialect, vector::CombiningKindAttr>(
        context, vector::symbolizeCombiningKind(name));
  case Enumeration::LlvmLinkage:
    return attributeFor<LLVM::LLVMDialect, LLVM::LinkageAttr>(
        context, LLVM::linkage::symbolizeLinkage(name));
  }
  return 0;
}

uint32_t fast_math_of(Handle handle) {
  auto flags = attributeAs<arith::FastMathFlagsAttr>(handle);
  return flags ? static_cast<uint32_t>(flags.getValue()) : 0;
}

Handle fast_math_attribute(Handle context, uint32_t bits) {
  return attributeFor<arith::ArithDialect, arith::FastMathFlagsAttr>(
      context, arith::symbolizeFastMathFlags(bits));
}

Handle first_object_handler(Handle context) {
  return wrap(gpu::SelectObjectAttr::get(contextWith<gpu::GPUDialect>(context),
                                         nullptr));
}

RawMatrix mma_matrix_of(Handle handle) {
  auto matrix = dyn_cast<gpu::MMAMatrixType>(unwrap<Type>(handle));
  if (!matrix)
    return {};
  return {static_cast<uint32_t>(matrix.getShape()[0]),
          static_cast<uint32_t>(matrix.getShape()[1]),
          wrap(matrix.getElementType()), matrix.getOperand().str()};
}

} // namespace spirvify
