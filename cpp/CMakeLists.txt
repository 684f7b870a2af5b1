# The C++ shim. build.rs runs this, and cargo bundles the result into the crate.
cmake_minimum_required(VERSION 3.20)
project(spirvify_shim C CXX)

find_package(MLIR REQUIRED CONFIG)
include(MlirCApi.cmake)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(spirvify_shim STATIC ${sources} ${BRIDGE_SOURCES})
set_target_properties(spirvify_shim PROPERTIES
  CXX_STANDARD 17
  POSITION_INDEPENDENT_CODE ON)
target_include_directories(spirvify_shim PRIVATE
  . "${BRIDGE_DIR}/include" "${BRIDGE_DIR}/crate")
target_include_directories(spirvify_shim SYSTEM PRIVATE ${MLIR_INCLUDE_DIRS})
# The cmake crate turns warnings off.
string(REPLACE " -w" "" CMAKE_CXX_FLAGS "${CMAKE_CXX_FLAGS}")
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS "-Wall;-Wextra")
install(TARGETS spirvify_shim DESTINATION lib)

# mlir-sys links to libMLIR-C.so, which Debian lacks. A linker script stands in.
list(JOIN MLIR_C_API_ARCHIVES "\" \"" archives)
file(CONFIGURE OUTPUT libMLIR-C.so CONTENT "GROUP(\"${archives}\")\n")
install(FILES "${CMAKE_BINARY_DIR}/libMLIR-C.so" DESTINATION lib)
