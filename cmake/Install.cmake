# What `cmake --install` and CPack put in place. The tools find the plugin in ../lib, so that folder is fixed.
include(CMakePackageConfigHelpers)

# libMLIR.so is not on the loader's path.
set_target_properties(spirvify PROPERTIES INSTALL_RPATH "${LLVM_LIBRARY_DIR}")
install(TARGETS spirvify LIBRARY DESTINATION lib)
install(FILES "${PROJECT_BINARY_DIR}/lib/libspirvify_runtime.so" DESTINATION lib)
list(TRANSFORM tools PREPEND "${PROJECT_BINARY_DIR}/bin/" OUTPUT_VARIABLE gathered_tools)
install(PROGRAMS ${gathered_tools} DESTINATION bin)
install(FILES LICENSE DESTINATION share/doc/spirvify)
install(DIRECTORY docs/ examples DESTINATION share/doc/spirvify)

function(install_completions shell destination)
  cmake_path(GET destination FILENAME name)
  cmake_path(GET destination PARENT_PATH folder)
  set(script "${PROJECT_BINARY_DIR}/completions/${name}")
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/completions")
  add_custom_command(TARGET cargo POST_BUILD
    COMMAND "${PROJECT_BINARY_DIR}/bin/spirvify" completions ${shell} > "${script}" VERBATIM)
  install(FILES "${script}" DESTINATION "${folder}")
endfunction()
install_completions(bash share/bash-completion/completions/spirvify)
install_completions(zsh share/zsh/vendor-completions/_spirvify)
install_completions(fish share/fish/vendor_completions.d/spirvify.fish)

set(package "${PROJECT_BINARY_DIR}/package")
configure_package_config_file(cmake/spirvifyConfig.cmake.in "${package}/spirvifyConfig.cmake"
  INSTALL_DESTINATION lib/cmake/spirvify NO_CHECK_REQUIRED_COMPONENTS_MACRO)
write_basic_package_version_file("${package}/spirvifyConfigVersion.cmake" COMPATIBILITY SameMinorVersion)
install(DIRECTORY "${package}/" DESTINATION lib/cmake/spirvify)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}/packages")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "MLIR pass plugin that converts to SPIR-V")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "A plugin for mlir-opt 22, tools that compile and run kernels, and a Vulkan runtime for mlir-runner.")
set(CPACK_PACKAGE_CONTACT spirvify)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# What is run or opened at run time, which dpkg-shlibdeps cannot see. The plugin needs its own release of MLIR.
string(JOIN ", " CPACK_DEBIAN_PACKAGE_DEPENDS
  "mlir-22-tools (>= 1:${LLVM_PACKAGE_VERSION}~)" libmlir-22-dev libvulkan1 spirv-tools)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "mesa-vulkan-drivers | vulkan-icd")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS llvm-22-tools)
include(CPack)
