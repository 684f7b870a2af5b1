//! Finds the device code in an input, and discards the rest.
//!
//! ```text
//! func.func @main(%a: memref<4xf32>)        gpu.module @kernels {
//! func.func @called_by_main()          ->     gpu.func @main(%a: memref<4xf32>) kernel
//! func.func @unreachable()                    func.func private @called_by_main()
//!                                           }
//! ```

use anyhow::{Result, bail, ensure};
use spirvify::finish::nearest_target_env;
use spirvify::mlir::{Attribute, Editor, Inserter, InsertionPoint, Module, Operation, Type};

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    GpuModule,
    /// A `gpu.module` made from plain functions.
    Functions,
    /// Converted already.
    SpirvModule,
}

pub struct DeviceCode<'c> {
    /// Holds one `gpu.module` or `spirv.module`, and nothing else.
    pub module: Module<'c>,
    pub form: Form,
    pub kernels: Vec<String>,
    /// The text of the `spirv.target_env` that the input gave it.
    pub own_target: Option<String>,
}

impl<'c> DeviceCode<'c> {
    pub fn select(mut module: Module<'c>, entry: Option<&str>) -> Result<Self> {
        let (form, kernels, own_target) = Editor::scope(module.operation(), |editor, root| {
            let (form, kernels) = find_kernels(root, entry)?;
            let own_target = target_of(kernels[0]).map(|target| target.to_string());
            let mut container = kernels[0].parent().expect("a kernel is in a module");
            if form == Form::Functions {
                container = gather_symbols(editor, container);
            }
            editor.move_op(container, InsertionPoint::EndOf(root.body(0)));
            discard(editor, root, |op| op != container);
            hide_all_but(editor, container, &kernels);
            anyhow::Ok((form, kernels.into_iter().map(name_of).collect::<Vec<_>>(), own_target))
        })?;
        module.run("gpu.module(symbol-dce)")?;
        if form == Form::Functions {
            Editor::scope(module.operation(), |editor, root| make_kernel(editor, container_of(root), &kernels[0]))?;
            module.verify()?;
        }
        Ok(Self { module, form, kernels, own_target })
    }
}

/// The one op in the module of a [`DeviceCode`].
pub fn container_of(root: Operation<'_>) -> Operation<'_> {
    root.body(0).first().expect("the device code")
}

pub fn find_symbol<'c>(container: Operation<'c>, name: &str) -> Option<Operation<'c>> {
    container.body(0).operations().find(|op| op.symbol_name().is_some_and(|found| found == name))
}

/// The types of a function's arguments and results.
pub fn signature_of(function: Operation<'_>) -> Option<(Vec<Type<'_>>, Vec<Type<'_>>)> {
    function.attribute("function_type")?.as_type()?.signature()
}

/// Removes ops from a module, whatever uses they have of each other.
pub fn discard<'c>(editor: &Editor<'c>, module: Operation<'c>, is_unwanted: impl Fn(Operation<'c>) -> bool) {
    let unwanted: Vec<_> = module.body(0).operations().filter(|&op| is_unwanted(op)).collect();
    editor.retire_together(&unwanted);
}

/// Lets `symbol-dce` drop the functions and globals that `roots` cannot reach.
pub fn hide_all_but<'c>(editor: &Editor<'c>, container: Operation<'c>, roots: &[Operation<'c>]) {
    for op in container.body(0).operations() {
        if roots.contains(&op) {
            editor.remove_attribute(op, "sym_visibility");
        } else if matches!(&*op.name(), "func.func" | "gpu.func" | "memref.global") {
            editor.set_attribute(op, "sym_visibility", Attribute::string(op.context(), "private"));
        }
    }
}

fn append_to<'e, 'c>(editor: &'e Editor<'c>, module: Operation<'c>) -> Inserter<'e, 'c> {
    Inserter { editor, location: module.location(), at: InsertionPoint::EndOf(module.body(0)) }
}

fn name_of(op: Operation<'_>) -> String {
    op.symbol_name().unwrap_or_default().into_owned()
}

/// `module::function`, or the bare name in a module that has none.
fn path_of(function: Operation<'_>) -> String {
    let module = function.parent().and_then(Operation::symbol_name);
    module.map_or_else(|| name_of(function), |module| format!("{module}::{}", name_of(function)))
}

