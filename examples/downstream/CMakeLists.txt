# A project whose lit tests use the installed spirvify.
cmake_minimum_required(VERSION 3.21)
project(downstream LANGUAGES NONE)

find_package(spirvify 0.1 REQUIRED)

add_custom_target(check
  COMMAND "${SPIRVIFY_LLVM_TOOLS_DIR}/lit" --verbose "${PROJECT_SOURCE_DIR}"
          "-Dplugin=${SPIRVIFY_PLUGIN}" "-Dllvm_tools=${SPIRVIFY_LLVM_TOOLS_DIR}" "-Doutput=${PROJECT_BINARY_DIR}"
  VERBATIM)
