//! The pass `distribute-parallel-loops`: from a function with parallel nests to kernels in a
//! `gpu.module`, and a function that launches them. See `docs/gpu.md`.
//!
//! ```text
//! func.func @main(%a: memref<?xf32>) {        gpu.module @main_kernels attributes {spirvify.program = {...}} {
//!   scf.parallel (%i) = ... { ... }      ->     gpu.func @main_0(%a) kernel    gpu.func @main_1(%a) kernel }
//!   memref.store ...                          func.func @main(%a) {
//! }                                             gpu.launch_func @main_0 ...    gpu.launch_func @main_1 ... }
//! ```
//!
//! The pass decides each dispatch's buffers and sizes, so it also makes the program that tells a host of them.
//!
//! A copy of the function goes through three stages: [`expose`] brings nests to its top level,
//! [`launch`] makes a `gpu.launch` of each, and [`steps`] cuts it into dispatches. If it cannot be
//! cut, the original becomes one kernel of one invocation.

mod coarsen;
mod copy;
mod emit;
mod expose;
mod grid;
mod guard;
mod launch;
mod nest;
mod outline;
mod query;
mod reduction;
mod schedule;
mod settings;
mod steps;

pub use query::has_nest;
pub use settings::MOST_POINTS;
pub(crate) use settings::Settings;

use crate::analysis::{carried, target};
use crate::analysis::launches::has_launch;
use crate::analysis::types::FromMlir;
use emit::Emit;
use outline::Outliner;
use rustc_hash::FxHashSet;
use settings::Tuning;
use spirvify_mlir::{Attribute, Editor, InsertionPoint, Operation, OptionInfo, PassInfo, Root, Symbols};
use spirvify_target::{Result, StorageClass, refuse};
use spirvify_types::{MemRefType, MemorySpace};
use steps::{Steps, needs_scratch};

const ENTRY: OptionInfo =
    OptionInfo::new("entry", "", "The function to distribute; by default, each that has a nest and is not called");
const SEQUENTIAL: OptionInfo = OptionInfo::new("sequential", "false", "Leave the nests to one invocation");
const POINTS: OptionInfo =
    OptionInfo::new("points", "0", "The points that an invocation computes at once; 0 leaves that to the pass");
const KEEP_HOST: OptionInfo = OptionInfo::new("keep-host", "true", "Leave the functions beside the kernels");

pub(crate) const PASS: PassInfo = PassInfo {
    name: "distribute-parallel-loops",
    description: "Turn a function's parallel nests into kernels, and the function into their launches",
    options: &[ENTRY, SEQUENTIAL, POINTS, KEEP_HOST],
    dependent_dialects: &["affine", "arith", "gpu", "memref", "scf", "spirv", "ub", "vector"],
    run: |root, options| {
        let settings = Settings {
            entry: options.name(&ENTRY),
            is_sequential: options.flag(&SEQUENTIAL),
            // What is not a number is out of range.
            points: Some(options.text(&POINTS).parse().unwrap_or(-1)).filter(|&points| points != 0),
            keeps_host: options.flag(&KEEP_HOST),
        };
        run(root, &settings).is_some()
    },
};

/// `None` after an error.
pub(crate) fn run(root: &mut Root<'_>, settings: &Settings<'_>) -> Option<()> {
    let module = root.operation();
    if module.name() != "builtin.module" {
        return module.location().fail("distribute-parallel-loops runs on a builtin.module");
    }
    if settings.points.is_some_and(|points| !(1..=MOST_POINTS).contains(&points)) {
        return module.location().fail(format!("the option points takes a number from 0 to {MOST_POINTS}"));
    }
    root.context().load_dialects(PASS.dependent_dialects);

    if !settings.is_sequential || has_launch(module) {
        let module = module.id();
        let is_own = |op: Operation| op.name() == "func.func" && op.parent().is_some_and(|it| it.id() == module);
        root.run_on_each(&|op| (is_own(op) && has_work(op)).then(|| normalizing_passes(op))).then_some(())?;
    }
    root.edit(|editor, module| {
        let mut symbols = Symbols::of(module);
        for entry in module.location().report(entries(module, &symbols, settings.entry))? {
            distribute(editor, &mut symbols, entry, settings)?;
        }
        if !settings.keeps_host {
            editor.retire_children(module, |op| op.name() != "gpu.module");
        }
        Some(())
    })
}

fn has_work(op: Operation<'_>) -> bool {
    has_nest(op) || has_launch(op)
}

/// They leave `scf.parallel` as the only kind of nest, and no affine op, whose operands could not be computed ids.
fn normalizing_passes(function: Operation<'_>) -> &'static str {
    let has_tensor_forall = function.contains(|op| op.name() == "scf.forall" && op.result_count() > 0);
    if has_tensor_forall { "lower-affine" } else { "lower-affine,scf-forall-to-parallel" }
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
    settings: &Settings<'_>,
) -> Option<()> {
    function.location().report(check_can_be_kernel(function))?;

    // Cutting changes the function and may still fail, so it works on a copy.
    let (emit, module) = (Emit::before(editor, function), function.parent().expect("a function is in a module"));
    let working_copy = editor.copy_op(function, emit.at.at);
    let steps = match cut(editor, working_copy, symbols, settings) {
        Err(error) if has_launch(function) => return function.location().fail(error),
        steps => steps.inspect_err(|reason| tracing::info!("the function stays sequential: {reason}")).ok().flatten(),
    };
    let source = if steps.is_some() { working_copy } else { function };
    // The kernels' module gets its own copy of all that they call.
    let name = symbols.claim(function.symbol_name().unwrap_or_default().into_owned() + "_kernels");
    let kernels = emit.at.container("gpu.module", &[("sym_name", name)]);
    for symbol in symbols.reached_from(source) {
        let copy = editor.copy_op(symbol, InsertionPoint::EndOf(kernels.body(0)));
        editor.set_attribute(copy, "sym_visibility", Attribute::string(emit.context, "private"));
    }
    let outliner = Outliner { emit, kernels, names: Symbols::of(kernels).into(), function: source };
    let outlined = steps.as_ref().map_or_else(|| outliner.whole(), |steps| outliner.steps(steps));
    carried::set_program(editor, kernels, &schedule::program(source, steps.as_ref(), &outlined));
    editor.set_attribute(module, "gpu.container_module", Attribute::unit(emit.context));
    editor.retire(working_copy);
    editor.retire(function);
    Some(())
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
    settings: &Settings<'_>,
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
        launch::replace_nests(editor, body, &Tuning::new(settings, &target::at(function, 32)));
    }
    (has_launch(function) || body.operations().any(needs_scratch)).then(|| Steps::of(body, &reached)).transpose()
}
