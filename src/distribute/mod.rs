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
//! cut, the original becomes one kernel of one invocation. Then [`outline`] makes the kernels, and
//! [`schedule`] the program.

mod coarsen;
mod copy;
mod cut;
mod emit;
mod entries;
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
mod traversal;

pub use query::has_nest;
pub use settings::MOST_POINTS;
pub(crate) use settings::Settings;

use crate::analysis::affine::check_lowerable;
use crate::analysis::carried;
use crate::analysis::launches::has_launch;
use cut::cut;
use emit::Emit;
use entries::{check_can_be_kernel, entries};
use outline::Outliner;
use query::has_work;
use spirvify_mlir::{
    Attribute, Editor, InsertionPoint, Operation, OptionInfo, PassInfo, Root, Symbols,
};

const ENTRY: OptionInfo = OptionInfo::new(
    "entry",
    "",
    "The function to distribute; by default, each that has a nest and is not called",
);
const SEQUENTIAL: OptionInfo =
    OptionInfo::new("sequential", "false", "Leave the nests to one invocation");
const POINTS: OptionInfo = OptionInfo::new(
    "points",
    "0",
    "The points that an invocation computes at once; 0 leaves that to the pass",
);
const KEEP_HOST: OptionInfo = OptionInfo::new(
    "keep-host",
    "true",
    "Leave the functions beside the kernels",
);

pub(crate) const PASS: PassInfo = PassInfo {
    name: "distribute-parallel-loops",
    description: "Turn a function's parallel nests into kernels, and the function into their launches",
    options: &[ENTRY, SEQUENTIAL, POINTS, KEEP_HOST],
    dependent_dialects: &[
        "affine", "arith", "gpu", "memref", "scf", "spirv", "ub", "vector",
    ],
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
        return module
            .location()
            .fail("distribute-parallel-loops runs on a builtin.module");
    }
    if settings
        .points
        .is_some_and(|points| !(1..=MOST_POINTS).contains(&points))
    {
        return module.location().fail(format!(
            "the option points takes a number from 0 to {MOST_POINTS}"
        ));
    }
    root.context().load_dialects(PASS.dependent_dialects);

    // Upstream's passes leave one kind of nest.
    if !settings.is_sequential || has_launch(module) {
        check_lowerable(module)?;
        let module = module.id();
        let is_own = |op: Operation| {
            op.name() == "func.func" && op.parent().is_some_and(|it| it.id() == module)
        };
        root.run_on_each(&|op| (is_own(op) && has_work(op)).then(|| normalizing_passes(op)))
            .then_some(())?;
    }

    // Distribute each entry.
    root.edit(|editor, module| {
        let mut symbols = Symbols::of(module);
        for entry in module
            .location()
            .report(entries(module, &symbols, settings.entry))?
        {
            distribute(editor, &mut symbols, entry, settings)?;
        }
        if !settings.keeps_host {
            editor.retire_children(module, |op| op.name() != "gpu.module");
        }
        Some(())
    })
}

/// They leave `scf.parallel` as the only kind of nest, and no affine op, whose operands could not be computed ids.
fn normalizing_passes(function: Operation<'_>) -> &'static str {
    let has_tensor_forall =
        function.contains(|op| op.name() == "scf.forall" && op.result_count() > 0);
    if has_tensor_forall {
        "lower-affine"
    } else {
        "lower-affine,scf-forall-to-parallel"
    }
}

/// Replaces one function by a module of kernels and a function that launches them.
fn distribute<'c>(
    editor: &Editor<'c>,
    symbols: &mut Symbols<'c>,
    function: Operation<'c>,
    settings: &Settings<'_>,
) -> Option<()> {
    function.location().report(check_can_be_kernel(function))?;

    // Cutting changes the function and may still fail, so it works on a copy.
    let (emit, module) = (
        Emit::before(editor, function),
        function.parent().expect("a function is in a module"),
    );
    let working_copy = editor.copy_op(function, emit.at.at);
    let steps = match cut(editor, working_copy, symbols, settings) {
        Ok(steps) => steps,
        // A launch has no sequential meaning to fall back on.
        Err(error) if has_launch(function) => return function.location().fail(error),
        Err(reason) => {
            tracing::info!("the function stays sequential: {reason}");
            None
        }
    };
    let source = if steps.is_some() {
        working_copy
    } else {
        function
    };

    // The kernels' module gets its own copy of all that they call.
    let name = symbols.claim(function.symbol_name().unwrap_or_default().into_owned() + "_kernels");
    let kernels = emit.at.container("gpu.module", &[("sym_name", name)]);
    for symbol in symbols.reached_from(source) {
        let copy = editor.copy_op(symbol, InsertionPoint::EndOf(kernels.body(0)));
        editor.set_attribute(
            copy,
            "sym_visibility",
            Attribute::string(emit.context, "private"),
        );
    }

    // Make the kernels, the function that launches them, and the program.
    let outliner = Outliner {
        emit,
        kernels,
        names: Symbols::of(kernels).into(),
        function: source,
    };
    let outlined = steps
        .as_ref()
        .map_or_else(|| outliner.whole(), |steps| outliner.steps(steps));
    carried::set_program(
        editor,
        kernels,
        &schedule::program(source, steps.as_ref(), &outlined),
    );
    editor.set_attribute(
        module,
        "gpu.container_module",
        Attribute::unit(emit.context),
    );
    editor.retire(working_copy);
    editor.retire(function);
    Some(())
}
