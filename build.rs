//! Tells the programs that link MLIR where it is, since libMLIR.so is not on the loader's path.

fn main() {
    println!(
        "cargo::rustc-link-arg=-Wl,-rpath,{}/lib",
        env!("MLIR_SYS_220_PREFIX")
    );
    println!("cargo::rerun-if-env-changed=MLIR_SYS_220_PREFIX");
}
