#include "Context.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/SourceMgr.h"

namespace spirvify {
namespace {

class RenderedSources final : public Sources {
public:
  explicit RenderedSources(mlir::MLIRContext *context)
      : context(context), handler(files, context, stream) {
    context->printOpOnDiagnostic(false);
  }

  Handle parse(rust::Str name,
               rust::Slice<const uint8_t> bytes) const override {
    llvm::StringRef path(name.data(), name.size());
    auto copy = llvm::MemoryBuffer::getMemBufferCopy(
        {reinterpret_cast<const char *>(bytes.data()), bytes.size()}, path);
    llvm::StringRef text = copy->getBuffer();
    files.AddNewSourceBuffer(std::move(copy), {});
    auto module = mlir::parseSourceString<mlir::ModuleOp>(text, context, path);
    return reinterpret_cast<Handle>(module.release().getOperation());
  }

  rust::String take_diagnostics() const override {
    return rust::String::lossy(std::exchange(rendered, {}));
  }

private:
  mlir::MLIRContext *context;
  mutable llvm::SourceMgr files;
  mutable std::string rendered;
  llvm::raw_string_ostream stream{rendered};
  mlir::SourceMgrDiagnosticHandler handler;
};

} // namespace

std::unique_ptr<Sources> attach_sources(Handle context) {
  return std::make_unique<RenderedSources>(
      reinterpret_cast<mlir::MLIRContext *>(context));
}

} // namespace spirvify
