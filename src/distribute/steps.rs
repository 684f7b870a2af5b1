//! Cuts a function at its launches, and finds what must pass from one dispatch to another.
//!
//! ```text
//! %t = memref.alloc()                     scratch:  %t
//! gpu.launch { ... %t ... }               step 0:   the first launch
//! %x = memref.load %t[%i]           ->    step 1:   %x = memref.load %t[%i], on one invocation
//! %y = arith.negf %x                      step 2:   %y = arith.negf %x, and the second launch
//! gpu.launch { ... %y ... }               spilled:  %x
//! ```
//!
//! A step recomputes the pure ops that it needs. Any other result of an earlier step is spilled to a buffer.

use super::emit::Values;
use super::query::{fits_in_buffer, is_pure, rounds, statements, used_by};
use crate::analysis::launches::{has_launch, is_launch};
use crate::analysis::sizes::{constant_index, host_size};
use crate::analysis::types::FromMlir;
use rustc_hash::{FxHashMap, FxHashSet};
use spirvify_mlir::{Block, Operation, Type, TypeKind, Value};
use spirvify_program::Size;
use spirvify_target::{Result, refuse};
use spirvify_types::{Element, MemRefType};

/// One dispatch: a launch, or the code between two launches on one invocation.
pub struct Step<'c> {
    /// In the function's order, with the pure ops that it computes for itself.
    pub ops: Vec<Operation<'c>>,
    /// The results of earlier steps that it reads.
    pub inputs: Values<'c>,
    pub workgroups: [Size; 3],
    pub workgroup_size: [i64; 3],
}

/// A buffer that the host allocates for all steps.
pub struct Scratch<'c> {
    pub value: Value<'c>,
    pub dynamic_sizes: Vec<Size>,
}

/// What the host does.
pub enum Task {
    /// Dispatches the step that has this position.
    Step(usize),
    Repeat(i64, Vec<Task>),
}

pub struct Steps<'c> {
    pub steps: Vec<Step<'c>>,
    pub tasks: Vec<Task>,
    pub scratch: Vec<Scratch<'c>>,
    /// The values that pass between steps, by type. Each list gets one more buffer.
    pub spilled: Vec<(Type<'c>, Values<'c>)>,
}

/// Whether an op allocates more than suits an invocation's private memory.
pub fn needs_scratch(op: Operation<'_>) -> bool {
    const MOST_PRIVATE_ELEMENTS: i128 = 1 << 14;
    let is_large = |ty: MemRefType| {
        ty.extent()
            .is_none_or(|extent| extent > MOST_PRIVATE_ELEMENTS)
    };
    op.name() == "memref.alloc"
        && MemRefType::from_type(op.result(0).ty())
            .ok()
            .flatten()
            .is_some_and(is_large)
}

impl<'c> Steps<'c> {
    /// `callees` are the functions that the body reaches.
    pub fn of(body: Block<'c>, callees: &[Operation<'c>]) -> Result<Self> {
        // Sort the ops into scratch buffers, and groups that are one dispatch each.
        let wide_atomics = wide_atomics(body.operations().chain(callees.iter().copied()));
        let mut cutter = Cutter {
            arguments: body.arguments().collect(),
            wide_atomics,
            ..Cutter::default()
        };
        let tasks = cutter.block(body);
        let Cutter {
            arguments,
            groups,
            scratch,
            order,
            ..
        } = cutter;
        if groups.is_empty() {
            refuse!("it does nothing but allocate");
        }

        // Give each group the values that it needs from outside.
        let steps = groups
            .into_iter()
            .map(|group| Step::of(group, &order, &scratch, &arguments));
        let steps = steps.collect::<Result<Vec<_>>>()?;
        Ok(Self {
            spilled: spilled_by_type(&steps)?,
            steps,
            tasks,
            scratch,
        })
    }

    /// Each buffer that the host allocates, with its dynamic sizes: the function's own, and then the lists.
    pub fn scratch_types(&self) -> impl Iterator<Item = (Type<'c>, &[Size])> {
        let own = self
            .scratch
            .iter()
            .map(|buffer| (buffer.value.ty(), &buffer.dynamic_sizes[..]));
        own.chain(
            self.spilled
                .iter()
                .map(|(ty, values)| (Type::memref(&[values.len() as i64], *ty), &[][..])),
        )
    }

    /// The position of the list that a spilled value is in, and its position there.
    pub fn slot_of(&self, value: Value<'c>) -> Option<(usize, usize)> {
        let list = self.spilled.iter().position(|(ty, _)| *ty == value.ty())?;
        Some((
            list,
            self.spilled[list]
                .1
                .iter()
                .position(|&spilled| spilled == value)?,
        ))
    }
}

/// The state of the walk over the top level.
#[derive(Default)]
struct Cutter<'c> {
    arguments: Values<'c>,
    wide_atomics: FxHashSet<Type<'c>>,
    /// The ops with effects of each step.
    groups: Vec<Vec<Operation<'c>>>,
    scratch: Vec<Scratch<'c>>,
    /// The position of each op at the top level.
    order: FxHashMap<Operation<'c>, usize>,
}

impl<'c> Cutter<'c> {
    fn block(&mut self, block: Block<'c>) -> Vec<Task> {
        let mut tasks = Vec::new();
        for op in statements(block) {
            self.order.insert(op, self.order.len());
            if let Some(rounds) = rounds(op).filter(|_| has_launch(op)) {
                tasks.push(Task::Repeat(rounds, self.block(op.body(0))));
            } else if let Some(buffer) = Scratch::of(op, &self.arguments, &self.wide_atomics) {
                self.scratch.push(buffer);
            } else if !is_pure(op) && op.name() != "memref.dealloc" {
                self.add(op, &mut tasks);
            }
        }
        tasks
    }

