//! Where the programs and libraries that the tool runs are.

use std::env;
use std::path::PathBuf;

/// A path in the current SPIRV-Tools and lavapipe that `scripts/setup` links in, if it has.
fn bundled(path: &str) -> Option<PathBuf> {
    let path = env::current_exe().ok()?.with_file_name("../libexec/spirvify").join(path);
    path.exists().then_some(path)
}

pub fn validator() -> PathBuf {
    let chosen = env::var_os("SPIRVIFY_SPIRV_VAL").map(PathBuf::from);
    chosen.or_else(|| bundled("bin/spirv-val")).unwrap_or_else(|| "spirv-val".into())
}

/// The variable that offers the bundled lavapipe to the Vulkan loader, beside the system's drivers.
pub fn driver_variable() -> Option<(&'static str, PathBuf)> {
    const VARIABLE: &str = "VK_ADD_DRIVER_FILES";
    let manifests = bundled("share/vulkan/icd.d").filter(|_| env::var_os(VARIABLE).is_none())?;
    Some((VARIABLE, manifests))
}

pub fn mlir_library(name: &str) -> String {
    format!("{}/lib/lib{name}.so", env!("MLIR_SYS_220_PREFIX"))
}
