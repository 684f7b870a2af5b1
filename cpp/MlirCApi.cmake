# Sets MLIR_C_API_ARCHIVES to the files that hold MLIR's C API. Their CMake
# targets are no use here: they would pull in a second, static copy of MLIR.
file(GLOB MLIR_C_API_ARCHIVES "${LLVM_LIBRARY_DIR}/libMLIRCAPI*.a")
