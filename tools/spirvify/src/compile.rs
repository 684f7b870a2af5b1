//! From device code to a binary for one target.

use crate::select::{DeviceCode, Form, container_of};
use crate::target::Target;
use spirvify_run::{files, installation as companions};
use spirvify_target::TargetName as TargetChoice;
use anyhow::Result;
use spirvify::distribute::MOST_POINTS;
use spirvify::mlir::{Attribute, Editor, Module, OwnedContext};
use spirvify::{TARGET_ENV, finish};
use std::path::Path;

/// What to compile of a file, and for what.
#[derive(clap::Args)]
pub struct Options {
    /// vulkan1.1, vulkan1.2, vulkan1.3, opencl, device, base or full; then +Capability adds one, and -Capability
    /// removes one [default: the file's spirv.target_env, else vulkan1.1]
    #[arg(long, value_name = "NAME")]
    target: Option<TargetChoice>,
    /// Make index 64 bits wide, as it is on OpenCL; needs Int64
    #[arg(long = "use-64bit-index")]
    use_64bit_index: bool,
    /// The function, the kernel or the MODULE::KERNEL to compile
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// Run a function's parallel loops on one invocation
    #[arg(long)]
    sequential: bool,
    /// The points of a parallel loop that an invocation computes at once [default: chosen for each loop]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=MOST_POINTS))]
    points: Option<u8>,
}

impl Options {
    pub fn load<'c>(
        &self,
        context: &'c OwnedContext,
        input: &Path,
        device: &spirvify_runtime::Devices,
    ) -> Result<(DeviceCode<'c>, Target)> {
        if self.target.as_ref().is_some_and(TargetChoice::asks_device) {
            companions::restart_with_drivers()?;
        }
        let source = context.parse(&files::name_of(input), &files::read(input)?)?;
        let code = DeviceCode::select(source, self.entry.as_deref())?;
        let mut target = Target::choose(&code, self.target.as_ref(), device)?;
        if self.use_64bit_index {
            target.index_width = 64;
        }
        let distributed = if self.sequential { None } else { code.distributed(&target, self.points)? };
        Ok((distributed.unwrap_or(code), target))
    }
}

/// Returns the module that holds the finished `spirv.module`, and its binary.
pub fn compile<'c>(code: &DeviceCode<'c>, target: &Target) -> Result<(Module<'c>, Vec<u32>)> {
    let mut module = code.module.clone();
    set_target(&module, target);
    if code.form != Form::SpirvModule {
        let options = format!("convert-gpu-modules=true use-64bit-index={}", target.index_width == 64);
        module.run_unverified(&format!("convert-to-spirv{{{options}}}"))?;
        Editor::scope(module.operation(), |editor, root| {
            root.children_named("gpu.module").into_iter().for_each(|source| editor.retire(source));
        });
    }
    let words = finish::binary(&mut module)?;
    Ok((module, words))
}

/// Overrides every target that the input states.
fn set_target(module: &Module<'_>, target: &Target) {
    Editor::scope(module.operation(), |editor, root| {
        let container = container_of(root);
        editor.remove_attribute(container, "targets");
        for op in container.body(0).operations() {
            editor.remove_attribute(op, TARGET_ENV);
        }
        let attribute = Attribute::parse(root.context(), &target.attribute_text).expect("it was parsed before");
        for op in [root, container] {
            editor.set_attribute(op, TARGET_ENV, attribute);
        }
    });
}
