// Handles cross the bridge as the addresses that MLIR's C API wraps.
#pragma once

#include "Bridge.h"

#include "mlir/IR/Operation.h"

namespace spirvify {

template <typename T> T *pointer(Handle handle) {
  return reinterpret_cast<T *>(handle);
}

template <typename T> T unwrap(Handle handle) {
  return T::getFromOpaquePointer(pointer<void>(handle));
}

template <typename T> Handle wrap(T object) {
  return reinterpret_cast<Handle>(object.getAsOpaquePointer());
}

template <typename T> llvm::ArrayRef<T> unwrapAll(Handles handles) {
  static_assert(sizeof(T) == sizeof(Handle));
  return {reinterpret_cast<const T *>(handles.data()), handles.size()};
}

inline llvm::StringRef unwrap(rust::Str text) {
  return {text.data(), text.size()};
}

/// Null if the attribute is of another kind.
template <typename T> T attributeAs(Handle handle) {
  return llvm::dyn_cast<T>(unwrap<mlir::Attribute>(handle));
}

/// MLIR makes a dialect's attributes without looking whether it is loaded.
template <typename Dialect> mlir::MLIRContext *contextWith(Handle handle) {
  auto *context = pointer<mlir::MLIRContext>(handle);
  context->getOrLoadDialect<Dialect>();
  return context;
}

} // namespace spirvify
