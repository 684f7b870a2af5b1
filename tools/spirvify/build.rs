fn main() {
    // libMLIR.so is not on the loader's path.
    println!("cargo::rustc-link-arg=-Wl,-rpath,{}/lib", env!("MLIR_SYS_220_PREFIX"));
    println!("cargo::rerun-if-changed=build.rs");
}
