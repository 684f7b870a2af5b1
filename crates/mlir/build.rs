//! Generates the C++ half of each cxx bridge and builds the shim in `cpp/` with CMake.

use std::env;
use std::path::PathBuf;

/// Every file that holds a `#[cxx::bridge]`. Only a change to these or to `cpp/` reruns CMake.
const BRIDGES: &[&str] = &[
    "src/availability.rs",
    "src/bridge.rs",
    "src/context.rs",
    "src/enums.rs",
    "src/pass.rs",
    "src/spirv.rs",
];
const SHIM: &str = "../../cpp";

fn main() {
    for path in BRIDGES.iter().chain(&[SHIM]) {
        println!("cargo::rerun-if-changed={path}");
    }
    println!("cargo::rerun-if-env-changed=MLIR_SYS_220_PREFIX");

    let llvm = path_from_env("MLIR_SYS_220_PREFIX");
    let generated: Vec<_> = cxx_build::bridges(BRIDGES)
        .get_files()
        .map(|path| path.display().to_string())
        .collect();
    let shim = cmake::Config::new(SHIM)
        .generator("Ninja")
        .profile("Release")
        // MLIR derives trait ids from __PRETTY_FUNCTION__, so the compiler must be of the
        // family that built it.
        .define("CMAKE_C_COMPILER", llvm.join("bin/clang"))
        .define("CMAKE_CXX_COMPILER", llvm.join("bin/clang++"))
        .define("MLIR_DIR", llvm.join("lib/cmake/mlir"))
        .define("BRIDGE_SOURCES", generated.join(";"))
        .define("BRIDGE_DIR", path_from_env("OUT_DIR").join("cxxbridge"))
        .build();

    println!("cargo::rustc-link-search={}", shim.join("lib").display());
    println!("cargo::rustc-link-lib=static=spirvify_shim");
    println!(
        "cargo::rustc-link-arg=-Wl,-rpath,{}",
        llvm.join("lib").display()
    );
}

fn path_from_env(name: &str) -> PathBuf {
    env::var_os(name)
        .unwrap_or_else(|| panic!("{name} is not set"))
        .into()
}