    /// A launch is a step of its own. Any other op joins the step before it, unless that is a launch.
    fn add(&mut self, op: Operation<'c>, tasks: &mut Vec<Task>) {
        match tasks.last() {
            Some(&Task::Step(last)) if !is_launch(op) && !is_launch(self.groups[last][0]) => {
                self.groups[last].push(op)
            }
            _ => {
                tasks.push(Task::Step(self.groups.len()));
                self.groups.push(vec![op]);
            }
        }
    }
}

/// The types of over 32 bits that are updated atomically, which every target can do in private memory only.
fn wide_atomics<'c>(ops: impl Iterator<Item = Operation<'c>>) -> FxHashSet<Type<'c>> {
    let mut types = FxHashSet::default();
    for outer in ops {
        outer.visit(|op| {
            if op.name().ends_with("atomic_rmw") {
                types.insert(op.result(0).ty());
            }
        });
    }
    types.retain(|&ty| {
        Element::from_type(ty)
            .ok()
            .flatten()
            .is_some_and(|element| element.width() > 32)
    });
    types
}

fn spilled_by_type<'c>(steps: &[Step<'c>]) -> Result<Vec<(Type<'c>, Values<'c>)>> {
    let mut lists = Vec::<(Type, Values)>::new();
    for &value in steps.iter().flat_map(|step| &step.inputs) {
        let ty = value.ty();
        if !fits_in_buffer(ty) {
            refuse!(
                "a {ty} that one dispatch makes cannot pass to another; store it in a memref argument"
            );
        }
        match lists.iter_mut().find(|(listed, _)| *listed == ty) {
            Some((_, list)) if list.contains(&value) => {}
            Some((_, list)) => list.push(value),
            None => lists.push((ty, vec![value])),
        }
    }
    Ok(lists)
}

impl<'c> Scratch<'c> {
    /// `None` unless the op is an allocation that the host can make in its place.
    fn of(
        op: Operation<'c>,
        arguments: &[Value<'c>],
        wide_atomics: &FxHashSet<Type<'c>>,
    ) -> Option<Self> {
        let value = op
            .results()
            .next()
            .filter(|_| matches!(&*op.name(), "memref.alloc" | "memref.alloca"))?;
        let TypeKind::MemRef {
            layout: Some(layout),
            space: None,
            element,
            ..
        } = value.ty().kind()
        else {
            return None;
        };
        let dynamic_sizes = op
            .operands()
            .map(|size| host_size(size, arguments))
            .collect::<Option<_>>()?;
        (layout.is_identity && fits_in_buffer(element) && !wide_atomics.contains(&element))
            .then_some(Self {
                value,
                dynamic_sizes,
            })
    }
}

impl<'c> Step<'c> {
    fn of(
        mut ops: Vec<Operation<'c>>,
        order: &FxHashMap<Operation<'c>, usize>,
        scratch: &[Scratch<'c>],
        arguments: &[Value<'c>],
    ) -> Result<Self> {
        let (workgroups, workgroup_size) = match is_launch(ops[0]) {
            true => launch_sizes(ops[0], arguments)?,
            false => ([1, 1, 1].map(Size::Known), [1; 3]),
        };

        // The step has its own results, and every scratch buffer.
        let given = ops
            .iter()
            .flat_map(|op| op.results())
            .chain(scratch.iter().map(|buffer| buffer.value));
        let mut seen: FxHashSet<_> = given.collect();

        // Follow the other operands back: through pure ops, which the step recomputes, to results of earlier steps.
        let mut pending: Values = ops.iter().flat_map(|&op| used_by(op)).collect();
        let mut inputs = Values::new();
        while let Some(value) = pending.pop() {
            let Some(op) = value.defining_op() else {
                continue;
            };
            if !order.contains_key(&op) || !seen.insert(value) {
                continue;
            }
            if is_pure(op) {
                seen.extend(op.results());
                pending.extend(op.operands());
                ops.push(op);
            } else {
                inputs.push(value);
            }
        }
        ops.sort_by_key(|op| order[op]);
        Ok(Self {
            ops,
            inputs,
            workgroups,
            workgroup_size,
        })
    }
}

/// The number of workgroups and the size of one, along each axis.
fn launch_sizes<'c>(
    launch: Operation<'c>,
    arguments: &[Value<'c>],
) -> Result<([Size; 3], [i64; 3])> {
    if launch.operand_count() != 6 || launch.result_count() != 0 {
        refuse!(
            "SPIR-V has no launch that is asynchronous, has clusters or has dynamic shared memory; launch without them"
        );
    }
    let [Some(x), Some(y), Some(z)] =
        [0, 1, 2].map(|axis| host_size(launch.operand(axis), arguments))
    else {
        refuse!(
            "the grid of a launch must follow from constants, scalar arguments and the sizes of arguments; launch enough, and test the bound in the kernel"
        );
    };
    let [Some(width), Some(height), Some(depth)] =
        [3, 4, 5].map(|axis| constant_index(launch.operand(axis)))
    else {
        refuse!(
            "SPIR-V fixes the size of a workgroup when it is compiled; make the launch's a constant"
        );
    };
    Ok(([x, y, z], [width, height, depth]))
}
