//! Chooses the functions to distribute.

use super::query::has_work;
use rustc_hash::FxHashSet;
use spirvify_mlir::{Operation, Symbols};
use spirvify_target::{Result, refuse};

/// The named function; else those that could be kernels, lead to a nest and are called by none.
pub fn entries<'c>(
    module: Operation<'c>,
    symbols: &Symbols<'c>,
    name: Option<&str>,
) -> Result<Vec<Operation<'c>>> {
    let mut functions = module.children_named("func.func");

    if let Some(name) = name {
        return match symbols.named(name).filter(|op| op.name() == "func.func") {
            Some(function) => Ok(vec![function]),
            None => refuse!("no func.func is named @{name}"),
        };
    }
    let called: FxHashSet<_> = functions
        .iter()
        .flat_map(|&function| symbols.reached_from(function))
        .collect();
    functions.retain(|&function| {
        let leads_to_nest =
            has_work(function) || symbols.reached_from(function).into_iter().any(has_work);
        check_can_be_kernel(function).is_ok() && !called.contains(&function) && leads_to_nest
    });
    Ok(functions)
}

pub fn check_can_be_kernel(function: Operation<'_>) -> Result<()> {
    let name = function.symbol_name().unwrap_or_default();
    if function.region(0).entry().is_none() {
        refuse!("@{name} has no body, so it cannot be a kernel");
    }
    if !function.signature().1.is_empty() {
        refuse!("@{name} returns a value, which a kernel cannot; store it in a memref argument");
    }
    Ok(())
}
