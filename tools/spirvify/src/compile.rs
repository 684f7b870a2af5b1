//! `spirvify IN.mlir -o OUT.spv`: compiles a file, and writes the binary and its reflection.

use crate::input;
use crate::options::Options;
use anyhow::Result;
use spirvify::Compiler;
use spirvify_run::files;
use spirvify_run::run::DeviceArgs;
use std::mem::ManuallyDrop;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct CompileArgs {
    /// MLIR text or bytecode; - for standard input
    #[arg(value_name = "IN.mlir")]
    input: PathBuf,
    /// Where to write the binary; - for standard output
    #[arg(short, long, value_name = "OUT.spv")]
    output: PathBuf,
    /// Also write what a host needs to know, as JSON
    #[arg(long, value_name = "OUT.json")]
    reflect: Option<PathBuf>,
    /// Write the finished spirv.module as text instead of the binary
    #[arg(long)]
    emit_mlir: bool,
    /// Keep source lines in the binary, for debuggers and profilers
    #[arg(short = 'g', long)]
    debug_info: bool,
    /// Do not validate the binary
    #[arg(long)]
    no_validate: bool,
}

pub fn compile(args: &CompileArgs, options: &Options) -> Result<()> {
    let mut options = options.resolve(&DeviceArgs::from_environment().open()?)?;
    options.debug_info = args.debug_info;
    if args.no_validate {
        options.validator = None;
    }

    // Nothing is freed: the process is about to end, and that would take a sixth of its time.
    let compiler = ManuallyDrop::new(Compiler::default());
    let mut module = ManuallyDrop::new(input::parse(&compiler, &args.input)?);
    let program = compiler.compile(&mut module, &options)?;
    input::print_warnings(&compiler);

    let code = if args.emit_mlir {
        module.to_string().into_bytes()
    } else {
        program.binary.to_bytes()
    };
    let mut outputs = vec![(args.output.as_path(), code)];
    if let Some(path) = &args.reflect {
        outputs.push((path, program.to_json()?.into_bytes()));
    }
    files::write_all(&outputs)
}
