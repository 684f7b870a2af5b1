#include "Handles.h"

#include "spirvify-mlir/src/bridge.rs.h"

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

/// Erases what is inside an op and unused, last first, so that one walk is
/// enough for most code. Returns whether nothing is left that could be used.
bool eraseUnusedIn(Operation &op) {
  bool isUnused = op.use_empty();
  for (Region &region : op.getRegions()) {
    for (Block &block : llvm::reverse(region))
      for (Operation &inner : llvm::make_early_inc_range(llvm::reverse(block)))
        if (eraseUnusedIn(inner))
          inner.erase();
    for (Block &block : region)
      isUnused &= block.empty() && block.use_empty() &&
                  llvm::all_of(block.getArguments(), [](Value argument) {
                    return argument.use_empty();
                  });
  }
  return isUnused;
}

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

Handle lookup_op_name(Handle handle, rust::Str name, bool must_be_registered) {
  OperationName found(unwrap(name), pointer<MLIRContext>(handle));
  return found.isRegistered() || !must_be_registered ? wrap(found) : 0;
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

bool is_isolated_from_above(Handle op) {
  return pointer<Operation>(op)->hasTrait<OpTrait::IsIsolatedFromAbove>();
}

void destroy_ops(Handles ops) {
  SmallVector<Operation *> used;
  for (Operation *op : unwrapAll<Operation *>(ops)) {
    if (eraseUnusedIn(*op))
      op->destroy();
    else
      used.push_back(op);
  }
  // What is still used once these no longer use each other is used by live IR.
  for (Operation *op : used)
    op->dropAllReferences();
  for (Operation *op : used)
    if (eraseUnusedIn(*op))
      op->destroy();
}

void run_in_parallel(Handle context, size_t count,
                     rust::Fn<void(Handle, size_t, bool)> task, Handle data) {
  // Unlike mlir::parallelFor, this has the caller work too: its heap is where
  // the input's memory is freed, so it needs no new pages.
  std::atomic<size_t> next = 0;
  auto work = [&](bool isCaller) {
    for (size_t index; (index = next++) < count;)
      task(data, index, isCaller);
  };
  MLIRContext *owner = pointer<MLIRContext>(context);
  if (!owner->isMultithreadingEnabled() || count < 2)
    return work(true);
  llvm::ThreadPoolTaskGroup helpers(owner->getThreadPool());
  for (size_t i = 1; i < std::min<size_t>(owner->getNumThreads(), count); ++i)
    helpers.async([&] { work(false); });
  work(true);
  helpers.wait();
}

} // namespace spirvify
