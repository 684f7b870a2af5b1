//! The pass `distribute-parallel-loops`: from a function with parallel nests to kernels in a
//! `gpu.module`, and a function that launches them. See `docs/gpu.md`.
//!
//! A copy of the function goes through three stages: [`expose`] brings nests to its top level,
//! [`launch`] makes a `gpu.launch` of each, and [`steps`] cuts it into dispatches. If it cannot be
//! cut, the original becomes one kernel of one invocation.

mod copy;
mod emit;
mod expose;
mod grid;
mod guard;
mod jam;
mod launch;
mod nest;
mod outline;
mod reduction;
mod size;
mod steps;

pub use size::{Operator, Size};

use crate::error::{Result, refuse};
use crate::mlir::Symbols;
use crate::mlir::{Attribute, Editor, InsertionPoint, Operation, TargetFacts};
use crate::passes::PassOptions;
use crate::spirv::StorageClass;
use crate::target::Target;
use crate::types::{MemRefType, MemorySpace};
use emit::Emit;
use outline::Outliner;
use rustc_hash::FxHashSet;
use steps::{Steps, is_launch, needs_scratch};

/// The invocations of a workgroup, where the target allows so many. It is a multiple of every subgroup size.
const INVOCATIONS: u32 = 128;
pub const MOST_POINTS: i64 = 64;

#[derive(Default)]
pub struct Settings {
    pub is_sequential: bool,
    /// Of a workgroup.
    pub invocations: i64,
    /// Of each invocation; `None` leaves the choice to the pass.
    pub points: Option<i64>,
}

impl Settings {
    pub fn for_target(target: &TargetFacts) -> Self {
        Self { invocations: 1 << target.max_workgroup_invocations.clamp(1, INVOCATIONS).ilog2(), ..Self::default() }
    }

    fn from_options(module: Operation<'_>, options: &PassOptions) -> Result<Self> {
        let points = match options.text("points").parse() {
            Ok(points @ 0..=MOST_POINTS) => (points > 0).then_some(points),
            _ => refuse!("the option points takes a number from 0 to {MOST_POINTS}"),
        };
        let target = Target::environment_for(module, 32).as_target_env().expect("a target environment");
        Ok(Self { is_sequential: options.flag("sequential"), points, ..Self::for_target(&target) })
    }
}

pub fn run(module: Operation<'_>, options: &PassOptions) -> bool {
    let entry = Some(options.text("entry")).filter(|name| !name.is_empty());
    match Settings::from_options(module, options) {
        Ok(settings) => functions(module, entry, &settings),
        Err(error) => report(module, &error),
    }
}

/// Distributes the named function, or all that [`entries`] finds. Returns false after an error.
pub fn functions(module: Operation<'_>, entry: Option<&str>, settings: &Settings) -> bool {
    if module.name() != "builtin.module" {
        return report(module, &"distribute-parallel-loops runs on a builtin.module");
    }
    let is_needed = !settings.is_sequential || has_launch(module);
    if is_needed && !module.children_named("func.func").into_iter().all(normalize) {
        return false;
    }
    Editor::scope(module, |editor, module| {
        let mut symbols = Symbols::of(module);
        match entries(module, &symbols, entry) {
            Ok(entries) => entries.into_iter().all(|entry| distribute(editor, &mut symbols, entry, settings)),
            Err(error) => report(module, &error),
        }
    })
}

fn report(op: Operation<'_>, error: &impl std::fmt::Display) -> bool {
    op.location().emit_error(&error.to_string());
    false
}

pub fn has_nest(op: Operation<'_>) -> bool {
    op.contains(|op| matches!(&*op.name(), "scf.parallel" | "scf.forall" | "affine.parallel"))
}

pub fn has_launch(op: Operation<'_>) -> bool {
    op.contains(is_launch)
}

fn has_work(op: Operation<'_>) -> bool {
    has_nest(op) || has_launch(op)
}

/// Leaves `scf.parallel` as the only kind of nest, and no affine op, whose operands could not be computed ids.
fn normalize(function: Operation<'_>) -> bool {
    let has_tensor_forall = function.contains(|op| op.name() == "scf.forall" && op.result_count() > 0);
    let passes = if has_tensor_forall { "lower-affine" } else { "lower-affine,scf-forall-to-parallel" };
    !has_work(function) || function.run(passes)
}

