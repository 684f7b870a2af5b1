//! From the IR of one of IREE's executables to a validated binary.
//!
//! ```text
//! func.func @dispatch()                        gpu.module @kernels {
//! iree_codegen.dispatch_config @dispatch   ->    func.func @dispatch()
//!     workgroup_size = [64, 1, 1]                    {spirv.entry_point_abi = <workgroup_size = [64, 1, 1]>}
//!                                              }
//! ```

use super::compiler::IreeCompiler;
use super::dump::Dump;
use super::rewrite;
use crate::options;
use anyhow::{Context, Result, anyhow, ensure};
use spirvify::analysis::target;
use spirvify::{Compiler, Options, Source};
use spirvify_mlir::{
    Attribute, ENTRY_POINT_ABI, Editor, Inserter, InsertionPoint, Module, Operation, Symbols,
};
use spirvify_program::Binary;
use spirvify_target::{Capability, Target, implied_capabilities};

struct Executable<'c> {
    /// Holds one `gpu.module`.
    module: Module<'c>,
    target: Target,
    exports: Vec<Export>,
}

/// A function that IREE's host code dispatches.
struct Export {
    name: String,
    workgroup_size: Vec<i64>,
    subgroup_size: Option<i64>,
}

pub fn convert(dump: &Dump, iree: &IreeCompiler<'_>) -> Result<Vec<u8>> {
    let compiler = Compiler::default();
    compiler.context.allow_unregistered_dialects();
    let mut executable = read(&compiler, dump).map_err(|cause| {
        anyhow!(
            "cannot read the IR of '{}'; {}\n{cause:#}",
            dump.executable,
            iree.versions()
        )
    })?;
    compile(&compiler, &mut executable).map_err(|cause| {
        let names: Vec<_> = executable
            .exports
            .iter()
            .map(|export| export.name.as_str())
            .collect();
        anyhow!(
            "cannot convert the dispatch '{}'\n{cause:#}",
            names.join("', '")
        )
    })
}

fn compile(compiler: &Compiler, executable: &mut Executable<'_>) -> Result<Vec<u8>> {
    let options = Options {
        target: Some(executable.target.clone()),
        ..options::defaults()
    };
    let program = compiler.compile(&mut executable.module, &options)?;
    for export in &executable.exports {
        check_subgroup_size(export, &program.binary, &executable.target)?;
    }
    Ok(program.binary.to_bytes())
}

fn read<'c>(compiler: &'c Compiler, dump: &Dump) -> Result<Executable<'c>> {
    let mut module = compiler.parse(Source {
        name: &dump.executable,
        bytes: dump.text.as_bytes(),
    })?;
    let stated = target::stated(module.operation()).and_then(Attribute::as_target_env);
    let mut target = stated.context("it has no spirv.target_env")?;
    // SPIR-V allows cooperative matrices only under this memory model, which IREE's targets leave out.
    if target.has(Capability::CooperativeMatrixKHR) {
        target = target.with(Capability::VulkanMemoryModel);
    }

    let exports = module.root().edit(|editor, root| {
        let symbols = Symbols::of(root);
        let mut exports = Vec::new();
        for config in root.children_named("iree_codegen.dispatch_config") {
            exports.push(make_kernel(editor, &symbols, config)?);
        }
        if !dump.has_own_fma {
            rewrite::relax_polynomials(editor, root);
        }
        rewrite::expand_newer_ops(editor, root);
        wrap_in_gpu_module(editor, root);
        anyhow::Ok(exports)
    })?;
    ensure!(
        !exports.is_empty(),
        "it has no iree_codegen.dispatch_config"
    );
    Ok(Executable {
        module,
        target,
        exports,
    })
}

/// Makes a kernel of the function that `config` names.
fn make_kernel<'c>(
    editor: &Editor<'c>,
    symbols: &Symbols<'c>,
    config: Operation<'c>,
) -> Result<Export> {
    let name = config
        .attribute("function_ref")
        .and_then(|name| name.referenced_name()?.as_string());
    let name = name
        .context("a dispatch_config names no function")?
        .into_owned();
    let function = symbols
        .named(&name)
        .with_context(|| format!("it lacks the function '{name}'"))?;

    let workgroup_size = config.integers("workgroup_size");
    ensure!(
        !workgroup_size.is_empty(),
        "a dispatch has no workgroup size"
    );
    let counts = workgroup_size
        .iter()
        .map(|&count| i32::try_from(count))
        .collect::<Result<Vec<_>, _>>();
    let counts = counts.context("a dispatch's workgroup is too large")?;
    editor.set_attribute(
        function,
        ENTRY_POINT_ABI,
        Attribute::entry_point_abi(config.context(), &counts),
    );
    editor.remove_attribute(function, "hal.executable.target");

    let subgroup_size = config
        .attribute("subgroup_size")
        .and_then(Attribute::as_integer);
    editor.retire(config);
    Ok(Export {
        name,
        workgroup_size,
        subgroup_size,
    })
}

fn wrap_in_gpu_module<'c>(editor: &Editor<'c>, root: Operation<'c>) {
    let contents: Vec<_> = root.children().collect();
    let at_end = Inserter {
        editor,
        location: root.location(),
        at: InsertionPoint::EndOf(root.body(0)),
    };
    let container = at_end.container(
        "gpu.module",
        &[("sym_name", Attribute::string(root.context(), "kernels"))],
    );
    for op in contents {
        editor.move_op(op, InsertionPoint::EndOf(container.body(0)));
    }
}

/// IREE asks the driver for a subgroup size only for its own binaries, so ours must not depend on that.
fn check_subgroup_size(export: &Export, binary: &Binary, target: &Target) -> Result<()> {
    let (Some(wanted), Some(range)) = (export.subgroup_size, target.limits.subgroup_size_range)
    else {
        return Ok(());
    };
    let [least, most] = range.map(i64::from);
    let is_one_subgroup = wanted == least && export.workgroup_size.iter().product::<i64>() <= least;
    ensure!(
        least == most || is_one_subgroup || !uses_subgroups(binary),
        "it needs subgroups of {wanted}, but the target has {least} to {most}, and IREE requests no size for \
         substituted code; use an --iree-vulkan-target with one subgroup size"
    );
    Ok(())
}

fn uses_subgroups(binary: &Binary) -> bool {
    // Each capability for an op across a subgroup implies one of these.
    let families = [
        Capability::GroupNonUniform,
        Capability::CooperativeMatrixKHR,
    ];
    let declared = binary.capabilities().iter().copied();
    let implied = declared.clone().flat_map(implied_capabilities);
    declared
        .chain(implied)
        .any(|capability| families.contains(&capability))
}
