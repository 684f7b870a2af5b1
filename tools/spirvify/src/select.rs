//! Finds the device code in an input, and discards the rest.
//!
//! ```text
//! func.func @main(%a: memref<4xf32>)        gpu.module @main_kernels {
//! func.func @called_by_main()          ->     gpu.func @main(%a: memref<4xf32>) kernel
//! func.func @unreachable()                    func.func private @called_by_main()
//!                                           }
//! ```

use crate::target::Target;
use anyhow::{Result, bail, ensure};
use spirvify::distribute::{self, Settings};
use spirvify::finish::nearest_target_env;
use spirvify::launches::{Extent, Launches};
use spirvify::mlir::{Attribute, ENTRY_POINT_ABI, Editor, InsertionPoint, Module, Operation};
use std::collections::HashSet;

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
    /// For [`Form::Functions`].
    pub host: Option<Host<'c>>,
}

/// The function that the kernels were made from.
pub struct Host<'c> {
    pub name: String,
    /// Holds it as it was given, with all that it needs.
    pub source: Module<'c>,
    /// Holds it as a list of launches.
    pub launches: Module<'c>,
}

impl Host<'_> {
    pub fn has_own_launches(&self) -> bool {
        distribute::has_launch(self.source.operation())
    }
}

impl<'c> DeviceCode<'c> {
    /// A function's parallel nests are left to one invocation; see [`Self::distributed`].
    pub fn select(mut module: Module<'c>, entry: Option<&str>) -> Result<Self> {
        let (form, kernels, own_target) = Editor::scope(module.operation(), |editor, root| {
            let (form, kernels) = find_kernels(root, entry)?;
            let own_target = target_of(kernels[0]).map(|target| target.to_string());
            if form == Form::Functions {
                keep_symbols_of(editor, root, kernels[0].parent().expect("a function is in a module"));
                hide_all_but(editor, root, &kernels);
            } else {
                keep_module_of(editor, root, &kernels);
            }
            anyhow::Ok((form, kernels.into_iter().map(name_of).collect::<Vec<_>>(), own_target))
        })?;
        if form != Form::Functions {
            module.run_unverified("gpu.module(symbol-dce)")?;
            return Ok(Self { module, form, kernels, own_target, host: None });
        }
        module.run_unverified("symbol-dce")?;

        Self::outline(module, &kernels[0], own_target, Settings { is_sequential: true, ..Settings::default() })
    }

    /// The same function with its nests on the grid. `None` if there is no function, or it has no nest.
    pub fn distributed(&self, target: &Target, points: Option<u8>) -> Result<Option<Self>> {
        let Some(host) = self.host.as_ref().filter(|host| distribute::has_nest(host.source.operation())) else {
            return Ok(None);
        };
        let settings = Settings { points: points.map(i64::from), ..Settings::for_target(&target.facts) };
        Self::outline(host.source.clone(), &host.name, self.own_target.clone(), settings).map(Some)
    }

    fn outline(source: Module<'c>, name: &str, own_target: Option<String>, settings: Settings) -> Result<Self> {
        let launches = source.clone();
        source.context().check(distribute::functions(launches.operation(), Some(name), &settings))?;

        let module = launches.clone();
        let kernels = Editor::scope(module.operation(), |editor, root| {
            discard(editor, root, |op| op.name() != "gpu.module");
            container_of(root).children_named("gpu.func").into_iter().map(name_of).collect()
        });
        let host = Some(Host { name: name.into(), source, launches });
        Ok(Self { module, form: Form::Functions, kernels, own_target, host })
    }
}

/// The one op in the module of a [`DeviceCode`].
pub fn container_of(root: Operation<'_>) -> Operation<'_> {
    root.body(0).first().expect("the device code")
}

pub fn find_symbol<'c>(container: Operation<'c>, name: &str) -> Option<Operation<'c>> {
    container.body(0).operations().find(|op| op.symbol_name().is_some_and(|found| found == name))
}

/// Removes ops from a module, whatever uses they have of each other.
pub fn discard<'c>(editor: &Editor<'c>, module: Operation<'c>, is_unwanted: impl Fn(Operation<'c>) -> bool) {
    let unwanted: Vec<_> = module.body(0).operations().filter(|&op| is_unwanted(op)).collect();
    editor.retire_together(&unwanted);
}

/// Lets `symbol-dce` drop the functions and globals that `roots` cannot reach.
pub fn hide_all_but<'c>(editor: &Editor<'c>, container: Operation<'c>, roots: &[Operation<'c>]) {
    let roots: HashSet<_> = roots.iter().collect();
    for op in container.body(0).operations() {
        if roots.contains(&op) {
            editor.remove_attribute(op, "sym_visibility");
        } else if matches!(&*op.name(), "func.func" | "gpu.func" | "memref.global") {
            editor.set_attribute(op, "sym_visibility", Attribute::string(op.context(), "private"));
        }
    }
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
    const MOST_LISTED: usize = 20;
    let more = (functions.len() > MOST_LISTED).then(|| format!("and {} more", functions.len() - MOST_LISTED));
    functions.iter().take(MOST_LISTED).map(|&function| path_of(function)).chain(more).collect::<Vec<_>>().join(", ")
}

fn form_of(op: Operation<'_>) -> Option<Form> {
    let has = |name| op.attribute(name).is_some();
    match (&*op.name(), &*op.parent()?.name()) {
        ("gpu.func", "gpu.module") if has("gpu.kernel") => Some(Form::GpuModule),
        ("spirv.func", "spirv.module") if has(ENTRY_POINT_ABI) || is_entry_point(op) => Some(Form::SpirvModule),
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

/// Leaves the symbols of `module` as all that `root` holds.
fn keep_symbols_of<'c>(editor: &Editor<'c>, root: Operation<'c>, module: Operation<'c>) {
    let is_wanted = |op: &Operation| op.symbol_name().is_some() && !op.name().ends_with(".module");
    let symbols: Vec<_> = module.body(0).operations().filter(is_wanted).collect();
    symbols.iter().for_each(|&op| editor.move_op(op, InsertionPoint::EndOf(root.body(0))));
    let symbols: HashSet<_> = symbols.into_iter().collect();
    discard(editor, root, |op| !symbols.contains(&op));
}

/// Leaves the module of `kernels` as all that `root` holds. What their launches say of them is kept as attributes.
fn keep_module_of<'c>(editor: &Editor<'c>, root: Operation<'c>, kernels: &[Operation<'c>]) {
    let container = kernels[0].parent().expect("a kernel is in a module");
    let launches = Launches::of(container);
    for (&kernel, extent) in kernels.iter().flat_map(|kernel| [(kernel, Extent::Grid), (kernel, Extent::Workgroup)]) {
        if let Some(size) = extent.of(kernel, &launches).filter(|_| kernel.name() == "gpu.func") {
            editor.set_attribute(kernel, extent.attribute(), Attribute::dense_i32_array(root.context(), &size));
        }
    }

    editor.move_op(container, InsertionPoint::EndOf(root.body(0)));
    discard(editor, root, |op| op != container);
    hide_all_but(editor, container, kernels);
}
