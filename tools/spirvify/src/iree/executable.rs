//! From the IR of one of IREE's executables to a validated binary.
//!
//! ```text
//! func.func @dispatch()                        gpu.module @kernels {
//! iree_codegen.dispatch_config @dispatch   ->    func.func @dispatch()
//!     workgroup_size = [64, 1, 1]                    {spirv.entry_point_abi = <workgroup_size = [64, 1, 1]>}
//!                                              }
//! ```

use super::compiler::Compiler;
use super::dump::Dump;
use super::rewrite;
use crate::select::{DeviceCode, Form, find_symbol};
use crate::target::Target;
use crate::compile;
use anyhow::{Context, Result, anyhow, ensure};
use spirvify::mlir::{Attribute, ENTRY_POINT_ABI, Editor, Inserter, InsertionPoint, Operation, OwnedContext};
use spirvify_program::Binary as Shader;

struct Export {
    name: String,
    workgroup_size: Vec<i64>,
    subgroup_size: Option<i64>,
}

pub fn convert(dump: &Dump, compiler: &Compiler<'_>) -> Result<Vec<u8>> {
    let context = OwnedContext::default();
    context.allow_unregistered_dialects();
    let (code, exports) = read(&context, dump)
        .map_err(|cause| anyhow!("cannot read the IR of '{}'; {}\n{cause:#}", dump.executable, compiler.versions()))?;
    let failure = |cause| anyhow!("cannot convert the dispatch '{}'\n{cause:#}", code.kernels.join("', '"));
    binary(&code, &exports).map_err(failure)
}

fn binary(code: &DeviceCode<'_>, exports: &[Export]) -> Result<Vec<u8>> {
    let target = Target::choose(code, None, &spirvify_runtime::Devices::new(None))?;
    let (_, words) = compile::compile(code, &target)?;
    let shader = Shader::new(words)?;
    target.validate(&shader)?;
    let bytes = shader.to_bytes();
    exports.iter().try_for_each(|export| check_subgroup_size(export, &shader, &target))?;
    Ok(bytes)
}

fn read<'c>(context: &'c OwnedContext, dump: &Dump) -> Result<(DeviceCode<'c>, Vec<Export>)> {
    let module = context.parse(&dump.executable, dump.text.as_bytes())?;
    let stated = module.operation().attribute(spirvify::TARGET_ENV).context("it has no spirv.target_env")?;
    // SPIR-V allows cooperative matrices only under this memory model, which IREE's targets leave out.
    let own_target = stated.to_string().replace("CooperativeMatrixKHR", "CooperativeMatrixKHR, VulkanMemoryModel");
    let exports = Editor::scope(module.operation(), |editor, root| {
        let configs = root.children_named("iree_codegen.dispatch_config").into_iter();
        let exports = configs.map(|config| export(editor, root, config)).collect::<Result<Vec<_>>>();
        if !dump.has_own_fma {
            rewrite::relax_polynomials(editor, root);
        }
        rewrite::expand_newer_ops(editor, root);
        wrap_in_gpu_module(editor, root);
        exports
    })?;
    ensure!(!exports.is_empty(), "it has no iree_codegen.dispatch_config");
    let kernels = exports.iter().map(|export| export.name.clone()).collect();
    Ok((DeviceCode { module, form: Form::GpuModule, kernels, own_target: Some(own_target), host: None }, exports))
}

/// Makes a kernel of the function that `config` names.
fn export<'c>(editor: &Editor<'c>, root: Operation<'c>, config: Operation<'c>) -> Result<Export> {
    let name = config.attribute("function_ref").and_then(|name| name.referenced_name()?.as_string());
    let name = name.context("a dispatch_config names no function")?.into_owned();
    let function = find_symbol(root, &name).with_context(|| format!("it lacks the function '{name}'"))?;
    let workgroup_size = config.attribute("workgroup_size").map_or_else(Vec::new, Attribute::integers);
    let abi = Attribute::parse(root.context(), &format!("#spirv.entry_point_abi<workgroup_size = {workgroup_size:?}>"));
    editor.set_attribute(function, ENTRY_POINT_ABI, abi.context("a dispatch has no workgroup size")?);
    editor.remove_attribute(function, "hal.executable.target");
    editor.retire(config);
    Ok(Export {
        name,
        workgroup_size,
        subgroup_size: config.attribute("subgroup_size").and_then(Attribute::as_integer),
    })
}

fn wrap_in_gpu_module<'c>(editor: &Editor<'c>, root: Operation<'c>) {
    let contents: Vec<_> = root.body(0).operations().collect();
    let at_end = Inserter { editor, location: root.location(), at: InsertionPoint::EndOf(root.body(0)) };
    let container = at_end.container("gpu.module", &[("sym_name", Attribute::string(root.context(), "kernels"))]);
    contents.into_iter().for_each(|op| editor.move_op(op, InsertionPoint::EndOf(container.body(0))));
}

/// IREE asks the driver for a subgroup size only for its own binaries, so ours must not depend on that.
fn check_subgroup_size(export: &Export, shader: &Shader, target: &Target) -> Result<()> {
    let limit = |name: &str| {
        let (_, rest) = target.attribute_text.split_once(&format!("{name}_subgroup_size = "))?;
        rest.split([',', '>']).next()?.parse::<i64>().ok()
    };
    let (Some(wanted), Some(least), Some(most)) = (export.subgroup_size, limit("min"), limit("max")) else {
        return Ok(());
    };
    let mut capabilities = shader.capabilities().iter().map(|capability| format!("{capability:?}"));
    let uses_subgroups =
        capabilities.any(|name| name.starts_with("GroupNonUniform") || name.starts_with("Cooperative"));
    let is_one_subgroup = wanted == least && export.workgroup_size.iter().product::<i64>() <= least;
    ensure!(
        least == most || is_one_subgroup || !uses_subgroups,
        "it needs subgroups of {wanted}, but the target has {least} to {most}, and IREE requests no size for \
         substituted code; use an --iree-vulkan-target with one subgroup size"
    );
    Ok(())
}
