//! The pass `select-spirv-entry`: finds the device code in an input, and discards the rest.
//!
//! ```text
//! func.func @host() { gpu.launch_func @m::@a ... }        gpu.module @m attributes {spirvify.program = ...} {
//! gpu.module @m {                                           gpu.func @a(...) kernel
//!   gpu.func @a(...) kernel                         ->          attributes {known_grid_size = ...}
//!   gpu.func @b(...) kernel                               }
//! }
//! ```
//!
//! For kernels it also makes the program, which lists them. For a function, `distribute-parallel-loops` does.

mod entry;

pub use entry::Form;

use crate::analysis::launches::{Extent, Launches};
use crate::analysis::target::{self, TARGET_ENV};
use crate::analysis::{carried, kernels};
use rustc_hash::FxHashSet;
use spirvify_mlir::{
    Attribute, Editor, InsertionPoint, Operation, OptionInfo, PassInfo, Root, Symbols,
};

const ENTRY: OptionInfo = OptionInfo::new(
    "entry",
    "",
    "The function, the kernel or the MODULE::KERNEL; by default all kernels, else @main, else the only public function",
);
const SIGNATURE: OptionInfo = OptionInfo::new(
    "signature",
    "",
    "For a spirv.module, the func.func whose arguments its kernels take",
);

pub(crate) const PASS: PassInfo = PassInfo {
    name: "select-spirv-entry",
    description: "Keep only the code that one binary is made of",
    options: &[ENTRY, SIGNATURE],
    dependent_dialects: &["spirv"],
    run: |root, options| run(root, options.name(&ENTRY), options.name(&SIGNATURE)).is_some(),
};

pub struct Selection {
    pub form: Form,
    /// The names of the kernels, or of the one function.
    pub entries: Vec<String>,
}

/// Afterwards the root has the device code's target, and holds either that code's module or, for a function,
/// the symbols that it needs. `None` after an error.
pub fn run(root: &mut Root<'_>, entry: Option<&str>, signature: Option<&str>) -> Option<Selection> {
    let (selection, launches) = root.edit(|editor, root| {
        if root.name() != "builtin.module" {
            return root
                .location()
                .fail("select-spirv-entry runs on a builtin.module");
        }
        let (form, chosen) = root.location().report(entry::find(root, entry))?;
        let container = chosen[0].parent().expect("a function is in a module");
        let launches = Launches::take(&mut Launches::by_module(container.parent()), container);
        if let Some(stated) = target::stated(chosen[0]) {
            set_target(editor, root, container, stated);
        }
        match form {
            Form::Function => keep_symbols_of(editor, root, container),
            Form::GpuModule => record_sizes(editor, &chosen, &launches),
            Form::SpirvModule => describe_by_signature(editor, root, &chosen, signature),
        }
        if form != Form::Function {
            editor.move_op(container, InsertionPoint::EndOf(root.body(0)));
            editor.retire_children(root, |op| op != container);
        }
        hide_all_but(editor, chosen[0].parent()?, &chosen);
        Some((
            Selection {
                form,
                entries: chosen.into_iter().map(entry::name_of).collect(),
            },
            launches,
        ))
    })?;

    let drop_unreached = if selection.form == Form::Function {
        "symbol-dce"
    } else {
        "gpu.module(symbol-dce)"
    };
    root.run_unverified(drop_unreached).then_some(())?;
    if selection.form == Form::GpuModule {
        root.edit(|editor, root| {
            list_kernels(
                editor,
                root.children().next().expect("the module"),
                &launches,
            )
        });
    }
    Some(selection)
}

/// Gives a `gpu.module` the program that lists its kernels.
pub(crate) fn list_kernels<'c>(editor: &Editor<'c>, module: Operation<'c>, launches: &Launches) {
    let all: Vec<_> = module.children().filter(|op| op.is_kernel()).collect();
    carried::set_program(
        editor,
        module,
        &kernels::list(&all, launches, |kernel| kernel.signature().0),
    );
}

/// Lets `symbol-dce` drop the functions and globals that `roots` cannot reach.
pub fn hide_all_but<'c>(editor: &Editor<'c>, container: Operation<'c>, roots: &[Operation<'c>]) {
    let roots: FxHashSet<_> = roots.iter().collect();
    for op in container.children() {
        if roots.contains(&op) {
            editor.remove_attribute(op, "sym_visibility");
        } else if matches!(&*op.name(), "func.func" | "gpu.func" | "memref.global") {
            editor.set_attribute(
                op,
                "sym_visibility",
                Attribute::string(op.context(), "private"),
            );
        }
    }
}

/// The code is about to leave the ops that may state its target.
fn set_target<'c>(
    editor: &Editor<'c>,
    root: Operation<'c>,
    container: Operation<'c>,
    stated: Attribute<'c>,
) {
    target::clear_in(editor, container);
    editor.set_attribute(root, TARGET_ENV, stated);
}

/// Leaves the symbols of `module` as all that `root` holds.
fn keep_symbols_of<'c>(editor: &Editor<'c>, root: Operation<'c>, module: Operation<'c>) {
    let is_wanted = |op: &Operation| op.symbol_name().is_some() && !op.name().ends_with(".module");
    let symbols: Vec<_> = module.children().filter(is_wanted).collect();
    for &op in &symbols {
        editor.move_op(op, InsertionPoint::EndOf(root.body(0)));
    }
    let symbols: FxHashSet<_> = symbols.into_iter().collect();
    editor.retire_children(root, |op| !symbols.contains(&op));
}

/// The launches are about to go, so what they say of each kernel becomes its attributes.
fn record_sizes<'c>(editor: &Editor<'c>, chosen: &[Operation<'c>], launches: &Launches) {
    for &kernel in chosen.iter().filter(|kernel| kernel.name() == "gpu.func") {
        for extent in [Extent::Grid, Extent::Workgroup] {
            if let Some(size) = extent.of(kernel, launches) {
                editor.set_attribute(
                    kernel,
                    extent.attribute(),
                    Attribute::dense_i32_array(kernel.context(), &size),
                );
            }
        }
    }
}

/// A converted kernel has lost its memref types, so it can only borrow those of another function.
fn describe_by_signature<'c>(
    editor: &Editor<'c>,
    root: Operation<'c>,
    chosen: &[Operation<'c>],
    name: Option<&str>,
) {
    let module = chosen[0].parent().expect("a kernel is in a module");
    let model = name
        .and_then(|name| Symbols::of(root).named(name))
        .filter(|_| !carried::has_program(module));
    if let Some(model) = model {
        let mut program = kernels::list(chosen, &Launches::default(), |_| model.signature().0);
        program.index_bits = if target::at(root, 32).flavor().has_addresses {
            64
        } else {
            32
        };
        carried::set_program(editor, module, &program);
    }
}
