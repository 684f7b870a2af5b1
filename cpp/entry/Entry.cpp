// The two ways into libspirvify.so: mlir-opt's --load-pass-plugin, and the
// preload by which spirvify-opt makes the passes ordinary flags.

#include "mlir/Tools/Plugins/PassPlugin.h"
#include "llvm/Config/llvm-config.h"

#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <string>
#include <string_view>

/// Defined in src/plugin.rs.
extern "C" void spirvify_register_passes();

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
  spirvify_register_passes();
}

/// Removes the first entry of a search list that passes the test. Returns
/// whether there was one.
bool dropEntry(const char *variable, bool (*isOurs)(std::string_view)) {
  const char *value = std::getenv(variable);
  std::string list = value ? std::string(value) + ":" : "";
  for (size_t start = 0, end; start < list.size(); start = end + 1) {
    end = list.find(':', start);
    if (!isOurs(std::string_view(list).substr(start, end - start)))
      continue;
    list.erase(start, end + 1 - start);
    if (list.empty())
      unsetenv(variable);
    else
      setenv(variable, list.substr(0, list.size() - 1).c_str(),
             /*overwrite=*/1);
    return true;
  }
  return false;
}

/// mlir-opt builds its flags before it loads plugins, so a preloaded plugin has
/// to register before `main`.
__attribute__((constructor)) void registerIfPreloaded() {
  // Programs that the host starts must not inherit the plugin. A tool such as
  // valgrind puts its own libraries in front of it.
  if (!dropEntry("LD_PRELOAD", [](std::string_view name) {
        return name == "libspirvify.so";
      }))
    return;
  dropEntry("LD_LIBRARY_PATH", [](std::string_view) { return true; });
  registerWithHost();
}

} // namespace

extern "C" mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "spirvify", SPIRVIFY_VERSION,
          registerWithHost};
}
