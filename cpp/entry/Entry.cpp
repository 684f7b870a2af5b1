// The two ways into libspirvify.so: mlir-opt's --load-pass-plugin, and the
// preload by which spirvify-opt makes the passes ordinary flags.

#include "../Plugin.h"

#include "mlir/Tools/Plugins/PassPlugin.h"
#include "llvm/Config/llvm-config.h"

#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <string>
#include <string_view>

namespace {

/// Touches nothing of MLIR, whose ABI changes with each minor version.
void exitUnlessHostMatches() {
  unsigned major = 0, minor = 0, patch = 0;
  using GetVersion = void (*)(unsigned *, unsigned *, unsigned *);
  // The host's libraries come before ours in the global lookup order.
  if (void *symbol = dlsym(RTLD_DEFAULT, "LLVMGetVersion"))
    reinterpret_cast<GetVersion>(symbol)(&major, &minor, &patch);
  if (major == LLVM_VERSION_MAJOR && minor == LLVM_VERSION_MINOR)
    return;
  std::fprintf(stderr,
               "error: spirvify was built for MLIR %d.%d, but this program "
               "uses %u.%u.%u\n",
               LLVM_VERSION_MAJOR, LLVM_VERSION_MINOR, major, minor, patch);
  std::_Exit(EXIT_FAILURE);
}

void registerWithHost() {
  exitUnlessHostMatches();
  spirvify::registerPasses();
}

/// Removes the entry that spirvify-opt put in front of a search list.
void dropFirstEntry(const char *variable) {
  const char *value = std::getenv(variable);
  std::string list = value ? value : "";
  size_t separator = list.find(':');
  if (separator == std::string::npos)
    unsetenv(variable);
  else
    setenv(variable, list.c_str() + separator + 1, /*overwrite=*/1);
}

/// mlir-opt builds its flags before it loads plugins, so a preloaded plugin has
/// to register before `main`.
__attribute__((constructor)) void registerIfPreloaded() {
  const char *preload = std::getenv("LD_PRELOAD");
  // A tool such as valgrind puts its own libraries in front.
  std::string list = ":" + std::string(preload ? preload : "") + ":";
  std::string_view entry = ":libspirvify.so";
  size_t position = list.find(std::string(entry) + ":");
  if (position == std::string::npos)
    return;
  // Programs that the host starts must not inherit the plugin.
  list.erase(position, entry.size());
  if (list == ":")
    unsetenv("LD_PRELOAD");
  else
    setenv("LD_PRELOAD", list.substr(1, list.size() - 2).c_str(),
           /*overwrite=*/1);
  dropFirstEntry("LD_LIBRARY_PATH");
  registerWithHost();
}

} // namespace

extern "C" mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "spirvify", SPIRVIFY_VERSION,
          registerWithHost};
}