/// The named function; else those that could be kernels, lead to a nest and are called by none.
fn entries<'c>(module: Operation<'c>, symbols: &Symbols<'c>, name: Option<&str>) -> Result<Vec<Operation<'c>>> {
    let mut functions = module.children_named("func.func");

    if let Some(name) = name {
        return match symbols.named(name).filter(|op| op.name() == "func.func") {
            Some(function) => Ok(vec![function]),
            None => refuse!("no func.func is named @{name}"),
        };
    }
    let called: FxHashSet<_> = functions.iter().flat_map(|&function| symbols.reached_from(function)).collect();
    functions.retain(|&function| {
        let leads_to_nest = has_work(function) || symbols.reached_from(function).into_iter().any(has_work);
        check_can_be_kernel(function).is_ok() && !called.contains(&function) && leads_to_nest
    });
    Ok(functions)
}

fn check_can_be_kernel(function: Operation<'_>) -> Result<()> {
    let name = function.symbol_name().unwrap_or_default();
    if function.region(0).entry().is_none() {
        refuse!("@{name} has no body, so it cannot be a kernel");
    }
    if !function.signature().1.is_empty() {
        refuse!("@{name} returns a value, which a kernel cannot; store it in a memref argument");
    }
    Ok(())
}

fn distribute<'c>(
    editor: &Editor<'c>,
    symbols: &mut Symbols<'c>,
    function: Operation<'c>,
    settings: &Settings,
) -> bool {
    if let Err(error) = check_can_be_kernel(function) {
        return report(function, &error);
    }
    let (emit, module) = (Emit::before(editor, function), function.parent().expect("a function is in a module"));
    let working_copy = editor.copy_op(function, emit.at.at);
    let steps = match cut(editor, working_copy, symbols, settings) {
        Err(error) if has_launch(function) => return report(function, &error),
        steps => steps.inspect_err(|reason| tracing::info!("the function stays sequential: {reason}")).ok().flatten(),
    };
    let source = if steps.is_some() { working_copy } else { function };
    let name = symbols.claim(function.symbol_name().unwrap_or_default().into_owned() + "_kernels");
    let kernels = emit.at.container("gpu.module", &[("sym_name", name)]);
    for symbol in symbols.reached_from(source) {
        let copy = editor.copy_op(symbol, InsertionPoint::EndOf(kernels.body(0)));
        editor.set_attribute(copy, "sym_visibility", Attribute::string(emit.context, "private"));
    }
    let outliner = Outliner { emit, kernels, names: Symbols::of(kernels).into(), function: source };
    steps.map_or_else(|| outliner.whole(), |steps| outliner.steps(&steps));
    editor.set_attribute(module, "gpu.container_module", Attribute::unit(emit.context));
    editor.retire(working_copy);
    editor.retire(function);
    true
}

fn is_shared_memory(op: Operation<'_>) -> bool {
    let is_shared = |ty: MemRefType| ty.space == MemorySpace::Class(StorageClass::Workgroup);
    op.name().starts_with("memref.alloc")
        && op.results().any(|memory| MemRefType::from_type(memory.ty()).ok().flatten().is_some_and(is_shared))
}

/// `None` if the function is best left whole.
fn cut<'c>(
    editor: &Editor<'c>,
    function: Operation<'c>,
    symbols: &Symbols<'c>,
    settings: &Settings,
) -> Result<Option<Steps<'c>>> {
    let (body, reached) = (function.body(0), symbols.reached_from(function));
    if body.next().is_some() {
        refuse!("a function of several blocks cannot be cut into dispatches; run lift-cf-to-scf first");
    }
    if reached.iter().any(|op| op.name() == "memref.global" && op.attribute("constant").is_none()) {
        refuse!("each invocation has its own copy of a global that is not constant; make it an argument");
    }
    // Such code has its own idea of the grid.
    let uses_gpu =
        |&op: &Operation<'c>| op.contains(|inner| inner.name().starts_with("gpu.") || is_shared_memory(inner));
    let is_gpu_code = uses_gpu(&function) || reached.iter().any(uses_gpu);
    if is_gpu_code || !settings.is_sequential {
        expose::nests(editor, body, symbols);
    }
    if !settings.is_sequential && (!is_gpu_code || has_launch(function)) {
        launch::replace_nests(editor, body, settings);
    }
    (has_launch(function) || body.operations().any(needs_scratch)).then(|| Steps::of(body, &reached)).transpose()
}
