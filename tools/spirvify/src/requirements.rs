//! `spirvify requirements`: what a file's binary needs of a device, and why.

use crate::compile;
use anyhow::Result;
use spirvify::mlir::OwnedContext;
use std::io::Write;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct RequirementsArgs {
    /// MLIR text or bytecode; - for standard input
    #[arg(value_name = "FILE")]
    input: PathBuf,
    #[command(flatten)]
    options: compile::Options,
}

pub fn print(args: &RequirementsArgs) -> Result<()> {
    let context = OwnedContext::default();
    let (code, target) = args.options.load(&context, &args.input, &spirvify_runtime::Devices::new(std::env::var("SPIRVIFY_DEVICE").ok()))?;
    let (finished, _) = compile::compile(&code, &target)?;
    // A function's own ops are the origins, not those that made a kernel of it.
    let source = code.host.as_ref().map_or(&code.module, |host| &host.source);

    let report = spirvify::requirements::report(source.operation(), finished.operation(), target.index_width);
    Ok(std::io::stdout().write_all(report.ok_or_else(|| context.take_diagnostics())?.as_bytes())?)
}
