//! Runs a finished `spirv.module` in this process, through `lower-spirv-to-llvm`.

use super::aligned::Aligned;
use anyhow::{Result, bail, ensure};
use spirvify_mlir::{InsertionPoint, Jit, Module, OwnedContext};
use spirvify_program::Slot;
use spirvify_runtime::{Driver, Launch, Outcome, Parameter};

pub struct Llvm {
    jit: Jit,
    /// The variables that the host must define, and the binding of each; push constants have none.
    externals: Vec<(String, Option<Slot>)>,
}

impl Llvm {
    pub fn new(context: &OwnedContext, mut module: Module<'_>) -> Result<Self> {
        context.check(module.root().run("lower-spirv-to-llvm"))?;
        // The pass leaves a nested module, and the JIT reads only the outermost.
        module.root().edit(|editor, root| {
            let nested = root.children().next().expect("the converted module");
            for op in nested.children() {
                editor.move_op(op, InsertionPoint::Before(nested));
            }
            editor.retire(nested);
        });

        let mut externals = Vec::new();
        for global in module.operation().children_named("llvm.mlir.global") {
            let has_initializer = global.children().next().is_some();
            if global.required("linkage").case() == "external" && !has_initializer {
                let name = global.symbol_name().unwrap_or_default();
                externals.push((name.to_string(), slot_in(&name)));
            }
        }
        let jit = Jit::new(&module, &[]).ok_or_else(|| context.take_diagnostics())?;
        Ok(Self { jit, externals })
    }
}

/// Upstream's conversion keeps a variable's slot only in its name: `a_descriptor_set0_binding1`.
fn slot_in(name: &str) -> Option<Slot> {
    let (set, binding) = name
        .rsplit_once("_descriptor_set")?
        .1
        .split_once("_binding")?;
    Some(Slot {
        set: set.parse().ok()?,
        binding: binding.parse().ok()?,
    })
}

impl Driver for Llvm {
    fn name(&self) -> String {
        "LLVM".into()
    }

    fn run(
        &mut self,
        launches: &[Launch],
        contents: &[&[u8]],
        _rounds: u32,
    ) -> Result<Outcome<'_>> {
        let [launch] = launches else {
            bail!("only one kernel can run without a driver")
        };
        let is_alone = [launch.workgroups, launch.workgroup_size] == [[1; 3]; 2];
        ensure!(
            is_alone,
            "only a kernel of one invocation can run without a driver"
        );

        let mut memory: Vec<_> = contents.iter().map(|bytes| Aligned::new(bytes)).collect();
        let mut pushed = Aligned::new(&launch.push_constants);
        for (name, slot) in &self.externals {
            let bound = launch
                .bindings
                .iter()
                .find(|(given, _)| Some(*given) == *slot);
            ensure!(
                bound.is_some() == slot.is_some(),
                "no buffer is bound to {name}"
            );
            self.jit.define(
                name,
                bound
                    .map_or(&mut pushed, |&(_, buffer)| &mut memory[buffer])
                    .bytes()
                    .as_mut_ptr(),
            );
        }
        let value = |parameter: &Parameter| match parameter {
            Parameter::Buffer(number) => {
                Aligned::new(&(memory[*number].bytes().as_mut_ptr() as usize).to_ne_bytes())
            }
            Parameter::Value(bytes) => Aligned::new(bytes),
        };
        let mut values: Vec<_> = launch.parameters.iter().map(value).collect();
        let mut arguments: Vec<_> = values
            .iter_mut()
            .map(|value| value.bytes().as_mut_ptr())
            .collect();
        #[allow(unsafe_code)]
        // SAFETY: the arguments are the kernel's own. As on the CPU, running the user's program is the
        // purpose of this process, and its supervisor reports a crash.
        let ran = unsafe { self.jit.call(&launch.entry, &mut arguments) };
        ensure!(ran, "@{} cannot be linked", launch.entry);

        let results = contents
            .iter()
            .zip(&mut memory)
            .map(|(first, memory)| memory.bytes()[..first.len()].to_vec().into());
        Ok(Outcome {
            buffers: results.collect(),
            timings: Vec::new(),
        })
    }
}
