//! Makes a kernel of each step, and leaves the function to launch them.
//!
//! Every kernel has the function's arguments, then the scratch buffers, so a host binds buffers once.
//!
//! ```text
//! step 0: gpu.launch blocks(%b) { A }         gpu.func @f_0(%a, %t) kernel { %b = gpu.block_id x; A }
//! step 1: %x = B                        ->    gpu.func @f_1(%a, %t) kernel { %x = B; memref.store %x, %t[0] }
//!                                             func.func @f(%a) { %t = memref.alloc; launch @f_0; launch @f_1 }
//! ```

use super::copy::Copier;
use super::emit::{Emit, Values, types_of};
use super::steps::{Step, Steps, Task};
use crate::analysis::launches::is_launch;
use spirvify_mlir::{Attribute, ENTRY_POINT_ABI, Operation, Symbols, Type, Value};
use std::cell::RefCell;

pub struct Outliner<'e, 'c> {
    pub emit: Emit<'e, 'c>,
    /// The `gpu.module` that gets the kernels.
    pub kernels: Operation<'c>,
    pub names: RefCell<Symbols<'c>>,
    /// Stays as it is; the host function is made beside it.
    pub function: Operation<'c>,
}

impl<'e, 'c> Outliner<'e, 'c> {
    /// One kernel that runs all of the function on one invocation.
    pub fn whole(&self) -> Vec<Operation<'c>> {
        let (host, arguments) = self.new_host();
        let (kernel, inside, parameters) = self.new_kernel("", &types_of(&arguments), [1; 3]);
        self.inline_body(
            kernel,
            Copier::default().op(inside, self.function),
            &parameters,
        );
        self.launch(
            host,
            kernel,
            [1; 3].map(|one| host.index(one)),
            [1; 3],
            &arguments,
        );
        host.at.op("func.return", &[], &[]);
        vec![kernel]
    }

    /// Returns the kernel of each step.
    pub fn steps(&self, steps: &Steps<'c>) -> Vec<Operation<'c>> {
        let (host, arguments) = self.new_host();

        // The host allocates the scratch buffers.
        let mut buffers = arguments.clone();
        for (ty, sizes) in steps.scratch_types() {
            let sizes: Values = sizes
                .iter()
                .map(|size| host.size(size, &arguments))
                .collect();
            buffers.push(host.allocate(ty, &sizes));
        }

        // Each step becomes a kernel.
        let mut kernels = Vec::new();
        for (number, step) in steps.steps.iter().enumerate() {
            let suffix = if steps.steps.len() == 1 {
                String::new()
            } else {
                format!("_{number}")
            };
            kernels.push(self.kernel_of(steps, step, &suffix, &types_of(&buffers)));
        }

        // The host launches the kernels, and frees the buffers.
        self.tasks(host, steps, &steps.tasks, &kernels, &buffers);
        for &buffer in &buffers[arguments.len()..] {
            host.at.op("memref.dealloc", &[buffer], &[]);
        }
        host.at.op("func.return", &[], &[]);
        kernels
    }

    /// `buffers` starts with the function's arguments.
    fn tasks(
        &self,
        host: Emit<'_, 'c>,
        steps: &Steps<'c>,
        tasks: &[Task],
        kernels: &[Operation<'c>],
        buffers: &[Value<'c>],
    ) {
        for task in tasks {
            match *task {
                Task::Step(number) => {
                    let (step, kernel) = (&steps.steps[number], kernels[number]);
                    let workgroups = step
                        .workgroups
                        .each_ref()
                        .map(|size| host.size(size, buffers));
                    self.launch(host, kernel, workgroups, step.workgroup_size, buffers);
                }
                Task::Repeat(rounds, ref inner) => {
                    host.for_loop(
                        &[],
                        [0, rounds, 1].map(|number| host.index(number)),
                        &[],
                        |host, _, none| {
                            self.tasks(host, steps, inner, kernels, buffers);
                            none.to_vec()
                        },
                    );
                }
            }
        }
    }

    fn kernel_of(
        &self,
        steps: &Steps<'c>,
        step: &Step<'c>,
        suffix: &str,
        types: &[Type<'c>],
    ) -> Operation<'c> {
        let (kernel, emit, parameters) = self.new_kernel(suffix, types, step.workgroup_size);

        // The parameters stand for the function's arguments and its scratch buffers.
        let mut copier = Copier::default();
        let scratch = steps.scratch.iter().map(|scratch| scratch.value);
        copier.bind(
            self.function.body(0).arguments().chain(scratch),
            parameters.iter().copied(),
        );

        // Load what earlier steps have spilled.
        let lists = &parameters[parameters.len() - steps.spilled.len()..];
        let slot = |value| {
            steps
                .slot_of(value)
                .map(|(list, position)| (lists[list], emit.index(position as i64)))
        };
        for &input in &step.inputs {
            let (list, position) = slot(input).expect("every input is spilled");
            copier.bind([input], [emit.load(list, position, input.ty())]);
        }

        // Copy the ops, and spill the results that later steps read. A launch is the last op of its step.
        for &op in &step.ops {
            let copy = copier.op(emit, op);
            if is_launch(op) {
                self.inline_launch(emit, kernel, copy);
                return kernel;
            }
            for result in op.results() {
                if let Some((list, position)) = slot(result) {
                    emit.store(copier.get(result), list, position);
                }
            }
        }
        emit.at.op("gpu.return", &[], &[]);
        kernel
    }

    /// A launch's block has its ids and sizes as arguments, and then its attributions.
    fn inline_launch(&self, emit: Emit<'_, 'c>, kernel: Operation<'c>, launch: Operation<'c>) {
        let editor = emit.at.editor;
        let names = [
            "gpu.block_id",
            "gpu.thread_id",
            "gpu.grid_dim",
            "gpu.block_dim",
        ];
        let mut arguments = Values::new();
        for (position, old) in launch.body(0).arguments().enumerate() {
            arguments.push(match names.get(position / 3) {
                Some(name) if old.is_used() => emit.id(name, position % 3),
                Some(_) => old,
                None => editor.add_argument(kernel.body(0), old.ty(), old.location()),
            });
        }
        if let Some(count) = launch.attribute("workgroup_attributions") {
            editor.set_attribute(kernel, "workgroup_attributions", count);
        }
        self.inline_body(kernel, launch, &arguments);
    }

    /// Moves the body of a function or a launch to the end of the kernel.
    fn inline_body(&self, kernel: Operation<'c>, source: Operation<'c>, arguments: &[Value<'c>]) {
        let editor = self.emit.at.editor;
        let exits = source
            .region(0)
            .blocks()
            .filter_map(|block| block.terminator());
        for exit in exits.filter(|op| matches!(&*op.name(), "func.return" | "gpu.terminator")) {
            Emit::before(editor, exit).at.op("gpu.return", &[], &[]);
            editor.retire(exit);
        }
        editor.replace_function(source, kernel, arguments);
    }

    fn new_host(&self) -> (Emit<'e, 'c>, Values<'c>) {
        let host = self.emit.at.create(
            "func.func",
            &[],
            &[],
            &self.function.attributes().entries(),
            1,
        );
        self.emit.open(
            host,
            0,
            &types_of(&self.function.body(0).arguments().collect::<Values>()),
        )
    }

    fn new_kernel(
        &self,
        suffix: &str,
        types: &[Type<'c>],
        size: [i64; 3],
    ) -> (Operation<'c>, Emit<'e, 'c>, Values<'c>) {
        let emit = self.emit.at_end_of(self.kernels.body(0));
        let name = self.function.symbol_name().unwrap_or_default().into_owned() + suffix;
        let attributes = [
            ("sym_name", self.names.borrow_mut().claim(name)),
            (
                "function_type",
                Attribute::of_type(Type::function(emit.context, types, &[])),
            ),
            ("gpu.kernel", Attribute::unit(emit.context)),
            (
                ENTRY_POINT_ABI,
                Attribute::entry_point_abi(
                    emit.context,
                    &size.map(|side| side.try_into().unwrap_or(i32::MAX)),
                ),
            ),
        ];
        let kernel = emit.at.create("gpu.func", &[], &[], &attributes, 1);
        let (inside, parameters) = emit.open(kernel, 0, types);
        (kernel, inside, parameters)
    }

    fn launch(
        &self,
        host: Emit<'_, 'c>,
        kernel: Operation<'c>,
        workgroups: [Value<'c>; 3],
        size: [i64; 3],
        arguments: &[Value<'c>],
    ) {
        let [module, kernel] = [self.kernels, kernel].map(|op| op.required("sym_name"));
        let operands = [&workgroups, &size.map(|count| host.index(count)), arguments].concat();
        // No dependencies, the six sizes, no cluster or dynamic shared memory, the arguments, and no stream.
        let segments = host.segments(&[0, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, arguments.len(), 0]);
        host.at.op(
            "gpu.launch_func",
            &operands,
            &[
                ("kernel", Attribute::nested_reference(module, kernel)),
                segments,
            ],
        );
    }
}
