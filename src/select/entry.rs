//! Decides which functions of an input are its entry points.

use anyhow::{Result, bail, ensure};
use spirvify_mlir::{Attribute, ENTRY_POINT_ABI, Operation};

/// In the order of preference, where an input has several.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Form {
    GpuModule,
    /// Converted already.
    SpirvModule,
    /// One `func.func`, of which kernels are still to be made.
    Function,
}

pub fn name_of(op: Operation<'_>) -> String {
    op.symbol_name().unwrap_or_default().into_owned()
}

/// `module::function`, or the bare name in a module that has none.
fn path_of(function: Operation<'_>) -> String {
    let module = function.parent().and_then(Operation::symbol_name);
    module.map_or_else(
        || name_of(function),
        |module| format!("{module}::{}", name_of(function)),
    )
}

fn list(functions: &[Operation<'_>]) -> String {
    const MOST_LISTED: usize = 20;
    let more = (functions.len() > MOST_LISTED)
        .then(|| format!("and {} more", functions.len() - MOST_LISTED));
    functions
        .iter()
        .take(MOST_LISTED)
        .map(|&function| path_of(function))
        .chain(more)
        .collect::<Vec<_>>()
        .join(", ")
}

fn form_of(op: Operation<'_>) -> Option<Form> {
    let has = |name| op.attribute(name).is_some();
    match (&*op.name(), &*op.parent()?.name()) {
        ("gpu.func" | "func.func", "gpu.module") if op.is_kernel() => Some(Form::GpuModule),
        ("spirv.func", "spirv.module") if has(ENTRY_POINT_ABI) || is_entry_point(op) => {
            Some(Form::SpirvModule)
        }
        ("func.func", "builtin.module") if op.region(0).entry().is_some() => Some(Form::Function),
        _ => None,
    }
}

fn is_entry_point(function: Operation<'_>) -> bool {
    let entries = function
        .parent()
        .map_or_else(Vec::new, |module| module.children_named("spirv.EntryPoint"));
    entries
        .iter()
        .any(|entry| entry.required("fn").referenced_name() == function.attribute("sym_name"))
}

/// At least one function, all of them in one module.
pub fn find<'c>(root: Operation<'c>, entry: Option<&str>) -> Result<(Form, Vec<Operation<'c>>)> {
    let mut found = Vec::new();
    root.walk(|op| found.extend(form_of(op).map(|form| (form, op))));
    let preferred = [Form::GpuModule, Form::SpirvModule, Form::Function];
    let Some(form) = preferred
        .into_iter()
        .find(|form| found.iter().any(|(found, _)| found == form))
    else {
        bail!("the input has no kernel in a gpu.module, and no func.func with a body");
    };
    let all: Vec<_> = found
        .into_iter()
        .filter_map(|(found, op)| (found == form).then_some(op))
        .collect();
    let chosen = match entry.map(|entry| entry.trim_start_matches('@')) {
        Some(entry) => named(&all, entry)?,
        None if form == Form::Function => vec![default_function(&all)?],
        None => all,
    };
    let share_a_module = chosen
        .iter()
        .all(|kernel| kernel.parent() == chosen[0].parent());
    ensure!(
        share_a_module,
        "a binary holds one module; choose a kernel with --entry: {}",
        list(&chosen)
    );
    Ok((form, chosen))
}

fn named<'c>(all: &[Operation<'c>], entry: &str) -> Result<Vec<Operation<'c>>> {
    let matching: Vec<_> = all
        .iter()
        .copied()
        .filter(|&op| name_of(op) == entry || path_of(op) == entry)
        .collect();
    ensure!(
        !matching.is_empty(),
        "no entry is named '{entry}'; there are: {}",
        list(all)
    );
    Ok(matching)
}

fn default_function<'c>(all: &[Operation<'c>]) -> Result<Operation<'c>> {
    let is_public = |op: &Operation| {
        op.attribute("sym_visibility")
            .and_then(Attribute::as_string)
            .is_none_or(|v| v == "public")
    };
    let public = || all.iter().copied().filter(is_public).collect();
    match named(all, "main").unwrap_or_else(|_| public())[..] {
        [only] => Ok(only),
        _ => bail!(
            "there is neither one @main nor one public function; choose with --entry: {}",
            list(all)
        ),
    }
}