fn list(functions: &[Operation<'_>]) -> String {
    functions.iter().map(|&function| path_of(function)).collect::<Vec<_>>().join(", ")
}

fn form_of(op: Operation<'_>) -> Option<Form> {
    let has = |name| op.attribute(name).is_some();
    match (&*op.name(), &*op.parent()?.name()) {
        ("gpu.func", "gpu.module") if has("gpu.kernel") => Some(Form::GpuModule),
        ("spirv.func", "spirv.module") if has("spirv.entry_point_abi") || is_entry_point(op) => Some(Form::SpirvModule),
        ("func.func", "builtin.module") if op.region(0).entry().is_some() => Some(Form::Functions),
        _ => None,
    }
}

fn is_entry_point(function: Operation<'_>) -> bool {
    let entries = function.parent().map_or_else(Vec::new, |module| module.children_named("spirv.EntryPoint"));
    entries.iter().any(|entry| entry.required("fn").referenced_name() == function.attribute("sym_name"))
}

/// At least one function, all of them in one module.
fn find_kernels<'c>(root: Operation<'c>, entry: Option<&str>) -> Result<(Form, Vec<Operation<'c>>)> {
    let mut found = Vec::new();
    root.walk(|op| found.extend(form_of(op).map(|form| (form, op))));
    let preferred = [Form::GpuModule, Form::SpirvModule, Form::Functions];
    let Some(form) = preferred.into_iter().find(|form| found.iter().any(|(found, _)| found == form)) else {
        bail!("the input has no kernel in a gpu.module, and no func.func with a body");
    };
    let all: Vec<_> = found.into_iter().filter_map(|(found, op)| (found == form).then_some(op)).collect();
    let chosen = match entry.map(|entry| entry.trim_start_matches('@')) {
        Some(entry) => named(&all, entry)?,
        None if form == Form::Functions => vec![default_function(&all)?],
        None => all,
    };
    let share_a_module = chosen.iter().all(|kernel| kernel.parent() == chosen[0].parent());
    ensure!(share_a_module, "a binary holds one module; choose a kernel with --entry: {}", list(&chosen));
    Ok((form, chosen))
}

fn named<'c>(all: &[Operation<'c>], entry: &str) -> Result<Vec<Operation<'c>>> {
    let matching: Vec<_> = all.iter().copied().filter(|&op| name_of(op) == entry || path_of(op) == entry).collect();
    ensure!(!matching.is_empty(), "no entry is named '{entry}'; there are: {}", list(all));
    Ok(matching)
}

fn default_function<'c>(all: &[Operation<'c>]) -> Result<Operation<'c>> {
    let is_public =
        |op: &Operation| op.attribute("sym_visibility").and_then(Attribute::as_string).is_none_or(|v| v == "public");
    let public = || all.iter().copied().filter(is_public).collect();
    match named(all, "main").unwrap_or_else(|_| public())[..] {
        [only] => Ok(only),
        _ => bail!("there is neither one @main nor one public function; choose with --entry: {}", list(all)),
    }
}

/// `spirv-attach-target` puts the target in the `targets` of a `gpu.module`.
fn target_of(kernel: Operation<'_>) -> Option<Attribute<'_>> {
    let attached = kernel.parent()?.attribute("targets").map_or_else(Vec::new, Attribute::elements);
    attached.into_iter().find(|target| target.as_target_env().is_some()).or_else(|| nearest_target_env(kernel))
}

/// Moves a module's functions and globals into a new `gpu.module`.
fn gather_symbols<'c>(editor: &Editor<'c>, module: Operation<'c>) -> Operation<'c> {
    let is_wanted = |op: &Operation| op.symbol_name().is_some() && !op.name().ends_with(".module");
    let symbols: Vec<_> = module.body(0).operations().filter(is_wanted).collect();
    let name = Attribute::string(module.context(), "kernels");
    let container = append_to(editor, module).container("gpu.module", &[("sym_name", name)]);
    for op in symbols {
        editor.move_op(op, InsertionPoint::EndOf(container.body(0)));
    }
    container
}

/// Turns a `func.func` into a kernel of one invocation.
fn make_kernel<'c>(editor: &Editor<'c>, container: Operation<'c>, name: &str) -> Result<()> {
    let function = find_symbol(container, name).expect("the entry is public, so it was kept");
    check_can_be_kernel(container, function)?;
    let context = container.context();
    let one_invocation = Attribute::parse(context, "#spirv.entry_point_abi<workgroup_size = [1, 1, 1]>");
    let attributes = [
        ("sym_name", function.required("sym_name")),
        ("function_type", function.required("function_type")),
        ("gpu.kernel", Attribute::unit(context)),
        ("spirv.entry_point_abi", one_invocation.expect("a valid attribute")),
    ];
    let before = |op: Operation<'c>| Inserter { editor, location: op.location(), at: InsertionPoint::Before(op) };
    for exit in
        function.region(0).blocks().filter_map(|block| block.terminator()).filter(|op| op.name() == "func.return")
    {
        before(exit).op("gpu.return", &[], &[]);
        editor.retire(exit);
    }
    let kernel = before(function).container("gpu.func", &attributes);
    let arguments =
        function.body(0).arguments().map(|old| editor.add_argument(kernel.body(0), old.ty(), old.location()));
    editor.replace_function(function, kernel, &arguments.collect::<Vec<_>>());
    Ok(())
}

fn check_can_be_kernel(container: Operation<'_>, function: Operation<'_>) -> Result<()> {
    let name = name_of(function);
    let (_, results) = signature_of(function).unwrap_or_default();
    ensure!(results.is_empty(), "@{name} returns a value, which a kernel cannot; store it in a memref argument");
    let reference = function.required("sym_name").symbol_reference();
    let mut is_called = false;
    container.walk(|op| is_called |= op.attribute("callee") == Some(reference));
    ensure!(!is_called, "@{name} is recursive, and SPIR-V has no recursion");
    Ok(())
}
