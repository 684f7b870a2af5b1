# Runs cargo, links its static library into the plugin, and gathers the results
# in the build folder's lib/ and bin/.
cmake_minimum_required(VERSION 3.21)
project(spirvify VERSION 0.1.0 LANGUAGES C CXX)

set(SPIRVIFY_PROFILE release CACHE STRING "The cargo profile: release or dev")

find_package(MLIR REQUIRED CONFIG)
find_program(CARGO cargo REQUIRED)
include(cpp/MlirCApi.cmake)

# Shared with plain `cargo` commands, so that nothing is compiled twice.
set(cargo_target "${PROJECT_SOURCE_DIR}/target")
string(REPLACE dev debug profile_folder "${SPIRVIFY_PROFILE}")
set(cargo_output "${cargo_target}/${profile_folder}")
set(tools spirvify spirvify-opencl spirvify-opt spirvify-run)
list(TRANSFORM tools PREPEND "${cargo_output}/" OUTPUT_VARIABLE built_tools)

add_custom_target(cargo ALL
  COMMAND "${CMAKE_COMMAND}" -E env "MLIR_SYS_220_PREFIX=${LLVM_INSTALL_PREFIX}"
          "${CARGO}" build --profile "${SPIRVIFY_PROFILE}" --target-dir "${cargo_target}"
  COMMAND "${CMAKE_COMMAND}" -E make_directory "${PROJECT_BINARY_DIR}/bin"
  COMMAND "${CMAKE_COMMAND}" -E copy_if_different ${built_tools} "${PROJECT_BINARY_DIR}/bin"
  COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${cargo_output}/libspirvify_runtime.so"
          "${PROJECT_BINARY_DIR}/lib/libspirvify_runtime.so"
  BYPRODUCTS "${cargo_output}/libspirvify_plugin.a"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  USES_TERMINAL VERBATIM)

# A cdylib cannot narrow its exports, so the plugin is linked here.
add_library(spirvify MODULE cpp/entry/Entry.cpp)
add_dependencies(spirvify cargo)
set_target_properties(spirvify PROPERTIES
  CXX_STANDARD 17
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib"
  LINK_DEPENDS "${PROJECT_SOURCE_DIR}/plugin.def")
target_include_directories(spirvify SYSTEM PRIVATE ${MLIR_INCLUDE_DIRS})
target_compile_definitions(spirvify PRIVATE NDEBUG SPIRVIFY_VERSION="${PROJECT_VERSION}")
target_link_libraries(spirvify PRIVATE
  "${cargo_output}/libspirvify_plugin.a" ${MLIR_C_API_ARCHIVES} MLIR LLVM)
target_link_options(spirvify PRIVATE
  -fuse-ld=lld
  "LINKER:--version-script=${PROJECT_SOURCE_DIR}/plugin.def"
  LINKER:-z,defs LINKER:--gc-sections LINKER:--as-needed)

include(cmake/Install.cmake)
