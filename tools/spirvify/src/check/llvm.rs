//! Runs a finished `spirv.module` in this process, through `lower-spirv-to-llvm`.

use super::cpu::Aligned;
use crate::driver::Driver;
use crate::select::container_of;
use anyhow::{Result, bail, ensure};
use spirvify::mlir::{Editor, InsertionPoint, Jit, Module};
use spirvify_runtime::opencl::Parameter;
use spirvify_runtime::{Dispatch, Timing};

pub struct Llvm {
    jit: Jit,
    /// The variables that the host must define, and the binding of each; push constants have none.
    externals: Vec<(String, Option<usize>)>,
}

impl Llvm {
    pub fn new(mut module: Module<'_>) -> Result<Self> {
        module.run("lower-spirv-to-llvm")?;
        Editor::scope(module.operation(), |editor, root| {
            let nested = container_of(root);
            nested.children().for_each(|op| editor.move_op(op, InsertionPoint::Before(nested)));
            editor.retire(nested);
        });
        let globals = module.operation().children_named("llvm.mlir.global").into_iter();
        let declared =
            globals.filter(|op| op.required("linkage").keyword() == "external" && op.children().next().is_none());
        let with_binding = |name: String| {
            let binding = name.rsplit_once("_binding").and_then(|(_, number)| number.parse().ok());
            (name, binding)
        };
        let externals = declared.filter_map(|op| Some(with_binding(op.symbol_name()?.into()))).collect();
        Ok(Self { jit: Jit::new(&module, &[])?, externals })
    }
}

impl Driver for Llvm {
    fn name(&self) -> String {
        "LLVM".into()
    }

    fn launch(
        &self,
        dispatches: &[Dispatch<'_>],
        parameters: &[Vec<Parameter>],
        contents: &mut [Vec<u8>],
        _rounds: u32,
    ) -> Result<Vec<Timing>> {
        let [dispatch] = dispatches else { bail!("only one kernel can run without a driver") };
        let is_alone = [dispatch.workgroups, dispatch.shader.workgroup_size(dispatch.entry)?] == [[1; 3]; 2];
        ensure!(is_alone, "only a kernel of one invocation can run without a driver");

        let mut memory: Vec<_> = contents.iter().map(|bytes| Aligned::new(bytes)).collect();
        let mut pushed = Aligned::new(dispatch.push_constants);
        for (name, binding) in &self.externals {
            self.jit.define(name, binding.map_or(&mut pushed, |binding| &mut memory[binding]).bytes().as_mut_ptr());
        }
        let value = |parameter: &Parameter| match parameter {
            Parameter::Buffer(number) => Aligned::new(&(memory[*number].bytes().as_mut_ptr() as usize).to_ne_bytes()),
            Parameter::Value(bytes) => Aligned::new(bytes),
        };
        let mut values: Vec<_> = parameters[0].iter().map(value).collect();
        let mut arguments: Vec<_> = values.iter_mut().map(|value| value.bytes().as_mut_ptr()).collect();
        #[allow(unsafe_code)]
        // SAFETY: the arguments are the kernel's own. As on the CPU, running the user's program is the
        // purpose of this process, and its supervisor reports a crash.
        let ran = unsafe { self.jit.call(dispatch.entry, &mut arguments) };
        ensure!(ran, "@{} cannot be linked", dispatch.entry);

        for (bytes, memory) in contents.iter_mut().zip(&mut memory) {
            *bytes = memory.bytes()[..bytes.len()].to_vec();
        }
        Ok(Vec::new())
    }
}
