// One MLIR pass class that stands for any row of the table in src/plugin.rs.

#include "Plugin.h"

#include "spirvify-mlir/src/pass.rs.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

#include <deque>
#include <mutex>

namespace spirvify {
namespace {

llvm::StringRef view(const rust::String &text) {
  return {text.data(), text.size()};
}

class RustPass final : public mlir::OperationPass<> {
public:
  RustPass(size_t row, mlir::TypeID id)
      : OperationPass(id), row(row), spec(pass_spec(row)) {
    for (const OptionSpec &option : spec.options)
      declare(option);
  }

  llvm::StringRef getName() const override { return view(spec.name); }
  llvm::StringRef getArgument() const override { return view(spec.name); }
  llvm::StringRef getDescription() const override {
    return view(spec.description);
  }

  void getDependentDialects(mlir::DialectRegistry &registry) const override {
    insert_dependent_dialects(row, reinterpret_cast<size_t>(&registry));
  }

  void runOnOperation() override {
    rust::Vec<OptionValue> values;
    for (const auto &flag : flags)
      values.push_back({flag.ArgStr.str(), flag ? "true" : "false"});
    for (const auto &text : texts)
      values.push_back({text.ArgStr.str(), rust::String::lossy(text)});
    auto operation = reinterpret_cast<size_t>(getOperation());
    if (!run_pass(row, operation, std::move(values)))
      signalPassFailure();
  }

private:
  /// MLIR copies the options' values afterwards.
  std::unique_ptr<mlir::Pass> clonePass() const override {
    return std::make_unique<RustPass>(row, getTypeID());
  }

  void declare(const OptionSpec &option) {
    llvm::StringRef name = view(option.name);
    llvm::StringRef initial = view(option.default_value);
    llvm::cl::desc description(view(option.description));
    if (initial == "true" || initial == "false")
      flags.emplace_back(*this, name, description,
                         llvm::cl::init(initial == "true"));
    else
      texts.emplace_back(*this, name, description,
                         llvm::cl::init(initial.str()));
  }

  size_t row;
  PassSpec spec;
  // Deques, because the base class keeps pointers to the options.
  std::deque<Option<bool>> flags;
  std::deque<Option<std::string>> texts;
};

/// Trait ids are spelled by the compiler. If the shim's and MLIR's compilers
/// disagree, every `hasTrait` is silently false.
bool traitsMatchHost() {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  return mlir::OperationName(mlir::ModuleOp::getOperationName(), &context)
      .hasTrait<mlir::OpTrait::SymbolTable>();
}

void registerTable() {
  if (!traitsMatchHost()) {
    llvm::errs() << "error: spirvify and MLIR were built by different "
                    "compilers; rebuild spirvify with the one that built "
                    "MLIR\n";
    std::_Exit(EXIT_FAILURE);
  }
  static mlir::TypeIDAllocator ids;
  for (size_t row = 0; row < pass_count(); ++row)
    mlir::registerPass([row, id = ids.allocate()] {
      return std::make_unique<RustPass>(row, id);
    });
}

} // namespace

void register_table() noexcept {
  static std::once_flag once;
  std::call_once(once, registerTable);
}

} // namespace spirvify
