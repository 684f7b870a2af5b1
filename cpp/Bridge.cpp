#include "Bridge.h"

#include "spirvify/src/mlir/bridge.rs.h"

#include "mlir/Dialect/SPIRV/IR/SPIRVAttributes.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVEnums.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/Operation.h"
#include "llvm/Support/ThreadPool.h"

#include <atomic>

using namespace mlir;

namespace spirvify {
namespace {

template <typename T> T *pointer(Handle handle) {
  return reinterpret_cast<T *>(handle);
}

template <typename T> T unwrap(Handle handle) {
  return T::getFromOpaquePointer(pointer<void>(handle));
}

template <typename T> Handle wrap(T object) {
  return reinterpret_cast<Handle>(object.getAsOpaquePointer());
}

template <typename T> ArrayRef<T> unwrapAll(Handles handles) {
  static_assert(sizeof(T) == sizeof(Handle));
  return {reinterpret_cast<const T *>(handles.data()), handles.size()};
}

StringRef unwrap(rust::Str text) { return {text.data(), text.size()}; }

void append(const APInt &bits, rust::Vec<uint64_t> &words) {
  for (unsigned i = 0; i < bits.getNumWords(); ++i)
    words.push_back(bits.getRawData()[i]);
}

void append(const APFloat &value, rust::Vec<uint64_t> &words) {
  append(value.bitcastToAPInt(), words);
}

template <typename T>
void append(const std::complex<T> &value, rust::Vec<uint64_t> &words) {
  append(value.real(), words);
  append(value.imag(), words);
}

template <typename T>
bool appendElements(DenseElementsAttr dense, rust::Vec<uint64_t> &words) {
  auto values = dense.tryGetValues<T>();
  if (failed(values))
    return false;
  for (T value : *values) {
    append(value, words);
    if (dense.isSplat())
      break;
  }
  return true;
}

/// Null when the blob was elided or does not fit the type.
DenseElementsAttr loadResource(DenseResourceElementsAttr resource) {
  ArrayRef<char> data = resource.getData();
  ShapedType type = resource.getType();
  if (type.getElementType().isInteger(1) &&
      static_cast<int64_t>(data.size()) == type.getNumElements())
    return DenseElementsAttr::get(
        type, llvm::map_to_vector(data, [](char byte) { return byte != 0; }));
  bool splat = false;
  if (!DenseElementsAttr::isValidRawBuffer(type, data, splat))
    return {};
  return DenseElementsAttr::getFromRawBuffer(type, data);
}

} // namespace

Handle lookup_op_name(Handle context, rust::Str name) {
  auto found = RegisteredOperationName::lookup(unwrap(name),
                                               pointer<MLIRContext>(context));
  return found ? wrap(*found) : 0;
}

Handle op_name_of(Handle op) { return wrap(pointer<Operation>(op)->getName()); }

Handle attribute_dictionary(Handle op) {
  return wrap(pointer<Operation>(op)->getAttrDictionary());
}

Handle create_op(Handle name, Handle location, Handles operands, Handles types,
                 Handle attributes, Handles successors, size_t regions,
                 Handle block, Handle before) {
  Operation *op =
      Operation::create(unwrap<Location>(location), unwrap<OperationName>(name),
                        unwrapAll<Type>(types), unwrapAll<Value>(operands),
                        cast<DictionaryAttr>(unwrap<Attribute>(attributes)),
                        nullptr, unwrapAll<Block *>(successors), regions);
  if (Block *parent = pointer<Block>(block))
    parent->getOperations().insert(
        before ? pointer<Operation>(before)->getIterator() : parent->end(), op);
  return reinterpret_cast<Handle>(op);
}

bool fold_to_constants(Handle op, Handles operands,
                       rust::Slice<Handle> results) {
  SmallVector<OpFoldResult, 2> folded;
  if (failed(pointer<Operation>(op)->fold(unwrapAll<Attribute>(operands),
                                          folded)) ||
      folded.size() != results.size())
    return false;
  for (auto [index, result] : llvm::enumerate(folded)) {
    // Poison is not typed, and is left to the op's own lowering.
    auto constant = dyn_cast_if_present<TypedAttr>(dyn_cast<Attribute>(result));
    if (!constant)
      return false;
    results[index] = wrap(constant);
  }
  return true;
}

bool read_constant_words(Handle handle, rust::Vec<uint64_t> &words) {
  Attribute attribute = unwrap<Attribute>(handle);
  if (auto integer = dyn_cast<IntegerAttr>(attribute))
    return append(integer.getValue(), words), true;
  if (auto real = dyn_cast<FloatAttr>(attribute))
    return append(real.getValue(), words), true;
  if (auto parts = dyn_cast<ArrayAttr>(attribute))
    return llvm::all_of(parts, [&](Attribute part) {
      return read_constant_words(wrap(part), words);
    });
  auto dense = dyn_cast<DenseElementsAttr>(attribute);
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(attribute))
    dense = loadResource(resource);
  return dense && (appendElements<APInt>(dense, words) ||
                   appendElements<APFloat>(dense, words) ||
                   appendElements<std::complex<APInt>>(dense, words) ||
                   appendElements<std::complex<APFloat>>(dense, words));
}

