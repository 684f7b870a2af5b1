//! From device code to a binary for one target.

use crate::select::{DeviceCode, Form, container_of};
use crate::target::Target;
use anyhow::Result;
use spirvify::finish;
use spirvify::mlir::{Attribute, Editor, Module};

/// Returns the module that holds the finished `spirv.module`, and its binary.
pub fn compile<'c>(code: &DeviceCode<'c>, target: &Target) -> Result<(Module<'c>, Vec<u32>)> {
    let mut module = code.module.clone();
    set_target(&module, target);
    if code.form != Form::SpirvModule {
        module.run(&format!("convert-to-spirv{{convert-gpu-modules=true use-64bit-index={}}}", target.is_opencl()))?;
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
            editor.remove_attribute(op, "spirv.target_env");
        }
        let attribute = Attribute::parse(root.context(), &target.attribute_text).expect("it was parsed before");
        for op in [root, container] {
            editor.set_attribute(op, "spirv.target_env", attribute);
        }
    });
}