Handle constant_from_words(Handle handle, rust::Slice<const uint64_t> words) {
  Type type = unwrap<Type>(handle);
  auto shaped = dyn_cast<ShapedType>(type);
  Type element = shaped ? shaped.getElementType() : type;
  unsigned width = element.isIndex() ? IndexType::kInternalStorageBitWidth
                                     : element.getIntOrFloatBitWidth();
  size_t step = APInt::getNumWords(width);
  SmallVector<APInt, 4> bits;
  for (size_t at = 0; at + step <= words.size(); at += step)
    bits.emplace_back(width, ArrayRef(words.data() + at, step));

  auto real = dyn_cast<FloatType>(element);
  if (!real)
    return shaped ? wrap(DenseElementsAttr::get(shaped, bits))
                  : wrap(IntegerAttr::get(type, bits.front()));
  auto values = llvm::map_to_vector<4>(bits, [&](const APInt &lane) {
    return APFloat(real.getFloatSemantics(), lane);
  });
  return shaped ? wrap(DenseElementsAttr::get(shaped, values))
                : wrap(FloatAttr::get(type, values.front()));
}

rust::Vec<rust::String> registered_op_names(Handle handle, rust::Str dialect) {
  MLIRContext *context = pointer<MLIRContext>(handle);
  context->getOrLoadDialect(unwrap(dialect));
  rust::Vec<rust::String> names;
  for (RegisteredOperationName name : context->getRegisteredOperations())
    if (name.getDialectNamespace() == unwrap(dialect))
      names.push_back(name.getStringRef().str());
  return names;
}

void run_in_parallel(Handle context, size_t count,
                     rust::Fn<void(Handle, size_t)> task, Handle data) {
  // Unlike mlir::parallelFor, this has the caller work too: its heap is where
  // the input's memory is freed, so it needs no new pages.
  std::atomic<size_t> next = 0;
  auto work = [&] {
    for (size_t index; (index = next++) < count;)
      task(data, index);
  };
  MLIRContext *owner = pointer<MLIRContext>(context);
  if (!owner->isMultithreadingEnabled() || count < 2)
    return work();
  llvm::ThreadPoolTaskGroup helpers(owner->getThreadPool());
  for (size_t i = 1; i < std::min<size_t>(owner->getNumThreads(), count); ++i)
    helpers.async(work);
  work();
  helpers.wait();
}

bool read_target_env(Handle attribute, TargetFacts &facts) {
  auto env = dyn_cast<spirv::TargetEnvAttr>(unwrap<Attribute>(attribute));
  if (!env)
    return false;
  facts.minor_version = static_cast<uint32_t>(env.getVersion());
  for (spirv::Capability listed : env.getCapabilities()) {
    facts.features.push_back(stringifyCapability(listed).str());
    for (spirv::Capability implied : getRecursiveImpliedCapabilities(listed))
      facts.features.push_back(stringifyCapability(implied).str());
  }
  for (spirv::Extension listed : env.getExtensions())
    facts.features.push_back(stringifyExtension(listed).str());
  for (spirv::Extension implied : getImpliedExtensions(env.getVersion()))
    facts.features.push_back(stringifyExtension(implied).str());
  spirv::ResourceLimitsAttr limits = env.getResourceLimits();
  facts.subgroup_size = limits.getSubgroupSize();
  facts.max_workgroup_bytes = limits.getMaxComputeSharedMemorySize();
  facts.max_workgroup_invocations = limits.getMaxComputeWorkgroupInvocations();
  return true;
}

} // namespace spirvify
